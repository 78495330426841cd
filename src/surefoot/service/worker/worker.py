"""A worker: it takes runs while it has free slots, watches over them and over the other workers, and drains."""

import asyncio
import contextlib
import logging
import os
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from secrets import token_hex
from typing import TYPE_CHECKING, Self

from sqlalchemy import select

from surefoot.journal.tables import RUNNING, runs
from surefoot.service.errors import Unreachable
from surefoot.service.faults import surviving
from surefoot.service.runs import attempts
from surefoot.service.storage.queues import RUNS
from surefoot.service.worker.browsers import Browsers
from surefoot.service.worker.lease import BEATS_PER_LEASE, Pulse
from surefoot.service.worker.lockouts import Lockouts
from surefoot.service.worker.run_attempt import Shift
from surefoot.service.worker.workflows import Abandoned, Workflows
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.settings import Settings

if TYPE_CHECKING:
    from surefoot.service.service import Service

_LOG = logging.getLogger("surefoot.service")
_MOST_WAITING = 10
"""Browsers that are kept open for people. A run that asks beyond these ends `waiting` at once."""
_WATCH_SECONDS, _TEND_SECONDS = 0.5, 2
# DBOS sees a workflow only once its transaction has committed, or the one before it has been recorded.
_WAKE_AFTER_SECONDS = (0.015, 0.06)


class Worker:
    def __init__(self, service: "Service") -> None:
        self.id = f"{socket.gethostname()[:40]}-{token_hex(4)}"
        self.service, self.options = service, service.options
        settings = Settings.load(home=service.database.home)
        if settings.cdp:
            raise Invalid("a worker starts browsers of its own; unset SUREFOOT_CDP")
        self.browsers = Browsers(settings, self.options.slots, self.options.browser_growth)
        self.pulse = Pulse(service.fleet, self.id, self.options.slots, self.options.lease, self._drop_all)
        self.lockouts = Lockouts()
        self._workflows = Workflows(service, self.id, self._pick_up)
        self._shifts: set[Shift] = set()
        self._news = threading.Condition()
        self._is_draining = self._is_hurried = False
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(ThreadPoolExecutor(self.options.slots + 2 * _MOST_WAITING, "surefoot-work"))
        self._closing = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with self._closing as closing:
            thread = threading.Thread(target=self._loop.run_forever, name="surefoot-worker", daemon=True)
            thread.start()
            closing.callback(self._end_loop, thread)
            asyncio.run_coroutine_threadsafe(self.browsers.warm_up(), self._loop).result()
            self._loop.call_soon_threadsafe(self._show_life)
            closing.callback(asyncio.run_coroutine_threadsafe(self._tend(), self._loop).cancel)
            self.pulse.start()
            closing.callback(self.pulse.stop)
            stop = threading.Event()
            watcher = threading.Thread(target=self._keep_watch, args=(stop,), name="surefoot-watch", daemon=True)
            watcher.start()
            closing.callback(watcher.join)
            closing.callback(stop.set)
            closing.callback(self._drain)
            self._workflows.start()
            self.service.store.queues.on_enqueue = self._wake
            self.service.schedules.catch_up()
            self._closing = closing.pop_all()
        _LOG.info("worker %s is ready, for %d at a time", self.id, self.options.slots)
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def hurry(self) -> None:
        """Safe in a signal handler."""
        self._is_hurried = True

    def may_wait(self) -> bool:
        with self._news:
            return sum(shift.attendant.waiting for shift in self._shifts) < _MOST_WAITING

    def _pick_up(self, run: str, turn: int) -> None:
        """It lasts until there is room for another run, and only then does DBOS bring this worker the next."""
        shift = Shift(self, run, turn)
        shift.attendant.on_wait = self._tell
        with self._news:
            while not self._is_draining and not (self._has_room() and self.pulse.holds):
                self._news.wait(_WATCH_SECONDS)
            if self._is_draining:
                raise Abandoned
            self._shifts.add(shift)
        state = None
        try:
            if self._is_fit():
                state = shift.claim()
            else:
                shift.pass_up()
        finally:
            if state is None:
                self._end(shift)
        if state:
            asyncio.run_coroutine_threadsafe(shift.work(state), self._loop).add_done_callback(
                lambda _: self._end(shift)
            )
        with self._news:
            while not (self._is_draining or (self._has_room() and self._is_fit())):
                self._news.wait(_WATCH_SECONDS)
        self._wake(RUNS)

    def _has_room(self) -> bool:
        return sum(shift.needs_slot for shift in self._shifts) < self.options.slots

    def _is_fit(self) -> bool:
        """One with no browser, or without the shared folder, would fail runs faster than the others could take them."""
        return not self.browsers.is_broken and os.access(self.service.database.home / "runs", os.W_OK)

    def _end(self, shift: Shift) -> None:
        with self._news:
            self._shifts.discard(shift)
            self._news.notify_all()

    def _tell(self) -> None:
        with self._news:
            self._news.notify_all()

    def _wake(self, queue: str) -> None:
        if not self._is_draining:
            for delay in _WAKE_AFTER_SECONDS:
                self._loop.call_soon_threadsafe(self._loop.call_later, delay, self._workflows.wake, queue)

    def _present(self) -> list[Shift]:
        with self._news:
            return list(self._shifts)

    def _drop_all(self) -> None:
        for shift in self._present():
            shift.is_dropped = True

    def _show_life(self) -> None:
        self.pulse.loop_seen_at = time.monotonic()
        self._loop.call_later(self.options.lease / BEATS_PER_LEASE / 2, self._show_life)

    async def _tend(self) -> None:
        while True:
            await asyncio.sleep(_TEND_SECONDS)
            with surviving("tending the browser"):
                await self.browsers.tend()
            self.pulse.browser_megabytes = self.browsers.megabytes

    def _keep_watch(self, stop: threading.Event) -> None:
        looked_at = 0.0
        while not stop.wait(_WATCH_SECONDS):
            is_due = time.monotonic() - looked_at > self.options.lease / BEATS_PER_LEASE
            with surviving("watching the runs"), contextlib.suppress(Unreachable):  # the pulse reports that
                if is_due or self._shifts:
                    self._look_at_own_runs()
                if is_due and self.pulse.may_judge_others:
                    self._workflows.recover(self.service.fleet.take_over())
            looked_at = time.monotonic() if is_due else looked_at

    def _look_at_own_runs(self) -> None:
        """Some may have been cancelled, and of some the ending may not have been written."""
        store, own = self.service.store, (runs.c.worker == self.id) & (runs.c.status == RUNNING)
        with store.database.reading() as connection:
            held = connection.execute(select(runs.c.id, runs.c.turn, runs.c.cancelled_at).where(own)).all()
        shifts = {(shift.run, shift.turn): shift for shift in self._present()}
        for run, turn, cancelled_at in held:
            if (run, turn) not in shifts:
                with store.database.writing() as connection:
                    if connection.scalar(select(runs.c.id).where(own, runs.c.id == run, runs.c.turn == turn)):
                        attempts.hand_on(
                            store, connection, run, f"worker {self.id} could not record its end", is_lost=True
                        )
            elif cancelled_at:
                shifts[run, turn].cut()

    def _drain(self) -> None:
        with self._news:
            self._is_draining = True
            self._news.notify_all()
        ends = time.monotonic() + self.options.drain
        if self._shifts:
            _LOG.info("draining for up to %g s, with %d under way", self.options.drain, len(self._shifts))
        self._workflows.stop()
        self.pulse.beat("draining")
        with self._news:
            while self._shifts:
                for shift in self._shifts:
                    shift.attendant.is_dismissed = True
                    if self._is_hurried or time.monotonic() > ends:
                        shift.is_leaving = True
                        shift.cut()
                self._news.wait(0.1)

    def _end_loop(self, thread: threading.Thread) -> None:
        asyncio.run_coroutine_threadsafe(self.browsers.close(), self._loop).result()
        asyncio.run_coroutine_threadsafe(self._loop.shutdown_default_executor(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        thread.join()
        self._loop.close()
