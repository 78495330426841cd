"""One tab for test after test: a new renderer costs more than most tests do, and compiles each UI kit afresh.

Each test still has a session, a journal and an origin of its own. The tab suits tests that only take steps on pages,
since listeners, routes and scripts that are added to it stay, and so does an origin's web storage.
"""

import asyncio
import contextlib
from unittest import mock

from playwright.async_api import Error

from support.sessions import WarmSession
from surefoot.page.core.frame_context import Gone
from surefoot.page.core.window import Window
from surefoot.session.executor import Executor

_TIDYING_SECONDS = 5
_START = Executor.start


class Keeper:
    """Holds the window between tests. One that a test left with other tabs, crashed or hung is replaced."""

    def __init__(self, warm):
        self._warm, self._window, self._tab = warm, None, None
        self._made_for, self._is_lent = None, False

    @contextlib.contextmanager
    def session(self, **options):
        with contextlib.ExitStack() as stack:
            with self.lending():
                session = stack.enter_context(WarmSession(self._warm, **options))
            yield session

    def lending(self):
        """While this lasts, what starts in the warm browser gets the kept tab, unless another has it."""

        async def start(executor, browser=None, window=None):
            if browser is self._warm.chromium and not (window or self._is_lent or executor.settings.trace):
                window, self._is_lent = await self._window_for(executor.settings), True
                executor.close = lambda: self._end(executor)
            await _START(executor, browser, window)

        return mock.patch.object(Executor, "start", start)

    async def _window_for(self, settings):
        wanted = (settings.viewport, settings.locale, settings.insecure, settings.proxy)
        if self._window and self._made_for != wanted:
            await self._discard()
        if self._window is None:
            window = Window(await self._warm.chromium.new_context(settings), settings.allow)
            await window.open()
            self._window, self._tab, self._made_for = window, window.tab, wanted
        self._window.allow = self._window.context._proxy.allow = settings.allow
        return self._window

    async def _end(self, executor):
        if executor._started:
            executor._started, self._is_lent = None, False
            await self._take_back()

    async def _take_back(self):
        window, tab = self._window, self._tab
        if window.tabs == [tab] and not (window.is_dead or tab.crashed or tab.is_hung):
            with contextlib.suppress(Error, Gone, TimeoutError):
                async with asyncio.timeout(_TIDYING_SECONDS):
                    await _tidy(window, tab)
                    return
        await self._discard()

    async def _discard(self):
        window, self._window = self._window, None
        await window.context.close()


async def _tidy(window, tab):
    await tab.page.goto("about:blank")
    await asyncio.gather(
        tab.send("Page.resetNavigationHistory"),
        tab.send("Input.dispatchMouseEvent", type="mouseMoved", x=-1, y=-1),
        window.context.playwright.clear_cookies(),
    )
    window.context.take_refused()
    # The browser's listeners are bound to this object, so it stays, and takes a new window's state.
    lasting = {name: getattr(window, name) for name in ("tabs", "_recent", "_news")}
    vars(window).update(vars(Window(window.context, window.allow)), **lasting)
