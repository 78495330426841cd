"""During an irreversible step: stops a page's own retries, and stands in for the proxy where there is none."""

import contextlib
import re
from collections.abc import AsyncIterator, Callable
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Error, Request, Route

from surefoot.network.background_tasks import BackgroundTasks
from surefoot.network.proxy.pending_requests import PendingRequests, may_change_something

_EVERYTHING = "**/*"
_CANCELLED = "net::ERR_ABORTED"
_OFTEN_EMPTY = ("", "application/json", "application/x-www-form-urlencoded", "text/plain")
_EMPTY_FILE_PART = re.compile(rb'filename="[^"]+"\r\n(?:[^\r\n]+\r\n)*\r\n\r\n--')


class AtMostOnce:
    """`is_ours` is given for a shared context, which has no proxy and holds the user's tabs too."""

    def __init__(
        self,
        context: BrowserContext,
        pending: PendingRequests,
        tasks: BackgroundTasks,
        is_ours: Callable[[Request], bool] | None,
    ) -> None:
        self._context = context
        self._pending = pending
        self._tasks = tasks
        self._is_ours = is_ours
        self._sent: dict[tuple[str, str, bytes], Request] = {}
        self._notes: list[str] = []

    @contextlib.asynccontextmanager
    async def opened(self) -> AsyncIterator[list[str]]:
        with self._pending.guarding():
            try:
                await self._context.route(_EVERYTHING, self._handle)
                yield self._notes
            finally:
                # Not awaited: a page that is still waiting for its answer would hold this up.
                self._tasks.start(self._context.unroute(_EVERYTHING, self._handle))

    async def _handle(self, route: Route) -> None:
        request = route.request
        with contextlib.suppress(Error):  # The page has closed.
            if not may_change_something(request) or (self._is_ours and not self._is_ours(request)):
                await route.fallback()
            elif self._is_retry(request):
                await self._stop(route, "the page tried to send it again")
            elif self._is_ours:
                await self._send_for_the_browser(route)
            else:
                await route.fallback()

    def _is_retry(self, request: Request) -> bool:
        key = (request.method, request.url, _comparable_body(request))
        earlier = self._sent.get(key)
        if earlier and _is_in_doubt(earlier):
            return True
        self._sent[key] = request
        return False

    async def _send_for_the_browser(self, route: Route) -> None:
        """Playwright's own HTTP client never resends."""
        if _has_lost_its_file(route.request):
            await self._stop(route, "a file cannot be sent at most once from an attached browser's own profile")
            return
        try:
            response = await route.fetch(max_retries=0, max_redirects=0, timeout=0)
        except Error:
            await route.abort("connectionfailed")
        else:
            await route.fulfill(response=response)

    async def _stop(self, route: Route, why: str) -> None:
        address = urlsplit(route.request.url)._replace(query="", fragment="").geturl()
        note = f"stopped {route.request.method} {address}: {why}"
        if note not in self._notes:
            self._notes.append(note)
        await route.abort("aborted")


def _is_in_doubt(request: Request) -> bool:
    response = request.existing_response
    if response is None:
        # Two frames may well load one address at once.
        return request.method != "GET" or request.failure not in (None, _CANCELLED)
    # A gateway's error does not say that the server behind it did nothing.
    return response.status >= 500 or request.failure not in (None, _CANCELLED)


def _comparable_body(request: Request) -> bytes:
    """Without the multipart boundary, which is new each time."""
    body = request.post_data_buffer or b""
    boundary = re.search(r"boundary=([^;\s]+)", request.headers.get("content-type", ""))
    return body.replace(boundary[1].encode(), b"") if boundary else body


def _has_lost_its_file(request: Request) -> bool:
    """Chromium shows Playwright a body without the parts that are on disk."""
    body = request.post_data_buffer
    if not body:
        kind = request.headers.get("content-type", "").partition(";")[0]
        return request.method != "GET" and kind not in _OFTEN_EMPTY
    return bool(_EMPTY_FILE_PART.search(body))
