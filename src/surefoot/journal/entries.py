"""What the journal gives back."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from surefoot.vocabulary.model_calls import ModelCall
from surefoot.vocabulary.results import Failure, Heal, RowStatus, SentRequest, StepResult


def in_utc(moment: datetime) -> datetime:
    """SQLite keeps no time zone; all that is stored is in UTC."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


UtcDatetime = Annotated[datetime, AfterValidator(in_utc)]


class ReadModel(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class RunSummary(ReadModel):
    run: str
    name: str | None
    status: RowStatus | Literal["queued", "running"]
    started_at: UtcDatetime
    ended_at: UtcDatetime | None
    closed_at: UtcDatetime | None = Field(default=None, exclude_if=lambda moment: moment is None)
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
    status: RowStatus | Literal["running"]
    outputs: dict[str, Any] = {}
    error: Failure | None = None
    notes: tuple[str, ...] = Field(default=(), exclude_if=lambda notes: not notes)
    would_send: tuple[SentRequest, ...] = Field(default=(), exclude_if=lambda writes: not writes)
    inputs: dict[str, str] = Field(exclude=True)
    secret_cells: str | None = Field(exclude=True)
    job: str = Field(exclude=True)
    has_sent: bool = Field(exclude=True)
    has_sent_without_key: bool = Field(exclude=True)
    is_in_doubt: bool = Field(exclude=True)


class KeyEntry(ReadModel):
    flow: str
    key: str | None
    """None if a release that stored only its digest wrote it."""
    site: str | None
    run: str
    row: int | None
    step: str
    outcome: Literal["confirmed", "in_doubt"]
    recorded_at: UtcDatetime


class Origin(RunSummary):
    batch: str | None
    inputs: dict[str, str]
    outputs: dict[str, Any] = {}
    again: bool
    turn: int | None
    schedule: str | None
    known: int | None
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
