"""One tab for test after test: a new renderer costs more than most tests do, and compiles each UI kit afresh.

Each test still has a session, a journal and an origin of its own. The tab suits tests that only take steps on pages,
since listeners, routes and scripts that are added to it stay, and so does an origin's web storage.
"""

import asyncio
import contextlib

from playwright.async_api import Error

from surefoot.page.core.frame_context import Gone
from surefoot.page.core.window import Window

_RESET_SECONDS = 5


class _ReusedWindow(Window):
    """Closing resets it. One that a test left with other tabs, crashed or hung is really closed."""

    is_lent = is_closed = False

    async def open(self):
        await super().open()
        self._first_tab = self.tab

    async def close(self, trace_to=None):
        tab = self._first_tab
        if self.tabs == [tab] and not (self.is_dead or tab.crashed or tab.is_hung):
            with contextlib.suppress(Error, Gone, TimeoutError):
                async with asyncio.timeout(_RESET_SECONDS):
                    return await self._reset(tab)
        await self.discard()

    async def discard(self):
        self.is_closed = True
        await super().close()

    async def _reset(self, tab):
        await tab.page.goto("about:blank")
        await asyncio.gather(
            tab.send("Page.resetNavigationHistory"),
            tab.send("Input.dispatchMouseEvent", type="mouseMoved", x=-1, y=-1),
            self.context.playwright.clear_cookies(),
        )
        self.context.take_refused()
        # The browser's listeners are bound to this object, so it stays, and takes a new window's state.
        lasting = self.tabs, self._recent, self._news
        self.__init__(self.context, self.allow)
        self.tabs, self._recent, self._news = lasting
        self.is_lent = False


class SharedTab:
    """Lends the one window to sessions and runs, as a worker lends its own. A second borrower gets a fresh one."""

    def __init__(self, warm):
        self._warm, self._window, self._made_for = warm, None, None
        self._opening = asyncio.Lock()

    def session(self, **options):
        return self._warm.session(self, **options)

    def share_state(self, run_state):
        """Runs share nothing but the window."""

    @contextlib.asynccontextmanager
    async def lend(self, settings, record):
        async with self._opening:
            window = None if settings.trace else await self._take(settings)
        yield self._warm.chromium, window

    async def _take(self, settings):
        window, wanted = self._window, (settings.viewport, settings.locale, settings.insecure, settings.proxy)
        if window and not window.is_closed:
            if window.is_lent:
                return None
            if self._made_for != wanted:
                await window.discard()
        if window is None or window.is_closed:
            window = _ReusedWindow(await self._warm.chromium.new_context(settings), settings.allow)
            await window.open()
            self._window, self._made_for = window, wanted
        window.allow, window.is_lent = settings.allow, True
        window.context.assign(settings.allow, lambda: asyncio.sleep(0))
        return window
