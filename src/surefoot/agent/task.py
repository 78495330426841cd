"""What a user asks for, who can be asked about it, and what comes of it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from surefoot.models.shapes import Shape
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import RunResult, StepResult

if TYPE_CHECKING:
    from surefoot.agent.tools import Tool

MOST_STEPS = 50


class TaskResult(RunResult):
    """`outputs` has what the task's steps read, and its answer as "answer"."""

    evidence: dict[str, Any] | None = None
    """The condition that Surefoot found to hold at the end."""
    by_model: bool = False
    """Whether the answer is the model's own words or judgement. If not, each of its values was on a page."""
    sources: tuple[str, ...] = ()
    """The pages, all of which were read, that the model cites for such an answer."""
    flow: Path | None = None
    """Where the flow was saved."""

    @property
    def answer(self) -> Any:
        return self.outputs.get("answer")


@dataclass(frozen=True)
class Task:
    text: str
    shape: Shape | None = None
    until: Condition | None = None
    """The user's own evidence, which then replaces the model's."""
    tools: dict[str, "Tool"] = field(default_factory=dict)
    max_steps: int = MOST_STEPS
    may_summarise: bool = True
    """Whether the answer may be in the model's own words."""
    is_action: bool = False
    """Whether it is known to ask for more than information; otherwise the model says, before its first step."""

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not self.text.strip():
            raise Invalid("the task is empty; say in words what is to be done")
        if not isinstance(self.max_steps, int) or self.max_steps < 1:
            raise Invalid("max_steps is a whole number, at least 1")


@dataclass(frozen=True)
class Person:
    """Without `ask` or `approve`, nobody is there for that. All that they are given is masked, but may quote a page."""

    ask: Callable[[str], Awaitable[str | None]] | None = None
    approve: Callable[[str], Awaitable[bool]] | None = None
    on_plan: Callable[[str], None] = lambda _: None
    on_step: Callable[[StepResult], None] = lambda _: None
