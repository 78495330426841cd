"""The first run of a process has most of Surefoot still to load, and the browser can start meanwhile."""

import contextlib
import sys
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextvars import ContextVar
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import asyncio

    from surefoot.vocabulary.settings import Settings

_EXECUTOR = "surefoot.session.executor"
# The event loop stands still during an import, so they come in parts.
_PARTS = ("sqlalchemy", "surefoot.journal.journal", "surefoot.page.locate.search", _EXECUTOR)
_RUNNER: ContextVar["asyncio.Runner | None"] = ContextVar("runner", default=None)


@contextlib.contextmanager
def early_driver() -> Iterator[None]:
    """For a command, before its imports. The driver belongs to the event loop that `run_loop` then uses."""
    import asyncio

    from surefoot.browser.driver import driver_ahead

    if _EXECUTOR in sys.modules:
        yield
        return
    with asyncio.Runner() as runner:
        stack, token = contextlib.AsyncExitStack(), _RUNNER.set(runner)
        runner.run(stack.enter_async_context(driver_ahead()))
        try:
            yield
        finally:
            _RUNNER.reset(token)
            runner.run(stack.aclose())


def run_loop(main: Coroutine[Any, Any, None]) -> None:
    import asyncio

    runner = _RUNNER.get()
    return runner.run(main) if runner else asyncio.run(main)


@contextlib.asynccontextmanager
async def head_start(settings: "Settings") -> AsyncIterator[None]:
    """Open the journal and start the browser inside it."""
    async with contextlib.AsyncExitStack() as stack:
        if _EXECUTOR not in sys.modules:
            from surefoot.browser.driver import driver_ahead, let_messages_pass

            await stack.enter_async_context(driver_ahead())
            from surefoot.browser.chromium import browser_ahead

            # A run may yet be refused, and must then have shown no window and touched nobody's browser.
            if not (settings.headed or settings.cdp):
                await stack.enter_async_context(browser_ahead(settings))
            for module in _PARTS:
                await let_messages_pass()
                import_module(module)
        yield
