"""What the journal gives back."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from surefoot.vocabulary.model_calls import ModelCall
from surefoot.vocabulary.results import Failure, Heal, Status, StepResult


def in_utc(moment: datetime) -> datetime:
    """SQLite keeps no time zone; all that is stored is in UTC."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


UtcDatetime = Annotated[datetime, AfterValidator(in_utc)]


class ReadModel(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class RunSummary(ReadModel):
    run: str
    name: str | None
    status: Status | Literal["queued", "running"]
    started_at: UtcDatetime
    ended_at: UtcDatetime | None
    error: Failure | None = None


class StepEntry(ReadModel):
    arguments: dict[str, Any]
    result: StepResult
    view: str | None
    screenshot: Path | None
    ended_at: UtcDatetime


class IntentEntry(ReadModel):
    number: int
    step: str
    outcome: Literal["confirmed", "refused", "not_sent", "in_doubt"]
    cleared_by: str | None
    settled_by: Literal["verify", "person"] | None


class ModelCallEntry(ModelCall):
    step: int


class RowEntry(ReadModel):
    row: int
    run: str
    status: Status | Literal["running"]
    outputs: dict[str, Any] = {}
    error: Failure | None = None
    inputs: dict[str, str] = Field(exclude=True)
    job: str = Field(exclude=True)
    has_sent: bool = Field(exclude=True)


class Origin(RunSummary):
    batch: str | None
    inputs: dict[str, str]
    outputs: dict[str, Any] = {}
    again: bool
    turn: int | None
    recipe: dict[str, Any] | None


class RunHistory(RunSummary):
    source: str | None
    inputs: dict[str, str]
    outputs: dict[str, Any] = {}
    notes: tuple[str, ...] = ()
    heals: tuple[Heal, ...] = Field(default=(), exclude_if=lambda heals: not heals)
    folder: Path | None
    steps: tuple[StepEntry, ...]
    intents: tuple[IntentEntry, ...]
    model_calls: tuple[ModelCallEntry, ...]
    rows: tuple[RowEntry, ...]
