"""Each request of a browser context, with its response and what caused it."""

import contextlib
import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urldefrag

from playwright.async_api import BrowserContext, ConsoleMessage, Error, Frame, Request, Response

from surefoot.network.background_tasks import BackgroundTasks
from surefoot.vocabulary.observation import RequestRecord

_REDIRECTS = (301, 302, 303, 307, 308)
# js/probe.js announces each request of a script on the console, the one channel that every frame has from its start.
_ANNOUNCEMENT = "surefoot:request "
_ANNOUNCED_BODY = 200
_PAIRING_SECONDS = 5


class Cause(NamedTuple):
    at: float
    """When the input, or the page's load, happened that the request goes back to through timers and responses."""
    is_repeated: bool
    """Whether a loop sent it, as a poll is sent."""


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
    method: str
    url: str
    body: str
    cause: Cause

    def is_of(self, request: Request) -> bool:
        if (self.method, self.url) != (request.method, request.url):
            return False
        return (request.post_data_buffer or b"").startswith(self.body[:_ANNOUNCED_BODY].encode(errors="ignore"))


class RequestLog:
    """The one listener to a context's requests. Subscribers are called with an exchange whenever it changes."""

    def __init__(self, tasks: BackgroundTasks) -> None:
        self.skew = 0.0
        """How far the browser's clock is ahead, when it runs on another machine."""
        self._tasks = tasks
        self._open: dict[Request, Exchange] = {}
        self._subscribers: list[Callable[[Exchange], None]] = []
        self._announced: list[_Announcement] = []
        self._unannounced: list[Exchange] = []

    def listen(self, context: BrowserContext) -> None:
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", self._on_end)
        context.on("requestfailed", self._on_end)
        context.on("console", self._on_console)

    def subscribe(self, on_change: Callable[[Exchange], None]) -> None:
        self._subscribers.append(on_change)

    def _publish(self, exchange: Exchange) -> None:
        for on_change in self._subscribers:
            on_change(exchange)

    def _on_request(self, request: Request) -> None:
        exchange = self._open[request] = Exchange(request)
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
            return
        for handle in message.args:
            self._tasks.start(handle.dispose())
        with contextlib.suppress(ValueError, TypeError):
            method, url, body, root, is_repeated = json.loads(message.text.removeprefix(_ANNOUNCEMENT))
            cause = Cause(root / 1000 - self.skew, bool(is_repeated))
            self._announced.append(_Announcement(time.time(), method.upper(), urldefrag(url).url, str(body), cause))
            self._pair()

    def _pair(self) -> None:
        """Either may be heard first. Requests that are alike are announced in the order that they are sent."""
        oldest = time.time() - _PAIRING_SECONDS
        self._announced = [each for each in self._announced if each.heard > oldest]
        self._unannounced = [each for each in self._unannounced if each.started > oldest]
        for announcement in self._announced:
            if exchange := next((each for each in self._unannounced if announcement.is_of(each.request)), None):
                exchange.cause = announcement.cause
                self._announced.remove(announcement)
                self._unannounced.remove(exchange)
                return
