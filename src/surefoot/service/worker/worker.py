"""A worker: it takes runs while it has free slots, monitors them and the other workers, and drains."""

import asyncio
import contextlib
import logging
import os
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from secrets import token_hex
from typing import Self

from sqlalchemy import select

from surefoot.journal.tables import RUNNING, runs
from surefoot.service.errors import DatabaseUnavailable
from surefoot.service.faults import logging_errors
from surefoot.service.fleet import Fleet
from surefoot.service.options import Options
from surefoot.service.publishing.registry import FlowRegistry
from surefoot.service.runs import attempts
from surefoot.service.runs.limits import Limits
from surefoot.service.scheduling.chains import Chains
from surefoot.service.scheduling.schedules import Schedules
from surefoot.service.storage.queues import RUNS
from surefoot.service.storage.store import Store
from surefoot.service.worker.browser_pool import BrowserPool
from surefoot.service.worker.lease import RENEWALS_PER_LEASE, WorkerLease
from surefoot.service.worker.lockouts import Lockouts
from surefoot.service.worker.run_attempt import RunAttempt, WorkerResources
from surefoot.service.worker.workflows import Abandoned, Workflows
from surefoot.text.messages import Translatable
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.settings import Settings

_LOG = logging.getLogger("surefoot.service")
_MOST_WAITING = 10
"""Browsers that are kept open for people. A run that asks beyond these ends `waiting` at once."""
_WATCH_SECONDS, _MAINTAIN_SECONDS = 0.5, 2
# DBOS sees a workflow only once its transaction has committed, or the one before it has been recorded.
_WAKE_AFTER_SECONDS = (0.015, 0.06)


class Worker:
    def __init__(
        self, options: Options, store: Store, flows: FlowRegistry, limits: Limits, schedules: Schedules, chains: Chains
    ) -> None:
        self.id = f"{socket.gethostname()[:40]}-{token_hex(4)}"
        self.options, self._store, self._schedules, self._fleet = options, store, schedules, Fleet(store)
        settings = Settings.load(home=store.database.home)
        if settings.cdp:
            raise Invalid("a worker starts browsers of its own; unset SUREFOOT_CDP")
        self.browsers = BrowserPool(settings, self.options.slots, self.options.browser_growth)
        self.lease = WorkerLease(self._fleet, self.id, self.options.slots, self.options.lease, self._drop_all)
        self.resources = WorkerResources(
            self.id, store, flows, limits, self.browsers, self.lease, Lockouts(), options.patience, self.may_wait
        )
        self._workflows = Workflows(store, schedules, chains, self.id, self._pick_up)
        self._attempts: set[RunAttempt] = set()
        self._changed = threading.Condition()
        self._is_draining = self._is_hurried = False
        self.loop = asyncio.new_event_loop()
        self.loop.set_default_executor(ThreadPoolExecutor(self.options.slots + 2 * _MOST_WAITING, "surefoot-work"))
        self._closing = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with self._closing as closing:
            thread = threading.Thread(target=self.loop.run_forever, name="surefoot-worker", daemon=True)
            thread.start()
            closing.callback(self._end_loop, thread)
            asyncio.run_coroutine_threadsafe(self.browsers.warm_up(), self.loop).result()
            self.loop.call_soon_threadsafe(self._mark_loop_alive)
            closing.callback(asyncio.run_coroutine_threadsafe(self._maintain_browser(), self.loop).cancel)
            self.lease.start()
            closing.callback(self.lease.stop)
            stop = threading.Event()
            watcher = threading.Thread(target=self._monitor, args=(stop,), name="surefoot-watch", daemon=True)
            watcher.start()
            closing.callback(watcher.join)
            closing.callback(stop.set)
            closing.callback(self._drain)
            self._workflows.start()
            self._store.queues.on_enqueue = self._wake
            self._schedules.catch_up()
            self._closing = closing.pop_all()
        _LOG.info("worker %s is ready, for %d at a time", self.id, self.options.slots)
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def hurry(self) -> None:
        """Safe in a signal handler."""
        self._is_hurried = True

    def may_wait(self) -> bool:
        with self._changed:
            return sum(attempt.watcher.waiting for attempt in self._attempts) < _MOST_WAITING

    def _pick_up(self, run: str, attempt_number: int) -> None:
        """It lasts until there is room for another run, and only then does DBOS bring this worker the next."""
        attempt = RunAttempt(self.resources, run, attempt_number)
        attempt.watcher.on_wait = self._notify
        with self._changed:
            while not self._is_draining and not (self._has_room() and self.lease.is_valid):
                self._changed.wait(_WATCH_SECONDS)
            if self._is_draining:
                raise Abandoned
            self._attempts.add(attempt)
        state = None
        try:
            if self._is_healthy():
                state = attempt.claim()
            else:
                attempt.decline()
        finally:
            if state is None:
                self._end(attempt)
        if state:
            asyncio.run_coroutine_threadsafe(attempt.work(state), self.loop).add_done_callback(
                lambda _: self._end(attempt)
            )
        with self._changed:
            while not (self._is_draining or (self._has_room() and self._is_healthy())):
                self._changed.wait(_WATCH_SECONDS)
        self._wake(RUNS)

    def _has_room(self) -> bool:
        return sum(attempt.needs_slot for attempt in self._attempts) < self.options.slots

    def _is_healthy(self) -> bool:
        return self._problem() is None

    def _problem(self) -> str | None:
        """One with no browser, or without the shared folder, would fail runs faster than the others could take them."""
        if self.browsers.is_broken:
            return "its browser does not start"
        return None if os.access(self._store.database.home / "runs", os.W_OK) else "it cannot write the home"

    def _end(self, attempt: RunAttempt) -> None:
        with self._changed:
            self._attempts.discard(attempt)
            self._changed.notify_all()

    def _notify(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _wake(self, queue: str) -> None:
        if not self._is_draining:
            for delay in _WAKE_AFTER_SECONDS:
                self.loop.call_soon_threadsafe(self.loop.call_later, delay, self._workflows.wake, queue)

    def current_attempts(self) -> list[RunAttempt]:
        with self._changed:
            return list(self._attempts)

    def _drop_all(self) -> None:
        for attempt in self.current_attempts():
            attempt.is_dropped = True

    def _mark_loop_alive(self) -> None:
        self.lease.loop_seen_at = time.monotonic()
        self.loop.call_later(self.options.lease / RENEWALS_PER_LEASE / 2, self._mark_loop_alive)

    async def _maintain_browser(self) -> None:
        while True:
            await asyncio.sleep(_MAINTAIN_SECONDS)
            with logging_errors("maintaining the browser"):
                await self.browsers.maintain()
            if (problem := await asyncio.to_thread(self._problem)) and problem != self.lease.problem:
                _LOG.warning("worker %s takes no runs, since %s", self.id, problem)
            self.lease.browser_megabytes, self.lease.problem = self.browsers.megabytes, problem

    def _monitor(self, stop: threading.Event) -> None:
        looked_at = 0.0
        while not stop.wait(_WATCH_SECONDS):
            is_due = time.monotonic() - looked_at > self.options.lease / RENEWALS_PER_LEASE
            with (
                logging_errors("watching the runs"),
                contextlib.suppress(DatabaseUnavailable),
            ):  # the lease reports that
                if is_due or self._attempts:
                    self._check_own_runs()
                if is_due and self.lease.may_expire_others:
                    self._workflows.recover(self._fleet.take_over())
            looked_at = time.monotonic() if is_due else looked_at

    def _check_own_runs(self) -> None:
        """Some may have been cancelled, and of some the ending may not have been written."""
        store, own = self._store, (runs.c.worker == self.id) & (runs.c.status == RUNNING)
        with store.database.reading() as connection:
            held = connection.execute(select(runs.c.id, runs.c.turn, runs.c.cancelled_at).where(own)).all()
        under_way = {(attempt.run, attempt.attempt_number): attempt for attempt in self.current_attempts()}
        for run, attempt_number, cancelled_at in held:
            if (run, attempt_number) not in under_way:
                with store.database.writing() as connection:
                    if connection.scalar(select(runs.c.id).where(own, runs.c.id == run, runs.c.turn == attempt_number)):
                        attempts.requeue(
                            store,
                            connection,
                            run,
                            Translatable("worker {worker} could not record its end", worker=self.id),
                            is_lost=True,
                        )
            elif cancelled_at:
                under_way[run, attempt_number].interrupt()

    def _drain(self) -> None:
        with self._changed:
            self._is_draining = True
            self._changed.notify_all()
        ends = time.monotonic() + self.options.drain
        if self._attempts:
            _LOG.info("draining for up to %g s, with %d under way", self.options.drain, len(self._attempts))
        self._workflows.stop()
        self.lease.renew("draining")
        with self._changed:
            while self._attempts:
                for attempt in self._attempts:
                    attempt.watcher.is_dismissed = True
                    if self._is_hurried or time.monotonic() > ends:
                        attempt.is_worker_stopping = True
                        attempt.interrupt()
                self._changed.wait(0.1)

    def _end_loop(self, thread: threading.Thread) -> None:
        asyncio.run_coroutine_threadsafe(self.browsers.close(), self.loop).result()
        asyncio.run_coroutine_threadsafe(self.loop.shutdown_default_executor(), self.loop).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        thread.join()
        self.loop.close()
