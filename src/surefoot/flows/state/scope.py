"""The values, position and limits that a step runs with."""

import hashlib
from collections import ChainMap
from dataclasses import dataclass, replace
from typing import Any, Literal

from surefoot.flows.language.written_step import Interruption, Routine
from surefoot.flows.state.cursor import Cursor
from surefoot.session.options import Deadline

Purpose = Literal["flow", "verify", "login", "interruption", "agent"]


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
    item: object = None
    """That of the innermost loop."""

    @property
    def place(self) -> str | None:
        """Which step of the flow itself this is, in which pass; the same after a resume."""
        if self.purpose != "flow":
            return None
        return hashlib.sha256(repr(self.cursor.path_in_unit()).encode()).hexdigest()[:16]

    def auxiliary(self, purpose: Purpose, values: ChainMap[str, Any] | None = None) -> "Scope":
        """For logins, interruptions and `verify`, which write no checkpoint."""
        return replace(self, purpose=purpose, cursor=Cursor(), values=self.values if values is None else values)
