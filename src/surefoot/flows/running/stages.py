"""Going from stage to stage, and what happens when one fails: a login, a retry or the fallback."""

import copy
from collections import Counter
from dataclasses import replace

from surefoot.flows.healing.run_memory import RunMemory
from surefoot.flows.language.flow_steps import END
from surefoot.flows.language.written import WrittenTest
from surefoot.flows.language.written_step import Stage
from surefoot.flows.running.execution import execute
from surefoot.flows.running.page_steps import PageSteps
from surefoot.flows.running.stage_repair import StageRepair
from surefoot.flows.state.cursor import Cursor, Frame
from surefoot.flows.state.pass_state import PassState
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.signals import FlowStopped, GotoStage, RestartFromCheckpoint
from surefoot.session import between_steps
from surefoot.session.options import Deadline
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Failure
from surefoot.vocabulary.steps import Expect


class Stages:
    def __init__(self, state: PassState, pages: PageSteps, memory: RunMemory) -> None:
        self._state, self._pages, self._memory = state, pages, memory
        self._retries: Counter[str] = Counter()

    async def go_through(self, scope: Scope, frame: Frame) -> None:
        """`frame` has a stage already if the pass is going on from a checkpoint."""
        name, is_new = frame["stage"] if frame["visits"] else next(iter(scope.routine.stages)), not frame["visits"]
        while name != END:
            stage = scope.routine.stages[name]
            if is_new:
                await self._arrive(stage, scope, frame)
            title = ".".join(filter(None, (scope.routine.name if scope.callers else "", name))) or scope.stage
            name, is_new = await self._visit(stage, replace(scope, stage=title), frame), True

    async def _arrive(self, stage: Stage, scope: Scope, frame: Frame) -> None:
        frame["stage"], frame["visits"][stage.name] = stage.name, frame["visits"].get(stage.name, 0) + 1
        frame["began"] = self._state.record.last_step if frame["visits"][stage.name] > 1 else None
        if frame["visits"][stage.name] > stage.keys.max_visits:
            message = f'the flow came to the stage "{stage.name}" more than {stage.keys.max_visits} times (max_visits)'
            document = scope.routine.document
            place = {"file": document.source.file, "line": document.line(stage.place)}
            raise FlowStopped("failed", Failure(reason="blocked", message=message, **place))
        if stage.name:
            await self._state.recovery.keep_at_start(scope, stage.steps, needs_page=stage.entry is not None)

    async def _visit(self, stage: Stage, scope: Scope, frame: Frame) -> str:
        """Gives the stage that follows."""
        state, position, is_whole = self._state, scope.cursor.position(), not scope.cursor.is_seeking
        checkpoint, values = state.recovery.checkpoint, copy.copy(frame["values"])
        while True:
            limit = Deadline.after(stage.keys.time_limit, f'the stage "{stage.name}"')
            try:
                following = await self._try(stage, replace(scope, deadline=min(scope.deadline, limit)))
            except FlowStopped as stop:
                if state.recovery.tracks(scope) and await self._pages.logins.logged_in_again(stop, scope):
                    raise RestartFromCheckpoint from None
                if stop.is_final or scope.deadline.has_passed:
                    raise
                if self._retries[position] >= stage.keys.retries or not stop.may_retry:
                    return self._fallback(stage, scope, frame, stop)
                self._retries[position] += 1
                state.log.note(f'the stage "{stage.name}" starts again after: {stop}')
                is_unsent = is_whole and state.recovery.checkpoint is checkpoint
                if state.recovery.tracks(scope) and not (is_unsent and await self._is_at_entry(stage, scope)):
                    raise RestartFromCheckpoint from None
                frame["values"].clear()
                frame["values"].update(values)
            else:
                frame["lost"] = [name for name in frame["lost"] if name != stage.name]
                return following

    async def _try(self, stage: Stage, scope: Scope) -> str:
        try:
            if stage.entry and not scope.cursor.is_seeking:
                await self._require(stage, "entry", stage.entry, scope)
            if StageRepair.is_asked_for(self._state, stage, scope) and not scope.cursor.is_seeking:
                await StageRepair(self._state, self._pages.logins, self._memory, stage, scope).run()
            else:
                await self._state.run_block(stage.steps, scope)
            if stage.exit:
                await self._require(stage, "exit", stage.exit, scope)
        except GotoStage as jump:
            return jump.stage
        return stage.next

    async def _require(self, stage: Stage, key: str, test: WrittenTest, scope: Scope) -> None:
        state = self._state
        async with state.log.placing(test.document, (*stage.place, key)):
            step = Expect(expect=test.condition(scope.values, state.record.secrets))
            await self._pages.require(scope, step)
            pauses = self._pages.pauses(scope, checks_login=scope.purpose == "flow")
            result = await execute(state, step, scope, pauses=pauses)
            if result.error and result.error.reason == "unexpected":
                edge = "starts" if key == "entry" else "ends"
                message = f'the page is not where the stage "{stage.name}" {edge}: {result.error.message}'
                result = result.model_copy(update={"error": result.error.model_copy(update={"message": message})})
            state.log.raise_unless_ok(result)
        if scope.purpose == "flow":
            state.recovery.follow(step, state.executor.last.seen, is_ok=True)

    async def _is_at_entry(self, stage: Stage, scope: Scope) -> bool:
        """A stage whose page no address gives back can still start again on the live one."""
        state = self._state
        if (
            stage.entry is None
            or state.recovery.page != "here"
            or Cursor.position_of(state.recovery.checkpoint.frames) == scope.cursor.position()
        ):
            return False
        state.executor.deadline = scope.deadline
        try:
            entry = stage.entry.condition(scope.values, state.record.secrets)
            return await between_steps.first_holding(state.executor, [entry]) is not None
        except Refusal:
            return False

    def _fallback(self, stage: Stage, scope: Scope, frame: Frame, stop: FlowStopped) -> str:
        """Once for each stage, until it has run through."""
        fallback, recovery = scope.routine.fallback, self._state.recovery
        if not (fallback and stop.is_lost) or scope.purpose == "verify" or stage.name in (fallback, *frame["lost"]):
            raise stop
        frame["lost"] = [*frame["lost"], stage.name]
        recovery.fell_back_at = self._state.record.last_step
        recovery.restore_point = replace(recovery.restore_point, is_exact=False)
        self._state.log.note(f'lost in the stage "{stage.name}", so on to "{fallback}": {stop}')
        return fallback
