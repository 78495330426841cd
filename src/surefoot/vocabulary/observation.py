"""What was seen of one step, as plain data. Its status, result and view are all derived from this. It is not masked."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Dialog
from surefoot.vocabulary.writes import Classification, Envelope, Trigger


class RequestRecord(NamedTuple):
    method: str
    url: str
    kind: Literal["page", "frame", "call", "asset"]
    """A document for the tab or for a frame, an XHR or fetch, or a script or style sheet."""
    status: int | None = None
    failure: str | None = None
    is_open: bool = False
    is_redirected: bool = False
    """Whether a redirect led to it."""
    seconds: float = 0

    @property
    def is_navigation(self) -> bool:
        return self.kind in ("page", "frame")


class WriteRecord(NamedTuple):
    method: str
    """WS for a WebSocket's message."""
    address: str
    """Without the query, which is among the fields."""
    classification: Classification
    fields: tuple[tuple[str, str], ...] = ()
    status: int | None = None
    failure: str | None = None
    answer: str = ""
    """The body of the response, if it is short."""
    is_navigation: bool = False
    is_stopped: bool = False
    """Whether the gate kept it from leaving."""
    why_unreachable: str | None = None
    led_to_login: bool = False
    content: tuple[tuple[str, str], ...] = ()
    """Its fields, without time stamps and tokens."""

    def is_repeated_by(self, later: "WriteRecord") -> bool:
        """A second try may add a field, such as `force`. One with a renewed login may drop some too."""
        first, second = dict(self.content), dict(later.content)
        shared = first.keys() & second.keys()
        is_renewed = self.status == 401 and bool(shared) and all(first[key] == second[key] for key in shared)
        is_same_place = (self.method, self.address) == (later.method, later.address)
        return is_same_place and (is_renewed or {*self.content} <= {*later.content})


class Message(NamedTuple):
    text: str
    kind: Literal["alert", "toast", "native", "field", "dialog", "text"]
    """`native` is the browser's own alert, and `text` any other short text that was just written."""
    tone: Literal["good", "bad", ""] = ""
    """By its colours and class names."""
    field: str = ""
    is_new: bool = True
    is_shown: bool = True
    came_with_page: bool = False
    """Whether it is a part of a new page or panel, and did not come by itself."""
    is_foreign: bool = False
    """Whether the page is in a language that the word lists lack."""


@dataclass(frozen=True)
class PageEvidence:
    messages: tuple[Message, ...] = ()
    invalid_fields: tuple[Message, ...] = ()
    """What the browser's own validation has stopped."""
    undone: str = ""
    """What the page showed ahead of the server's answer, and then took back."""
    shows_login: bool = False
    asks: Literal["question", "form", ""] = ""
    """What a new page has to be sent."""


class ErrorPage(NamedTuple):
    url: str
    status: int


@dataclass(frozen=True)
class PageChange:
    """How the page differs from what the caller was last shown."""

    is_any: bool = False
    looks_the_same: bool = False
    """To a person, who does not see that an element was replaced by its copy."""
    title: str | None = None
    """The title, if it is new."""
    new_text: tuple[str, ...] = ()
    """The lines that were added, other than controls and rows."""
    is_new_document: bool = False
    """Then the step's view is the whole page."""


@dataclass(frozen=True)
class Expectation:
    """The last reading of a step's `expect` and `refused`."""

    why_unmet: str | None
    """None if `expect` holds."""
    is_refused: bool = False
    waited: float | None = 0
    """None if the wait ended early, since the page was idle."""


@dataclass(frozen=True)
class Observation:
    url_before: str = ""
    url: str = ""
    refusal: Refusal | None = None
    """What stopped the step's own work, if anything did."""
    objection: Refusal | None = None
    """What the policy, or healing, holds against the finished step."""
    has_intent: bool = False
    """Whether the journal has it as about to be sent."""
    has_acted: bool = False
    is_cut_short: bool = False
    """Whether the page got only a part of a click or of the keys."""
    requests: tuple[RequestRecord, ...] = ()
    """The step's own, without those that the page sends by its own clock."""
    has_loaded: bool = False
    """Whether the tab shows another document than before."""
    error_page: ErrorPage | None = None
    dialogs: tuple[Dialog, ...] = ()
    is_stopped_by_dialog: bool = False
    """Whether a question was dismissed before any request had left."""
    tabs: tuple[str, ...] = ()
    """The addresses of the tabs that it opened."""
    has_other_tabs: bool = False
    has_downloads: bool = False
    shows_answer_to_post: bool = False
    console_errors: tuple[str, ...] = ()
    expectation: Expectation | None = None
    appeared: frozenset[str] = frozenset()
    """The watched texts that came up, if only for a moment."""
    watched: tuple[str, ...] = ()
    """The texts that what follows the step is waiting for."""
    trigger: Trigger = field(default_factory=Trigger)
    means_to_write: bool = False
    """Whether the step's mark or its control's words say that it is a write."""
    writes: tuple[WriteRecord, ...] = ()
    envelope: Envelope | None = None
    entered: tuple[str, ...] = ()
    """What the steps before it typed into the page."""
    page: PageEvidence = field(default_factory=PageEvidence)
    is_logged_out: bool = False
    """Whether a login came in place of the step's result."""
    has_thrown: bool = False
    """Whether one of the page's scripts ended with an error."""
    change: PageChange | None = None
    """None if the page gave no view."""

    @property
    def has_moved(self) -> bool:
        """Whether the step led to another document or address."""
        return self.has_loaded or self.url != self.url_before

    @property
    def pages(self) -> list[RequestRecord]:
        return [each for each in self.requests if each.kind == "page"]

    @property
    def calls(self) -> list[RequestRecord]:
        return [each for each in self.requests if each.kind == "call"]

    @property
    def page_status(self) -> int | None:
        """The HTTP status of the last page that it asked for."""
        return next((each.status for each in reversed(self.pages) if each.status), None)

    @property
    def came_by_get(self) -> bool:
        """Whether a page was asked for with a GET, which may itself be what did the work."""
        return any(each.method == "GET" and not each.is_redirected for each in self.pages)

    @property
    def was_redirected(self) -> bool:
        return any(each.is_redirected for each in self.pages)

    @property
    def is_refused(self) -> bool:
        """By the step's own `refused`."""
        return self.expectation is not None and self.expectation.is_refused

    @property
    def has_posted_page(self) -> bool:
        return any(each.is_navigation and each.method == "POST" for each in self.requests)

    @property
    def came_to_nothing(self) -> bool:
        """Whether a redraw took part of the input away, and the browser did nothing about the rest."""
        return self.is_cut_short and not (self.requests or self.dialogs or self.tabs or self.has_downloads)
