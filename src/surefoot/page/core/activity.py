"""What the browser did during one step."""

import time
from dataclasses import dataclass, field

from playwright.async_api import Download, Error, Frame, Request, Response

from surefoot.page.core.tab import Tab
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Call, Dialog

_MOST_KEPT = 500
_REDIRECTS = (301, 302, 303, 307, 308)


@dataclass
class Exchange:
    """A request for a document, a script, a style sheet or data."""

    request: Request
    started: float = field(default_factory=time.time)
    response: Response | None = None
    failure: str | None = None
    is_open: bool = True
    ended: float = 0
    leaves_a_page: bool = False
    """Whether its frame showed a page before."""

    def __post_init__(self) -> None:
        self.leaves_a_page = self.frame is not None and self.frame.url.startswith("http")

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

    def as_call(self) -> Call:
        status = self.response.status if self.response else None
        return Call(method=self.request.method, url=self.request.url, status=status, failure=self.failure)


@dataclass
class DialogPlan:
    accept: bool
    answer: str | None


@dataclass
class Activity:
    began: float = field(default_factory=time.time)
    exchanges: dict[Request, Exchange] = field(default_factory=dict)
    polls: set[str] = field(default_factory=set)
    """Addresses that the page asked for by its own clock, not because of the step."""
    plan: DialogPlan | None = None
    dialogs: list[Dialog] = field(default_factory=list)
    unplanned: Dialog | None = None
    requested_before_dialog: bool = False
    forbidden: Refusal | None = None
    """Why a page that the step led to was not loaded."""
    popups_announced: list[float] = field(default_factory=list)
    tabs: list[Tab] = field(default_factory=list)
    downloads: list[Download] = field(default_factory=list)
    console_errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_cut_short: bool = False
    """Whether the page got only a part of a click or of the keys."""
    status: int | None = None
    """The HTTP status of the page that the step arrived at, if it left the one that it was on."""

    @property
    def came_to_nothing(self) -> bool:
        """Whether a redraw took part of the input away, and the browser did nothing about the rest."""
        has_asked = any(each.request.url not in self.polls for each in self.exchanges.values())
        return self.is_cut_short and not (has_asked or self.dialogs or self.tabs or self.downloads)

    def error_page(self, top_url: str) -> tuple[str, int] | None:
        """The address and status of an error page that the step led to, in the tab or in a frame."""
        if self.status is not None:
            return (top_url, self.status) if self.status >= 400 else None
        last = {
            each.frame: each.response for each in self.exchanges.values() if each.is_navigation and each.leaves_a_page
        }
        return next(((answer.url, answer.status) for answer in last.values() if answer and answer.status >= 400), None)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def since(self, moment: float) -> list[Exchange]:
        return [exchange for exchange in self.exchanges.values() if exchange.started >= moment]

    def calls(self) -> list[Exchange]:
        return [each for each in self.exchanges.values() if each.is_call and each.request.url not in self.polls]

    def on_request(self, request: Request) -> None:
        if earlier := request.redirected_from and self.exchanges.get(request.redirected_from):
            earlier.is_open = False
        if request.resource_type in ("document", "script", "stylesheet", "xhr", "fetch"):
            self.exchanges[request] = Exchange(request)
            if len(self.exchanges) > _MOST_KEPT:
                del self.exchanges[next(iter(self.exchanges))]

    def on_response(self, response: Response) -> None:
        if exchange := self.exchanges.get(response.request):
            exchange.response = response

    def on_end(self, request: Request) -> None:
        if exchange := self.exchanges.get(request):
            exchange.failure, exchange.ended = request.failure, time.time()
            response = exchange.response
            # A redirect stays open until the next request takes over, so that no gap looks like the end.
            redirects = response is not None and response.status in _REDIRECTS
            exchange.is_open = redirects and exchange.is_navigation and not (request.failure or request.redirected_to)

    def on_arrival(self, frame: Frame) -> None:
        """A document may stream on for ever; from here on, the page says when it is ready."""
        for exchange in self.exchanges.values():
            if exchange.is_open and exchange.is_navigation and exchange.response and exchange.frame == frame:
                exchange.is_open = exchange.response.status in _REDIRECTS

    def on_console_error(self, text: str) -> None:
        if len(self.console_errors) < 20 and text not in self.console_errors:
            self.console_errors.append(text)
