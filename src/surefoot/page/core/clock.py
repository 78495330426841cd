"""The time that one step has."""

import asyncio
import contextlib
import math
import time
from collections.abc import Iterator

# A page that is merely slow gets this long past the deadline to answer before it counts as hung.
_GRACE_SECONDS = 3
LAST_MOMENT = 0.1
"""Seconds before a step's timeout, in which a wait makes its last try."""


class Clock:
    """Each wait gets the step's timeout. A watchdog ends the step when the page does not answer at all."""

    def __init__(self, timeout: float, run_ends: float = math.inf) -> None:
        self.timeout = timeout
        self._run_ends = run_ends
        self._deadline = time.monotonic() + timeout
        self._watchdog: asyncio.Timeout | None = None
        self._aborted = False
        self._stops = 0

    @property
    def left(self) -> float:
        return self.timeout if self._stops else max(0.0, self._deadline - time.monotonic())

    @property
    def run_is_over(self) -> bool:
        return time.monotonic() >= self._run_ends - 0.01

    @contextlib.contextmanager
    def watched_by(self, watchdog: asyncio.Timeout) -> Iterator[None]:
        self._watchdog = watchdog
        self.restart()
        try:
            yield
        finally:
            self._watchdog = None

    def restart(self) -> None:
        self._deadline = time.monotonic() + self.timeout
        self._expire_in(min(self.timeout + _GRACE_SECONDS, self._run_ends - time.monotonic()))

    def run_out(self) -> None:
        """Ends the present wait early."""
        self._deadline = time.monotonic()

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """While other work watches the page by a clock of its own."""
        if self._watchdog and not self._watchdog.expired() and not self._aborted:
            self._watchdog.reschedule(None)
        try:
            yield
        finally:
            self._expire_in(min(self.left + _GRACE_SECONDS, self._run_ends - time.monotonic()))

    @contextlib.contextmanager
    def stopped(self) -> Iterator[None]:
        """While another task keeps the step waiting. The step gets its time anew afterwards."""
        self._stops += 1
        self._expire_in(math.inf)
        try:
            yield
        finally:
            self._stops -= 1
            self.restart()

    def abort(self) -> None:
        self._expire_in(0)
        self._aborted = True

    def _expire_in(self, seconds: float) -> None:
        if self._watchdog and not self._watchdog.expired() and not self._aborted:
            seconds = self._run_ends - time.monotonic() if self._stops and seconds else seconds
            self._watchdog.reschedule(None if seconds == math.inf else asyncio.get_running_loop().time() + seconds)
