"""A worker's lease: renewing it, and knowing without a query whether it is still valid."""

import logging
import threading
import time
from collections.abc import Callable

from surefoot.service.faults import logging_errors
from surefoot.service.fleet import Fleet, State

_LOG = logging.getLogger("surefoot.service")
RENEWALS_PER_LEASE = 5


class WorkerLease:
    def __init__(self, fleet: Fleet, worker: str, slots: int, lease: float, on_lost: Callable[[], None]) -> None:
        self.state: State = "running"
        self.browser_megabytes: int | None = None
        self.problem: str | None = None
        self.loop_seen_at = time.monotonic()
        """A worker whose event loop is stuck is as good as frozen, so it stops renewing."""
        self._fleet, self._worker, self._slots, self._lease, self._on_lost = fleet, worker, slots, lease, on_lost
        self._renewed = self._unbroken_since = (0.0, 0.0)
        self._stop = threading.Event()
        self._renewing = threading.Lock()
        self._thread = threading.Thread(target=self._keep_renewing, name="surefoot-lease", daemon=True)

    def start(self) -> None:
        self._join()
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._thread.join()
        self.renew("stopped")

    @property
    def is_valid(self) -> bool:
        """By two clocks: one stands still while a laptop sleeps, and the other can be set back."""
        return max(now - then for now, then in zip(_clocks(), self._renewed, strict=True)) < self._lease

    @property
    def may_expire_others(self) -> bool:
        """After an outage of the database every lease has run out, and the others get two intervals to renew theirs."""
        return self.is_valid and time.monotonic() - self._unbroken_since[0] > 2 * self._lease / RENEWALS_PER_LEASE

    def renew(self, state: State | None = None) -> None:
        with self._renewing, logging_errors("renewing the lease"):
            self.state, sent = state or self.state, _clocks()
            if self._fleet.renew(self._worker, self.state, self._lease, self.browser_megabytes, self.problem):
                self._unbroken_since, self._renewed = self._unbroken_since if self.is_valid else sent, sent
                return
            _LOG.warning("this worker was given up for lost; it drops its runs, which others have taken over")
            self._on_lost()
            if self.state == "running":
                self._join()

    def _join(self) -> None:
        sent = _clocks()
        self._fleet.join(self._worker, self._slots, self._lease)
        self._renewed = self._unbroken_since = sent

    def _keep_renewing(self) -> None:
        while not self._stop.wait(self._lease / RENEWALS_PER_LEASE):
            if time.monotonic() - self.loop_seen_at < self._lease / 2:
                self.renew()


def _clocks() -> tuple[float, float]:
    return time.monotonic(), time.time()
