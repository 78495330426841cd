"""Work that always ends with a result, a whole journal and a closed browser.

The journal and the executor are imported late, so that they load while the browser starts.
"""

import asyncio
from abc import ABC, abstractmethod
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from surefoot.flows.early_results import interrupted_result, invalid_result
from surefoot.session.head_start import head_start
from surefoot.session.lending import BrowserLender
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import Failure, RunResult, Status, plain
from surefoot.vocabulary.settings import Settings

if TYPE_CHECKING:
    from surefoot.browser.chromium import Chromium
    from surefoot.flows.state.run_state import RunState
    from surefoot.journal.journal import Journal
    from surefoot.journal.record import RunRecord
    from surefoot.session.executor import Executor

Ending = tuple[Status, Failure | None]


class RunHost(BrowserLender, Protocol):
    """A worker that hosts runs."""

    def share_state(self, run_state: "RunState") -> None:
        """Replaces what must be shared with its other runs, or kept apart from them."""


class JournaledJob(ABC):
    """One run in the journal."""

    def __init__(self, settings: Settings) -> None:
        self.result: RunResult | None = None
        """Also set when `run` is cancelled or breaks."""
        self.masked_outputs: list[str] = []
        """The names of those that held a secret."""
        self.rows_sent_earlier: list[int] = []
        """For a batch that stopped because another had sent them."""
        self.run_host: RunHost | None = None
        self.may_skip = False
        """Whether a used `once` key is no failure: for a row, or a link of a chain."""
        self.is_skipped = False
        """Its result is then ok."""
        self._settings = settings
        self._outputs: dict[str, Any] = {}
        self._notes: list[str] = []
        self._ending: Ending = ("failed", Failure(reason="crashed", message="a fault in Surefoot ended the run"))

    @abstractmethod
    def _begin(self, journal: "Journal") -> "RunRecord": ...

    @abstractmethod
    async def _drive(self, journal: "Journal", record: "RunRecord") -> None:
        """Sets `_ending`."""

    async def run(self) -> RunResult:
        """If cancelled, it cleans up and sets `result` before the cancellation goes on."""
        try:
            async with head_start(self._settings):
                from surefoot.journal.journal import Journal

                with closing(Journal(self._settings.home)) as journal:
                    return await self.run_in(journal)
        except Invalid as error:
            self.result = invalid_result(error)
            return self.result

    async def run_in(self, journal: "Journal") -> RunResult:
        """Raises `Invalid` if the run cannot begin."""
        record = self._begin(journal)
        try:
            await self._drive(journal, record)
        finally:
            self._finish(journal, record)
        assert self.result
        return self.result

    def _result(self, journal: "Journal", record: "RunRecord") -> RunResult:
        status, failure = self._ending
        return RunResult(
            status="unknown" if record.in_doubt and status != "invalid" else status,
            run=record.id,
            outputs=self._outputs,
            model_calls=record.model_calls,
            error=failure,
            notes=tuple(self._notes),
        )

    def _finish(self, journal: "Journal", record: "RunRecord") -> None:
        # Paths become text only after masking, or a secret such as the user's name would break them.
        whole = self._result(journal, record)
        result = record.secrets.mask(whole)
        self.masked_outputs = [name for name, output in whole.outputs.items() if result.outputs[name] != output]
        self.result = result.model_copy(update={"outputs": {key: plain(item) for key, item in result.outputs.items()}})
        try:
            record.finish(result, is_skipped=self.is_skipped, is_dry_run=self._settings.dry_run)
        except Invalid as error:
            # What happened on the site still stands, so the status must not change.
            notes = (*result.notes, f"the run is not fully journalled: {error}")
            self.result = self.result.model_copy(update={"notes": notes})


class Job(JournaledJob):
    """Work in one browser context."""

    def __init__(self, settings: Settings, folder: Path, browser: "Chromium | None" = None) -> None:
        super().__init__(settings)
        self.lender: BrowserLender | None = None
        """For a run that no worker hosts."""
        self._folder, self._browser = folder, browser

    @abstractmethod
    async def _work(self, executor: "Executor", record: "RunRecord") -> Ending: ...

    def _refusal(self, record: "RunRecord") -> Ending | None:
        """Why no browser is started, if so. May raise `AlreadySent`."""
        record.check_not_sent()
        return None

    def _placed(self, failure: Failure) -> Failure:
        """The failure, with where it is in what was run."""
        return failure

    async def _drive(self, journal: "Journal", record: "RunRecord") -> None:
        from surefoot.journal.record import AlreadySent
        from surefoot.session.executor import Executor

        try:
            ending = self._refusal(record)
        except AlreadySent as refusal:
            ending = (refusal.status, refusal.failure)
        except Invalid as error:
            ending = ("invalid", invalid_result(error).error)
        if ending:
            self._ending = ending
            return
        executor, started = Executor(self._settings, record, folder=self._folder), False
        try:
            lender = self.run_host or self.lender
            lending = lender.lend(self._settings, record) if lender else nullcontext((self._browser, None))
            async with lending as (browser, window):
                await executor.start(browser, window)
                started = True
                self._ending = await self._work(executor, record)
        except Invalid as error:
            self._ending = ("failed" if started else "invalid", invalid_result(error).error)
        except asyncio.CancelledError:
            cut = executor.interrupted
            self._ending = (cut.status, cut.error) if cut else ("failed", interrupted_result().error)
            raise
        finally:
            await uncancellable(asyncio.create_task(executor.close()))
            if self._settings.trace and (trace := record.folder / "trace.zip").exists():
                self._notes.append(f"the trace, which holds passwords and cookies in clear, is {trace}")

    def _result(self, journal: "Journal", record: "RunRecord") -> RunResult:
        status, failure = self._ending
        if failure and failure.step and not failure.file:
            self._ending = status, self._placed(failure).model_copy(update={"screenshot": record.last_screenshot})
        return super()._result(journal, record)


async def uncancellable(task: "asyncio.Task[None]") -> None:
    """A cancellation waits until the task is done."""
    try:
        await asyncio.shield(task)
    except asyncio.CancelledError:
        await task
        raise
