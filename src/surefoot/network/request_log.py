"""Each request of a browser context, with its response and what caused it."""

import asyncio
import contextlib
import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urldefrag

from playwright.async_api import ConsoleMessage, Error, Frame, Page, Request, Response

from surefoot.network.background_tasks import BackgroundTasks
from surefoot.vocabulary.observation import RequestRecord

_REDIRECTS = (301, 302, 303, 307, 308)
# js/probe.js announces each request of a script on the console, the one channel that every frame has from its start.
_ANNOUNCEMENT = "surefoot:request "
_ANNOUNCED_BODY = 200
_REPORTING_SECONDS = 0.1
_PAIRING_SECONDS = 5
# Another context's request is never reported here, and its page waits meanwhile.
_FOREIGN_SECONDS = 0.5


class Cause(NamedTuple):
    at: float
    """When the input, or the page's load, happened that the request goes back to through timers and responses."""
    is_repeated: bool
    """Whether a loop sent it, as a poll is sent."""
    is_opaque: bool = False
    """Whether its sender has chosen not to be able to read the response."""
    page_began: float = 0


@dataclass(eq=False)
class Exchange:
    request: Request
    started: float = field(default_factory=time.time)
    cause: Cause | None = None
    """Known only for what a page's script sends."""
    response: Response | None = None
    failure: str | None = None
    is_open: bool = True
    ended: float = 0
    leaves_a_page: bool = False
    """Whether its frame showed a page before."""
    is_stopped: bool = False
    """Whether the gate kept it from leaving."""

    def __post_init__(self) -> None:
        self.leaves_a_page = self.frame is not None and self.frame.url.startswith("http")

    @property
    def caused_at(self) -> float:
        return self.cause.at if self.cause else self.started

    @property
    def is_call(self) -> bool:
        return self.request.resource_type in ("xhr", "fetch")

    @property
    def is_navigation(self) -> bool:
        return self.request.is_navigation_request()

    @property
    def frame(self) -> Frame | None:
        """None for the first request of a popup, whose page does not exist yet."""
        try:
            return self.request.frame
        except Error:
            return None

    @property
    def is_for_top(self) -> bool:
        return self.is_navigation and (self.frame is None or self.frame.parent_frame is None)

    @property
    def is_redirect(self) -> bool:
        return self.response is not None and self.response.status in _REDIRECTS

    @property
    def address(self) -> str:
        return self.request.url.partition("?")[0]

    @property
    def is_fine(self) -> bool:
        return self.response is not None and self.response.status < 400

    @property
    def is_called_off(self) -> bool:
        """By the page, a download or a newer navigation."""
        return self.response is None and "ERR_ABORTED" in (self.failure or "")

    def record(self) -> RequestRecord:
        is_frame = self.is_navigation and not self.is_for_top
        return RequestRecord(
            method=self.request.method,
            url=self.request.url,
            kind="page" if self.is_for_top else "frame" if is_frame else "call" if self.is_call else "asset",
            status=self.response.status if self.response else None,
            failure=self.failure,
            is_open=self.is_open,
            is_redirected=self.request.redirected_from is not None,
            seconds=(time.time() if self.is_open else self.ended or self.started) - self.started,
        )


class _Announcement(NamedTuple):
    heard: float
    sent: float
    method: str
    url: str
    body: str
    cause: Cause

    def is_of(self, exchange: Exchange) -> bool:
        request = exchange.request
        # One whose own announcement was lost must not take the next one's, and so on for all that follow.
        if (self.method, self.url) != (request.method, request.url) or exchange.started < self.sent:
            return False
        return (request.post_data_buffer or b"").startswith(self.body[:_ANNOUNCED_BODY].encode(errors="ignore"))


class RequestLog:
    """The one listener to a context's requests. Subscribers are called with an exchange whenever it changes.

    `on_message` gets the address, start and cause of each message that a page sends on a WebSocket.
    """

    def __init__(self, tasks: BackgroundTasks, on_message: Callable[[str, str, Cause], None]) -> None:
        self.skew = 0.0
        """How far the browser's clock is ahead, when it runs on another machine."""
        self._tasks = tasks
        self._open: dict[Request, Exchange] = {}
        self._subscribers: list[Callable[[Exchange], None]] = []
        self._announced: list[_Announcement] = []
        self._unannounced: list[Exchange] = []
        self._unclaimed: list[Exchange] = []
        self._arrived = asyncio.Event()
        self._on_message = on_message

    def listen(self, on: Callable[[str, Callable[..., object]], None]) -> None:
        """`on` adds a listener to the context."""
        on("request", self._on_request)
        on("response", self._on_response)
        on("requestfinished", self._on_end)
        on("requestfailed", self._on_end)
        on("console", self._on_console)

    @property
    def has_open(self) -> bool:
        """Streams and long polls too."""
        return any(each.is_open for each in self._open.values())

    def subscribe(self, on_change: Callable[[Exchange], None]) -> None:
        self._subscribers.append(on_change)

    async def claim(self, method: str, url: str, *, may_be_foreign: bool = False) -> Exchange | None:
        """The exchange of a request that the gate holds. The browser reports it by another way, at about that time."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_FOREIGN_SECONDS if may_be_foreign else _PAIRING_SECONDS):
                while True:
                    self._unclaimed = [each for each in self._unclaimed if each.is_open and not each.response]
                    for each in self._unclaimed:
                        if (each.request.method, each.request.url) == (method, url):
                            self._unclaimed.remove(each)
                            return each
                    self._arrived.clear()
                    await self._arrived.wait()
        return None

    async def hear_of_end(self, exchange: Exchange) -> None:
        """A page that gives up on a request may send the next one a moment before the browser reports that."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_REPORTING_SECONDS):
                while exchange.is_open and not exchange.response:
                    self._arrived.clear()
                    await self._arrived.wait()

    def end_with(self, page: Page) -> None:
        """The browser reports no end for the requests of a page that has closed. An unanswered write stays open."""
        for request, exchange in list(self._open.items()):
            if exchange.frame and exchange.frame.page is page and (exchange.response or request.method == "GET"):
                exchange.is_open, exchange.ended = False, time.time()
                exchange.failure = None if exchange.response else "net::ERR_ABORTED"
                del self._open[request]
                self._publish(exchange)

    def _publish(self, exchange: Exchange) -> None:
        self._arrived.set()
        for on_change in self._subscribers:
            on_change(exchange)

    def _on_request(self, request: Request) -> None:
        exchange = self._open[request] = Exchange(request)
        if exchange.is_call or exchange.is_navigation:
            self._unclaimed = [*(each for each in self._unclaimed if each.is_open), exchange]
        if request.redirected_from:
            if earlier := self._open.pop(request.redirected_from, None):
                earlier.is_open, earlier.ended, exchange.cause = False, time.time(), earlier.cause
                self._publish(earlier)
        elif exchange.is_call:
            self._unannounced.append(exchange)
            self._pair()
        self._publish(exchange)

    def _on_response(self, response: Response) -> None:
        if exchange := self._open.get(response.request):
            exchange.response = response
            self._publish(exchange)

    def _on_end(self, request: Request) -> None:
        if exchange := self._open.get(request):
            exchange.failure, exchange.ended = request.failure, time.time()
            # A redirect stays open until the next request takes over, so that no gap looks like the end.
            awaits_next = exchange.is_redirect and not (request.failure or request.redirected_to)
            exchange.is_open = awaits_next and exchange.is_navigation
            if not awaits_next:
                del self._open[request]
            self._publish(exchange)

    def _on_console(self, message: ConsoleMessage) -> None:
        if message.type != "debug" or not message.text.startswith(_ANNOUNCEMENT):
            return None
        for handle in message.args:
            self._tasks.start(handle.dispose())
        with contextlib.suppress(ValueError, TypeError):
            method, url, body, sent, root, is_repeated, is_opaque, page_began = json.loads(
                message.text.removeprefix(_ANNOUNCEMENT)
            )
            cause = Cause(root / 1000 - self.skew, bool(is_repeated), bool(is_opaque), page_began / 1000 - self.skew)
            if method == "WS":
                return self._on_message(url, str(body), cause)
            self._announced.append(
                _Announcement(
                    time.time(), sent / 1000 - self.skew - 0.002, method.upper(), urldefrag(url).url, str(body), cause
                )
            )
            self._pair()

    def _pair(self) -> None:
        """Either may be heard first. Requests that are alike are announced in the order that they are sent."""
        oldest = time.time() - _PAIRING_SECONDS
        self._announced = [each for each in self._announced if each.heard > oldest]
        self._unannounced = [each for each in self._unannounced if each.started > oldest]
        for announcement in self._announced:
            if exchange := next((each for each in self._unannounced if announcement.is_of(each)), None):
                exchange.cause = announcement.cause
                self._announced.remove(announcement)
                self._unannounced.remove(exchange)
                return
