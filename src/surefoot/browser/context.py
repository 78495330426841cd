"""One set of cookies, storage and tabs, under one policy."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Browser, BrowserContext, Dialog, Error, Page, Request, Route, ViewportSize

from surefoot.browser.open_tabs import open_tab
from surefoot.browser.profile import Profile
from surefoot.browser.storage_state import read_storage_state
from surefoot.network import playwright_internals
from surefoot.network.background_tasks import BackgroundTasks
from surefoot.network.gate import Gate
from surefoot.network.interceptor import Interceptor
from surefoot.network.proxy.certificates import tls_with
from surefoot.network.proxy.clients import ClientCheck
from surefoot.network.proxy.pending_requests import PendingRequests, host_port_of
from surefoot.network.proxy.server import ProxyServer
from surefoot.network.proxy.upstream import Upstream
from surefoot.network.request_log import RequestLog
from surefoot.network.route_gate import RouteGate
from surefoot.vocabulary.browser_state import HttpCredentials
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.settings import ClientCertificate, Settings

_CLOSE_SECONDS = 3
_TRACE_SECONDS = 30
_PROFILE_SECONDS = 15
_OnClose = Callable[["IsolatedContext"], None]
# An attached Chrome asks these about forms and its search engine. They are refused, but no page is to blame.
_CHROMES_OWN = ("content-autofill.googleapis.com", "www.google.com")


class IsolatedContext:
    """Made by `Chromium.new_context`."""

    def __init__(self, interceptor: Interceptor, settings: Settings, on_close: _OnClose, *, shared: bool) -> None:
        self.playwright: BrowserContext
        self.shared = shared
        """Whether it is the user's own context: in an attached browser, or in their script."""
        self.users_page: Page | None = None
        """The tab that was open already, if the work goes on in one."""
        self._settings, self._on_close = settings, on_close
        self._has_identity = False
        self._own_pages: set[Page] = set()
        self._users_pages: set[Page] = set()
        """Those among them that stay open: `users_page` and its popups."""
        self._on_dialog: Callable[[Dialog], Awaitable[None]] | None = None
        self._route_gate: RouteGate | None = None
        self._leaving = contextlib.AsyncExitStack()
        """Takes away what was added to a shared context."""
        self._profile: Profile | None = None
        self._startup_pages: list[Page] = []
        self._tasks = BackgroundTasks()
        self._closing: asyncio.Task[None] | None = None
        self.requests = RequestLog(self._tasks, lambda *message: self.gate.on_message(*message))
        self._pending = PendingRequests(self.requests)
        self.gate: Gate = Gate(
            interceptor, self.requests, self._pending, self._tasks, shared, self._why_forbidden, self._sharing
        )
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
        # With no listener, Playwright would dismiss the dialogs in the user's own tabs.
        browser.contexts[0].on("dialog", lambda _: None)
        page = await open_tab(browser.contexts[0], settings.tab) if settings.tab else None
        if page:
            await page.bring_to_front()
        return await cls(interceptor, settings, on_close, shared=True)._share(browser.contexts[0], page)

    @classmethod
    async def around(cls, page: Page, settings: Settings) -> "IsolatedContext":
        """That of a page which the user's own script has opened."""
        browser = page.context.browser
        assert browser
        interceptor = Interceptor(lambda: browser)
        context = cls(interceptor, settings, lambda _: None, shared=True)
        context._leaving.push_async_callback(interceptor.close)
        return await context._share(page.context, page)

    async def _share(self, playwright: BrowserContext, page: Page | None) -> "IsolatedContext":
        self.users_page = page
        # A script's own calls must not meet the gate.
        self._route_gate = RouteGate(
            playwright,
            self.gate,
            self._own_pages,
            self._is_ours,
            has_user=page is not None,
            may_stay=bool(self._settings.cdp),
        )
        if page:
            self._adopt(page, is_users=True)
        return await self._attach(playwright)

    def is_users(self, page: Page) -> bool:
        return page in self._users_pages

    def listen(self, source: Page | BrowserContext, event: Any, listener: Callable[..., Any]) -> None:
        """For as long as this context is in use."""
        source.on(event, listener)
        if self.shared:
            self._leaving.callback(source.remove_listener, event, listener)

    def answer_dialogs(self, handler: Callable[[Dialog], Awaitable[None]]) -> None:
        """With a page of the user's, only during steps."""
        if self.users_page:
            self._on_dialog = handler
        else:
            self.listen(self.playwright, "dialog", handler)

    async def add_script(self, script: str) -> None:
        """For the page's own world: in each later document, and in those that the user's page has already."""
        added = await self.playwright.add_init_script(script)
        if self.shared:
            self._leaving.push_async_callback(added.close)
        if page := self.users_page:
            # A frame that loads lazily may have no document to answer.
            frames = [frame for frame in page.frames if frame.parent_frame and frame.url]
            await asyncio.gather(*(self._tasks.attempt(frame.evaluate(script), _CLOSE_SECONDS) for frame in frames))
            await self._tasks.attempt(page.evaluate(script), self._settings.timeout)

    @contextlib.asynccontextmanager
    async def _sharing(self) -> AsyncIterator[None]:
        assert self._route_gate
        with contextlib.ExitStack() as stack:
            if self._on_dialog:
                # A listener on the whole context would keep Playwright from dismissing the other pages' dialogs.
                owners: list[Page | BrowserContext] = [self.playwright, *self._own_pages]
                for owner in owners:
                    stack.enter_context(playwright_internals.dialog_handlers_passed_over(owner, self._own_pages))
                for page in self._own_pages:
                    page.on("dialog", self._on_dialog)
                    stack.callback(page.remove_listener, "dialog", self._on_dialog)
            async with self._route_gate.opened():
                yield

    @property
    def has_profile(self) -> bool:
        return self._profile is not None

    @property
    def can_be_emptied(self) -> bool:
        """Whether it is as new once its cookies, storage and cache are gone. An HTTP login or a certificate stays."""
        settings = self._settings
        return not (self.shared or settings.profile or settings.storage_state or settings.trace or self._has_identity)

    @property
    def has_other_users(self) -> bool:
        """Whether a person, or a script of theirs, could be working in it too."""
        return self.shared or self._settings.headed or bool(self._settings.cdp)

    async def new_page(self) -> Page:
        page = await self.playwright.new_page()
        if self.shared:
            self._adopt(page, is_users=False)
            await page.set_viewport_size(_viewport(self._settings))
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
            self._has_identity = True
            await self.playwright.set_http_credentials(
                [{"origin": each.origin, "username": each.user, "password": each.password} for each in credentials]
            )

    def present_certificates(self, of_flow: Sequence[ClientCertificate] = ()) -> None:
        """The first for a host is shown to it, and the settings' come first. Raises `Invalid`."""
        certificates, settings = (*(self._settings.client_certificates or ()), *of_flow), self._settings
        self._has_identity |= bool(certificates)
        if certificates and settings.cdp:
            raise Invalid("an attached browser shows only the client certificates that are installed in it")
        if self._proxy:
            self._proxy.present([(each.hosts, tls_with(each, insecure=settings.insecure)) for each in certificates])

    def take_refused(self) -> list[str]:
        """The hosts that the allow-list refused since the last call."""
        refused = self._proxy.take_refused() if self._proxy else []
        return [host for host in refused if not (self._settings.cdp and host in _CHROMES_OWN)]

    def why_unreachable(self, url: str) -> str | None:
        """Why the last connection to that address failed, which the browser only knows as a proxy error."""
        return self._proxy.failures.get(host_port_of(url)) if self._proxy else None

    def _why_forbidden(self, url: str) -> str | None:
        endpoint = host_port_of(url)
        is_refused = self._proxy and self._proxy.refuses(endpoint)
        return f"{endpoint.host} is not among the allowed hosts" if is_refused else None

    @contextlib.asynccontextmanager
    async def at_most_once(self) -> AsyncIterator[list[str]]:
        """No request made while this is open reaches its server twice. The list gathers notes."""
        if self._route_gate is None:
            with self._pending.guarding():
                yield []
        else:
            async with self._route_gate.opened():
                with self._route_gate.sending_all() as notes:
                    yield notes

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
            closable: list[Page | BrowserContext] = [self.playwright]
            if self._route_gate:
                closable = list(self._own_pages - self._users_pages)
                await self._tasks.attempt(self._route_gate.close(), seconds)
                await self._tasks.attempt(self._leaving.aclose(), seconds)
            await asyncio.gather(*(self._tasks.attempt(each.close(), seconds) for each in closable))
            await self.release()

    async def _attach(self, playwright: BrowserContext) -> "IsolatedContext":
        self.playwright = playwright
        self.present_certificates()
        self.requests.listen(partial(self.listen, playwright))
        if self._settings.trace:
            await self.playwright.tracing.start(screenshots=True, snapshots=True)
        return self

    def _adopt(self, page: Page, *, is_users: bool) -> None:
        def adopt_popup(popup: Page) -> None:
            self._adopt(popup, is_users=is_users)
            if not is_users:
                self._tasks.start(popup.set_viewport_size(_viewport(self._settings)))

        self._own_pages.add(page)
        self._users_pages |= {page} if is_users else set()
        self.listen(page, "popup", adopt_popup)
        self.listen(page, "close", lambda closed: self._own_pages.discard(closed))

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
