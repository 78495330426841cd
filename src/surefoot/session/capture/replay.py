"""A tab that shows past pages again, one after another, and answers questions about each."""

import contextlib
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import urldefrag

from playwright.async_api import Error, Route, ViewportSize

from surefoot.browser.chromium import Chromium
from surefoot.page.core.activity import Activity, DialogPlan
from surefoot.page.core.clock import Clock
from surefoot.page.core.frame_context import ElementHandle, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.core.tab import Tab
from surefoot.page.core.window import Window
from surefoot.page.input.pointer import move_to
from surefoot.page.navigation import open_page
from surefoot.page.snapshot.hit_test import every_frame
from surefoot.page.snapshot.restore import force_states, release_states, restore
from surefoot.page.snapshot.saved_pages import SavedPage, SavedResponse
from surefoot.page.wait.settle import settle
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.geometry import Point, Size
from surefoot.vocabulary.settings import Settings

TROUBLES = (TimeoutError, Gone, Error, Refusal)
"""What a page that breaks, hangs or does not load can raise."""
_STATES = {"hover": (["hover"], ["hover"]), "focus": (["focus", "focus-visible", "focus-within"], ["focus-within"])}


class ReplayTab:
    """Saved pages and pages on the web never share a context: the former's can reach no host at all."""

    def __init__(self, window: Window, settings: Settings) -> None:
        self.window, self.ctx = window, StepContext(window)
        self.meant: ElementHandle | None = None
        """The element that a capture marks."""
        self.lacking: set[str] = set()
        """The kinds of file that the page asked for in vain, and "stay" if it tried to go elsewhere."""
        self.has_scripts = False
        self._settings = settings
        self._saved: SavedPage | None = None
        self._runs_scripts = self._has_arrived = self._is_dark = False

    @classmethod
    async def open(cls, browser: Chromium, settings: Settings, *, is_sealed: bool) -> "ReplayTab":
        # The guard refuses whatever gets past the route, such as a WebSocket.
        terms = settings.model_copy(update={"allow": (), "proxy": None}) if is_sealed else settings
        replica = cls(Window(await browser.new_context(terms), None if is_sealed else settings.allow), settings)
        await replica.window.open()
        if is_sealed:
            await replica.window.context.playwright.route("**/*", replica._answer)
        return replica

    @property
    def tab(self) -> Tab:
        return self.window.tabs[0]

    async def close(self) -> None:
        await self.window.context.close()

    async def show(self, page: SavedPage | str, viewport: Size, *, runs_scripts: bool = True) -> None:
        window, tab = self.window, self.tab
        for popup in window.tabs[1:]:
            await popup.page.close()
        window.activity = Activity(plan=DialogPlan(accept=False))
        self.ctx = StepContext(window, Clock(self._settings.timeout))
        self.meant, self.lacking = None, set()
        size = ViewportSize(width=viewport[0], height=viewport[1])
        if tab.page.viewport_size != size:
            await tab.page.set_viewport_size(size)
        if isinstance(page, str):
            await self._show_address(page)
        else:
            await self._show_saved(page, runs_scripts)
        window.switch_to(tab)
        # A new document takes the pointer to be in its corner, over whatever is there.
        await move_to(self.ctx, (-1, -1))

    async def scroll_to(self, scroll: Point) -> bool:
        """Whether the page goes that far."""
        top = await self.tab.top()
        self.ctx.begin_action()
        reached = await top.call("scrollPageTo", *scroll)
        if self.has_scripts:
            await self._let_scripts_finish()
        return all(abs(got - wanted) <= 2 for got, wanted in zip(reached, scroll, strict=True))

    @contextlib.asynccontextmanager
    async def assuming(self, state: str, element: ElementHandle) -> AsyncIterator[None]:
        """That the thing has the pointer or the focus."""
        own, above = _STATES[state]
        handles = await element.call("handlesUpFrom")
        await force_states((element.part(handle), above if depth else own) for depth, handle in enumerate(handles))
        await element.frame.call("comeToRest")
        yield
        await release_states(element.frame)
        await element.frame.call("comeToRest")

    async def _show_address(self, url: str) -> None:
        if urldefrag(url).url == urldefrag(self.tab.page.url).url:
            await self.tab.page.goto("about:blank")
        await open_page(self.ctx, url)
        if failed := self.window.activity.error_page(self.tab.page.url):
            raise Refusal("navigation", f"{failed[0]} answered with HTTP {failed[1]}")
        if any(each.is_for_top and each.request.redirected_from for each in self.window.activity.exchanges):
            self.lacking.add("stay")
        await self._come_to_rest()

    async def _show_saved(self, page: SavedPage, runs_scripts: bool) -> None:
        tab = self.tab
        self._saved, self._has_arrived, self._runs_scripts = page, False, runs_scripts and page.folder is not None
        if self._is_dark != (is_dark := bool(page.capture and page.capture.get("dark"))):
            self._is_dark = is_dark
            await tab.page.emulate_media(color_scheme="dark" if is_dark else "light")
        if page.folder and self.has_scripts:
            await tab.send("Storage.clearDataForOrigin", origin=page.url.rpartition("/")[0], storageTypes="all")
        self.ctx.begin_action()
        # Not until "load", which never comes to a page that tries to leave.
        await tab.page.goto(page.url, wait_until="commit", timeout=0)
        is_whole = await self._await_load()
        if page.capture:
            self.has_scripts = False
            self.meant = await restore(tab, page.capture["documents"])
            return
        await self._come_to_rest()
        self.has_scripts &= self._runs_scripts
        if self.has_scripts:
            await self._let_scripts_finish()
        if self._runs_scripts and not (is_whole and tab.page.url.startswith("http")):
            await self._show_saved(page, runs_scripts=False)
            self.lacking.add("stay")

    async def _await_load(self) -> bool:
        try:
            return bool(await (await self.tab.top()).call("documentLoaded"))
        except Gone:  # the tab had not yet processed the last navigation
            return bool(await (await self.tab.top()).call("documentLoaded"))

    async def _let_scripts_finish(self) -> None:
        with contextlib.suppress(Refusal):  # a dialog or a navigation, which came to nothing
            await settle(self.ctx, follow_tabs=False)
        await self._come_to_rest()

    async def _come_to_rest(self) -> None:
        frames, _ = await every_frame(self.tab)
        self.has_scripts = any([await frame.call("comeToRest") for frame in frames])

    async def _answer(self, route: Route) -> None:
        request = route.request
        with contextlib.suppress(Error):  # its page is gone
            if request.is_navigation_request() and request.frame.parent_frame is None:
                if self._has_arrived:
                    self.lacking |= {"stay"} if request.frame is self.tab.page.main_frame else set()
                    return await route.fulfill(status=204)
                self._has_arrived = True
            answer = self._saved.answer(request.url, request.resource_type) if self._saved else None
            if answer is None:
                self.lacking.add(request.resource_type)
                return await route.abort()
            return await route.fulfill(body=answer.body, headers=self._headers(answer))
        with contextlib.suppress(Error):  # a popup's first request has no frame
            await route.abort()

    def _headers(self, answer: SavedResponse) -> dict[str, Any]:
        kind = answer.media_type
        headers = {"Cache-Control": "no-store", "Access-Control-Allow-Origin": "*"}
        headers |= {} if self._runs_scripts else {"Content-Security-Policy": "script-src 'none'"}
        is_text = kind.startswith("text/") and "charset" not in kind
        return headers | {"Content-Type": f"{kind}; charset=utf-8" if is_text and _is_utf8(answer.body) else kind}


def _is_utf8(body: bytes) -> bool:
    """A page that a script has saved is UTF-8, whatever its own meta element still says."""
    try:
        body.decode()
    except UnicodeDecodeError:
        return False
    return True
