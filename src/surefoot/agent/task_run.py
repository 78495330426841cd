"""A run that is made of tasks, in a browser of its own."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from surefoot.agent.task import Person, TaskResult
from surefoot.agent.task_sequence import TaskRequest, TaskSequence
from surefoot.flows.job import Ending, Job
from surefoot.journal.journal import Journal
from surefoot.journal.record import RunRecord
from surefoot.session.executor import Executor
from surefoot.vocabulary.results import RunResult
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.settings import Settings


class TaskRun(Job):
    """The same words at the same address are one job, which is guarded against reruns as a flow is."""

    def __init__(self, requests: Sequence[TaskRequest], settings: Settings, person: Person, *, again: bool) -> None:
        super().__init__(settings, Path())
        self._tasks, self._person, self._again = requests, person, again
        self._findings: dict[str, Any] = {}

    def completed(self, result: RunResult) -> TaskResult:
        """The run's result, with what only a task's has."""
        return TaskResult(**dict(result) | self._findings)

    def _begin(self, journal: Journal) -> RunRecord:
        first = self._tasks[0]
        secrets = Secrets(secret.value for secret in first.policy.secrets.values())
        name = "do: " + "; ".join(" ".join(request.task.text.split()) for request in self._tasks)
        inputs = {"url": first.start.open} if first.start else {}
        return journal.begin(name=secrets.mask(name), inputs=secrets.mask(inputs), secrets=secrets, again=self._again)

    async def _work(self, executor: Executor, record: RunRecord) -> Ending:
        sequence = TaskSequence(executor, record, self._settings)
        # Until the browser has closed, since a page may write as it is left.
        executor.window.context.gate.stops_all_writes |= all(each.policy.read_only for each in self._tasks)
        try:
            for request in self._tasks:
                result = await sequence.do(request, self._person)
                self._outputs.pop("answer", None)
                self._outputs |= result.outputs
                self._notes += result.notes
                self._findings = {name: value for name, value in result if name not in RunResult.model_fields}
                if result.status != "ok":
                    return result.status, result.error
        finally:
            await sequence.close()
        return "ok", None
