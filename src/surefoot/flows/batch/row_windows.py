"""Lends each row of a batch the window that an earlier one has left empty, or else a new one."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from surefoot.browser.chromium import Chromium
from surefoot.journal.record import RunRecord
from surefoot.page.core.window import Window
from surefoot.page.reused_window import ReusedWindow
from surefoot.vocabulary.settings import Settings


class RowWindows:
    """A `BrowserLender`. A browser that has died is replaced."""

    def __init__(self, settings: Settings, browser: Chromium | None) -> None:
        self._settings = settings
        self._browser = self._given_browser = browser
        self._windows: dict[ReusedWindow, Settings] = {}
        self._starting = asyncio.Lock()

    async def browser(self) -> Chromium:
        async with self._starting:
            if self._browser and not await self._browser.answers():
                await self._browser.close()
                self._browser, self._windows = None, {}
            self._browser = self._browser or await Chromium.start(self._settings)
            return self._browser

    @contextlib.asynccontextmanager
    async def lend(self, settings: Settings, record: RunRecord) -> AsyncIterator[tuple[Chromium, Window]]:
        browser = self._browser or await self.browser()
        yield browser, await self._empty_window(settings) or await self._new_window(browser, settings)

    async def close(self) -> None:
        if self._browser and self._browser is not self._given_browser:
            await self._browser.close()
        else:
            await asyncio.gather(*(window.context.close() for window in self._windows))

    async def _empty_window(self, settings: Settings) -> Window | None:
        self._windows = {window: its for window, its in self._windows.items() if not window.is_dead}
        window = next((each for each in self._windows if each.is_empty), None)
        if window is None:
            return None
        window.is_empty = False
        if self._windows[window] == settings:
            return window
        await window.context.close()
        return None

    async def _new_window(self, browser: Chromium, settings: Settings) -> Window:
        window = await ReusedWindow.opened(browser, settings)
        self._windows[window] = settings
        return window
