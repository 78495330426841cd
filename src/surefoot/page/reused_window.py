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
        self._has_http_login = False
        context.requests.subscribe(self._note_origin)

    async def close(self, trace_to: Path | None = None) -> None:
        self._runs += 1
        with contextlib.suppress(Error, Gone, Refusal, TimeoutError):
            async with asyncio.timeout(_EMPTYING_SECONDS):
                self.is_empty = self._can_be_emptied() and await self._empty(self.tab)
        if not self.is_empty:
            await self.context.close(trace_to)

    def _note_origin(self, exchange: Exchange) -> None:
        origin = origin_of(exchange.request.url)
        # The browser keeps a password that came in an address, as that of a script's XMLHttpRequest does.
        self._has_http_login |= "@" in origin
        if exchange.is_navigation:
            self._origins.add(origin)

    def _can_be_emptied(self) -> bool:
        """Not while something runs outside the tab's own process, or an answer could yet set a cookie."""
        tab, context = self.tab, self.context
        origins = {origin_of(frame.url) for frame in tab.page.frames if not frame.url.startswith("about:")}
        return (
            self._runs < _MOST_RUNS
            and context.can_be_emptied
            and context.playwright.pages == [tab.page]
            and not (self._has_http_login or tab.is_hung or tab.page.workers or context.playwright.service_workers)
            and len(origins) <= 1
            and len(self._origins) <= _MOST_ORIGINS
            and all(origin.startswith("http") for origin in origins | self._origins)
        )

    async def _empty(self, tab: Tab) -> bool:
        # As when a context closes, the page gets no chance to send or store anything on its way out.
        _, has_worker = await asyncio.gather(
            tab.send("Emulation.setScriptExecutionDisabled", value=True), _has_shared_worker(tab)
        )
        if has_worker or self.context.requests.has_open or tab.is_leaving:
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


async def _has_shared_worker(tab: Tab) -> bool:
    """One can outlast its pages, and Playwright does not report it."""
    own, workers = await asyncio.gather(
        tab.send("Target.getTargetInfo"), tab.send("Target.getTargets", filter=[{"type": "shared_worker"}])
    )
    return any(each["browserContextId"] == own["targetInfo"]["browserContextId"] for each in workers["targetInfos"])
