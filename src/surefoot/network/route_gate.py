"""Brings requests to the gate in a context that is not ours, and sends its writes in the browser's place.

The interceptor does not reach the scripts of a document that loaded while it was off, but a route does. And with no
proxy, only a client that never resends can keep a write from arriving twice. The routes are off between steps, and
the gate hears afterwards of what was sent then.
"""

import asyncio
import contextlib
import math
import re
import time
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from functools import partial
from urllib.parse import urlsplit
from weakref import WeakSet

from playwright.async_api import BrowserContext, Error, Page, Request, Route

from surefoot.network import playwright_internals
from surefoot.network.gate import Gate, Write
from surefoot.network.interceptor import MOST_BODY_BYTES, PASS, HeldRequest, Passage
from surefoot.network.outgoing import OutgoingRequest
from surefoot.network.proxy.pending_requests import may_change_something
from surefoot.network.request_log import Exchange

_EVERYTHING = "**/*"
_HELD = ("document", "xhr", "fetch")
_GATED = (*_HELD, "ping")
_OFTEN_EMPTY = ("", "application/json", "application/x-www-form-urlencoded", "text/plain")
_EMPTY_FILE_PART = re.compile(rb'filename="[^"]+"\r\n(?:[^\r\n]+\r\n)*\r\n\r\n--')
_NO_FILE = "a file cannot be sent at most once from a browser that is not Surefoot's, unless `upload` gave it"
_UNROUTE_SECONDS = 1
# An idle session's page may poll for hours.
_MOST_UNHELD = 1000


class RouteGate:
    def __init__(
        self,
        context: BrowserContext,
        gate: Gate,
        pages: Collection[Page],
        is_ours: Callable[[Request], bool],
        *,
        has_user: bool,
        may_stay: bool,
    ) -> None:
        """`has_user` says that a person or a script acts in the pages too, and `may_stay` that the routes may outlast
        a step where the gate has something to stop."""
        self._has_user, self._may_stay = has_user, may_stay
        self._left_at = math.inf
        """When the last step ended; infinite while the routes are in place for one."""
        self._unheld: list[Exchange] = []
        self._context, self._gate, self._pages, self._is_ours = context, gate, pages, is_ours
        self._openings = 0
        self._own_routes = 0
        self._seen: WeakSet[Request] = WeakSet()
        self._holding: set[Route] = set()
        self._notes: list[str] | None = None
        """Set while every request that may change something is sent in the browser's place."""
        self._installed = contextlib.AsyncExitStack()
        self._switching = asyncio.Lock()
        gate.log.subscribe(self._on_exchange)

    @contextlib.asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        self._openings += 1
        try:
            if self._openings == 1:
                await self._install()
                await self._report_unheld()
            yield
        finally:
            self._openings -= 1
            self._left_at = self._left_at if self._openings else time.time()
            await self._gate.tasks.attempt(self._remove_if_idle(), _UNROUTE_SECONDS)

    @contextlib.contextmanager
    def sending_all(self) -> Iterator[list[str]]:
        """For an irreversible step, any of whose requests may be the write. The list gathers notes."""
        outer, self._notes = self._notes, []
        try:
            yield self._notes
        finally:
            self._notes = outer

    async def close(self) -> None:
        """The browser would itself send a request that is still held when its route ends."""
        holding, self._holding, self._may_stay = self._holding, set(), False
        for route in holding:
            with contextlib.suppress(Error):
                await route.abort("connectionfailed")
        await self._remove_if_idle()

    @property
    def _is_gating(self) -> bool:
        return bool(self._openings) or (self._may_stay and self._gate.may_have_to_stop)

    def _on_exchange(self, exchange: Exchange) -> None:
        is_new = not (exchange.response or exchange.ended or exchange.request.redirected_from)
        is_kept = self._left_at < math.inf and len(self._unheld) < _MOST_UNHELD
        if is_new and is_kept and exchange.request.resource_type in _HELD and self._is_ours(exchange.request):
            self._unheld.append(exchange)

    async def _report_unheld(self) -> None:
        """What the user has caused since the last step is theirs."""
        unheld, until = self._unheld, self._left_at if self._has_user else math.inf
        self._unheld, self._left_at = [], math.inf
        for exchange in unheld:
            if exchange.request not in self._seen and exchange.caused_at < until:
                await self._gate.take_note_of(_held(exchange.request).request, exchange)

    async def _install(self) -> None:
        """The latest route is asked first, and a page's before its context's. So these come ahead of the user's."""
        async with self._switching:
            handle, earlier = partial(self._handle), self._installed.pop_all()
            routed: list[Page | BrowserContext] = [
                self._context,
                *filter(playwright_internals.route_count, self._pages),
            ]
            self._own_routes = len(routed)
            for each in routed:
                self._installed.push_async_callback(each.unroute, _EVERYTHING, handle)
                await each.route(_EVERYTHING, handle)
            await earlier.aclose()

    async def _remove_if_idle(self) -> None:
        async with self._switching:
            if not (self._is_gating or self._holding):
                await self._installed.aclose()

    async def _handle(self, route: Route) -> None:
        request = route.request
        with contextlib.suppress(Error):  # Its page has closed, or `close` has ended it.
            if not self._is_gating or request in self._seen or not self._is_ours(request):
                return await route.fallback()
            self._seen.add(request)
            self._holding.add(route)
            is_kept = False
            try:
                is_kept = await self._decide(route)
            finally:
                self._gate.tasks.start(self._let_go(route, once_answered=is_kept))

    async def _decide(self, route: Route) -> bool:
        """Whether the request is still on its way through the user's handlers to `_send`."""
        request = route.request
        passage = await self._gate.decide_on_request(_held(request)) if request.resource_type in _GATED else PASS
        is_guarded = isinstance(passage, Write) or (self._notes is not None and may_change_something(request))
        may_show = not request.is_navigation_request() or self._gate.may_show(request.url, is_tab=_is_for_tab(request))
        if passage is None or (is_guarded and not may_show):
            await route.abort("aborted")
        elif not is_guarded:
            await route.fallback()
        elif playwright_internals.route_count(self._context, *self._pages) <= self._own_routes:
            await _send(route, passage, self._notes)
        else:
            playwright_internals.replace_network(route, partial(_send, route, passage, self._notes), passage.on_body)
            await route.fallback()
            return True
        return False

    async def _let_go(self, route: Route, *, once_answered: bool) -> None:
        with contextlib.suppress(Error):
            if once_answered:
                await route.request.response()
        self._holding.discard(route)
        await self._remove_if_idle()


async def _send(route: Route, passage: Passage, notes: list[str] | None) -> None:
    """Playwright's own HTTP client never resends."""
    with contextlib.suppress(Error):
        if _has_lost_its_file(route.request):
            if isinstance(passage, Write):
                passage.why_unsent = _NO_FILE
            elif notes is not None:
                address = urlsplit(route.request.url)._replace(query="", fragment="").geturl()
                notes.append(f"stopped {route.request.method} {address}: {_NO_FILE}")
            return await route.abort("aborted")
        try:
            response = await route.fetch(max_retries=0, max_redirects=0, timeout=0)
        except Error:
            return await route.abort("connectionfailed")
        if _is_answer(route.request, response.headers) and len(body := await response.body()) < MOST_BODY_BYTES:
            passage.on_body(body)
        await route.fulfill(response=response)


def _held(request: Request) -> HeldRequest:
    outgoing = OutgoingRequest(
        request.method,
        request.url,
        request.post_data_buffer or b"",
        request.headers.get("content-type", ""),
        is_navigation=request.is_navigation_request(),
        is_authorized="authorization" in request.headers,
    )
    return HeldRequest(outgoing, "", is_redirected=False, is_beacon=request.resource_type == "ping")


def _is_for_tab(request: Request) -> bool:
    try:
        return request.frame.parent_frame is None
    except Error:
        return True  # A popup's first request comes before its page.


def _is_answer(request: Request, headers: dict[str, str]) -> bool:
    """What a tab shows is judged as a page."""
    is_page = request.is_navigation_request() and _is_for_tab(request) and "json" not in headers.get("content-type", "")
    return not (is_page or "content-disposition" in headers)


def _has_lost_its_file(request: Request) -> bool:
    """Chromium shows Playwright a body without the parts that are on disk."""
    body = request.post_data_buffer
    if not body:
        kind = request.headers.get("content-type", "").partition(";")[0]
        return request.method != "GET" and kind not in _OFTEN_EMPTY
    return bool(_EMPTY_FILE_PART.search(body))
