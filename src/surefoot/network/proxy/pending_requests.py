"""Which guarded requests still await a response. The proxy cannot read TLS, so it learns that from the request log."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

from playwright.async_api import Error, Request, Response

from surefoot.network.request_log import Exchange, RequestLog

_REPORT_SECONDS = 2


class HostPort(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def host_port_of(url: str) -> HostPort:
    parts = urlsplit(url)
    host = parts.hostname or ""
    with contextlib.suppress(UnicodeError):
        host = host.encode("idna").decode()
    return HostPort(host, parts.port or (443 if parts.scheme in ("https", "wss") else 80))


def may_change_something(request: Request) -> bool:
    """A link can delete or pay just as a form can."""
    return request.method not in ("GET", "HEAD", "OPTIONS") or request.is_navigation_request()


class PendingRequests:
    def __init__(self, log: RequestLog) -> None:
        self.clearance: Callable[[], Awaitable[None]] | None = None
        """Awaited before anything that the browser has written goes on to a server."""
        self._guards = 0
        self._unanswered: dict[Request, HostPort] = {}
        self._arriving: dict[Request, Response] = {}
        self._reported: set[HostPort] = set()
        self._cut_off: set[Request] = set()
        self._news = asyncio.Event()
        log.subscribe(self._on_change)

    @contextlib.contextmanager
    def guarding(self) -> Iterator[None]:
        """Requests that start meanwhile are followed to their end, however late that comes."""
        self._reported = self._reported if self._guards else set()
        self._guards += 1
        try:
            yield
        finally:
            self._guards -= 1

    def guard(self, exchange: Exchange) -> None:
        """For one request that is about to leave."""
        if exchange.is_open:
            self._unanswered[exchange.request] = host_port_of(exchange.request.url)

    def is_watched(self, endpoint: HostPort) -> bool:
        """Whether what the browser writes there now could belong to a guarded request."""
        return self._guards > 0 or self.is_awaited(endpoint)

    def is_awaited(self, endpoint: HostPort) -> bool:
        return endpoint in self._unanswered.values()

    def cut_off(self, endpoint: HostPort) -> None:
        """Allows no new connection there until the requests that now await it have ended."""
        awaiting = (request for request, where in self._unanswered.items() if where == endpoint)
        self._cut_off.update(filter(may_change_something, awaiting))

    def is_cut_off(self, endpoint: HostPort) -> bool:
        return any(self._unanswered.get(request) == endpoint for request in self._cut_off)

    async def needs_clean_end(self, endpoint: HostPort) -> bool:
        """Whether nothing is left to resend, and an answer is arriving that only its connection's end completes."""
        try:
            async with asyncio.timeout(_REPORT_SECONDS):
                # A quick server may have answered before the browser reports the request.
                while self.is_awaited(endpoint) or (self._guards and endpoint not in self._reported):
                    self._news.clear()
                    await self._news.wait()
                for request, response in list(self._arriving.items()):
                    if host_port_of(request.url) == endpoint and await _has_no_length(response):
                        return not self.is_awaited(endpoint)
        except (TimeoutError, Error):
            pass
        return False

    def _on_change(self, exchange: Exchange) -> None:
        request = exchange.request
        if exchange.ended:
            self._unanswered.pop(request, None)
            self._arriving.pop(request, None)
            self._cut_off.discard(request)
        elif exchange.response:
            if self._unanswered.pop(request, None):
                self._arriving[request] = exchange.response
        elif self._guards and request.url.startswith("http"):
            self._unanswered[request] = host_port_of(request.url)
            self._reported.add(self._unanswered[request])
        self._news.set()


async def _has_no_length(response: Response) -> bool:
    if response.headers.keys() & {"content-length", "transfer-encoding"}:
        return False
    return (await response.http_version()).upper().startswith("HTTP/1")
