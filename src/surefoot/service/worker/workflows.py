"""What DBOS runs on a worker.

Each workflow changes the journal in one transaction that does nothing the second time, so none needs steps of
its own: after a crash, DBOS runs it again from the top.
"""

import contextlib
import contextvars
import logging
import threading
from collections.abc import Callable
from datetime import datetime

from dbos import DBOS
from dbos import error as dbos_errors
from sqlalchemy import select

from surefoot.journal.service_tables import site_limits, submissions
from surefoot.journal.tables import QUEUED, RUNNING, runs
from surefoot.service.errors import DatabaseUnavailable
from surefoot.service.runs import alerts, attempts
from surefoot.service.scheduling.chains import Chains
from surefoot.service.scheduling.schedules import Schedules
from surefoot.service.storage import queues
from surefoot.service.storage.store import Store

_LOG = logging.getLogger("surefoot.service")
_POLL_SECONDS = 0.2
_RETRY_SECONDS = 1


class Abandoned(BaseException):
    """This worker stops. DBOS records only an `Exception`, so the workflow stays pending, for another worker."""


class Workflows:
    def __init__(
        self, store: Store, schedules: Schedules, chains: Chains, worker: str, pick_up: Callable[[str, int], None]
    ) -> None:
        self._store, self._worker, self._pick_up = store, worker, pick_up
        self._schedules, self._chains = schedules, chains
        self._stopping = threading.Event()

    def start(self) -> None:
        store = self._store
        DBOS(config=store.queues.config(self._worker))
        self._register(queues.PICK_UP, self._pick_up)
        self._register(queues.ADMIT, self._admit)
        self._register(queues.TICK, lambda fired_at, name: self._schedules.tick(name, datetime.fromisoformat(fired_at)))
        self._register(queues.ADVANCE, self._chains.advance)
        self._register(queues.ALERT, lambda *arguments: alerts.deliver(store, *arguments))
        with store.database.translating_errors():
            DBOS.launch()

    def stop(self) -> None:
        if not self._stopping.is_set():
            self._stopping.set()
            # It complains of a workflow that it took as it stopped, which stays pending like the rest.
            DBOS.logger.setLevel(logging.CRITICAL)
            DBOS.destroy(destroy_registry=True)

    def wake(self, queue: str) -> None:
        with contextlib.suppress(dbos_errors.DBOSException):
            if not self._stopping.is_set():
                DBOS.wake_queue(queue)

    def recover(self, alive: set[str]) -> None:
        """Queues again the workflows that any other worker has begun."""
        with contextlib.suppress(dbos_errors.DBOSException), self._store.database.translating_errors():
            if not self._stopping.is_set():
                pending = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
                if gone := {each.executor_id for each in pending if each.executor_id} - alive - {self._worker}:
                    DBOS.recover_workflows(sorted(gone))

    def _register(self, name: str, work: Callable[..., None]) -> None:
        def workflow(*arguments: object) -> None:
            while True:
                try:
                    # Outside DBOS's context, in which only a step may queue another workflow.
                    return contextvars.Context().run(work, *arguments)
                except DatabaseUnavailable as error:
                    _LOG.warning("%s", error)
                    self._pause(_RETRY_SECONDS)

        DBOS.workflow(name=name, max_recovery_attempts=None)(workflow)

    def _pause(self, seconds: float) -> None:
        if self._stopping.wait(seconds):
            raise Abandoned

    def _admit(self, run: str, attempt_number: int, gates: list[str]) -> None:
        """It has one of the site's places, and keeps it until the run ends, on whatever worker."""
        database = self._store.database
        is_admitted = (runs.c.id == run) & (submissions.c.admitted == attempt_number)
        status = select(runs.c.status).join(submissions).where(is_admitted)
        with database.writing(exclusive=False) as connection:
            if connection.scalar(status) == QUEUED:
                attempts.enqueue_stage(self._store, connection, run, attempt_number, gates[1:], urgent=False)
            is_counted = connection.scalar(select(site_limits.c.concurrency).where(site_limits.c.host == gates[0]))
        while True:
            with database.reading() as connection:
                if connection.scalar(status) not in ((QUEUED, RUNNING) if is_counted else (QUEUED,)):
                    return
            self._pause(_POLL_SECONDS)
