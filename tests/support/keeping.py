"""One tab for test after test: a new renderer costs more than most tests do, and compiles each UI kit afresh.

Each test still has a session, a journal and an origin of its own. The tab suits tests that only take steps on pages,
since listeners, routes and scripts that are added to it stay.
"""

import asyncio
import contextlib
import functools
from unittest import mock

from playwright.async_api import Error

from support.sessions import WarmSession
from surefoot.page.window import Window
from surefoot.page.world import Gone
from surefoot.session import asynchronous
from surefoot.session.executor import Executor

_TIDYING_SECONDS = 5


class Keeper:
    """Holds the window between tests. One that a test left with other tabs, crashed or hung is replaced."""

    def __init__(self, warm):
        self._warm, self._window, self._tab = warm, None, None

    @contextlib.contextmanager
    def session(self):
        with contextlib.ExitStack() as stack:
            with mock.patch.object(asynchronous, "Executor", functools.partial(_Borrower, self)):
                session = stack.enter_context(WarmSession(self._warm))
            yield session

    async def lend(self, settings):
        if self._window is None:
            window = Window(await self._warm.chromium.new_context(settings), settings.allow)
            await window.open()
            self._window, self._tab = window, window.tab
        return self._window

    async def take_back(self):
        window, tab = self._window, self._tab
        if window.tabs == [tab] and not (window.is_dead or tab.crashed or tab.is_hung):
            with contextlib.suppress(Error, Gone, TimeoutError):
                async with asyncio.timeout(_TIDYING_SECONDS):
                    await _tidy(window, tab)
                    return
        self._window = None
        await window.context.close()


class _Borrower(Executor):
    def __init__(self, keeper, *arguments, **options):
        super().__init__(*arguments, **options)
        self._keeper = keeper

    async def start(self, browser):
        await super().start(browser, await self._keeper.lend(self._settings))

    async def close(self):
        if self._started:
            self._started = None
            await self._keeper.take_back()


async def _tidy(window, tab):
    await tab.page.goto("about:blank")
    await asyncio.gather(
        tab.send("Page.resetNavigationHistory"),
        tab.send("Input.dispatchMouseEvent", type="mouseMoved", x=-1, y=-1),
        window.context.playwright.clear_cookies(),
    )
    # The browser's listeners are bound to this object, so it stays, and takes a new window's state.
    lasting = {name: getattr(window, name) for name in ("tabs", "_recent", "_news")}
    vars(window).update(vars(Window(window.context, window.allow)), **lasting)
