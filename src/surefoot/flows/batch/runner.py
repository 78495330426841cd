"""A pass for each row of a file, in one browser. Each row is a run of its own inside the batch's."""

import asyncio
import functools
import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from surefoot.data.reading import Row
from surefoot.flows.batch.earlier_batches import EarlierRows, compare_with_earlier, describe, refusal_of
from surefoot.flows.batch.numbering import DONE, number_rows
from surefoot.flows.batch.row_index import RowIdentities
from surefoot.flows.batch.row_results import row_results, secret_headers, write_results
from surefoot.flows.batch.rows import RowsPlan
from surefoot.flows.early_results import interrupted_result, invalid_result
from surefoot.flows.job import Ending, JournaledJob, RunHost, uncancellable
from surefoot.flows.language.rate_limits import RateLimiter
from surefoot.flows.recipes import Recipe
from surefoot.flows.runner import FlowRun, new_run_state, refuse_dry_resume
from surefoot.flows.state.run_state import Delegate, RunState, Watcher
from surefoot.flows.state.signals import MOST_DOUBTS_IN_A_ROW
from surefoot.journal.advice import to_settle
from surefoot.journal.entries import RowEntry
from surefoot.journal.journal import Journal, RowOf
from surefoot.journal.record import RunRecord
from surefoot.text.secret_words import mentions_secret
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import Failure, Heal, RowResult, RowStatus, RunResult, heal_key, worst_status
from surefoot.vocabulary.secrets import Secrets

if TYPE_CHECKING:
    from surefoot.browser.chromium import Chromium
    from surefoot.flows.batch.row_windows import RowWindows

EACH = "--each"
"""Among a batch's own inputs, so that it is never taken for a plain run of its flow."""


class _Row(FlowRun):
    def __init__(self, rows: RowsPlan, row: Row, run_state: RunState, **options: Any) -> None:
        super().__init__(rows.plan_for(row), run_state, **options)
        self._rows, self._row = rows, row

    def _refusal(self, record: RunRecord) -> Ending | None:
        self._rows.check(self._row)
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
        skip_rows: Collection[int] = (),
        browser: "Chromium | None" = None,
        run_host: RunHost | None = None,
    ) -> None:
        super().__init__(rows.plan.settings)
        self._rows, self._again, self._resumes = rows, again, resumes
        self._run_state = new_run_state(rows.plan, watcher, delegate)
        self._run_state.rate_limiter, self.run_host = RateLimiter(rows.spacings), run_host
        if run_host:
            run_host.share_state(self._run_state)
        self._skip_rows = skip_rows
        self._entries: dict[int, RowEntry] = {}
        """The rows that had begun before a resume."""
        self._numbers: Sequence[int] = range(1, rows.count + 1)
        self._earlier = EarlierRows()
        self._deferred: list[tuple[int, Row]] | None = [] if rows.each.concurrency > 1 else None
        """Rows whose `once` key may only have been on its way in another row. They get a second turn at the end."""
        self._browser = browser
        self._windows: RowWindows | None = None
        self._halt: Ending | None = None
        self._doubts_in_a_row = 0
        self._heals: dict[tuple[object, ...], Heal] = {}
        """Each once, however many rows made it."""

    @functools.cached_property
    def _identities(self) -> RowIdentities:
        return RowIdentities(self._rows)

    def _begin(self, journal: Journal) -> RunRecord:
        plan, each = self._rows.plan, self._rows.each
        inputs, recipe = plan.public_inputs | {EACH: each.file.name}, Recipe.of(plan, each).model_dump(mode="json")
        if not self._resumes:
            source = plan.flow.document.source.file
            return journal.begin(
                name=plan.flow.name,
                inputs=inputs,
                secrets=plan.secrets,
                source=source,
                again=self._again,
                recipe=recipe,
            )
        refuse_dry_resume(plan)
        self._entries = {entry.row: entry for entry in journal.rows(self._resumes)}
        self._numbers = number_rows(self._identities, journal, list(self._entries.values()))
        for number in self._skip_rows:
            if number not in self._numbers:
                raise Invalid(f"the batch has no row {number} to skip")
            if number in self._entries and self._entries[number].is_in_doubt:
                advice = to_settle(self._resumes, number)
                raise Invalid(f"row {number} has a step in doubt; check the site and {advice}, then skip it")
        # A file that was given in place of the first is that of later resumes too.
        recipe = (journal.origin(self._resumes).recipe or recipe) | {"each": recipe["each"]}
        return journal.reopen(self._resumes, name=plan.flow.name, inputs=inputs, secrets=plan.secrets, recipe=recipe)

    async def _drive(self, journal: Journal, record: RunRecord) -> None:
        waiting = ((self._numbers[position - 1], row) for position, row in self._rows)
        workers: list[asyncio.Task[None]] = []
        try:
            own = {number for number, entry in self._entries.items() if entry.has_sent or entry.status == "ok"}
            self._earlier = compare_with_earlier(
                self._identities, journal, record, self._numbers, own, is_resumed=bool(self._resumes)
            )
            for number in list(self._earlier.blocking):
                if number in self._skip_rows or self._is_done(number):
                    del self._earlier.blocking[number]
            if self._earlier.blocking:
                self._ending, self.rows_sent_earlier = refusal_of(self._earlier.blocking), list(self._earlier.blocking)
                return
            for number in self._entries.keys() - set(self._numbers):
                if not self._is_done(number):
                    entry = self._entries[number]
                    self._leave_out(journal, RowOf(record.id, number), entry.inputs, "it is no longer in the file")
            if not self.run_host:
                from surefoot.flows.batch.row_windows import RowWindows

                self._windows = RowWindows(self._settings, self._browser)
                await self._windows.browser()
            workers = [
                asyncio.create_task(self._work(journal, record, waiting)) for _ in range(self._rows.each.concurrency)
            ]
            await asyncio.wait(workers, return_when=asyncio.FIRST_EXCEPTION)
            for worker in filter(asyncio.Task.done, workers):
                worker.result()
            self._entries = {entry.row: entry for entry in journal.rows(record.id)} if self._deferred else self._entries
            deferred, self._deferred = self._deferred, None
            await self._work(journal, record, iter(deferred or ()))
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
        if self._windows:
            await self._windows.close()

    def _is_done(self, number: int) -> bool:
        return number in self._entries and self._entries[number].status in DONE

    async def _work(self, journal: Journal, batch: RunRecord, waiting: Iterator[tuple[int, Row]]) -> None:
        while not self._halt and (next_row := self._next(waiting)):
            number, row = next_row
            row_of = RowOf(batch.id, number, self._identities.secret_cells(row), self._earlier.compared)
            status, error = await self._take(journal, row_of, row)
            if self._deferred is not None and status == "unknown" and error and error.reason == "blocked":
                self._deferred.append(next_row)
                continue
            self._run_state.watcher.row_ended(RowResult(row=number, line=row.line, status=status, error=error))

    async def _take(self, journal: Journal, row_of: RowOf, row: Row) -> tuple[RowStatus, Failure | None]:
        number, sent = row_of.row, self._earlier.left_out.get(row_of.row)
        if self._is_done(number):
            return "ok" if self._entries[number].status == "ok" else "skipped", None
        if number in self._skip_rows or sent:
            inputs, doubt = self._rows.plan_for(row).public_inputs, sent is not None and sent.is_in_doubt
            why = describe(sent) if sent else "a person said to skip it"
            return self._leave_out(journal, row_of, inputs, why, is_in_doubt=doubt and number not in self._skip_rows)
        if self._windows:
            # If no browser starts any more, that ends the batch, and not each row in turn.
            await self._windows.browser()
        run = _Row(
            self._rows,
            row,
            self._run_state,
            again=self._again,
            resumes=f"{row_of.batch}.{number}" if number in self._entries else None,
            row_of=row_of,
        )
        run.run_host, run.lender = self.run_host, self._windows
        result = await _result_of(run, journal)
        for heal in result.heals:
            self._heals.setdefault(heal_key(heal), heal)
        self._consider_halting(run, result)
        return "skipped" if run.is_skipped else result.status, result.error

    def _leave_out(
        self, journal: Journal, row_of: RowOf, inputs: dict[str, str], why: str, *, is_in_doubt: bool = False
    ) -> tuple[RowStatus, Failure | None]:
        """Journals a row that does not run. Its columns that only a run would show to be secrets are masked."""
        plan = self._rows.plan
        secrets = Secrets([*plan.secrets.values, *(value for name, value in inputs.items() if mentions_secret(name))])
        terms: dict[str, Any] = {"name": plan.flow.name, "inputs": inputs, "secrets": secrets, "row_of": row_of}
        if row_of.row in self._entries:
            record = journal.reopen(f"{row_of.batch}.{row_of.row}", is_correction=True, **terms)
        else:
            record = journal.begin(**terms)
        if is_in_doubt:
            failure = Failure(reason="blocked", message=why)
            record.finish(RunResult(status="unknown", run=record.id, error=failure))
            return "unknown", failure
        record.finish(RunResult(status="ok", run=record.id, notes=(why,)), is_skipped=True)
        return "skipped", None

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
        if self._doubts_in_a_row >= MOST_DOUBTS_IN_A_ROW:
            message = f"{MOST_DOUBTS_IN_A_ROW} rows in a row were sent with nothing to confirm them"
            self._halt = "unknown", Failure(reason="unexpected", message=message)
        rows_have_logins = any("." in name and name in self._rows.plan.flow.inputs for name in self._rows.columns)
        for login in () if rows_have_logins else self._run_state.logins.values():
            if login.failure:
                self._halt = login.failure.status, result.error or login.failure.failure

    def _result(self, journal: Journal, record: RunRecord) -> RunResult:
        status, failure = self._ending
        if status == "invalid":
            return super()._result(journal, record)
        rows = tuple(map(self._if_blocking, row_results(self._rows, self._numbers, journal, record.id)))
        counts = Counter(row.status for row in rows)
        if not self._earlier.blocking and (worst := worst_status(counts)) != "ok":
            first = next(row for row in rows if row.status == worst)
            assert first.error
            cause = failure or first.error.model_copy(update={"message": f"row {first.row}: {first.error.message}"})
            bad = len(rows) - counts["ok"] - counts["skipped"]
            message = f"{bad} of {len(rows)} rows did not end ok; {cause.message}"
            self._ending = "failed" if worst == "invalid" else worst, cause.model_copy(update={"message": message})
        if not self._earlier.blocking:
            self._keep_results(journal, record, rows)
        result = super()._result(journal, record)
        heals = tuple(self._heals.values())
        return result.model_copy(update={"rows": rows, "model_calls": self._run_state.budget.calls, "heals": heals})

    def _if_blocking(self, row: RowResult) -> RowResult:
        if (sent := self._earlier.blocking.get(row.row)) is None:
            return row
        failure = Failure(reason="blocked", message=describe(sent))
        return row.model_copy(update={"status": "unknown" if sent.is_in_doubt else "failed", "error": failure})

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
