"""What the browser does during one step, as it happens."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from playwright.async_api import Download, Frame

from surefoot.network.request_log import Cause, Exchange
from surefoot.page.core.tab import Tab
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.observation import ErrorPage
from surefoot.vocabulary.results import Dialog

_MOST_KEPT = 500
_KINDS_KEPT = ("document", "script", "stylesheet", "xhr", "fetch")


def page_time() -> float:
    """Now, rounded down as a page would, which counts in whole milliseconds."""
    return time.time() - 0.002


@dataclass
class DialogPlan:
    accept: bool
    answer: str | None = None
    may_confirm: Callable[[str], bool] = lambda _: True
    """Whether a confirm or prompt with this message may be accepted."""
    questions: int = 1


@dataclass
class Activity:
    began: float = field(default_factory=page_time)
    exchanges: list[Exchange] = field(default_factory=list)
    """All that started meanwhile, polls too."""
    plan: DialogPlan | None = None
    dialogs: list[Dialog] = field(default_factory=list)
    unplanned: Dialog | None = None
    requested_before_dialog: bool = False
    forbidden: Refusal | None = None
    """Why the gate stopped one of the step's requests."""
    popups_announced: list[float] = field(default_factory=list)
    tabs: list[Tab] = field(default_factory=list)
    downloads: list[Download] = field(default_factory=list)
    earlier_causes: dict[Download, Cause] = field(default_factory=dict)
    """Of the downloads that go back to something before the step."""
    console_errors: list[str] = field(default_factory=list)
    has_thrown: bool = False
    notes: list[str] = field(default_factory=list)
    is_cut_short: bool = False
    """Whether the page got only a part of a click or of the keys."""
    status: int | None = None
    """The HTTP status of the page that the step arrived at, if it left the one that it was on."""

    @property
    def own(self) -> list[Exchange]:
        return self.since(self.began)

    def since(self, moment: float) -> list[Exchange]:
        """The requests that go back to something that happened since then, which a poll does not."""
        polled = {each.request.url for each in self.exchanges if each.cause and each.cause.at < moment}
        # On a busy machine, the cause of a poll's latest request may not have been heard yet.
        return [
            each
            for each in self.exchanges
            if each.caused_at >= moment
            and (each.cause or not (each.is_call and each.request.method == "GET" and each.request.url in polled))
        ]

    def error_page(self, top_url: str) -> ErrorPage | None:
        """One that the step led to, in the tab or in a frame."""
        if self.status is not None:
            return ErrorPage(top_url, self.status) if self.status >= 400 else None
        last = {each.frame: each.response for each in self.exchanges if each.is_navigation and each.leaves_a_page}
        return next((ErrorPage(each.url, each.status) for each in last.values() if each and each.status >= 400), None)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def on_request(self, exchange: Exchange) -> None:
        if exchange.request.resource_type in _KINDS_KEPT:
            self.exchanges.append(exchange)
            del self.exchanges[:-_MOST_KEPT]

    def on_arrival(self, frame: Frame) -> None:
        """A document may stream on for ever; from here on, the page says when it is ready."""
        for exchange in self.exchanges:
            if exchange.is_open and exchange.is_navigation and exchange.response and exchange.frame == frame:
                exchange.is_open = exchange.is_redirect

    def on_page_error(self, text: str) -> None:
        self.has_thrown = True
        self.on_console_error(text)

    def on_console_error(self, text: str) -> None:
        if len(self.console_errors) < 20 and text not in self.console_errors:
            self.console_errors.append(text)
