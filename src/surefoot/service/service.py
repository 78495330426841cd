"""The service, as one process sees it."""

import logging
import threading
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Self

from sqlalchemy import func, select

from surefoot.journal.tables import QUEUED, RUNNING, runs
from surefoot.journal.write_hold import read_hold
from surefoot.service.faults import logging_errors
from surefoot.service.fleet import Fleet
from surefoot.service.inbox import Inbox, open_items
from surefoot.service.options import Options
from surefoot.service.publishing.registry import FlowRegistry
from surefoot.service.results import Health, WorkerEntry
from surefoot.service.runs import retention
from surefoot.service.runs.change_feed import ChangeFeed
from surefoot.service.runs.commands import Runs
from surefoot.service.runs.limits import Limits
from surefoot.service.runs.submission import Submitter
from surefoot.service.scheduling.chains import Chains
from surefoot.service.scheduling.schedules import Schedules
from surefoot.service.storage.store import Store
from surefoot.service.tokens import Tokens
from surefoot.vocabulary.settings import Settings

if TYPE_CHECKING:
    from surefoot.service.worker.worker import Worker

_CLEAN_UP_SECONDS = 3600


class Service:
    """Use it in a `with`, which starts this process's worker if it has slots, and drains it at the end.

    Every method blocks, is safe on any thread, and raises only `Invalid`, often as one of `service.errors`.
    A process can have one worker at a time.
    """

    def __init__(self, options: Options) -> None:
        self.options = options
        self.store = Store(Settings.load(home=options.home).home, options.database)
        self.database, self.journal = self.store.database, self.store.journal
        self.flows, self.limits = FlowRegistry(self.store), Limits(self.store)
        submitter = Submitter(self.store, self.flows, self.limits)
        self.runs = Runs(self.store, self.flows, submitter)
        self.chains = Chains(self.store, self.flows, submitter)
        self.schedules = Schedules(self.store, self.flows, submitter, self.chains)
        self.inbox, self.fleet = Inbox(self.store, self.runs, self.chains), Fleet(self.store)
        self.tokens = Tokens(self.database)
        self.worker: Worker | None = None
        self._closing = ExitStack()
        self._closing.callback(self.store.close)
        self._closing.callback(self.flows.close)

    def __enter__(self) -> Self:
        with self._closing as closing:
            with self.database.reading() as connection:
                if hold := read_hold(connection):
                    logging.getLogger("surefoot.service").warning("%s", hold)
            if self.options.slots:
                from surefoot.service.worker.worker import Worker

                self.worker = closing.enter_context(
                    Worker(self.options, self.store, self.flows, self.limits, self.schedules, self.chains)
                )
            stop = threading.Event()
            cleaner = threading.Thread(
                target=self._clean_up_periodically, args=(stop,), name="surefoot-clean-up", daemon=True
            )
            cleaner.start()
            closing.callback(cleaner.join)
            closing.callback(stop.set)
            self._closing = closing.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Also for one that was never entered. Closing it again does nothing."""
        self._closing.close()

    def hurry(self) -> None:
        """Ends a drain now: what still runs is queued again. For a second Ctrl-C."""
        if self.worker:
            self.worker.hurry()

    def workers(self) -> list[WorkerEntry]:
        return self.fleet.all()

    def follow(self) -> ChangeFeed:
        """Poll it for the runs that change from now on, wherever they run."""
        return ChangeFeed(self.store)

    def health(self) -> Health:
        """Raises `DatabaseUnavailable` if the database is."""
        going = select(runs.c.status, func.count()).where(runs.c.status.in_((QUEUED, RUNNING)), runs.c.batch.is_(None))
        with self.database.reading() as connection:
            counts = {status: count for status, count in connection.execute(going.group_by(runs.c.status))}  # noqa: C416
            waiting = connection.execute(select(func.count()).select_from(open_items().subquery())).scalar_one()
        alive = sum(worker.takes_runs for worker in self.workers())
        return Health(queued=counts.get(QUEUED, 0), running=counts.get(RUNNING, 0), inbox=waiting, workers=alive)

    def _clean_up_periodically(self, stop: threading.Event) -> None:
        while True:
            with logging_errors("pruning"):
                retention.clean_up(self.store)
                if days := self.options.keep_days:
                    retention.prune(self.store, datetime.now(UTC) - timedelta(days=days), stop)
            if stop.wait(_CLEAN_UP_SECONDS):
                return
