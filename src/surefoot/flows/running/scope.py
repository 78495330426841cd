"""What surrounds a step as it runs."""

from collections import ChainMap
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from surefoot.flows.language.flow_steps import AnyStep
from surefoot.flows.language.routines import Interruption, Routine
from surefoot.flows.language.written_step import WrittenStep
from surefoot.flows.running.cursor import Cursor
from surefoot.journal.claims import Claim
from surefoot.session.options import Deadline

if TYPE_CHECKING:
    from surefoot.flows.running.interpreter import Interpreter

Purpose = Literal["flow", "verify", "login", "interruption"]
_S_co = TypeVar("_S_co", bound=AnyStep, covariant=True)


@dataclass(frozen=True)
class Scope:
    routine: Routine
    values: ChainMap[str, Any]
    """Outputs go into the first mapping."""
    cursor: Cursor
    deadline: Deadline
    purpose: Purpose = "flow"
    stage: str | None = None
    timeout: float | None = None
    """A sub-flow's own, for each step."""
    interruptions: tuple[tuple[Interruption, dict[str, Any]], ...] = ()
    """Each with the values for its templates."""
    callers: tuple[object, ...] = ()
    """The places of the `run` steps that led here."""
    subjects: tuple[object, ...] = ()
    """What the loops and sub-flows around the step are working on."""

    def aside(self, purpose: Purpose, values: ChainMap[str, Any] | None = None) -> "Scope":
        """For steps that are no part of the flow's course, and leave no checkpoint."""
        return replace(self, purpose=purpose, cursor=Cursor(), values=self.values if values is None else values)


@dataclass
class StepRun(Generic[_S_co]):
    """One taking of one step."""

    interpreter: "Interpreter"
    scope: Scope
    written: WrittenStep
    step: _S_co
    following: WrittenStep | None = None
    claim: Claim | None = None
    intent: int | None = None
    number: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def timeout(self) -> float:
        own: float | None = getattr(self.step, "timeout", None)
        return own or self.scope.timeout or self.interpreter.plan.settings.timeout
