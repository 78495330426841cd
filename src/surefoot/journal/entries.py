"""What the journal gives back."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

from surefoot.vocabulary.results import Failure, Status, StepResult

# SQLite keeps no time zone; all that is stored is in UTC.
_Moment = Annotated[datetime, AfterValidator(lambda moment: moment if moment.tzinfo else moment.replace(tzinfo=UTC))]


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class RunSummary(_Entry):
    run: str
    name: str | None
    status: Status | Literal["running"]
    started_at: _Moment
    ended_at: _Moment | None
    error: Failure | None = None


class StepEntry(_Entry):
    arguments: dict[str, Any]
    result: StepResult
    view: str | None
    screenshot: Path | None
    ended_at: _Moment


class IntentEntry(_Entry):
    number: int
    step: str
    outcome: Literal["confirmed", "refused", "not_sent", "in_doubt"]
    cleared_by: str | None


class RunDetails(RunSummary):
    source: str | None
    inputs: dict[str, str]
    outputs: dict[str, Any] = {}
    notes: tuple[str, ...] = ()
    folder: Path | None
    steps: tuple[StepEntry, ...]
    intents: tuple[IntentEntry, ...]
