"""What a caller asks of a step beyond the step itself."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from surefoot.page.core.step_context import StepListener
from surefoot.session.healing import StepHealer
from surefoot.session.writes.intents import Claiming
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.writes import RequestRules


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
class PerformOptions:
    claiming: Claiming | None = None
    watched: tuple[Condition, ...] = ()
    """Conditions whose text is noted if it appears, for what follows the step."""
    secret_hosts: tuple[str, ...] | None = None
    """The only hosts that may get the step's text or address, when that holds a secret."""
    rules: RequestRules = field(default_factory=RequestRules)
    listeners: tuple[StepListener, ...] = ()
    healer: StepHealer | None = None
    stage: str | None = None
    reports_change: bool = True
    """Whether the caller reads what the step changed. If not, a view is taken only where the step is judged by it."""
    place: str | None = None
    """Which step of a flow it is, for the journal."""
    caption: Callable[[], str] | None = None
    """What the journal calls the step, once its target is known, if its own words would tell a person nothing."""
