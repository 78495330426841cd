"""Work in a browser that always ends with a result, a whole journal and a closed browser."""

import asyncio
from abc import ABC, abstractmethod
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from surefoot.flows.early_results import interrupted_result, invalid_result
from surefoot.journal.journal import Journal
from surefoot.journal.record import AlreadySent, RunRecord
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import Failure, RunResult, Status
from surefoot.vocabulary.settings import Settings

if TYPE_CHECKING:
    from surefoot.session.executor import Executor

Ending = tuple[Status, Failure | None]


class Job(ABC):
    def __init__(self, settings: Settings, folder: Path) -> None:
        self.result: RunResult | None = None
        """Also set when `run` is cancelled or breaks."""
        self._settings, self._folder = settings, folder
        self._outputs: dict[str, Any] = {}
        self._notes: list[str] = []
        self._ending: Ending = ("failed", Failure(reason="crashed", message="a fault in Surefoot ended the run"))

    @abstractmethod
    def _begin(self, journal: Journal) -> RunRecord: ...

    @abstractmethod
    async def _work(self, executor: "Executor", record: RunRecord) -> Ending: ...

    def _placed(self, failure: Failure) -> Failure:
        """The failure, with where it is in what was run."""
        return failure

    async def run(self) -> RunResult:
        """If cancelled, it tidies up and sets `result` before the cancellation goes on."""
        try:
            with closing(Journal(self._settings.home)) as journal:
                record = self._begin(journal)
                try:
                    await self._drive(record)
                finally:
                    self._finish(record)
        except Invalid as error:
            self.result = invalid_result(error)
        assert self.result
        return self.result

    async def _drive(self, record: RunRecord) -> None:
        try:
            record.check_not_sent()
        except AlreadySent as refusal:
            self._ending = (refusal.status, refusal.failure)
            return
        except Invalid as error:
            self._ending = ("invalid", invalid_result(error).error)
            return
        # Late, since a flow that is refused should not wait for Playwright to load.
        from surefoot.session.executor import Executor

        executor, started = Executor(self._settings, record, folder=self._folder), False
        try:
            await executor.start()
            started = True
            self._ending = await self._work(executor, record)
        except Invalid as error:
            self._ending = ("failed" if started else "invalid", invalid_result(error).error)
        except asyncio.CancelledError:
            cut = executor.interrupted
            self._ending = (cut.status, cut.error) if cut else ("failed", interrupted_result().error)
            raise
        finally:
            await _to_the_end(asyncio.create_task(executor.close()))
            if self._settings.trace and (trace := record.folder / "trace.zip").exists():
                self._notes.append(f"the trace, which holds passwords and cookies in clear, is {trace}")

    def _finish(self, record: RunRecord) -> None:
        status, failure = self._ending
        if failure and failure.step:
            failure = self._placed(failure).model_copy(update={"screenshot": record.last_screenshot})
        result = RunResult(
            status="unknown" if record.in_doubt else status,
            run=record.id,
            outputs=self._outputs,
            error=failure,
            notes=tuple(self._notes),
        )
        # Paths become text only after masking, or a secret such as the user's name would break them.
        result = record.secrets.mask(result)
        self.result = result.model_copy(update={"outputs": {key: plain(item) for key, item in result.outputs.items()}})
        try:
            record.finish(result)
        except Invalid as error:
            # What happened on the site still stands, so the status must not change.
            notes = (*result.notes, f"the run is not fully journalled: {error}")
            self.result = self.result.model_copy(update={"notes": notes})


async def _to_the_end(task: "asyncio.Task[None]") -> None:
    """A cancellation waits until the task is done."""
    try:
        await asyncio.shield(task)
    except asyncio.CancelledError:
        await task
        raise


def plain(output: Any) -> Any:
    return str(output) if isinstance(output, Path) else output
