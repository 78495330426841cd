"""What a flow asks of a step beyond the step itself, and what it learns beyond the result."""

import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from surefoot.journal.claims import Claim
from surefoot.vocabulary.conditions import Condition

if TYPE_CHECKING:
    from surefoot.session.healing import Mender


@dataclass(frozen=True, order=True)
class Deadline:
    ends: float = math.inf
    message: str = ""

    @classmethod
    def after(cls, seconds: float | None, what: str) -> "Deadline":
        if seconds is None:
            return cls()
        return cls(time.monotonic() + seconds, f"{what} did not finish within its time limit of {seconds:g} s")

    @property
    def left(self) -> float:
        return max(0.0, self.ends - time.monotonic())

    @property
    def has_passed(self) -> bool:
        return self.left <= 0.01


@dataclass(frozen=True)
class Terms:
    claim: Claim | None = None
    """For an irreversible step."""
    watched: tuple[Condition, ...] = ()
    """Conditions whose text is noted if it appears, for what follows the step."""
    while_waiting: Callable[[], Awaitable[None]] | None = None
    """May perform other steps while this one waits, and end it with a `Refusal`."""
    before_confirming: Callable[[], Awaitable[None]] | None = None
    """The same, once the expectation holds. Its refusal leaves an irreversible step in doubt."""
    mender: "Mender | None" = None
    caption: Callable[[], str] | None = None
    """What the journal calls the step, once its target is known, if its own words would tell a person nothing."""


@dataclass(frozen=True)
class Footing:
    """Where the last step left the browser."""

    url: str = ""
    has_moved: bool = False
    """Whether the step led to another document or address."""
    has_loaded: bool = False
    """Whether it led to another document."""
    status: int | None = None
    """The HTTP status of the last page that it asked for."""
    came_by_get: bool = False
    """Whether that began with a GET, which may itself be what did the work."""
    shows_answer_to_post: bool = False
    has_other_tabs: bool = False
    came_to_nothing: bool = False
    """Whether a redraw cut its input short before anything was sent."""
    intent: int | None = None
    appeared: set[str] = field(default_factory=set)
