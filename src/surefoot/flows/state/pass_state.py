"""The state of one pass through a flow, and of one step in it."""

import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from surefoot.flows.language.flow_steps import AnyStep
from surefoot.flows.language.written_step import Block, Routine, WrittenStep
from surefoot.flows.plan import Plan
from surefoot.flows.state.recovery import Recovery
from surefoot.flows.state.run_state import RunState
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.step_log import StepLog
from surefoot.journal.claims import Claim
from surefoot.journal.record import RunRecord
from surefoot.models.adviser import Adviser
from surefoot.page.core.step_context import StepListener
from surefoot.session.executor import Executor
from surefoot.session.options import Deadline
from surefoot.session.writes.intents import Claiming

_S_co = TypeVar("_S_co", bound=AnyStep, covariant=True)


@dataclass
class PassState:
    plan: Plan
    executor: Executor
    record: RunRecord
    run_state: RunState
    log: StepLog
    recovery: Recovery
    adviser: Adviser
    deadline: Deadline
    """That of the whole pass."""
    run_block: Callable[[Block, Scope], Awaitable[None]]
    run_routine: Callable[[Routine, Scope, Mapping[str, Any]], Awaitable[dict[str, Any]]]
    began: float = field(default_factory=time.time)
    page_loads: int = 0
    """How many of the steps have led to another document."""

    @property
    def met_server_error(self) -> bool:
        """Whether the last step on the page led to a 5xx page."""
        return (self.executor.last.seen.page_status or 0) >= 500


@dataclass
class StepRun(Generic[_S_co]):
    """One execution of one step."""

    state: PassState
    scope: Scope
    written: WrittenStep
    step: _S_co
    following: WrittenStep | None = None
    claim: Claim | None = None
    claiming: Claiming | None = None
    listeners: tuple[StepListener, ...] = ()
    intent: int | None = None
    number: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def timeout(self) -> float:
        own: float | None = getattr(self.step, "timeout", None)
        return own or self.scope.timeout or self.state.plan.settings.timeout

    def keep_output(self, output: Any) -> None:
        if self.written.output:
            self.scope.values[self.written.output] = output
