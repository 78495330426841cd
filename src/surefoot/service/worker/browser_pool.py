"""A worker's warm Chromium, with windows open ahead of their runs. One that has crashed, hung or grown is replaced."""

import asyncio
import contextlib
import logging
from typing import NamedTuple

import psutil
from playwright.async_api import Error

from surefoot.browser.chromium import BrowserUnavailable, Chromium
from surefoot.network.background_tasks import BackgroundTasks
from surefoot.page.core.frame_context import Gone
from surefoot.page.core.window import Window
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.settings import Settings

_LOG = logging.getLogger("surefoot.service")
_HUNG_SECONDS = 30
_MOST_SPARES = 4


class _Spare(NamedTuple):
    kind: tuple[object, ...]
    opening: "asyncio.Task[Window | None]"


class BrowserPool:
    """All of it runs on the worker's event loop."""

    def __init__(self, settings: Settings, slots: int, most_growth: int) -> None:
        self.megabytes: int | None = None
        self._settings, self._most_spares, self._most_growth = settings, min(slots, _MOST_SPARES), most_growth
        self.current: Chromium | None = None
        self.is_broken = False
        """Whether the last try to start one failed."""
        self._at_first = 0
        self._spares: list[_Spare] = []
        self._retired: list[Chromium] = []
        self._starting = asyncio.Lock()
        self._closing_tasks = BackgroundTasks()

    async def warm_up(self) -> None:
        """Raises `BrowserUnavailable`."""
        await self._browser()

    async def take(self, settings: Settings) -> tuple[Chromium, Window]:
        """A window that no run has used, and that can reach no host yet. Raises `BrowserUnavailable`."""
        for _ in range(2):
            browser, kind = await self._browser(), _kind(settings)
            spare = next((each for each in self._spares if each.kind == kind), None) or _spare(browser, settings)
            self._spares = [*(each for each in self._spares if each is not spare), _spare(browser, settings)]
            while len(self._spares) > self._most_spares:
                self._discard(self._spares.pop(0))
            try:
                window = await asyncio.shield(spare.opening)
            except asyncio.CancelledError:
                self._discard(spare)
                raise
            is_whole = window and not window.is_dead and not any(tab.crashed for tab in window.tabs)
            if window and is_whole and await browser.answers():
                return browser, window
            self._discard(spare)
            self._retire(browser, "it opened no page")
        raise BrowserUnavailable("the browser started but opened no page")

    async def maintain(self) -> None:
        """Call it every few seconds. Raises `BrowserUnavailable` if no new one starts."""
        for browser in [each for each in self._retired if not (each.connected and each.has_contexts)]:
            self._retired.remove(browser)
            await browser.close()
        browser = await self._browser()
        try:
            self.megabytes = await _megabytes(browser)
        except (TimeoutError, BrowserUnavailable):
            self._retire(browser, "it does not answer")
            # Its runs then end as crashed, and not one timeout after another.
            await browser.close()
        else:
            if browser is self.current and self.megabytes - self._at_first > self._most_growth:
                self._retire(browser, f"it has grown from {self._at_first} to {self.megabytes} MB")
        await self._browser()

    async def close(self) -> None:
        await asyncio.gather(*(browser.close() for browser in (self.current, *self._retired) if browser))
        for spare in self._spares:
            spare.opening.cancel()
        await asyncio.gather(
            *(spare.opening for spare in self._spares), self._closing_tasks.cancel(), return_exceptions=True
        )

    async def _browser(self) -> Chromium:
        async with self._starting:
            if self.current and not self.current.connected:
                self._retire(self.current, "it has crashed")
            if self.current is None:
                try:
                    browser = self.current = await Chromium.start(self._settings)
                finally:
                    self.is_broken = self.current is None
                self._spares = [_spare(browser, self._settings) for _ in range(self._most_spares)]
                with contextlib.suppress(TimeoutError, BrowserUnavailable):
                    await asyncio.wait([spare.opening for spare in self._spares])
                    self._at_first = self.megabytes = await _megabytes(browser)
            return self.current

    def _retire(self, browser: Chromium, why: str) -> None:
        """The runs that are in it get to end."""
        if browser is self.current:
            _LOG.info("the browser is replaced, since %s", why)
            self._retired.append(browser)
            for spare in self._spares:
                self._discard(spare)
            self.current, self._spares = None, []

    def _discard(self, spare: _Spare) -> None:
        async def close() -> None:
            if window := await spare.opening:
                await window.context.close()

        self._closing_tasks.start(close())


def _kind(settings: Settings) -> tuple[object, ...]:
    """What cannot be changed once a context exists."""
    return settings.viewport, settings.locale, settings.insecure, settings.trace, settings.proxy


def _spare(browser: Chromium, settings: Settings) -> _Spare:
    async def opened() -> Window | None:
        context = None
        try:
            async with asyncio.timeout(_HUNG_SECONDS):
                context = await browser.new_context(settings.model_copy(update={"allow": ()}))
                window = Window(context, ())
                await window.open()
                return window
        except (TimeoutError, BrowserUnavailable, Error, Gone, Refusal):
            if context:
                await context.close()
            return None

    return _Spare(_kind(settings), asyncio.create_task(opened()))


async def _megabytes(browser: Chromium) -> int:
    """Of what outlasts a run, with Playwright's driver. The pages' own processes end with their contexts."""
    async with asyncio.timeout(_HUNG_SECONDS):
        kinds = await browser.lasting_processes()
    total = 0
    for pid, kind in kinds.items():
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            driver = process.parent() if kind == "browser" else None
            total += process.memory_info().rss + (driver.memory_info().rss if driver else 0)
    return total // 2**20
