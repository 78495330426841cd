"""A window that serves run after run, since a new context and its process cost more than most rows of a batch do."""

import asyncio
import contextlib
from pathlib import Path

from playwright.async_api import Error

from surefoot.browser.context import IsolatedContext
from surefoot.network.request_log import Exchange
from surefoot.page.core.frame_context import Gone
from surefoot.page.core.tab import Tab
from surefoot.page.core.window import Window
from surefoot.page.storage import open_blank
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.hosts import origin_of

_EMPTYING_SECONDS = 5
# Each further origin costs a page load.
_MOST_ORIGINS = 3
# Playwright keeps a context's requests and downloads until it closes.
_MOST_RUNS = 100


class ReusedWindow(Window):
    """Closing leaves it as empty as a new one. Where that cannot be made sure of, it really closes."""

    def __init__(self, context: IsolatedContext, allow: tuple[str, ...] | None) -> None:
        super().__init__(context, allow)
        self.is_empty = False
        self._origins: set[str] = set()
        self._runs = 0
        context.requests.subscribe(self._note_origin)

    async def close(self, trace_to: Path | None = None) -> None:
        self._runs += 1
        with contextlib.suppress(Error, Gone, Refusal, TimeoutError):
            async with asyncio.timeout(_EMPTYING_SECONDS):
                self.is_empty = self._can_be_emptied() and await self._empty(self.tab)
        if not self.is_empty:
            await self.context.close(trace_to)

    def _note_origin(self, exchange: Exchange) -> None:
        if exchange.is_navigation:
            self._origins.add(origin_of(exchange.request.url))

    def _can_be_emptied(self) -> bool:
        """Not while something runs outside the tab's own process, or an answer could yet set a cookie."""
        tab, context = self.tab, self.context
        origins = {origin_of(frame.url) for frame in tab.page.frames if not frame.url.startswith("about:")}
        return (
            self._runs < _MOST_RUNS
            and context.can_be_emptied
            and context.playwright.pages == [tab.page]
            and not (tab.is_hung or tab.page.workers or context.playwright.service_workers)
            and len(origins) <= 1
            and len(self._origins) <= _MOST_ORIGINS
            # A password in an address is an HTTP login too.
            and all(origin.startswith("http") and "@" not in origin for origin in origins | self._origins)
        )

    async def _empty(self, tab: Tab) -> bool:
        # As when a context closes, the page gets no chance to send or store anything on its way out.
        await tab.send("Emulation.setScriptExecutionDisabled", value=True)
        if self.context.requests.has_open or tab.is_leaving:
            return False
        self.context.gate.forget_steps()
        # Only a document of an origin can reach what the tab holds for it.
        await (await tab.top()).call("clearStorage")
        for origin in self._origins - {origin_of(tab.page.url)}:
            await open_blank(tab, origin)
            await (await tab.top()).call("clearStorage")
        await asyncio.gather(
            tab.send("Input.dispatchMouseEvent", type="mouseMoved", x=-1, y=-1), tab.page.goto("about:blank")
        )
        await asyncio.gather(
            *(tab.send("Storage.clearDataForOrigin", origin=origin, storageTypes="all") for origin in self._origins),
            tab.send("Network.clearBrowserCookies"),
            tab.send("Network.clearBrowserCache"),
            tab.send("Page.resetNavigationHistory"),
            tab.send("Emulation.setScriptExecutionDisabled", value=False),
        )
        self.context.take_refused()
        self._origins.clear()
        self._begin()
        return True
