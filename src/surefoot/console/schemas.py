"""What the API says of runs. A field may be added, but never changed or taken away."""

import json
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, model_validator

from surefoot.journal.entries import UtcDatetime
from surefoot.service.results import FlowInput, ServiceStatus
from surefoot.vocabulary.base import Model
from surefoot.vocabulary.model_calls import ModelCall
from surefoot.vocabulary.reasons import Reason
from surefoot.vocabulary.results import Call, Dialog, Heal, SentRequest


class ResponseModel(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class RequestModel(Model):
    """What a request holds. It is built at once, since FastAPI loses a deferred model's place in the request."""

    model_config = ConfigDict(defer_build=False)

    @model_validator(mode="before")
    @classmethod
    def _is_whole_text(cls, data: Any) -> Any:
        """JSON can write what UTF-8 cannot, and a thing that was stored with it could never be listed."""
        try:
            json.dumps(data, ensure_ascii=False, default=str).encode()
        except UnicodeEncodeError:
            raise ValueError("a text in it has half of a surrogate pair") from None
        return data


class RunError(ResponseModel):
    reason: Reason
    message: str
    step: int | None = None
    candidates: list[str] = []
    """Targets that can be pasted into the flow."""
    file: str | None = None
    """For a published flow, a path among its files."""
    line: int | None = None


class RunResponse(ResponseModel):
    run: str
    flow: str | None
    version: int | None
    """Of the published flow; null for a run of a file, from the command line or Python."""
    status: ServiceStatus
    error: RunError | None
    inputs: dict[str, str]
    """Without the secret ones."""
    worker: str | None
    needs_person: bool
    """Whether it has an item in the inbox. It can then be `running`, with its browser waiting."""
    schedule: str | None
    chain_run: str | None
    batch: str | None
    """For a row, the run of its batch."""
    row: int | None
    queued_at: UtcDatetime | None
    started_at: UtcDatetime
    """Until a worker takes it, when it was queued."""
    ended_at: UtcDatetime | None
    cancelled_at: UtcDatetime | None
    closed_at: UtcDatetime | None
    seconds: float | None
    dry_run: bool
    """Known once it has begun."""
    would_send: list[SentRequest]
    """The writes that a dry run stopped, with secrets masked."""


class IntentResponse(ResponseModel):
    """An irreversible step, and what became of it."""

    number: int
    step: str
    outcome: Literal["confirmed", "refused", "not_sent", "in_doubt"]
    settled_by: Literal["verify", "person"] | None


class RunEvent(ResponseModel):
    """Something that the service did with a run, such as handing it to another worker."""

    kind: str
    text: str
    at: UtcDatetime
    actor: str | None
    """The name of the token that did it; null for the service itself."""


class RunFile(ResponseModel):
    name: str
    bytes: int


class RunDetails(RunResponse):
    form: list[FlowInput]
    """The inputs of its version of the flow, with their labels."""
    outputs: dict[str, Any]
    notes: list[str]
    heals: list[Heal]
    intents: list[IntentResponse]
    events: list[RunEvent]
    files: list[RunFile]
    """The first 1,000."""
    screenshot: str | None
    """The name among its files of the page where it failed."""
    rows: dict[ServiceStatus, int] | None
    """For a batch, how many of the rows that have begun have each status."""
    rows_not_run: int
    """For a batch, how many have not begun."""
    rows_sent_earlier: list[int]
    """For a batch that sent nothing because another had sent these rows."""
    held_by: str | None
    """The earlier run, with the same flow and inputs, that blocks it now."""
    cells: dict[str, str] | None
    """For a row that can be corrected, its cells by their headers. A secret one is `***`."""
    reading_options: dict[str, Any] | None
    """For a batch of the service, how its file is read."""
    started_by: str | None
    """The name of the token that started it, its batch or its chain."""
    headline: str | None
    """What its error means, for a person who does not write flows."""
    advice: str | None
    failed_position: int | None
    """The `position` of the step that its error names."""
    steps: int
    model_calls: int
    cost: float | None
    """In US dollars, with that of its rows; null if a model's price is not known."""


class StepResponse(ResponseModel):
    id: int
    number: int
    position: int
    """The number that it would have without any resume; 0 if it only led back to where the run had stopped."""
    step: str
    stage: str | None
    status: Literal["ok", "failed", "unknown"]
    error: RunError | None
    arguments: dict[str, Any]
    url: str
    change: str
    """What the step changed on the page."""
    output: Any
    dialogs: list[Dialog]
    tabs: list[str]
    downloads: list[str]
    """Names among the run's files."""
    requests: list[Call]
    console_errors: list[str]
    notes: list[str]
    heals: list[Heal]
    view: str | None
    """The whole page as text, if it was kept."""
    screenshot: str | None
    """A name among the run's files, if one was kept."""
    seconds: float
    ended_at: UtcDatetime


class StepModelCall(ModelCall):
    id: int
    step: int
    """The number of the step that was running, or else of the next."""


class Figures(ResponseModel):
    runs: int
    ok: int
    success_rate: float | None
    median_seconds: float | None
    """Of the runs that ended ok."""
    p95_seconds: float | None
    cost: float | None
    """In US dollars, of the runs whose cost is known."""
    mean_cost: float | None


class Group(ResponseModel):
    key: str | None
    """The flow's version, the prompt with its version, or the model; null for the runs that have none."""
    first_at: UtcDatetime | None
    """When its first run started, which may be before the range."""
    total: Figures
    series: list[Figures]
    """For each period."""


class Statistics(ResponseModel):
    periods: list[UtcDatetime]
    """When each starts."""
    overall: Group
    groups: list[Group]
    """The one that was used last comes first."""
    versions: dict[int, UtcDatetime]
    """When each version of the flow first ran, for those that did so in the range."""


class FlowActivity(ResponseModel):
    flow: str
    runs: int
    """Those that count for a success rate, in the range."""
    ok: int
    last_started_at: UtcDatetime
