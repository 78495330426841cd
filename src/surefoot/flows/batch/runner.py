"""A pass for each row of a file, in one browser. Each row is a run of its own inside the batch's."""

import asyncio
import os
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from surefoot.data.reading import Row
from surefoot.flows.batch.row_results import row_results, secret_headers, write_results
from surefoot.flows.batch.rows import RowsPlan
from surefoot.flows.early_results import interrupted_result, invalid_result
from surefoot.flows.job import Ending, JournaledJob, RunHost, uncancellable
from surefoot.flows.language.rate_limits import RateLimiter
from surefoot.flows.recipes import Recipe
from surefoot.flows.runner import FlowRun, new_run_state
from surefoot.flows.state.run_state import Delegate, RunState, Watcher
from surefoot.journal.journal import Journal
from surefoot.journal.record import RunRecord
from surefoot.journal.reruns import job_key
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import Failure, Heal, RowResult, RunResult, Status, heal_key

if TYPE_CHECKING:
    from surefoot.browser.chromium import Chromium

EACH = "--each"
"""Among a batch's own inputs, so that it is never taken for a plain run of its flow."""
_MOST_DOUBTS_IN_A_ROW = 10
_WORST_FIRST: tuple[Status, ...] = ("unknown", "waiting", "failed", "invalid")


class _Row(FlowRun):
    def __init__(self, rows: RowsPlan, row: Row, run_state: RunState, **options: Any) -> None:
        super().__init__(rows.plan_for(row), run_state, **options)
        self._rows = rows

    def _refusal(self, record: RunRecord) -> Ending | None:
        self._rows.check(self._plan)
        return super()._refusal(record)


async def _result_of(run: FlowRun, journal: Journal) -> RunResult:
    """A fault of our own ends its row, which is journalled as crashed, and must not cut the others off as they send."""
    try:
        return await run.run_in(journal)
    except Exception:
        if run.result is None or os.environ.get("SUREFOOT_DEBUG"):
            raise
        return run.result


class Batch(JournaledJob):
    def __init__(
        self,
        rows: RowsPlan,
        watcher: Watcher | None = None,
        delegate: Delegate | None = None,
        *,
        again: bool = False,
        resumes: str | None = None,
        browser: "Chromium | None" = None,
        run_host: RunHost | None = None,
    ) -> None:
        super().__init__(rows.plan.settings)
        self._rows, self._again, self._resumes = rows, again, resumes
        self._run_state = new_run_state(rows.plan, watcher, delegate)
        self._run_state.rate_limiter, self.run_host = RateLimiter(rows.spacings), run_host
        if run_host:
            run_host.share_state(self._run_state)
        self._earlier: dict[int, str] = {}
        """The status of each row that had begun before a resume."""
        self._browser = self._given_browser = browser
        self._starting = asyncio.Lock()
        self._halt: Ending | None = None
        self._doubts_in_a_row = 0
        self._heals: dict[tuple[object, ...], Heal] = {}
        """Each once, however many rows made it."""

    def _begin(self, journal: Journal) -> RunRecord:
        plan, each = self._rows.plan, self._rows.each
        inputs = plan.public_inputs | {EACH: each.file.name}
        if self._resumes:
            self._check_unchanged(journal, self._resumes)
            return journal.reopen(self._resumes, name=plan.flow.name, inputs=inputs, secrets=plan.secrets)
        return journal.begin(
            name=plan.flow.name,
            inputs=inputs,
            secrets=plan.secrets,
            source=plan.flow.document.source.file,
            again=self._again,
            recipe=Recipe.of(plan, each).model_dump(mode="json"),
        )

    def _check_unchanged(self, journal: Journal, batch: str) -> None:
        """Rows are known by their places, so those that have had an effect must still be there."""
        fixed = {entry.row: entry.job for entry in journal.rows(batch) if entry.has_sent or entry.status == "ok"}
        for number, row in self._rows:
            plan = self._rows.plan_for(row)
            if number in fixed and fixed[number] == job_key(plan.flow.name, plan.public_inputs):
                del fixed[number]
        if fixed:
            raise Invalid(
                f"row {min(fixed)} of {self._rows.each.file} has run, and its values or the flow's inputs have changed "
                "since; only rows that failed and sent nothing can be corrected, and new ones go at the end"
            )

    async def _drive(self, journal: Journal, record: RunRecord) -> None:
        self._earlier = {entry.row: entry.status for entry in journal.rows(record.id)}
        waiting = iter(self._rows)
        workers: list[asyncio.Task[None]] = []
        try:
            await self._warm_browser()
            workers = [
                asyncio.create_task(self._work(journal, record, waiting)) for _ in range(self._rows.each.concurrency)
            ]
            await asyncio.wait(workers, return_when=asyncio.FIRST_EXCEPTION)
            for worker in filter(asyncio.Task.done, workers):
                worker.result()
            self._ending = self._halt or ("ok", None)
        except Invalid as error:
            self._ending = ("failed" if workers else "invalid", invalid_result(error).error)
        except asyncio.CancelledError:
            self._ending = ("failed", interrupted_result().error)
            raise
        finally:
            await uncancellable(asyncio.create_task(self._shut_down(workers)))

    async def _shut_down(self, workers: "list[asyncio.Task[None]]") -> None:
        for worker in workers:
            worker.cancel()
        await asyncio.gather(*workers, return_exceptions=True)
        if self._browser and self._browser is not self._given_browser:
            await self._browser.close()

    async def _warm_browser(self) -> "Chromium | None":
        from surefoot.browser.chromium import Chromium

        if self.run_host:
            return None
        async with self._starting:
            if self._browser and not self._browser.connected:
                await self._browser.close()
                self._browser = None
            self._browser = self._browser or await Chromium.start(self._settings)
            return self._browser

    async def _work(self, journal: Journal, batch: RunRecord, waiting: Iterator[tuple[int, Row]]) -> None:
        while not self._halt and (next_row := self._next(waiting)):
            number, row = next_row
            if self._earlier.get(number) == "ok":
                self._run_state.watcher.row_ended(RowResult(row=number, line=row.line, status="ok"))
                continue
            run = _Row(
                self._rows,
                row,
                self._run_state,
                again=self._again,
                resumes=f"{batch.id}.{number}" if number in self._earlier else None,
                row_of=(batch.id, number),
                browser=await self._warm_browser(),
            )
            run.run_host = self.run_host
            result = await _result_of(run, journal)
            for heal in result.heals:
                self._heals.setdefault(heal_key(heal), heal)
            self._run_state.watcher.row_ended(
                RowResult(row=number, line=row.line, status=result.status, error=result.error)
            )
            self._consider_halting(run, result)

    def _next(self, waiting: Iterator[tuple[int, Row]]) -> tuple[int, Row] | None:
        """The rows that are under way get to finish, even if the file can no longer be read."""
        try:
            return next(waiting, None)
        except Invalid as error:
            self._halt = "failed", invalid_result(error).error
            return None

    def _consider_halting(self, run: FlowRun, result: RunResult) -> None:
        """A bad row does not stop the rest, but what would spoil every row does."""
        self._doubts_in_a_row = self._doubts_in_a_row + 1 if run.left_doubt else 0
        if self._doubts_in_a_row >= _MOST_DOUBTS_IN_A_ROW:
            message = f"{_MOST_DOUBTS_IN_A_ROW} rows in a row were sent with nothing to confirm them"
            self._halt = "unknown", Failure(reason="unexpected", message=message)
        rows_have_logins = any("." in name and name in self._rows.plan.flow.inputs for name in self._rows.columns)
        for login in () if rows_have_logins else self._run_state.logins.values():
            if login.failure:
                self._halt = login.failure.status, result.error or login.failure.failure

    def _result(self, journal: Journal, record: RunRecord) -> RunResult:
        status, failure = self._ending
        if status == "invalid":
            return super()._result(journal, record)
        rows = tuple(row_results(self._rows, journal, record.id))
        counts = Counter(row.status for row in rows)
        if worst := next((each for each in _WORST_FIRST if counts[each]), None):
            first = next(row for row in rows if row.status == worst)
            assert first.error
            cause = failure or first.error.model_copy(update={"message": f"row {first.row}: {first.error.message}"})
            message = f"{len(rows) - counts['ok']} of {len(rows)} rows did not end ok; {cause.message}"
            self._ending = "failed" if worst == "invalid" else worst, cause.model_copy(update={"message": message})
        self._keep_results(journal, record, rows)
        result = super()._result(journal, record)
        heals = tuple(self._heals.values())
        return result.model_copy(update={"rows": rows, "model_calls": self._run_state.budget.calls, "heals": heals})

    def _keep_results(self, journal: Journal, record: RunRecord, rows: tuple[RowResult, ...]) -> None:
        """If the file that was asked for cannot be written, the results are not lost."""
        for path in filter(
            None, (self._rows.each.results, record.folder / "results.xlsx", record.folder / "results.json")
        ):
            try:
                write_results(path, self._rows, rows, secret_headers(self._rows, journal, record.id))
            except Invalid as error:
                self._notes.append(f"the results could not be saved: {error}")
            else:
                self._outputs["results"] = path.absolute()
                return
