"""Uploads of rows: to look at, to start a batch, or to correct one."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Response, UploadFile
from pydantic import ValidationError

from surefoot.console.path_parameters import PathText
from surefoot.console.roles import OPERATOR, CallerDependency
from surefoot.console.routes.dependencies import IdempotencyKey, ServiceDependency
from surefoot.console.routes.run_control import REPEATED, NewRun, Resumption, submit
from surefoot.console.routes.runs import summary_now
from surefoot.console.schemas import ResponseModel, RunResponse
from surefoot.data.preview import TablePreview
from surefoot.service.requests import Rows, RunRequest
from surefoot.vocabulary.base import first_problem
from surefoot.vocabulary.errors import Invalid

router = APIRouter(prefix="/batches", tags=["runs"])

_FormText = Annotated[str | None, Form()]
_FormTexts = Annotated[list[str] | None, Form()]


class BatchPreview(ResponseModel):
    table: TablePreview
    """Without the values of secret columns."""
    columns: dict[str, str]
    """For each input that the rows give, its header."""
    runs: int
    """The rows, or with `group_by` their groups."""


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        is_json = error.errors()[0]["type"] not in ("json_invalid", "model_type")
        raise Invalid(first_problem(error)[1] if is_json else '"request" must be a JSON object') from None


def _file(
    file: UploadFile,
    sheet: _FormText = None,
    header_row: _FormText = None,
    skip: _FormTexts = None,
    keep: _FormTexts = None,
    encoding: _FormText = None,
    subtotals: _FormText = None,
    hidden_rows: _FormText = None,
    merged_numbers: _FormText = None,
) -> dict[str, Any]:
    """The form's file and the fields that say how it is read, for `Rows`."""
    options = {name: value for name, value in locals().items() if value and name != "file"}
    return {"name": file.filename or "rows.csv", "content": file.file.read(), **options}


def _batch(
    rows: Annotated[dict[str, Any], Depends(_file)],
    request: Annotated[str, Form(description="What `POST /api/runs` takes, as JSON.")],
    concurrency: Annotated[int, Form(description="Rows at a time.")] = 1,
    group_by: Annotated[list[str] | None, Form(description="Rows that agree in these columns make one run.")] = None,
    skip_sent: Annotated[bool, Form(description="Leave out the rows that an earlier batch has sent.")] = False,
) -> RunRequest:
    rows |= {"concurrency": concurrency, "skip_sent": skip_sent} | ({"group_by": group_by} if group_by else {})
    with _explained():
        return RunRequest.model_validate(dict(NewRun.model_validate_json(request)) | {"rows": rows})


_Batch = Annotated[RunRequest, Depends(_batch)]


@router.post("", status_code=201, responses=REPEATED, dependencies=[OPERATOR])
def start_batch(
    service: ServiceDependency, caller: CallerDependency, response: Response, asked: _Batch, key: IdempotencyKey = None
) -> RunResponse:
    """Queues a batch, with a run for each row of a CSV file or workbook."""
    return submit(service, caller, response, asked, key)


@router.post("/preview", dependencies=[OPERATOR])
def preview_batch(service: ServiceDependency, asked: _Batch) -> BatchPreview:
    """Returns the first and last rows as they are understood, and what is left out. Nothing is started."""
    rows = service.runs.read_rows(asked)
    return BatchPreview(table=rows.preview(), columns=rows.columns, runs=rows.count)


@router.post("/{run}/resume", dependencies=[OPERATOR])
def resume_batch(
    service: ServiceDependency,
    caller: CallerDependency,
    run: PathText,
    rows: Annotated[dict[str, Any], Depends(_file)],
    request: Annotated[str, Form(description="What `POST /api/runs/{run}/resume` takes, as JSON.")] = "{}",
) -> RunResponse:
    """Resumes a batch with a corrected file. Finished rows do not run again."""
    with _explained():
        asked, file = Resumption.model_validate_json(request), Rows.model_validate(rows)
    service.runs.resume(run, asked, file, is_admin=caller.may("admin"))
    return summary_now(service, run)
