"""What a person did, and what followed, as plain data. It is not masked, and never leaves memory."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from surefoot.session.inspector import Control, VisibleText
from surefoot.vocabulary.results import Dialog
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
class Sent:
    """A request for a document or for data."""

    method: str
    url: str
    is_call: bool
    is_for_top: bool
    is_redirected: bool
    status: int | None = None
    has_failed: bool = False
    started: float = field(default_factory=time.time)
    seconds: float = 0


@dataclass
class TabState:
    """One tab at one moment."""

    url: str = ""
    visible_text: VisibleText = field(default_factory=VisibleText)


@dataclass
class Effects:
    sent: list[Sent] = field(default_factory=list)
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

    @property
    def wrote(self) -> bool:
        return any(each.method not in ("GET", "HEAD", "OPTIONS") for each in self.sent)

    @property
    def loaded(self) -> bool:
        return any(each.is_for_top for each in self.sent)

    @property
    def went_beyond_page(self) -> bool:
        navigated = any(not each.is_call for each in self.sent)
        return bool(self.wrote or navigated or self.dialogs or self.downloads or self.opened or self.closed)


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
