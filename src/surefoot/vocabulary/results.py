"""What comes back from a look, a step and a run."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, InstanceOf
from pydantic.json_schema import SkipJsonSchema

from surefoot.vocabulary.reasons import Reason
from surefoot.vocabulary.view_lines import ViewData

Status = Literal["ok", "failed", "invalid", "unknown", "waiting"]
RowStatus = Status | Literal["skipped"]
"""That of a row of a batch, or of a pass of a loop."""
EXIT_CODES: dict[Status, int] = {"ok": 0, "failed": 1, "invalid": 2, "unknown": 3, "waiting": 3}
_InternalViewData = Annotated[SkipJsonSchema[InstanceOf[ViewData]], Field(exclude=True, repr=False)]


class _Result(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Failure(_Result):
    reason: Reason
    message: str
    step: int | None = None
    """Counted from 1."""
    candidates: tuple[str, ...] = ()
    """Targets that can be pasted into a flow."""
    file: str | None = None
    """The flow, for a failure that has a place in one."""
    line: int | None = None
    screenshot: Path | None = None
    """The page when a flow's step failed."""


class Dialog(_Result):
    """A native alert, confirm, prompt or beforeunload."""

    kind: str
    message: str
    accepted: bool


class Call(_Result):
    """An XHR or fetch. It has no status while it is open, or if it failed."""

    method: str
    url: str
    status: int | None = None
    failure: str | None = None


class SentRequest(_Result):
    """A request that was taken for a write."""

    method: str
    url: str
    """Without its query, which is among the fields."""
    fields: tuple[tuple[str, str], ...] = ()
    why: str = ""
    """Why it counts as a write."""
    status: int | None = None
    is_stopped: bool = False
    """Whether it was kept from leaving."""


class Heal(_Result):
    """A target that was not found, and what stood in for it."""

    step: int
    was: str
    """The flow's own wording."""
    now: str
    by: Literal["spelling", "lexicon", "model", "agent"]
    """What says that the two mean the same; the agent redid a whole stage."""
    state: Literal["kept", "dropped", "proposed"]
    """It is dropped if its effect did not follow, and only proposed if it needs a person's approval."""
    evidence: str = ""
    file: str | None = None
    line: int | None = None


def heal_key(heal: Heal) -> tuple[object, ...]:
    """What makes two heals the same, however many passes or rows made them."""
    return heal.file, heal.line, heal.was, heal.now, heal.state


class StepResult(_Result):
    status: Literal["ok", "failed", "unknown"]
    number: int
    step: str
    """The verb and its object, such as `click "Save"`."""
    stage: str | None = None
    """The flow's stage, if it has named ones."""
    url: str = ""
    view: str = ""
    """What the step changed, as text for a model."""
    view_data: _InternalViewData = ViewData()
    changed: bool = False
    output: Any = None
    dialogs: tuple[Dialog, ...] = ()
    tabs: tuple[str, ...] = ()
    """The addresses of tabs that opened."""
    downloads: tuple[Path, ...] = ()
    calls: tuple[Call, ...] = ()
    writes: tuple[SentRequest, ...] = ()
    messages: tuple[str, ...] = ()
    """Those that came and went during the step, which its view no longer has."""
    console_errors: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    heals: tuple[Heal, ...] = ()
    seconds: float = 0
    error: Failure | None = None


class RowResult(_Result):
    row: int
    """Counted from 1, without the header and empty rows."""
    line: int
    """Where it is in the file."""
    status: RowStatus
    run: str | None = None
    outputs: dict[str, Any] = {}
    error: Failure | None = None
    would_send: tuple[SentRequest, ...] = Field(default=(), exclude_if=lambda writes: not writes)
    notes: tuple[str, ...] = Field(default=(), exclude_if=lambda notes: not notes)
    """Only why it was skipped."""


class RunResult(_Result):
    status: Status
    run: str | None
    outputs: dict[str, Any] = {}
    model_calls: int = 0
    error: Failure | None = None
    notes: tuple[str, ...] = ()
    would_send: tuple[SentRequest, ...] = Field(default=(), exclude_if=lambda writes: not writes)
    """The writes that a dry run stopped."""
    heals: tuple[Heal, ...] = Field(default=(), exclude_if=lambda heals: not heals)
    rows: tuple[RowResult, ...] | None = Field(default=None, exclude_if=lambda rows: rows is None)
    """Only for a batch."""


class View(_Result):
    """The page as text for a model."""

    url: str
    title: str
    text: str
    page: int = 1
    more: bool = False
    """Whether the budget left something out, which the next page shows."""
    data: _InternalViewData = ViewData()

    def __str__(self) -> str:
        return self.text


def worst_status(statuses: Collection[str]) -> Status:
    """Of rows or passes."""
    worst_first: tuple[Status, ...] = ("unknown", "waiting", "failed", "invalid")
    return next((status for status in worst_first if status in statuses), "ok")


def plain(output: Any) -> Any:
    """An output as templates and results have it: a path becomes text."""
    return str(output) if isinstance(output, Path) else output
