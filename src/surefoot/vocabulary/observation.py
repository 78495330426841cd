"""What was seen of one step, as plain data. Its status, result and view are all derived from this. It is not masked."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Dialog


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
    waited: float = 0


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
    def has_posted(self) -> bool:
        return any(each.method not in ("GET", "HEAD", "OPTIONS") for each in self.requests)

    @property
    def came_to_nothing(self) -> bool:
        """Whether a redraw took part of the input away, and the browser did nothing about the rest."""
        return self.is_cut_short and not (self.requests or self.dialogs or self.tabs or self.has_downloads)
