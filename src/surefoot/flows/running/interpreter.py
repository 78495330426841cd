"""One pass through a flow: its routines, blocks and steps, started again from a checkpoint as often as it takes."""

import asyncio
import contextlib
from collections import ChainMap
from collections.abc import AsyncIterator, Mapping
from dataclasses import replace
from typing import Any, cast

from surefoot.flows.healing.healer import Healer
from surefoot.flows.language.document import Document, Place
from surefoot.flows.language.flow_steps import AnyStep, Branch, Decide, Extract, Fail, FlowStep, ForEach, Notify, Run
from surefoot.flows.language.routines import Routine
from surefoot.flows.language.source import FlowError
from surefoot.flows.language.written import Written
from surefoot.flows.language.written_step import Block, WrittenStep
from surefoot.flows.plan import Plan
from surefoot.flows.running import control_flow, flow_step_handlers, writes
from surefoot.flows.running.cursor import Cursor
from surefoot.flows.running.logins import Logins
from surefoot.flows.running.page_steps import Pages
from surefoot.flows.running.recovery import Recovery
from surefoot.flows.running.run_state import RunState
from surefoot.flows.running.scope import Scope, StepRun
from surefoot.flows.running.signals import Ended, GoBack, Stop, doubt_about
from surefoot.flows.running.stages import Stages
from surefoot.journal.record import RunRecord
from surefoot.models.adviser import Adviser
from surefoot.session.executor import Executor
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Failure, StepResult
from surefoot.vocabulary.steps import Examine, Open, Read, Screenshot, Step, Table

_READING = (Read, Table, Extract, Screenshot, Examine)
_MOST_NOTES = 200
_PLACES_KEPT = 100


class Interpreter:
    def __init__(self, plan: Plan, executor: Executor, record: RunRecord, shared: RunState, notes: list[str]) -> None:
        self.plan, self.executor, self.record, self.shared, self.watcher = (
            plan,
            executor,
            record,
            shared,
            shared.watcher,
        )
        self.outputs: dict[str, Any] = {}
        self.deadline = executor.deadline
        """That of the whole pass."""
        self.has_begun = False
        self.page_steps = 0
        self.adviser = Adviser(plan.settings, shared.budget, record.secrets, record.add_model_call)
        executor.vision.model = self.adviser
        self.recovery, self.pages, self.logins, self.stages = Recovery(self), Pages(self), Logins(self), Stages(self)
        self.healer = Healer(self)
        self._notes = notes
        self._place: tuple[Document, Place] = (plan.flow.document, ())
        self._places: dict[int, tuple[Document, Place]] = {}
        """Of the latest steps, by number."""

    async def run(self) -> None:
        """Raises `Stop`, `Refusal` or `Invalid` unless it ends ok."""
        flow, recovery = self.plan.flow.routine, self.recovery
        for intent, step in self.record.in_doubt.items():
            if recovery.checkpoint.intent is None or intent < recovery.checkpoint.intent:
                raise doubt_about(step, self.record.id)
        while True:
            with contextlib.suppress(GoBack):
                scope = Scope(flow, ChainMap(), Cursor(recovery.checkpoint.frames), self.deadline)
                await self.routine(flow, scope, self.plan.own_values)
                break
            recovery.go_back()
        self.executor.deadline = self.deadline
        if failure := await self.executor.finish():
            raise Stop("failed", self.placed(failure))
        await self.logins.keep_fresh()
        recovery.forget()

    async def routine(self, routine: Routine, caller: Scope, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """Gives its outputs."""
        given = self.plan.given_values(routine) | self._with_own_inputs(routine, inputs)
        with caller.cursor.frame(stage=None, visits={}, began=None, lost=[], values={}) as frame:
            outputs: dict[str, Any] = frame["values"]
            is_top = routine is self.plan.flow.routine
            self.outputs = outputs if is_top else self.outputs
            scope = replace(
                caller,
                routine=routine,
                values=ChainMap(outputs, given),
                timeout=None if is_top or "timeout" in self.plan.given_settings else routine.timeout or caller.timeout,
                interruptions=(*caller.interruptions, *((each, given) for each in routine.interruptions)),
            )
            await self.stages.go_through(scope, frame)
        return outputs

    def _with_own_inputs(self, routine: Routine, given: Mapping[str, Any]) -> dict[str, Any]:
        inputs, secrets = dict(given), self.record.secrets
        for name, spec in routine.inputs.items():
            if inputs.setdefault(name, None if name in given else spec.own_value(routine.folder)) is None:
                raise routine.document.error((*routine.place, "inputs", name), f'input "{name}" has no value')
            if spec.secret and isinstance(value := inputs[name], str) and not secrets.is_secret(value):
                secrets.add(value)
                secrets.bind(
                    value, spec.hosts or (routine.home_site and (self.plan.host_of(routine.home_site),)) or None
                )
        return inputs

    async def block(self, block: Block, scope: Scope) -> None:
        with scope.cursor.frame(index=0, verified=[]) as frame:
            while (index := frame["index"]) < len(block):
                written = block[index]
                async with self.placing(written.document, written.place):
                    await self._step(written, scope, block[index + 1] if index + 1 < len(block) else None)
                frame["index"] += 1

    async def _step(self, written: WrittenStep, scope: Scope, following: WrittenStep | None) -> None:
        recovery, secrets, is_course = self.recovery, self.record.secrets, scope.purpose == "flow"
        if scope.cursor.is_seeking:
            step = written.resolve(scope.values, secrets) if written.kind in (ForEach, Run) else written.outline
            return await control_flow.enter(StepRun(self, scope, written, step), None)
        if is_course and recovery.must_pass_sent:
            return await writes.go_on_after(StepRun(self, scope, written, written.resolve(scope.values, secrets)))
        if written.kind in _READING and written.output in scope.cursor.innermost["verified"]:
            return flow_step_handlers.skip(self, scope, written, 'its output came from "verify"')
        scope.cursor.innermost["verified"] = []
        if written.when and not await self.pages.holds(written.when, scope):
            return flow_step_handlers.skip(self, scope, written, 'its "when" does not hold')
        step_run: StepRun[Any] = StepRun(self, scope, written, written.resolve(scope.values, secrets), following)
        if written.kind is Open and recovery.checkpoint.is_at_sent:
            await recovery.keep_at_start(scope, (written,))
        if isinstance(step_run.step, Step):
            steps_before = self.page_steps
            await self.pages.prepare(step_run)
            if self.page_steps != steps_before and self.pages.arrives_by_login(step_run):
                return flow_step_handlers.skip(self, scope, written, "the login has just loaded this page")
        act = flow_step_handlers.perform if isinstance(step_run.step, FlowStep) else self.pages.perform
        if written.is_irreversible:
            return await writes.send(step_run, lambda: act(step_run))
        result = await act(step_run)
        if result.error:
            stop = self.stop_for(result)
            stop.is_final |= written.kind in (Fail, Notify)
            raise stop
        if written.kind not in (ForEach, Run, Branch) and not (written.kind is Decide and result.output is None):
            self.keep_output(step_run, result.output)
        await control_flow.enter(step_run, result.output)

    @property
    def met_server_error(self) -> bool:
        """Whether the last step on the page led to a 5xx page."""
        return (self.executor.last.seen.page_status or 0) >= 500

    def keep_output(self, step_run: StepRun[AnyStep], output: Any) -> None:
        if step_run.written.output:
            step_run.scope.values[step_run.written.output] = output

    def start_step(self, scope: Scope, step: str) -> None:
        self.executor.deadline = scope.deadline
        self.watcher.step_started(self.record.secrets.mask(step))

    def end_step(self, result: StepResult, *, is_on_page: bool = True) -> None:
        self.has_begun = True
        self.page_steps += is_on_page
        self._places[result.number] = self._place
        self._places.pop(result.number - _PLACES_KEPT, None)
        self.healer.tell(result.heals)
        for note in result.notes:
            self.note(f"step {result.number}: {note}")
        self.watcher.step_ended(self.record.secrets.mask(result.model_copy(update={"output": None})))

    def note(self, text: str) -> None:
        if len(self._notes) <= _MOST_NOTES:
            self._notes.append(text if len(self._notes) < _MOST_NOTES else "further notes are only with their steps")

    def raise_unless_ok(self, result: StepResult) -> None:
        if result.error:
            raise self.stop_for(result)

    def stop_for(self, result: StepResult) -> Stop:
        assert result.error
        status = "waiting" if result.error.reason == "needs_person" and result.status == "failed" else result.status
        failure = result.error.model_copy(update={"screenshot": self.record.last_screenshot})
        return Stop(cast(Ended, status), self.placed(failure))

    async def stop_at(self, written: Written, refusal: Refusal) -> Stop:
        """For a failure that is no step's, with a picture of the page."""
        picture = (await self.executor.keep_page(self.record.last_step)).picture
        document, place = written.document, (*written.place, *list(written.data)[:1])
        where = {"file": document.source.file, "line": document.line(place), "screenshot": picture}
        return Stop("failed", Failure(reason=refusal.reason, message=refusal.message, **where))

    def placed(self, failure: Failure) -> Failure:
        document, place = self._places.get(failure.step or 0, self._place)
        where = {"file": document.source.file, "line": document.line(place)}
        return failure if failure.file else failure.model_copy(update=where)

    @contextlib.asynccontextmanager
    async def placing(self, document: Document, place: Place) -> AsyncIterator[None]:
        """Whatever goes wrong inside becomes a `Stop` that points at this place."""
        outer, self._place = self._place, (document, place)
        try:
            yield
        except FlowError as error:
            step = self.record.last_step + 1
            failure = Failure(reason="invalid", message=error.problem, step=step, file=error.file, line=error.line)
            raise Stop("failed", failure) from None
        except Refusal as refusal:
            step = refusal.step or self.record.last_step + 1
            raise Stop(
                "failed", self.placed(Failure(reason=refusal.reason, message=refusal.message, step=step))
            ) from None
        except Stop as stop:
            stop.failure = self.placed(stop.failure)
            raise
        except asyncio.CancelledError:
            # The result of an interrupted run points at the innermost step.
            outer = self._place
            raise
        finally:
            self._place = outer
