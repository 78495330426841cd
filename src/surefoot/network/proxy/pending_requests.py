"""What the browser reports about the requests of at-most-once windows, for a guard that cannot read TLS."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Error, Request, Response

_REPORT_SECONDS = 2


class Endpoint(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def endpoint_of(url: str) -> Endpoint:
    parts = urlsplit(url)
    host = parts.hostname or ""
    with contextlib.suppress(UnicodeError):
        host = host.encode("idna").decode()
    return Endpoint(host, parts.port or (443 if parts.scheme in ("https", "wss") else 80))


def may_change_something(request: Request) -> bool:
    """A link can delete or pay just as a form can."""
    return request.method not in ("GET", "HEAD", "OPTIONS") or request.is_navigation_request()


class Ledger:
    def __init__(self) -> None:
        self.clearance: Callable[[], Awaitable[None]] | None = None
        """Awaited before anything that the browser has written goes on to a server."""
        self._windows = 0
        self._listening = False
        self._unanswered: dict[Request, Endpoint] = {}
        self._arriving: dict[Request, Response] = {}
        self._cut_off: set[Request] = set()
        self._news = asyncio.Event()

    @contextlib.contextmanager
    def window(self, context: BrowserContext) -> Iterator[None]:
        # The listeners stay, since a request can outlast its window.
        if not self._listening:
            self._listening = True
            context.on("request", self._asked)
            context.on("response", self._answered)
            context.on("requestfinished", self._ended)
            context.on("requestfailed", self._ended)
        self._windows += 1
        try:
            yield
        finally:
            self._windows -= 1

    def is_watched(self, endpoint: Endpoint) -> bool:
        """Whether what the browser writes there now could belong to a window's request."""
        return self._windows > 0 or self.is_awaited(endpoint)

    def is_awaited(self, endpoint: Endpoint) -> bool:
        return endpoint in self._unanswered.values()

    def cut_off(self, endpoint: Endpoint) -> None:
        """Allows no new connection there until the requests that now await it have ended."""
        awaiting = (request for request, where in self._unanswered.items() if where == endpoint)
        self._cut_off.update(filter(may_change_something, awaiting))

    def is_cut_off(self, endpoint: Endpoint) -> bool:
        return any(self._unanswered.get(request) == endpoint for request in self._cut_off)

    async def needs_clean_end(self, endpoint: Endpoint) -> bool:
        """Whether nothing is left to resend, and an answer is arriving that only its connection's end completes."""
        try:
            async with asyncio.timeout(_REPORT_SECONDS):
                while self.is_awaited(endpoint):
                    self._news.clear()
                    await self._news.wait()
                for request, response in list(self._arriving.items()):
                    if endpoint_of(request.url) == endpoint and await _has_no_length(response):
                        return not self.is_awaited(endpoint)
        except (TimeoutError, Error):
            pass
        return False

    def _asked(self, request: Request) -> None:
        if self._windows and request.url.startswith("http"):
            self._unanswered[request] = endpoint_of(request.url)

    def _answered(self, response: Response) -> None:
        if self._unanswered.pop(response.request, None):
            self._arriving[response.request] = response
            self._news.set()

    def _ended(self, request: Request) -> None:
        self._unanswered.pop(request, None)
        self._arriving.pop(request, None)
        self._cut_off.discard(request)
        self._news.set()


async def _has_no_length(response: Response) -> bool:
    if response.headers.keys() & {"content-length", "transfer-encoding"}:
        return False
    return (await response.http_version()).upper().startswith("HTTP/1")
