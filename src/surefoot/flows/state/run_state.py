"""The state that the passes of one run share, and the observer of their progress."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from surefoot.flows.allowed_paths import AllowedPaths
from surefoot.flows.functions import Functions
from surefoot.flows.language.rate_limits import RateLimiter
from surefoot.flows.state.signals import FlowStopped
from surefoot.models.budget import Budget
from surefoot.vocabulary.browser_state import BrowserState
from surefoot.vocabulary.results import Failure, RowResult, StepResult

if TYPE_CHECKING:
    # It would load the journal, which must wait until the browser's driver is starting.
    from surefoot.flows.healing.target_keys import TargetKey
    from surefoot.journal.record import RunRecord
    from surefoot.page.core.step_context import StepListener
    from surefoot.vocabulary.steps import Step

Delegate = Callable[..., Awaitable[Any]]
"""The agent, for a `do` step. It is a layer above this one."""


class Watcher:
    """Follows a run. All that it is given is masked."""

    shows_browser = False
    """Whether `confirmed` lets a person work in a browser that has no window."""
    is_debugging = False
    """Whether a run that would fail pauses instead, and takes commands."""

    def step_started(self, step: str) -> None:
        pass

    def listeners_for(self, step: "Step", record: "RunRecord") -> "tuple[StepListener, ...]":
        """What takes part in a step on the page, which is not masked."""
        return ()

    def step_ended(self, result: StepResult) -> None:
        pass

    def row_ended(self, result: RowResult) -> None:
        pass

    def needs_person(self, request: str) -> None:
        pass

    async def confirmed(self, request: str, seconds: float) -> bool:
        """Whether a person says, in that time, that they have done it."""
        return False

    async def lend_until_cancelled(self, request: str, seconds: float) -> bool:
        """As `confirmed`, but the person keeps the browser whatever they say, since only the page can tell."""
        return False

    async def approves(self, question: str) -> bool:
        """Whether a person agrees, as to the heal of an irreversible step. With nobody to ask, they do not."""
        return False

    def paused(self, status: str, failure: Failure) -> None:
        pass

    def tell(self, text: str) -> None:
        """For the author of a paused run."""

    async def next_command(self) -> str | None:
        """None when no more will come."""
        return None


@dataclass
class Login:
    """One account, shared by the rows of a batch."""

    path: Path
    state: BrowserState | None = None
    is_proven: bool = False
    """Whether this process has seen the state work."""
    failure: FlowStopped | None = None
    """No row tries again, since that can lock the account."""
    transient_failures: int = 0
    """How many logins in a row a server error or a redraw interrupted, neither of which is a refusal."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


async def _no_wait() -> None:
    pass


@dataclass
class RunState:
    budget: Budget
    given_by_user: frozenset[str]
    """The inputs of the run itself, as opposed to text from a page or a row."""
    watcher: Watcher = field(default_factory=Watcher)
    delegate: Delegate | None = None
    rate_limiter: RateLimiter = field(default_factory=lambda: RateLimiter({}))
    logs_in_by_hand: bool = False
    allowed_paths: AllowedPaths | None = None
    """For a run whose inputs are from somebody who may not name this machine's files."""
    wait_for_lease: Callable[[], Awaitable[None]] = _no_wait
    """Awaited just before `call` and `notify` act. A worker that may have lost its run holds them here."""
    finishes_if_interrupted: bool = True
    """Whether `finally` runs then. A worker's run is either cancelled or taken up again."""
    logins: dict[object, Login] = field(default_factory=dict)
    target_keys: "dict[int, dict[str, TargetKey]]" = field(default_factory=dict)
    """By the identity of a written step, and its key. The first pass fills it."""
    measured_rows: Counter[object] = field(default_factory=Counter)
    """See `RunMemory`."""
    functions: Functions = field(default_factory=Functions)
