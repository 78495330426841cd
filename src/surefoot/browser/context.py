"""One set of cookies, storage and tabs, under one policy."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Browser, BrowserContext, Error, Page, Request, Route, ViewportSize

from surefoot.browser.profile import Profile
from surefoot.browser.storage_state import read_storage_state
from surefoot.network.at_most_once import AtMostOnce
from surefoot.network.background_tasks import BackgroundTasks
from surefoot.network.gate import Gate
from surefoot.network.interceptor import Interceptor
from surefoot.network.proxy.clients import ClientCheck
from surefoot.network.proxy.pending_requests import PendingRequests, host_port_of
from surefoot.network.proxy.server import ProxyServer
from surefoot.network.proxy.upstream import Upstream
from surefoot.network.request_log import RequestLog
from surefoot.vocabulary.browser_state import HttpCredentials
from surefoot.vocabulary.settings import Settings

_CLOSE_SECONDS = 3
_TRACE_SECONDS = 30
_PROFILE_SECONDS = 15
_OnClose = Callable[["IsolatedContext"], None]


class IsolatedContext:
    """Made by `Chromium.new_context`."""

    def __init__(self, interceptor: Interceptor, settings: Settings, on_close: _OnClose, *, shared: bool) -> None:
        self.playwright: BrowserContext
        self.shared = shared
        """Whether it is the user's own context in an attached browser."""
        self._settings, self._on_close = settings, on_close
        self._own_pages: set[Page] = set()
        self._profile: Profile | None = None
        self._startup_pages: list[Page] = []
        self._tasks = BackgroundTasks()
        self._closing: asyncio.Task[None] | None = None
        self.requests = RequestLog(self._tasks, lambda *message: self.gate.on_message(*message))
        self._pending = PendingRequests(self.requests)
        self.gate: Gate = Gate(interceptor, self.requests, self._pending, self._tasks, is_shared=shared)
        self._proxy = (
            None
            if shared
            else ProxyServer(settings.allow, Upstream(settings.proxy), self._pending, ClientCheck(settings.cdp))
        )

    @classmethod
    async def fresh(
        cls, browser: Browser, interceptor: Interceptor, settings: Settings, on_close: _OnClose
    ) -> "IsolatedContext":
        state = read_storage_state(settings.storage_state) if settings.storage_state else None
        context = cls(interceptor, settings, on_close, shared=False)
        try:
            return await context._attach(await browser.new_context(**context._options(), storage_state=state))
        except BaseException:
            await context.release()
            raise

    @classmethod
    async def in_profile(
        cls, profile: Profile, launch: Callable[..., Awaitable[BrowserContext]], settings: Settings, on_close: _OnClose
    ) -> "IsolatedContext":
        """It has a browser to itself, which `launch` starts with a context's options, and which ends with it."""

        def browser() -> Browser:
            assert context.playwright.browser
            return context.playwright.browser

        context = cls(Interceptor(browser), settings, on_close, shared=False)
        context._profile = profile
        try:
            await context._attach(await launch(**context._options()))
            context._startup_pages = list(context.playwright.pages)
            await profile.restore_session_cookies(context.playwright)
        except BaseException:
            await context.release()
            raise
        return context

    def _options(self) -> dict[str, Any]:
        assert self._proxy
        return {
            "proxy": {"server": self._proxy.address, "bypass": "<-loopback>"},
            "viewport": _viewport(self._settings),
            "locale": self._settings.locale,
            "ignore_https_errors": self._settings.insecure,
            "accept_downloads": True,
        }

    @classmethod
    async def users_own(
        cls, browser: Browser, interceptor: Interceptor, settings: Settings, on_close: _OnClose
    ) -> "IsolatedContext":
        context = await cls(interceptor, settings, on_close, shared=True)._attach(browser.contexts[0])
        # With no listener, Playwright would dismiss the dialogs in the user's own tabs.
        context.playwright.on("dialog", lambda _: None)
        return context

    @property
    def has_profile(self) -> bool:
        return self._profile is not None

    async def new_page(self) -> Page:
        page = await self.playwright.new_page()
        if self.shared:
            await self._adopt(page)
        # Only now, since a browser ends with its last tab.
        while self._startup_pages:
            await self._startup_pages.pop().close()
        return page

    def assign(self, allow: tuple[str, ...] | None, clearance: Callable[[], Awaitable[None]]) -> None:
        """For a fresh one that was made ahead of its run. Nothing reaches a server until `clearance` returns."""
        assert self._proxy
        self._proxy.allow, self._pending.clearance = allow, clearance

    async def answer_http_auth(self, credentials: Sequence[HttpCredentials]) -> None:
        """The first for an origin is sent, and only once that origin asks."""
        if credentials:
            await self.playwright.set_http_credentials(
                [{"origin": each.origin, "username": each.user, "password": each.password} for each in credentials]
            )

    def take_refused(self) -> list[str]:
        """The hosts that the allow-list refused since the last call."""
        return self._proxy.take_refused() if self._proxy else []

    def why_unreachable(self, url: str) -> str | None:
        """Why the last connection to that address failed, which the browser only knows as a proxy error."""
        return self._proxy.failures.get(host_port_of(url)) if self._proxy else None

    def at_most_once(self) -> AbstractAsyncContextManager[list[str]]:
        """No request made while this is open reaches its server twice. The list gathers notes."""
        once = AtMostOnce(self.playwright, self._pending, self._tasks, self._is_ours if self.shared else None)
        return once.opened()

    @contextlib.asynccontextmanager
    async def without_side_requests(self) -> AsyncIterator[None]:
        """Stops what the gate does not hold, such as a picture or a beacon, by which a page can also write."""

        async def handle(route: Route) -> None:
            is_gated = route.request.resource_type in ("document", "xhr", "fetch")
            with contextlib.suppress(Error):
                await (
                    route.fallback()
                    if is_gated or (self.shared and not self._is_ours(route.request))
                    else route.abort()
                )

        await self.playwright.route("**/*", handle)
        try:
            yield
        finally:
            await self._tasks.attempt(self.playwright.unroute("**/*", handle), _CLOSE_SECONDS)

    async def close(self, trace_to: Path | None = None) -> None:
        """Bounded in time, and quiet about a dead browser. When shared, closes only our own pages."""
        self._closing = self._closing or asyncio.create_task(self._close(trace_to))
        await asyncio.shield(self._closing)

    async def release(self) -> None:
        """Frees what this process holds for the context, without calling the browser."""
        if self._proxy:
            await self._proxy.close()
        await self.gate.close()
        await self._tasks.cancel()
        if self._profile:
            self._profile.close()
        self._on_close(self)

    async def _close(self, trace_to: Path | None) -> None:
        try:
            if self._settings.trace and (trace_to or self.shared):
                await self._tasks.attempt(self.playwright.tracing.stop(path=trace_to), _TRACE_SECONDS)
        finally:
            seconds = _PROFILE_SECONDS if self._profile else _CLOSE_SECONDS
            if self._profile:
                await self._tasks.attempt(self._profile.keep_session_cookies(self.playwright), seconds)
            closable: list[Page | BrowserContext] = list(self._own_pages) if self.shared else [self.playwright]
            await asyncio.gather(*(self._tasks.attempt(each.close(), seconds) for each in closable))
            await self.release()

    async def _attach(self, playwright: BrowserContext) -> "IsolatedContext":
        self.playwright = playwright
        self.requests.listen(playwright)
        if self._settings.trace:
            await self.playwright.tracing.start(screenshots=True, snapshots=True)
        return self

    def _adopt(self, page: Page) -> asyncio.Task[None]:
        def adopt_popup(popup: Page) -> None:
            self._adopt(popup)

        self._own_pages.add(page)
        page.on("popup", adopt_popup)
        page.on("close", lambda closed: self._own_pages.discard(closed))
        return self._tasks.start(page.set_viewport_size(_viewport(self._settings)))

    def _is_ours(self, request: Request) -> bool:
        if worker := request.service_worker:
            origins = {urlsplit(frame.url)[:2] for page in self._own_pages for frame in page.frames}
            return urlsplit(worker.url)[:2] in origins
        try:
            return request.frame.page in self._own_pages
        except Error:
            # A popup's first request comes before its page, so nothing says yet who opened it.
            return True


def _viewport(settings: Settings) -> ViewportSize:
    return {"width": settings.viewport[0], "height": settings.viewport[1]}
