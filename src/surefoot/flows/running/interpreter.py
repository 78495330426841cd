"""One pass through a flow: its routines, blocks and steps, started again from a checkpoint as often as it takes."""

import contextlib
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from surefoot.flows.healing.run_memory import RunMemory
from surefoot.flows.language.flow_steps import Branch, Decide, Extract, Fail, FlowStep, ForEach, Notify, Run
from surefoot.flows.language.written_step import Block, Routine, WrittenStep
from surefoot.flows.plan import Plan
from surefoot.flows.running import control_flow, flow_step_handlers, writes
from surefoot.flows.running.page_steps import PageSteps
from surefoot.flows.running.stages import Stages
from surefoot.flows.state.cursor import Cursor
from surefoot.flows.state.pass_state import PassState, StepRun
from surefoot.flows.state.recovery import Recovery
from surefoot.flows.state.run_state import RunState
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.signals import FlowStopped, RestartFromCheckpoint, doubt_about
from surefoot.flows.state.step_log import StepLog
from surefoot.journal.record import RunRecord
from surefoot.models.adviser import Adviser
from surefoot.session.executor import Executor
from surefoot.vocabulary.steps import Examine, Open, Read, Screenshot, Step, Table

_READING = (Read, Table, Extract, Screenshot, Examine)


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
        self.memory = RunMemory(plan, record, log.note)
        self._pages = PageSteps(self.state, self.memory)
        self._stages = Stages(self.state, self._pages, self.memory)

    async def run(self) -> None:
        """Raises `FlowStopped`, `Refusal` or `Invalid` unless it ends ok."""
        flow, recovery = self.state.plan.flow.routine, self.state.recovery
        for intent, step in self.state.record.in_doubt.items():
            if recovery.checkpoint.intent is None or intent < recovery.checkpoint.intent:
                raise doubt_about(step, self.state.record.id)
        while True:
            with contextlib.suppress(RestartFromCheckpoint):
                scope = Scope(flow, ChainMap(), Cursor(recovery.checkpoint.frames), self.state.deadline)
                await self._routine(flow, scope, self.state.plan.own_values)
                break
            recovery.go_back()
        self.state.executor.deadline = self.state.deadline
        if failure := await self.state.executor.finish():
            raise FlowStopped("failed", self.state.log.placed(failure))
        await self._pages.logins.save_all()
        recovery.forget()

    async def _routine(self, routine: Routine, caller: Scope, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """Gives its outputs."""
        given = self.state.plan.given_values(routine) | self._with_own_inputs(routine, inputs)
        with caller.cursor.frame(stage=None, visits={}, began=None, lost=[], values={}) as frame:
            outputs: dict[str, Any] = frame["values"]
            is_top = routine is self.state.plan.flow.routine
            self.outputs = outputs if is_top else self.outputs
            scope = replace(
                caller,
                routine=routine,
                values=ChainMap(outputs, given),
                timeout=None
                if is_top or "timeout" in self.state.plan.given_settings
                else routine.timeout or caller.timeout,
                interruptions=(*caller.interruptions, *((each, given) for each in routine.interruptions)),
            )
            await self._stages.go_through(scope, frame)
        return outputs

    def _with_own_inputs(self, routine: Routine, given: Mapping[str, Any]) -> dict[str, Any]:
        inputs, secrets, plan = dict(given), self.state.record.secrets, self.state.plan
        for name, spec in routine.inputs.items():
            if inputs.setdefault(name, None if name in given else spec.own_value(routine.folder)) is None:
                raise routine.document.error((*routine.place, "inputs", name), f'input "{name}" has no value')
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
                async with self.state.log.placing(written.document, written.place):
                    await self._step(written, scope, block[index + 1] if index + 1 < len(block) else None)
                frame["index"] += 1

    async def _step(self, written: WrittenStep, scope: Scope, following: WrittenStep | None) -> None:
        recovery, secrets, is_main_path = self.state.recovery, self.state.record.secrets, scope.purpose == "flow"
        if scope.cursor.is_seeking:
            step = written.resolve(scope.values, secrets) if written.kind in (ForEach, Run) else written.outline
            return await control_flow.enter(StepRun(self.state, scope, written, step), None)
        if is_main_path and recovery.must_pass_sent:
            return await writes.go_on_after(
                StepRun(self.state, scope, written, written.resolve(scope.values, secrets)), self._pages.logins
            )
        if written.kind in _READING and written.output in scope.cursor.innermost["verified"]:
            return flow_step_handlers.skip(self.state, scope, written, 'its output came from "verify"')
        scope.cursor.innermost["verified"] = []
        if written.when and not await self._pages.holds(written.when, scope):
            return flow_step_handlers.skip(self.state, scope, written, 'its "when" does not hold')
        step_run: StepRun[Any] = StepRun(self.state, scope, written, written.resolve(scope.values, secrets), following)
        if written.kind is Open and recovery.checkpoint.is_at_sent:
            await recovery.keep_at_start(scope, (written,))
        if isinstance(step_run.step, Step):
            steps_before = self.state.log.page_steps
            await self._pages.prepare(step_run)
            if self.state.log.page_steps != steps_before and self._pages.arrives_by_login(step_run):
                return flow_step_handlers.skip(self.state, scope, written, "the login has just loaded this page")
        act = (
            partial(flow_step_handlers.perform, pages=self._pages)
            if isinstance(step_run.step, FlowStep)
            else self._pages.perform
        )
        if written.is_irreversible:
            return await writes.send(step_run, self._pages.logins, lambda: act(step_run))
        result = await act(step_run)
        if result.error:
            stop = self.state.log.stop_for(result)
            stop.is_final |= written.kind in (Fail, Notify)
            raise stop
        if written.kind not in (ForEach, Run, Branch) and not (written.kind is Decide and result.output is None):
            step_run.keep_output(result.output)
        await control_flow.enter(step_run, result.output)
