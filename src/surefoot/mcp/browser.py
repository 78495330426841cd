"""One browser that starts at the first step, with its guarded executor and its run in the journal."""

import contextlib
from pathlib import Path

from surefoot.agent.guarded_executor import GuardedExecutor
from surefoot.journal.journal import Journal
from surefoot.journal.record import RunRecord
from surefoot.models.adviser import Adviser, Budget
from surefoot.policy.approval import Approvals
from surefoot.policy.repeats import SentWrites
from surefoot.session.executor import Executor
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Failure, RunResult, Status
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.settings import Settings


class ManagedBrowser:
    def __init__(self, settings: Settings, approvals: Approvals, sent: SentWrites) -> None:
        self.last: GuardedExecutor | None = None
        """The one that is open, or else the one that was."""
        self._settings, self._approvals, self._sent = settings, approvals, sent
        self._budget = Budget(settings)
        self._open: tuple[Executor, RunRecord] | None = None
        self._stack = contextlib.AsyncExitStack()

    @property
    def is_open(self) -> bool:
        return self._open is not None

    @property
    def bench(self) -> GuardedExecutor:
        if not (self._open and self.last):
            raise Refusal("invalid", "no page is open; start with an open step")
        return self.last

    @property
    def folder(self) -> Path:
        assert self._open
        return self._open[1].folder

    async def started(self) -> GuardedExecutor:
        """Raises `Invalid` if no browser starts."""
        if self._open is None:
            async with contextlib.AsyncExitStack() as stack:
                journal = stack.enter_context(contextlib.closing(Journal(self._settings.home)))
                record = journal.begin(name=None, inputs={}, secrets=Secrets())
                stack.callback(record.finish, RunResult(status="invalid", run=record.id))
                executor = Executor(self._settings, record, folder=Path())
                stack.push_async_callback(executor.close)
                executor.vision.model = adviser = Adviser(
                    self._settings, self._budget, record.secrets, record.add_model_call
                )
                stack.push_async_callback(adviser.close)
                await executor.start()
                # Until the browser has closed, since a page may write as it is left.
                executor.window.context.gate.stops_all_writes |= self._approvals.policy.read_only
                bench = GuardedExecutor(
                    executor, record, self._approvals.policy, admit=self._admit, after=self.last, sent=self._sent
                )
                bench.approvals = self._approvals
                self.last = await stack.enter_async_context(bench)
                self._open, self._stack = (executor, record), stack.pop_all()
        return self.bench

    async def close(self) -> RunResult | None:
        """How the run ended, if one was open."""
        if self._open is None:
            return None
        (executor, record), trail, self._open = self._open, self.bench.trail, None
        async with self._stack:
            failure = await executor.finish()
            status: Status = "failed" if failure else "ok"
            if record.in_doubt:
                unknown = (each.result for each in reversed(trail) if each.result.status == "unknown")
                doubts = (result.error for result in unknown if result.step in record.in_doubt.values())
                status, failure = "unknown", next(doubts, Failure(reason="interrupted", message="a step was cut short"))
            result = RunResult(status=status, run=record.id, model_calls=record.model_calls, error=failure)
            record.finish(result)
        return result

    async def _admit(self, question: str) -> bool:
        return self._approvals.ask is not None and await self._approvals.ask(question)
