"""What a person did, and what followed, as plain data. It is not masked, and never leaves memory."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from surefoot.session.inspector import Control, Saying
from surefoot.vocabulary.results import Dialog
from surefoot.vocabulary.targets import Target


@dataclass
class Naming:
    """What js/recorder/naming.js found an element to be called."""

    verb: str
    control: Control
    tiers: dict[Target, float]
    """The targets that meant it alone, the plainest first, and how well each suited."""
    handle: int = 0
    has_twin: bool = False
    """Whether all of them match something in another frame too."""

    @classmethod
    def told(cls, told: dict[str, Any]) -> "Naming":
        tiers = {Target.model_validate(one["target"], context={"refs": False}): one["tier"] for one in told["wordings"]}
        return cls(told["verb"], Control(**told["control"]), tiers, told["id"])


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
class Scene:
    """One tab at one moment."""

    url: str = ""
    saying: Saying = field(default_factory=Saying)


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
    glimpsed: list[Saying] = field(default_factory=list)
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
    """One press, key, entry or journey. The page amends it until it knows what it was."""

    tab: int
    scenes: dict[int, Scene]
    """Every tab just beforehand."""
    verb: str = ""
    """A step's verb; empty if it was only a part of the move before it."""
    target: Naming | None = None
    to: Naming | None = None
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
    after: Scene = field(default_factory=Scene)
    busy_until: float = 0
    """What the page does later than this is no longer its answer."""

    @property
    def before(self) -> Scene:
        return self.scenes.get(self.tab, Scene())

    def amend(self, told: dict[str, Any]) -> None:
        for name, value in told.items():
            if name in ("target", "to"):
                value = value and Naming.told(value)
            elif name == "focus":
                value = value and Control(**value)
            elif name == "buttons":
                value = [Control(**one) for one in value]
            setattr(self, name, value)
