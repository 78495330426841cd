"""What a run remembers of each loop and each of its passes. Both are stored with its checkpoints."""

from dataclasses import dataclass, field
from typing import Any, Literal

from surefoot.flows.state.checkpoints import Checkpoint
from surefoot.flows.state.restore_point import RestorePoint
from surefoot.text.digest import digest
from surefoot.vocabulary.results import Failure


@dataclass(eq=False)
class PassRecord:
    loop: str
    number: int
    """In the order of first beginning, whatever the item's place in the list is now."""
    key: str
    """A digest of its item, by value."""
    subject: list[Any]
    """What the marks of its writes know the item by. It stays when the item is corrected."""
    status: Literal["ok", "skipped", "failed", "unknown", "waiting", "dropped"] | None = None
    """None until it has ended. One that is dropped no longer counts."""
    error: Failure | None = None
    outputs: dict[str, Any] | None = None
    """None also if they held a secret, and so were not stored."""
    page: RestorePoint | None = None
    """Where it ended."""
    has_sent: bool = False
    used: dict[str, Any] = field(default_factory=dict)
    files: dict[str, Any] = field(default_factory=dict)

    @property
    def unit(self) -> str:
        return digest(self.loop, self.number)[:24]

    @property
    def is_done(self) -> bool:
        return self.status in ("ok", "skipped")


@dataclass(eq=False)
class LoopRecord:
    id: str
    unit: str
    """The one that it is in."""
    began: int
    """The number of its step when it first ran."""
    wrote: int
    """That of its unit's frame."""
    entry: Checkpoint
    """From here, the flow comes to the loop again without passing a write of its unit."""
    page: RestorePoint
    """Where it began."""
    comes_round: bool = False
    """Whether a pass has ended there."""
    passes: list[PassRecord] = field(default_factory=list)

    @property
    def failed(self) -> list[PassRecord]:
        return [each for each in self.passes if each.error]
