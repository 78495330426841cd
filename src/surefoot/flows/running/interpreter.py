"""One pass through a flow: its routines, blocks and steps, started again from a checkpoint as often as it takes."""

import asyncio
import contextlib
from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from surefoot.flows.healing.run_memory import RunMemory
from surefoot.flows.language.flow_steps import Branch, Decide, Extract, Fail, FlowStep, ForEach, Notify, Run
from surefoot.flows.language.input_types import file_path
from surefoot.flows.language.written_step import Block, Routine, WrittenStep
from surefoot.flows.plan import Plan
from surefoot.flows.running import control_flow, flow_step_handlers, writes
from surefoot.flows.running.final_steps import run_final_steps
from surefoot.flows.running.loops import failure_of
from surefoot.flows.running.page_steps import PageSteps
from surefoot.flows.running.reloading import reload_files
from surefoot.flows.running.stages import Stages
from surefoot.flows.state import once_keys
from surefoot.flows.state.cursor import WHOLE, Cursor, Frame, new_unit
from surefoot.flows.state.pass_state import PassState, StepRun
from surefoot.flows.state.recovery import Recovery
from surefoot.flows.state.run_state import RunState
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.signals import FlowStopped, RestartFromCheckpoint, doubt_about, rehearsal_end
from surefoot.flows.state.step_log import StepLog
from surefoot.flows.state.used_values import value_digest
from surefoot.journal.record import RunRecord
from surefoot.models.adviser import Adviser
from surefoot.session.executor import Executor
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.reasons import Reason
from surefoot.vocabulary.results import Failure
from surefoot.vocabulary.steps import Action, Examine, Open, Pdf, Read, Screenshot, Step, Table

_READING = (Read, Table, Extract, Screenshot, Pdf, Examine)
_SECONDS_TO_FINISH = 30


class Interpreter:
    def __init__(
        self, plan: Plan, executor: Executor, record: RunRecord, run_state: RunState, notes: list[str]
    ) -> None:
        self.outputs: dict[str, Any] = {}
        log = StepLog(plan.flow.document, executor, record, run_state.watcher, notes)
        adviser = executor.vision.model = Adviser(
            plan.settings, run_state.budget, record.secrets, record.add_model_call
        )
        recovery = Recovery(plan, executor, record, log)
        self.state = PassState(
            plan, executor, record, run_state, log, recovery, adviser, executor.deadline, self._block, self._routine
        )
        self.memory = RunMemory(plan, record, log.note, run_state.measured_rows)
        self._pages = PageSteps(self.state, self.memory)
        self._stages = Stages(self.state, self._pages, self.memory)

    async def run(self) -> None:
        """Raises `FlowStopped`, `Refusal` or `Invalid` unless it ends ok."""
        state = self.state
        state.recovery.progress.stage_outline()
        try:
            with self._naming_doubts_first():
                await self._run_steps()
        except (FlowStopped, Refusal) as error:
            if self._has_final_steps and not state.plan.settings.dry_run:
                await self._finish(error if isinstance(error, FlowStopped) else _stop_for(error.reason, error.message))
            raise
        except asyncio.CancelledError:
            if self._has_final_steps and not state.plan.settings.dry_run and state.run_state.finishes_if_interrupted:
                stop = _stop_for("interrupted", "the run was interrupted")
                await asyncio.create_task(self._finish(stop, _SECONDS_TO_FINISH))
            raise
        if self._has_final_steps:
            await self._finish(None)
        await self._pages.logins.save_all()
        state.recovery.forget()

    @property
    def _has_final_steps(self) -> bool:
        return bool(self.state.plan.flow.routine.final_steps)

    @contextlib.contextmanager
    def _naming_doubts_first(self) -> Iterator[None]:
        """A pass in doubt makes the run unknown, so a later failure must not be its whole error."""
        try:
            yield
        except FlowStopped as stop:
            passes = failure_of(self.state.recovery.progress.loops_in(WHOLE))
            if stop.status != "failed" or passes is None or passes.status != "unknown":
                raise
            raise FlowStopped(
                "unknown", passes.failure.model_copy(update={"message": f"{passes}; then: {stop}"})
            ) from None

    async def _run_steps(self) -> None:
        state, flow, recovery = self.state, self.state.plan.flow.routine, self.state.recovery
        if step := recovery.unreachable_doubt():
            raise doubt_about(step, state.record.id)
        while True:
            with contextlib.suppress(RestartFromCheckpoint):
                recovery.cursor = Cursor(recovery.paused_at or recovery.checkpoint.frames)
                await self._routine(
                    flow, Scope(flow, ChainMap(), recovery.cursor, state.deadline), state.plan.own_values
                )
                break
            recovery.go_back()
        state.executor.deadline = state.deadline
        if failure := await state.executor.finish():
            raise FlowStopped("failed", state.log.placed(failure))
        if stop := failure_of(recovery.progress.loops_in(WHOLE)):
            raise stop
        if doubts := recovery.doubts_before_finally():
            raise doubt_about(next(iter(doubts.values())), state.record.id)

    async def _finish(self, stop: FlowStopped | None, seconds: float | None = None) -> None:
        plan = self.state.plan
        caller = Scope(plan.flow.routine, ChainMap(), Cursor(), self.state.deadline)
        scope = self._scope_in(plan.flow.routine, caller, plan.own_values, self.outputs)
        await run_final_steps(self.state, scope, stop, seconds or plan.settings.time_limit)

    async def _routine(self, routine: Routine, caller: Scope, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """Gives its outputs."""
        plan = self.state.plan
        is_top = routine is plan.flow.routine
        own: Frame = new_unit(WHOLE) | {"inputs": value_digest(plan.public_inputs)} if is_top else {"values": {}}
        with caller.cursor.frame(stage=None, visits={}, began=None, lost=[], **own) as frame:
            outputs: dict[str, Any] = frame["values"]
            scope = self._scope_in(routine, caller, inputs, outputs)
            if is_top:
                self.outputs = outputs
                async with self.state.log.placing(routine.document, ()):
                    await reload_files(self.state, scope)
            await self._stages.go_through(scope, frame)
        return outputs

    def _scope_in(self, routine: Routine, caller: Scope, inputs: Mapping[str, Any], outputs: dict[str, Any]) -> Scope:
        plan = self.state.plan
        given = plan.given_values(routine) | self._with_own_inputs(routine, inputs)
        has_own_timeout = routine is not plan.flow.routine and "timeout" not in plan.given_settings
        return replace(
            caller,
            routine=routine,
            values=ChainMap(outputs, given),
            timeout=routine.timeout or caller.timeout if has_own_timeout else None,
            interruptions=(*caller.interruptions, *((each, given) for each in routine.interruptions)),
        )

    def _with_own_inputs(self, routine: Routine, given: Mapping[str, Any]) -> dict[str, Any]:
        inputs, secrets, plan = dict(given), self.state.record.secrets, self.state.plan
        for name, spec in routine.inputs.items():
            if inputs.setdefault(name, None if name in given else spec.own_value(routine.folder)) is None:
                raise routine.document.error((*routine.place, "inputs", name), f'input "{name}" has no value')
            if spec.type != "text" and routine is not plan.flow.routine:
                try:
                    typed = inputs[name] = spec.checked(name, str(inputs[name]))
                except Invalid as error:
                    raise routine.document.error((*routine.place, "inputs", name), str(error)) from None
                if spec.type == "file" and typed:
                    inputs[name] = str(file_path(typed, routine.folder, plan.settings.home))
            if spec.secret and isinstance(value := inputs[name], str):
                value = inputs[name] = plan.unsealed(spec, value)
                if not secrets.is_secret(value) or (spec.hosts and plan.has_default_hosts(value)):
                    secrets.add(value)
                    secrets.bind(value, spec.hosts or plan.named_hosts(routine.home_site))
        return inputs

    async def _block(self, block: Block, scope: Scope) -> None:
        with scope.cursor.frame(index=0, verified=[]) as frame:
            while (index := frame["index"]) < len(block):
                written = block[index]
                frame["step"] = self.state.recovery.progress.ids.of(written, scope.routine)
                async with self.state.log.placing(written.document, written.place):
                    await self._step(written, scope, block[index + 1] if index + 1 < len(block) else None)
                frame["index"] += 1

    async def _step(self, written: WrittenStep, scope: Scope, following: WrittenStep | None) -> None:
        recovery, secrets, is_main_path = self.state.recovery, self.state.record.secrets, scope.purpose == "flow"
        if scope.cursor.is_seeking:
            step = written.resolve(scope.values, secrets) if written.kind in (ForEach, Run) else written.outline
            return await control_flow.enter(StepRun(self.state, scope, written, step), None, self._pages.logins)
        if is_main_path and recovery.must_pass_sent:
            return await writes.go_on_after(
                StepRun(self.state, scope, written, written.resolve(scope.values, secrets)), self._pages.logins
            )
        if written.kind in _READING and written.output in scope.cursor.innermost["verified"]:
            return flow_step_handlers.skip(self.state, scope, written, 'its output came from "verify"')
        scope.cursor.innermost["verified"] = []
        has_sent = is_main_path and scope.cursor.innermost["step"] in recovery.progress.sent_places
        if has_sent and not recovery.is_finishing and recovery.is_behind:
            recovery.catch_up()
        if written.kind is not ForEach:
            recovery.note_used(scope, written.references)
        if written.when and not await self._pages.holds(written.when, scope):
            return flow_step_handlers.skip(self.state, scope, written, 'its "when" does not hold')
        step_run: StepRun[Any] = StepRun(self.state, scope, written, written.resolve(scope.values, secrets), following)
        if (allowed := self.state.run_state.allowed_paths) is not None:
            allowed.with_roots(self.state.record.folder).check_step(written, step_run.step, self.state.plan.flow)
        if has_sent and recovery.is_finishing and await writes.was_sent_by_finally(step_run, self._pages.logins):
            recovery.leave(recovery.restore_point.worked_on())
            return flow_step_handlers.skip(self.state, scope, written, "it was sent earlier")
        await self._take(step_run)

    async def _take(self, step_run: StepRun[Any]) -> None:
        """A step that is due, with its templates filled in. The agent overrides this, to apply its policy."""
        scope, written, recovery = step_run.scope, step_run.written, self.state.recovery
        if written.kind is Open and recovery.checkpoint.is_at_sent:
            await recovery.keep_at_start(scope, (written,))
        if isinstance(step_run.step, Step):
            steps_before = self.state.log.page_steps
            await self._pages.prepare(step_run)
            if self.state.log.page_steps != steps_before and self._pages.arrives_by_login(step_run):
                return flow_step_handlers.skip(self.state, scope, written, "the login has just loaded this page")
        if (
            self.state.plan.settings.dry_run
            and isinstance(step_run.step, FlowStep)
            and (written.is_irreversible or written.kind is Notify)
        ):
            raise rehearsal_end("notify" if written.kind is Notify else step_run.step)
        act = (
            partial(flow_step_handlers.perform, pages=self._pages)
            if isinstance(step_run.step, FlowStep)
            else self._pages.perform
        )
        if written.is_irreversible or (scope.purpose == "flow" and isinstance(step_run.step, Action)):
            with _skipping_used_key(step_run):
                return await writes.send(step_run, self._pages.logins, lambda: act(step_run))
        result = await act(step_run)
        if result.error:
            stop = self.state.log.stop_for(result)
            stop.is_final |= written.kind in (Fail, Notify)
            raise stop
        if written.kind not in (ForEach, Run, Branch) and not (written.kind is Decide and result.output is None):
            step_run.keep_output(result.output)
        await control_flow.enter(step_run, result.output, self._pages.logins)


def _stop_for(reason: Reason, message: str) -> FlowStopped:
    return FlowStopped("failed", Failure(reason=reason, message=message))


@contextlib.contextmanager
def _skipping_used_key(step_run: StepRun[Any]) -> Iterator[None]:
    """Asks before the step, and again if it is blocked, since another run may have taken the key meanwhile."""
    state, scope = step_run.state, step_run.scope

    def require_unused() -> None:
        if key := step_run.written.once_key(scope.values, state.record.secrets):
            once = once_keys.once_key(state.plan, key, state.recovery.restore_point.url)
            once_keys.require_unused(state.record, once, scope.cursor.innermost["step"], str(step_run.step))

    require_unused()
    try:
        yield
    except FlowStopped as stop:
        if stop.failure.reason == "blocked" and step_run.intent is None:
            require_unused()
        raise
