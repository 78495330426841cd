"""A worker's lease: renewing it, and knowing without asking whether it still holds."""

import logging
import threading
import time
from collections.abc import Callable

from surefoot.service.faults import surviving
from surefoot.service.runs.fleet import Fleet, State

_LOG = logging.getLogger("surefoot.service")
BEATS_PER_LEASE = 5


class Pulse:
    def __init__(self, fleet: Fleet, worker: str, slots: int, lease: float, on_lost: Callable[[], None]) -> None:
        self.state: State = "running"
        self.browser_megabytes: int | None = None
        self.loop_seen_at = time.monotonic()
        """A worker whose event loop is stuck is as good as frozen, so it stops beating."""
        self._fleet, self._worker, self._slots, self._lease, self._on_lost = fleet, worker, slots, lease, on_lost
        self._renewed = self._unbroken_since = (0.0, 0.0)
        self._stop = threading.Event()
        self._beating = threading.Lock()
        self._thread = threading.Thread(target=self._keep_beating, name="surefoot-pulse", daemon=True)

    def start(self) -> None:
        self._join()
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._thread.join()
        self.beat("stopped")

    @property
    def holds(self) -> bool:
        """By two clocks: one stands still while a laptop sleeps, and the other can be set back."""
        return max(now - then for now, then in zip(_clocks(), self._renewed, strict=True)) < self._lease

    @property
    def may_judge_others(self) -> bool:
        """After an outage of the database every lease has run out, and the others get two beats to renew theirs."""
        return self.holds and time.monotonic() - self._unbroken_since[0] > 2 * self._lease / BEATS_PER_LEASE

    def beat(self, state: State | None = None) -> None:
        with self._beating, surviving("renewing the lease"):
            self.state, sent = state or self.state, _clocks()
            if self._fleet.beat(self._worker, self.state, self._lease, self.browser_megabytes):
                self._unbroken_since, self._renewed = self._unbroken_since if self.holds else sent, sent
                return
            _LOG.warning("this worker was given up for lost; it drops its runs, which others have taken over")
            self._on_lost()
            if self.state == "running":
                self._join()

    def _join(self) -> None:
        sent = _clocks()
        self._fleet.join(self._worker, self._slots, self._lease)
        self._renewed = self._unbroken_since = sent

    def _keep_beating(self) -> None:
        while not self._stop.wait(self._lease / BEATS_PER_LEASE):
            if time.monotonic() - self.loop_seen_at < self._lease / 2:
                self.beat()


def _clocks() -> tuple[float, float]:
    return time.monotonic(), time.time()
