"""What a page shows and what its controls are for, as plain data."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Control:
    """What the page reports of the element that an input would reach. Its text is the page's, and not masked."""

    what: str
    role: str
    name: str
    words: list[str]
    kind: Literal["link", "button", "opener", "toggle", "field", "text"]
    address: str
    """Where the link leads, or the form is sent."""
    posts: bool
    use: Literal["search", "export", "login", ""]
    """What its form is for."""
    question: str
    chosen: list[str]
    """What the drop-downs of its form are set to."""
    record: str
    """The text of its row."""
    awaits_button: bool
    is_password: bool
    takes_text: bool
    longest: int
    text: str
    record_keys: list[list[str]] = field(default_factory=list)
    """The header and text of each cell that tells its row or card from the others, the best first."""
    is_only_one: bool = False
    """Whether the other records lack such a control."""


@dataclass
class VisibleText:
    """The visible text of all frames."""

    text: str = ""
    prose: list[str] = field(default_factory=list)
    """The lines outside tables."""
    headings: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class DrawnControl(Control):
    doubt: str = ""
    """Why nothing can tell what it does, if that is so."""
