"""Playwright's driver: a Node.js process, which takes as long to boot as the rest of Surefoot takes to load."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar

from playwright.async_api import Playwright, async_playwright

_Starting = asyncio.Task[Playwright]
_SPARE: ContextVar[list[_Starting]] = ContextVar("spare_driver")
# Each of Playwright's messages passes through several tasks of its own.
_TURNS_FOR_A_MESSAGE = 40


async def let_messages_pass() -> None:
    """Lets other tasks get as far as they can without waiting."""
    for _ in range(_TURNS_FOR_A_MESSAGE):
        await asyncio.sleep(0)


@asynccontextmanager
async def driver_ahead() -> AsyncIterator[None]:
    """A driver boots while the block goes on, for its first `start_driver`. One that is not taken is stopped."""
    spare = [_take()]
    token = _SPARE.set(spare)
    try:
        await let_messages_pass()
        yield
    finally:
        _SPARE.reset(token)
        if spare:
            await _abandon(spare.pop())


async def start_driver() -> Playwright:
    starting = _take()
    try:
        return await asyncio.shield(starting)
    except asyncio.CancelledError:
        await _abandon(starting)
        raise


def _take() -> _Starting:
    return spare.pop() if (spare := _SPARE.get(None)) else asyncio.create_task(async_playwright().start())


async def _abandon(starting: _Starting) -> None:
    """Only a driver that has finished starting can be stopped."""
    (driver,) = await asyncio.gather(starting, return_exceptions=True)
    if isinstance(driver, Playwright):
        await driver.stop()
