"""Starting runs, and stopping, resuming and settling them."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Response, UploadFile
from pydantic import Field, ValidationError
from sqlalchemy import select

from surefoot.console.path_parameters import PathText
from surefoot.console.routes.dependencies import IdempotencyKey, ServiceDependency
from surefoot.console.routes.runs import summary_now
from surefoot.console.schemas import RequestModel, RunResponse
from surefoot.journal.reruns import IN_DOUBT
from surefoot.journal.tables import intents
from surefoot.service.errors import Conflict
from surefoot.service.requests import Name, RunParameters, RunRequest, Version
from surefoot.service.service import Service
from surefoot.vocabulary.base import first_problem
from surefoot.vocabulary.errors import Invalid

_FormText = Annotated[str | None, Form()]
router = APIRouter(tags=["runs"])

_REPEATED: dict[int | str, dict[str, Any]] = {
    200: {"model": RunResponse, "description": "The key had started it already"}
}


class NewRun(RunParameters, RequestModel):
    flow: Name
    version: Version | None = None
    """By default, the latest."""
    defaults: dict[str, str] = Field(default={}, repr=False)
    """For inputs that neither `inputs` nor a column gives. They come before a worker's environment."""
    again: bool = False
    """Send irreversible steps although an earlier run did."""


class Resumption(RequestModel):
    secrets: dict[str, str] = Field(default={}, repr=False)
    """New values for secret inputs."""


class SettleRequest(RequestModel):
    step: int
    """The `number` of the step in doubt, so that a request that is repeated cannot settle a later one."""
    sent: bool = Field(strict=True)
    """Whether the site has it."""


@router.post("/runs", status_code=201, responses=_REPEATED)
def start_run(service: ServiceDependency, response: Response, asked: NewRun, key: IdempotencyKey = None) -> RunResponse:
    """Queues a run, and answers at once."""
    return _submit(service, response, RunRequest(**dict(asked)), key)


def table_options(
    sheet: _FormText = None,
    header_row: _FormText = None,
    skip: Annotated[list[str] | None, Form()] = None,
    keep: Annotated[list[str] | None, Form()] = None,
    encoding: _FormText = None,
    subtotals: _FormText = None,
    hidden_rows: _FormText = None,
    merged_numbers: _FormText = None,
) -> dict[str, Any]:
    """The form's fields that say how its file is read, for `TableOptions`."""
    return {name: value for name, value in locals().items() if value}


@router.post("/batches", status_code=201, responses=_REPEATED)
def start_batch(
    service: ServiceDependency,
    response: Response,
    file: UploadFile,
    request: Annotated[str, Form(description="What `POST /api/runs` takes, as JSON.")],
    table: Annotated[dict[str, Any], Depends(table_options)],
    concurrency: Annotated[int, Form(description="Rows at a time.")] = 1,
    key: IdempotencyKey = None,
) -> RunResponse:
    """Queues a run with a pass for each row of a CSV file or a workbook."""
    rows = {
        "name": file.filename or "rows.csv",
        "content": file.file.read(),
        **table,
        "concurrency": concurrency,
    }
    try:
        asked = RunRequest.model_validate(dict(NewRun.model_validate_json(request)) | {"rows": rows})
    except ValidationError as error:
        is_json = error.errors()[0]["type"] not in ("json_invalid", "model_type")
        raise Invalid(first_problem(error)[1] if is_json else '"request" must be a JSON object') from None
    return _submit(service, response, asked, key)


@router.post("/runs/{run}/cancel")
def cancel_run(service: ServiceDependency, run: PathText) -> RunResponse:
    """From now on it begins no irreversible step."""
    service.runs.cancel(run)
    return summary_now(service, run)


@router.post("/runs/{run}/resume")
def resume_run(service: ServiceDependency, run: PathText, asked: Resumption | None = None) -> RunResponse:
    """Queues a run that did not end ok, to go on from its last checkpoint."""
    service.runs.resume(run, asked.secrets if asked else None)
    return summary_now(service, run)


@router.post("/runs/{run}/settle")
def settle_run(service: ServiceDependency, run: PathText, verdict: SettleRequest) -> RunResponse:
    """A person's word on the step that is in doubt. For a batch, settle the run of the row."""
    doubts = select(intents.c.number).where(intents.c.run == summary_now(service, run).run, IN_DOUBT)
    with service.database.reading() as connection:
        first = connection.scalar(doubts.order_by(intents.c.id).limit(1))
    if first != verdict.step:
        raise Conflict(f"the step to settle is {first}" if first else f"run {run} has no step of its own in doubt")
    service.runs.settle(run, None, was_sent=verdict.sent)
    return summary_now(service, run)


def _submit(service: Service, response: Response, asked: RunRequest, key: str | None) -> RunResponse:
    submitted = service.runs.submit(asked, key=key)
    response.status_code = 201 if submitted.is_new else 200
    return summary_now(service, submitted.id)
