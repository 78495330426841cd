"""Calls that a dead or frozen browser may never answer."""

import asyncio
import contextlib
from collections.abc import Awaitable

from playwright.async_api import Error


class BackgroundTasks:
    """Runs calls in the background, and does not mind when the browser has gone."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()

    def start(self, call: Awaitable[object]) -> asyncio.Task[None]:
        task = asyncio.create_task(_unless_gone(asyncio.ensure_future(call)))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    async def attempt(self, call: Awaitable[object], seconds: float) -> None:
        """Waits for the call, but no longer than that."""
        done, _ = await asyncio.wait([self.start(call)], timeout=seconds)
        for task in done:
            task.result()

    async def cancel(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)


async def _unless_gone(call: Awaitable[object]) -> None:
    with contextlib.suppress(Error):
        await call
