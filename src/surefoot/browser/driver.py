"""Playwright's driver: a Node.js process, which takes as long to boot as the rest of Surefoot takes to load."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar

from playwright.async_api import Playwright, async_playwright

_Starting = asyncio.Task[Playwright]
_SPARE: ContextVar[list[_Starting]] = ContextVar("spare_driver")
# Playwright spawns the process from a task that a task of its own starts.
_TURNS_TO_SPAWN = 3


@asynccontextmanager
async def driver_ahead() -> AsyncIterator[None]:
    """A driver boots while the block goes on, for its first `start_driver`. One that is not taken is stopped."""
    spare = [_boot()]
    token = _SPARE.set(spare)
    try:
        for _ in range(_TURNS_TO_SPAWN):
            await asyncio.sleep(0)
        yield
    finally:
        _SPARE.reset(token)
        if spare:
            await _abandon(spare.pop())


async def start_driver() -> Playwright:
    starting = spare.pop() if (spare := _SPARE.get(None)) else _boot()
    try:
        return await asyncio.shield(starting)
    except asyncio.CancelledError:
        await _abandon(starting)
        raise


def _boot() -> _Starting:
    return asyncio.create_task(async_playwright().start())


async def _abandon(starting: _Starting) -> None:
    """Only a driver that has finished starting can be stopped."""
    (driver,) = await asyncio.gather(starting, return_exceptions=True)
    if isinstance(driver, Playwright):
        await driver.stop()
