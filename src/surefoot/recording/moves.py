"""What a person did, and what followed, as plain data. It is not masked, and never leaves memory."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from surefoot.network.request_log import Exchange
from surefoot.vocabulary.observation import RequestRecord
from surefoot.vocabulary.page_content import Control, VisibleText
from surefoot.vocabulary.results import Dialog
from surefoot.vocabulary.steps import STEPS, Action
from surefoot.vocabulary.targets import Target


@dataclass
class ElementNames:
    """What js/recorder/naming.js found an element to be called."""

    verb: str
    control: Control
    tiers: dict[Target, float]
    """The targets that meant it alone, the plainest first, and how well each suited."""
    handle: int = 0
    is_ambiguous: bool = False
    """Whether all of them match something in another frame too."""

    @classmethod
    def from_payload(cls, payload: dict[str, Any]) -> "ElementNames":
        tiers = {
            Target.model_validate(one["target"], context={"refs": False}): one["tier"] for one in payload["wordings"]
        }
        return cls(payload["verb"], Control(**payload["control"]), tiers, payload["id"])


@dataclass
class TabState:
    """One tab at one moment."""

    url: str = ""
    visible_text: VisibleText = field(default_factory=VisibleText)


@dataclass
class Effects:
    since: float = field(default_factory=time.time)
    """When the move began."""
    exchanges: list[Exchange] = field(default_factory=list)
    """Requests for documents and data, polls too, since a request's cause may be reported after it."""
    dialogs: list[Dialog] = field(default_factory=list)
    answer: str | None = None
    downloads: list[Path] = field(default_factory=list)
    opened: list[int] = field(default_factory=list)
    """Tabs that a run would follow."""
    closed: list[int] = field(default_factory=list)
    """Tabs that closed themselves."""
    seen_text: list[VisibleText] = field(default_factory=list)
    """Lines that came, and may have gone again."""
    changed_text: bool = False
    changed_cookies: bool = False

    def absorb(self, later: "Effects") -> None:
        for name, value in vars(later).items():
            own = getattr(self, name)
            setattr(self, name, own + value if isinstance(value, list) else own or value)

    def is_poll(self, exchange: Exchange) -> bool:
        """A loop that the move itself began may be how the page sends its write."""
        cause = exchange.cause
        return cause is not None and cause.is_repeated and (exchange.request.method == "GET" or cause.at < self.since)

    @property
    def sent(self) -> list[RequestRecord]:
        return [each.record() for each in self.exchanges if not self.is_poll(each)]

    @property
    def has_sent_body(self) -> bool:
        return any(each.method not in ("GET", "HEAD", "OPTIONS") for each in self.sent)

    @property
    def went_beyond_page(self) -> bool:
        navigated = any(each.is_navigation for each in self.sent)
        return bool(self.has_sent_body or navigated or self.dialogs or self.downloads or self.opened or self.closed)


@dataclass(eq=False)
class Move:
    """One press, key, entry or navigation. The page amends it until it knows what it was."""

    tab: int
    tab_states: dict[int, TabState]
    """Every tab just beforehand."""
    verb: str = ""
    """A step's verb; empty if it was only a part of the move before it."""
    target: ElementNames | None = None
    to: ElementNames | None = None
    value: list[str] = field(default_factory=list)
    initial: list[str] = field(default_factory=list)
    """What the field held before."""
    secret: str = ""
    """"password", "code" or nothing."""
    frame_url: str = ""
    button: str = "left"
    held: list[str] = field(default_factory=list)
    focus: Control | None = None
    buttons: list[Control] = field(default_factory=list)
    """What Enter may press from the focus."""
    weak: bool = False
    """It counts only if the page answered it."""
    spare: bool = False
    """It counts only if it reached beyond the page."""
    backdrop: bool = False
    drawn: bool = False
    """It was in a canvas."""
    opens: bool = False
    """It only opened the calendar that the next entry was picked from."""
    resets: bool = False
    formatted: bool = False
    dropped: bool = False
    paged: bool = False
    refused: bool = False
    """The browser would not send its form."""
    paths: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    effects: Effects = field(default_factory=Effects)
    after: TabState = field(default_factory=TabState)
    busy_until: float = 0
    """What the page does later than this is no longer its reaction."""

    @property
    def is_action(self) -> bool:
        return issubclass(STEPS[self.verb], Action)

    @property
    def before(self) -> TabState:
        return self.tab_states.get(self.tab, TabState())

    def amend(self, payload: dict[str, Any]) -> None:
        for name, value in payload.items():
            if name in ("target", "to"):
                value = value and ElementNames.from_payload(value)
            elif name == "focus":
                value = value and Control(**value)
            elif name == "buttons":
                value = [Control(**one) for one in value]
            setattr(self, name, value)
