"""Going from stage to stage, and what happens when one fails: a login, a retry or the fallback."""

import copy
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

from surefoot.flows.healing.stage_repair import Restaging
from surefoot.flows.language.flow_steps import END
from surefoot.flows.language.routines import Stage
from surefoot.flows.language.written import WrittenTest
from surefoot.flows.running.cursor import Frame
from surefoot.flows.running.scope import Scope
from surefoot.flows.running.signals import GoBack, Jump, Stop
from surefoot.session import between_steps
from surefoot.session.options import Deadline
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Failure
from surefoot.vocabulary.steps import Expect

if TYPE_CHECKING:
    from surefoot.flows.running.interpreter import Interpreter


class Stages:
    def __init__(self, interpreter: "Interpreter") -> None:
        self._interpreter = interpreter
        self._retries: Counter[str] = Counter()
        self._logged_in_at: dict[str | None, object] = {}
        """For each site, the checkpoint that stood at its last fresh login."""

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
        frame["began"] = self._interpreter.record.last_step if frame["visits"][stage.name] > 1 else None
        if frame["visits"][stage.name] > stage.keys.max_visits:
            message = f'the flow came to the stage "{stage.name}" more than {stage.keys.max_visits} times (max_visits)'
            document = scope.routine.document
            place = {"file": document.source.file, "line": document.line(stage.place)}
            raise Stop("failed", Failure(reason="blocked", message=message, **place))
        if stage.name:
            await self._interpreter.recovery.keep_at_start(scope, stage.steps, needs_page=stage.entry is not None)

    async def _visit(self, stage: Stage, scope: Scope, frame: Frame) -> str:
        """Gives the stage that follows."""
        interpreter, position, is_whole = self._interpreter, scope.cursor.position(), not scope.cursor.is_seeking
        checkpoint, values = interpreter.recovery.checkpoint, copy.copy(frame["values"])
        while True:
            limit = Deadline.after(stage.keys.time_limit, f'the stage "{stage.name}"')
            try:
                following = await self._try(stage, replace(scope, deadline=min(scope.deadline, limit)))
            except Stop as stop:
                if scope.purpose == "flow" and await self.logged_in_again(stop, scope):
                    raise GoBack from None
                if stop.is_final or scope.deadline.has_passed:
                    raise
                if self._retries[position] >= stage.keys.retries:
                    return self._fallback(stage, scope, frame, stop)
                self._retries[position] += 1
                interpreter.note(f'the stage "{stage.name}" starts again after: {stop}')
                is_unsent = is_whole and interpreter.recovery.checkpoint is checkpoint
                if scope.purpose == "flow" and not (is_unsent and await self._is_at_entry(stage, scope)):
                    raise GoBack from None
                frame["values"].clear()
                frame["values"].update(values)
            else:
                frame["lost"] = [name for name in frame["lost"] if name != stage.name]
                return following

    async def _try(self, stage: Stage, scope: Scope) -> str:
        try:
            if stage.entry and not scope.cursor.is_seeking:
                await self._require(stage, "entry", stage.entry, scope)
            if Restaging.is_asked_for(self._interpreter, stage, scope) and not scope.cursor.is_seeking:
                await Restaging(self._interpreter, stage, scope).run()
            else:
                await self._interpreter.block(stage.steps, scope)
            if stage.exit:
                await self._require(stage, "exit", stage.exit, scope)
        except Jump as jump:
            return jump.stage
        return stage.next

    async def _require(self, stage: Stage, key: str, test: WrittenTest, scope: Scope) -> None:
        interpreter = self._interpreter
        async with interpreter.placing(test.document, (*stage.place, key)):
            step = Expect(expect=test.condition(scope.values, interpreter.record.secrets))
            await interpreter.pages.require(scope, step)
            pauses = interpreter.pages.pauses(scope, minds_login=scope.purpose == "flow")
            result = await interpreter.pages.take(step, scope, pauses=pauses)
            if result.error and result.error.reason == "unexpected":
                edge = "starts" if key == "entry" else "ends"
                message = f'the page is not where the stage "{stage.name}" {edge}: {result.error.message}'
                result = result.model_copy(update={"error": result.error.model_copy(update={"message": message})})
            interpreter.raise_unless_ok(result)
        if scope.purpose == "flow":
            interpreter.recovery.follow(step, interpreter.executor.last.seen, is_ok=True)

    async def _is_at_entry(self, stage: Stage, scope: Scope) -> bool:
        """A stage whose page no address gives back can still start again on the live one."""
        interpreter = self._interpreter
        if (
            stage.entry is None
            or interpreter.recovery.page != "here"
            or interpreter.recovery.checkpoint.frames == scope.cursor.snapshot()
        ):
            return False
        interpreter.executor.deadline = scope.deadline
        try:
            entry = stage.entry.condition(scope.values, interpreter.record.secrets)
            return await between_steps.first_holding(interpreter.executor, [entry]) is not None
        except Refusal:
            return False

    def _fallback(self, stage: Stage, scope: Scope, frame: Frame, stop: Stop) -> str:
        """Once for each stage, until it has run through."""
        fallback, recovery = scope.routine.fallback, self._interpreter.recovery
        if not (fallback and stop.is_lost) or scope.purpose == "verify" or stage.name in (fallback, *frame["lost"]):
            raise stop
        frame["lost"] = [*frame["lost"], stage.name]
        recovery.fell_back_at = self._interpreter.record.last_step
        recovery.restore_point = replace(recovery.restore_point, is_exact=False)
        self._interpreter.note(f'lost in the stage "{stage.name}", so on to "{fallback}": {stop}')
        return fallback

    async def logged_in_again(self, stop: Stop, scope: Scope) -> bool:
        """If the login has run out, makes a fresh one, but only once for each checkpoint."""
        interpreter = self._interpreter
        if stop.is_final or interpreter.deadline.has_passed:
            return False
        interpreter.executor.deadline = interpreter.deadline
        if stop.is_logged_out is None:
            stop.is_logged_out = await interpreter.logins.has_lapsed(scope)
        site = interpreter.recovery.restore_point.site
        if not (stop.is_logged_out and site):
            return False
        if self._logged_in_at.get(site) is interpreter.recovery.checkpoint:
            message = f"{stop.failure.message} ({site} logged out again after a fresh login)"
            raise Stop("failed", stop.failure.model_copy(update={"message": message}), is_final=True)
        self._logged_in_at[site] = interpreter.recovery.checkpoint
        interpreter.note(f"the login to {site} had run out")
        try:
            await interpreter.logins.renew(site, scope)
        except Stop as setback:
            if setback.is_final:
                raise
            interpreter.logins.forget(site)
        return True
