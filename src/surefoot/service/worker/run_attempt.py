"""One attempt of one run on a worker, from claiming it to its ending."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select, update

from surefoot.browser.chromium import BrowserUnavailable, Chromium
from surefoot.flows.allowed_paths import AllowedPaths, paths_named_by
from surefoot.flows.batch.numbering import DONE
from surefoot.flows.early_results import interrupted_result, invalid_result
from surefoot.flows.job import JournaledJob
from surefoot.flows.language.input_types import file_path
from surefoot.flows.state.run_state import Login, RunState
from surefoot.journal.advice import worded_for_service
from surefoot.journal.ownership import RunLease, Superseded
from surefoot.journal.record import RunRecord
from surefoot.journal.service_tables import inbox, submissions
from surefoot.journal.tables import QUEUED, RUNNING, runs
from surefoot.page.core.window import Window
from surefoot.service.errors import DatabaseUnavailable
from surefoot.service.faults import report
from surefoot.service.publishing.registry import FlowRegistry
from surefoot.service.runs import attempts
from surefoot.service.runs.alerts import LAST_SCREENSHOT
from surefoot.service.runs.limits import Limits
from surefoot.service.storage import inbox_items
from surefoot.service.storage.store import Store
from surefoot.service.worker.browser_pool import BrowserPool
from surefoot.service.worker.inbox_watcher import CURRENT_PASS, InboxWatcher, save_screenshot
from surefoot.service.worker.isolated_functions import IsolatedFunctions
from surefoot.service.worker.lease import WorkerLease
from surefoot.service.worker.lockouts import Lockouts
from surefoot.service.worker.run_setup import prepare_attempt
from surefoot.service.worker.site_access import CURRENT_ACCESS, SiteAccess, SiteLimiter
from surefoot.text.messages import Translatable
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import Failure, RunResult
from surefoot.vocabulary.settings import Settings

_LOG = logging.getLogger("surefoot.service")
_SECONDS_TO_CONFIRM = 30
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class WorkerResources:
    """What the attempts on one worker share."""

    id: str
    store: Store
    flows: FlowRegistry
    limits: Limits
    browsers: BrowserPool
    lease: WorkerLease
    lockouts: Lockouts
    patience: float
    may_wait: Callable[[], bool]
    """Whether another browser may be kept open for a person."""


class RunAttempt(RunLease):
    """It also gives the run its browser, and the state that runs on this worker share."""

    def __init__(self, worker: WorkerResources, run: str, attempt_number: int) -> None:
        super().__init__(worker.store.database, run, attempt_number)
        self.watcher = InboxWatcher(worker.store, self, worker.patience, worker.may_wait)
        self.is_dropped = False
        """Whether the run has been taken from this worker."""
        self.is_worker_stopping = False
        """Whether it is to be queued again, since this worker stops."""
        self.terms: attempts.SubmissionOptions | None = None
        self._worker, self._store = worker, worker.store
        self._folder = self._database.folder(run) / "flow"
        self._functions = IsolatedFunctions(self._folder, self._folder.parents[1])
        self._doubts_before: dict[RunRecord, set[int]] = {}
        """For each pass that is under way."""
        self._logins: dict[object, Login] = {}
        self._limiter: SiteLimiter
        self._job: JournaledJob | None = None
        self._allowed_paths: AllowedPaths | None = None
        self._is_interrupted = self._had_no_browser = False
        self._faults_before = self._database.faults
        self._outcome: str | None = None

    @property
    def needs_slot(self) -> bool:
        # A batch's other rows may be waiting for the same login.
        return not self.watcher.waiting

    def claim(self) -> Row[Any] | None:
        """None if this attempt is over, another worker has it, or it must first queue for a site."""
        is_due = (runs.c.id == self.run) & (runs.c.turn == self.attempt_number) & (runs.c.status == QUEUED)
        if self._queue_for_new_limits(is_due):
            return None
        with self._database.writing(exclusive=False) as connection:
            if not connection.execute(
                update(runs).where(is_due).values(status=RUNNING, worker=self._worker.id)
            ).rowcount:
                return None
            answered = (inbox.c.run == self.run) & (inbox.c.state == inbox_items.ANSWERED)
            connection.execute(update(inbox).where(answered).values(state=inbox_items.GIVEN))
            self._store.log(
                connection, self.run, "picked_up", Translatable("worker {worker} picked it up", worker=self._worker.id)
            )
            return attempts.state_of(connection, self.run)

    def _queue_for_new_limits(self, is_due: ColumnElement[bool]) -> bool:
        """So that it takes no slot while it waits. Not if it has passed other sites' queues, whose order is fixed."""
        is_new = is_due & (submissions.c.admitted == self.attempt_number)
        query = select(submissions.c.terms).join(runs).where(is_new)
        with self._database.reading() as connection:
            terms = connection.scalar(query)
        if not terms or terms["gates"] or not (gates := list(self._worker.limits.gates(terms["hosts"]))):
            return False
        with self._database.writing() as connection:
            if connection.scalar(query.with_for_update()) == terms:
                own = update(submissions).where(submissions.c.run == self.run)
                connection.execute(own.values(terms=terms | {"gates": gates}))
                attempts.enqueue_stage(self._store, connection, self.run, self.attempt_number, gates, urgent=False)
        return True

    def decline(self) -> None:
        """Leaves this attempt to another worker."""
        with self._database.writing(exclusive=False) as connection:
            attempts.enqueue_stage(self._store, connection, self.run, self.attempt_number, [], urgent=True)

    async def work(self, state: Row[Any]) -> None:
        """If it cannot write an ending, the worker finds the run without an attempt, and queues it again."""
        job: JournaledJob | None = None
        result = interrupted_result()
        with contextlib.ExitStack() as stack:
            stack.enter_context(worded_for_service())
            stack.callback(self._functions.close)
            stack.callback(lambda: self._worker.lockouts.note(self._logins))
            try:
                job = self._job = await asyncio.to_thread(self._prepare, state)
                await self._run_until_interrupted(asyncio.create_task(job.run_in(self._store.journal.for_lease(self))))
            except DatabaseUnavailable as error:
                return _LOG.warning("run %s: %s", self.run, error)
            except Invalid as error:
                result = invalid_result(error)
            except Exception as error:  # noqa: BLE001 - one run's fault must not end the worker
                report(f"taking run {self.run}", error)
                failure = Failure(
                    reason="crashed", message=f"a fault in Surefoot ended the run ({type(error).__name__})"
                )
                result = RunResult(status="failed", run=self.run, error=failure)
        if not (job and job.result):
            with contextlib.suppress(Invalid), self._database.writing() as connection:
                self.check(connection)
                stored = result.model_copy(update={"run": self.run}).model_dump(exclude_defaults=True)
                self.end(connection, self.run, {"status": result.status, "result": stored})
        outcome = self._outcome or "its end could not be recorded, so it is taken up again"
        level = logging.INFO if outcome in DONE else logging.WARNING
        _LOG.log(
            level, "run %s (%s): %s", self.run, state.name, "taken from this worker" if self.is_dropped else outcome
        )

    def interrupt(self) -> None:
        """From any thread. An irreversible step that is under way gets a while to be confirmed."""
        self._is_interrupted = True

    def check(self, connection: Connection) -> None:
        try:
            super().check(connection)
        except Superseded:
            self.is_dropped = True
            raise

    def check_may_send(self, connection: Connection) -> None:
        if self.is_worker_stopping:
            raise Invalid("its worker is stopping")
        super().check_may_send(connection)

    def end(self, connection: Connection, run: str, ending: Mapping[str, Any]) -> None:
        if run != self.run:
            return super().end(connection, run, ending)
        status, reason = ending["status"], ending["result"].get("error", {}).get("reason")
        self._outcome = "queued again"
        if self.is_worker_stopping and status not in (*DONE, "waiting"):
            attempts.requeue(
                self._store,
                connection,
                run,
                Translatable("worker {worker} stopped", worker=self._worker.id),
                is_lost=False,
            )
        elif reason == "invalid" and self._database.faults > self._faults_before:
            attempts.requeue(
                self._store, connection, run, Translatable("the database was away for a moment"), is_lost=True
            )
        elif self._had_no_browser and status not in DONE:
            attempts.requeue(
                self._store,
                connection,
                run,
                Translatable("worker {worker} has no browser", worker=self._worker.id),
                is_lost=True,
            )
        elif connection.scalar(select(runs.c.id).where(runs.c.batch == run, runs.c.status == RUNNING).limit(1)):
            attempts.requeue(
                self._store, connection, run, Translatable("the end of a row could not be recorded"), is_lost=True
            )
        else:
            self._outcome = _described(ending["result"]) if reason else status
            if job := self._job:
                more = {"masked_outputs": job.masked_outputs, "rows_sent_earlier": job.rows_sent_earlier}
                ending = {**ending, "result": ending["result"] | {name: it for name, it in more.items() if it}}
            self._keep_row_numbers(connection)
            attempts.end_attempt(self._store, connection, run, ending, was_declined=self.watcher.has_declined)

    def _keep_row_numbers(self, connection: Connection) -> None:
        if self.terms and self._job and self._job.result and self._job.result.rows:
            terms = self.terms.model_copy(update={"lines": {row.row: row.line for row in self._job.result.rows}})
            own = update(submissions).where(submissions.c.run == self.run)
            connection.execute(own.values(terms=terms.model_dump(mode="json")))

    def share_state(self, run_state: RunState) -> None:
        assert self.terms
        run_state.functions, run_state.allowed_paths = self._functions, self._allowed_paths
        self._limiter = run_state.rate_limiter = SiteLimiter(self._store, self._worker.limits, self.terms.hosts, self)
        run_state.wait_for_lease, run_state.finishes_if_interrupted = self._wait_for_lease, False
        self._logins = run_state.logins = self._worker.lockouts.logins()

    @contextlib.asynccontextmanager
    async def lend(self, settings: Settings, record: RunRecord) -> AsyncIterator[tuple[Chromium, Window]]:
        try:
            browser, window = await self._worker.browsers.take(settings)
        except BrowserUnavailable:
            self._had_no_browser = True
            raise
        window.allow = settings.allow
        window.context.assign(settings.allow, self._wait_for_lease)
        self._doubts_before[record], token = set(record.in_doubt), CURRENT_PASS.set((window, record))
        access = SiteAccess(self._limiter, record.id, window)
        window.context.gate.wait_for_host, access_token = access.enter, CURRENT_ACCESS.set(access)
        try:
            yield browser, window
            if self.terms and self.terms.notifies and record.id == self.run:
                await save_screenshot(window, record, LAST_SCREENSHOT)
        finally:
            access.close()
            CURRENT_ACCESS.reset(access_token)
            CURRENT_PASS.reset(token)
            del self._doubts_before[record]

    async def _wait_for_lease(self) -> None:
        """A worker that was frozen between an intent and its click must not deliver it, since a person may have
        settled the step as not sent meanwhile. So nothing is sent unless the lease is known to hold."""
        while not self._worker.lease.is_valid or self.is_dropped:  # noqa: ASYNC110 - set by another thread
            await asyncio.sleep(_POLL_SECONDS)

    async def _run_until_interrupted(self, task: "asyncio.Task[RunResult]") -> None:
        deadline = None
        while not (await asyncio.wait([task], timeout=_POLL_SECONDS))[0]:
            if self._is_interrupted or self.is_dropped:
                deadline = deadline or time.monotonic() + _SECONDS_TO_CONFIRM
                is_sending = any(record.in_doubt.keys() - before for record, before in self._doubts_before.items())
                if self.is_dropped or not is_sending or time.monotonic() > deadline:
                    task.cancel()
                    await asyncio.wait([task])
        if not task.cancelled():
            task.result()

    def _prepare(self, state: Row[Any]) -> JournaledJob:
        if state.terms["version"] > attempts.SubmissionOptions.model_fields["version"].default:
            raise Invalid("it was submitted by a newer Surefoot; upgrade this worker, and resume it")
        terms = self.terms = attempts.SubmissionOptions.model_validate(state.terms)
        # Whoever asked for `again`, or resumes a run that never began, has not seen what was sent meanwhile.
        self.counts_from_submission = state.again or state.admitted > 1
        # It would show an earlier attempt, if this one ends without a picture.
        with self._database.translating_errors():
            (self._folder.parent / LAST_SCREENSHOT).unlink(missing_ok=True)
        start = prepare_attempt(self._store, self._worker.flows, state, terms, self._folder)
        if terms.allowed_paths is not None:
            home = self._database.home
            own = (self._folder.parent, *(file_path(each, home, home) for each in terms.uploads))
            self._allowed_paths = AllowedPaths((*own, *terms.allowed_paths, *paths_named_by(start.plan.flow)), home)
        job = start.job(self.watcher, self.watcher.delegate, run_host=self)
        job.may_skip = state.chain_run is not None
        return job


def _described(result: Mapping[str, Any]) -> str:
    """On one line, since the message can quote a page."""
    error = result["error"]
    step = f" at step {error['step']}" if error.get("step") else ""
    return f"{result['status']}, {error['reason']}{step}: {' '.join(error['message'].split())}"
