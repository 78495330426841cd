"""What the passes of one run have in common, and who follows them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from surefoot.flows.functions import Functions
from surefoot.flows.language.rate_limits import Pace
from surefoot.models.budget import Budget
from surefoot.vocabulary.results import RowResult, StepResult

if TYPE_CHECKING:
    from surefoot.flows.healing.slots import Slot
    from surefoot.flows.running.logins import Login

Delegate = Callable[..., Awaitable[Any]]
"""The agent, for a `do` step. It is a layer above this one."""


class Watcher:
    """Follows a run. All that it is given is masked."""

    shows_browser = False
    """Whether `confirmed` lets a person work in a browser that has no window."""

    def step_started(self, step: str) -> None:
        pass

    def step_ended(self, result: StepResult) -> None:
        pass

    def row_ended(self, result: RowResult) -> None:
        pass

    def needs_person(self, request: str) -> None:
        pass

    async def confirmed(self, request: str, seconds: float) -> bool:
        """Whether a person says, in that time, that they have done it."""
        return False

    async def approves(self, question: str) -> bool:
        """Whether a person agrees, as to the heal of an irreversible step. With nobody to ask, they do not."""
        return False


@dataclass
class RunState:
    budget: Budget
    given_by_user: frozenset[str]
    """The inputs of the run itself, as opposed to text from a page or a row."""
    watcher: Watcher = field(default_factory=Watcher)
    delegate: Delegate | None = None
    pace: Pace = field(default_factory=lambda: Pace({}))
    logs_in_by_hand: bool = False
    logins: "dict[object, Login]" = field(default_factory=dict)
    slots: "dict[int, dict[str, Slot]]" = field(default_factory=dict)
    """By the identity of a written step, and its key. The first pass fills it."""
    functions: Functions = field(default_factory=Functions)
