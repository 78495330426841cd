"""During an irreversible step: keeps the browser from resending any request, also where there is no proxy."""

import contextlib
import re
from collections.abc import AsyncIterator, Callable
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Error, Request, Route

from surefoot.network.background_tasks import BackgroundTasks
from surefoot.network.proxy.pending_requests import PendingRequests, may_change_something

_EVERYTHING = "**/*"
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
        self._notes: list[str] = []

    @contextlib.asynccontextmanager
    async def opened(self) -> AsyncIterator[list[str]]:
        with self._pending.guarding():
            try:
                if self._is_ours:
                    await self._context.route(_EVERYTHING, self._handle)
                yield self._notes
            finally:
                # Not awaited: a page that is still waiting for its answer would hold this up.
                if self._is_ours:
                    self._tasks.start(self._context.unroute(_EVERYTHING, self._handle))

    async def _handle(self, route: Route) -> None:
        assert self._is_ours
        with contextlib.suppress(Error):  # The page has closed.
            is_guarded = may_change_something(route.request) and self._is_ours(route.request)
            await (self._send_for_the_browser(route) if is_guarded else route.fallback())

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


def _has_lost_its_file(request: Request) -> bool:
    """Chromium shows Playwright a body without the parts that are on disk."""
    body = request.post_data_buffer
    if not body:
        kind = request.headers.get("content-type", "").partition(";")[0]
        return request.method != "GET" and kind not in _OFTEN_EMPTY
    return bool(_EMPTY_FILE_PART.search(body))
