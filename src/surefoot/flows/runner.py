"""Runs a flow's steps, one after another."""

from typing import TYPE_CHECKING, Any, Protocol

from surefoot.flows.job import Ending, Job, plain
from surefoot.flows.plan import Plan
from surefoot.flows.source import FlowError
from surefoot.journal.journal import Journal
from surefoot.journal.record import RunRecord
from surefoot.vocabulary.results import Failure, StepResult

if TYPE_CHECKING:
    from surefoot.session.executor import Executor


class Watcher(Protocol):
    """Follows a run. All that it is given is masked."""

    def step_started(self, number: int, step: str) -> None: ...

    def step_ended(self, result: StepResult) -> None: ...


class FlowRun(Job):
    def __init__(self, plan: Plan, *, again: bool = False, watcher: Watcher | None = None) -> None:
        super().__init__(plan.settings, plan.flow.folder)
        self._plan, self._again, self._watcher = plan, again, watcher

    def _begin(self, journal: Journal) -> RunRecord:
        plan = self._plan
        source = plan.flow.document.source.file
        return journal.begin(
            name=plan.flow.name, inputs=plan.public_inputs, secrets=plan.secrets, source=source, again=self._again
        )

    async def _work(self, executor: "Executor", record: RunRecord) -> Ending:
        values: dict[str, Any] = dict(self._plan.inputs)
        for number, written in enumerate(self._plan.flow.steps, 1):
            try:
                step = written.resolve(values, record.secrets, self._folder)
            except FlowError as error:
                record.last_screenshot = None
                return "failed", Failure(reason="invalid", message=error.problem, step=number, line=error.line)
            if self._watcher:
                self._watcher.step_started(number, record.secrets.mask(str(step)))
            result = await executor.perform(step)
            if self._watcher:
                self._watcher.step_ended(record.secrets.mask(result.model_copy(update={"output": None})))
            self._notes += (f"step {number}: {note}" for note in result.notes)
            if result.status != "ok":
                return result.status, result.error
            if written.output:
                self._outputs[written.output] = result.output
                values[written.output] = plain(result.output)
        failure = await executor.finish()
        return ("failed" if failure else "ok"), failure

    def _placed(self, failure: Failure) -> Failure:
        document = self._plan.flow.document
        line = failure.line or document.line(("steps", (failure.step or 1) - 1))
        return failure.model_copy(update={"file": document.source.file, "line": line})
