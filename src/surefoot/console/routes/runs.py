"""Reading runs, wherever they ran."""

from collections.abc import AsyncIterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse, ServerSentEvent
from starlette.responses import FileResponse

from surefoot.console.path_parameters import PathText
from surefoot.console.queries import timeline
from surefoot.console.queries.search import RunPage, RunQuery, search
from surefoot.console.queries.summaries import summaries, summary
from surefoot.console.roles import VIEWER, CallerDependency, require
from surefoot.console.routes.dependencies import ServiceDependency, poll_times
from surefoot.console.run_files import own_file
from surefoot.console.schemas import RunDetails, RunResponse
from surefoot.data.writing import save
from surefoot.journal.endings import end_dead_runs
from surefoot.journal.tables import QUEUED, RUNNING
from surefoot.listening import bearer_token
from surefoot.service.errors import DatabaseUnavailable
from surefoot.service.runs.change_feed import ChangeFeed
from surefoot.service.service import Service
from surefoot.service.tokens import SERVER_ADMIN

router = APIRouter(tags=["runs"])

_After = Annotated[int, Query(ge=0, lt=2**31, description="The `id` of the last one that you have.")]
_Limit = Annotated[int, Query(ge=1, le=1000)]
# Whatever else a site sent is only ever saved, and never shown.
_PICTURES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg"}


def summary_now(service: Service, run: str) -> RunResponse:
    end_dead_runs(service.database)
    with service.database.reading() as connection:
        return summary(connection, run)


@router.get("/runs", dependencies=[VIEWER])
def list_runs(service: ServiceDependency, asked: Annotated[RunQuery, Query()]) -> RunPage:
    """Lists runs, newest first."""
    end_dead_runs(service.database)
    with service.database.reading() as connection:
        return search(connection, asked)


@router.get("/runs/{run}", dependencies=[VIEWER])
async def get_run(
    service: ServiceDependency,
    request: Request,
    run: PathText,
    wait: Annotated[float, Query(ge=0, le=300, description="Seconds to wait while it is queued or running.")] = 0,
) -> RunDetails:
    """Returns a run with its outputs, writes, files and history, waiting up to 300 s for it to end."""

    def read() -> RunDetails:
        with service.database.reading() as connection:
            return timeline.details(connection, run, service.database.folder(run))

    async for _ in poll_times(request, every=0.2, within=wait):
        if (await run_in_threadpool(summary_now, service, run)).status not in (QUEUED, RUNNING):
            break
    return await run_in_threadpool(read)


@router.get("/runs/{run}/steps", dependencies=[VIEWER])
def list_steps(service: ServiceDependency, run: PathText, after: _After = 0, limit: _Limit = 500) -> timeline.StepPage:
    """Lists a run's finished steps. A step's `number` only grows, and its `position` survives a resume."""
    with service.database.reading() as connection:
        return timeline.steps_of(connection, run, after, limit)


@router.get("/runs/{run}/model-calls", dependencies=[VIEWER])
def list_model_calls(
    service: ServiceDependency, run: PathText, after: _After = 0, limit: _Limit = 100
) -> timeline.ModelCallPage:
    """Lists a run's model calls."""
    with service.database.reading() as connection:
        return timeline.model_calls_of(connection, run, after, limit)


@router.get("/runs/{run}/files/{name:path}", response_class=FileResponse, dependencies=[VIEWER])
def get_run_file(service: ServiceDependency, caller: CallerDependency, run: PathText, name: PathText) -> FileResponse:
    """Returns a screenshot, a download or the trace. The trace holds passwords, so it is for admins."""
    path = own_file(service.database.folder(summary_now(service, run).run), name)
    if path.name.lower() == "trace.zip":
        require(caller, "admin")
    kind = _PICTURES.get(path.suffix.lower(), "application/octet-stream")
    return FileResponse(path, media_type=kind, filename=path.name)


@router.get("/runs/{run}/outputs/{name}", response_class=Response, dependencies=[VIEWER])
def get_run_output(
    service: ServiceDependency,
    run: PathText,
    name: PathText,
    extension: Annotated[Literal["json", "csv", "xlsx"], Query(alias="format")] = "json",
) -> Response:
    """Returns one output as a `json`, `csv` or `xlsx` file."""
    with service.database.reading() as connection:
        output = timeline.output_of(connection, run, name)
    with TemporaryDirectory() as folder:
        save(path := Path(folder) / f"output.{extension}", output)
        return Response(path.read_bytes(), media_type="application/octet-stream")


@router.get("/events", response_class=EventSourceResponse, dependencies=[VIEWER])
async def follow_runs(service: ServiceDependency, request: Request) -> AsyncIterable[ServerSentEvent]:
    """Streams `ready`, and then a `run` event whenever a run changes."""
    is_named, token = request.state.caller != SERVER_ADMIN, bearer_token(request.headers)
    # The client connects again, and then hears what is wrong.
    with suppress(DatabaseUnavailable):
        feed = await run_in_threadpool(service.follow)
        yield ServerSentEvent(event="ready", data={})
        async for _ in poll_times(request, every=0.3):
            changed = await run_in_threadpool(_changed, service, feed)
            # It may have been revoked since the stream began.
            if changed and is_named and not await run_in_threadpool(service.tokens.caller, token):
                return
            for run in changed:
                yield ServerSentEvent(event="run", data=run)


def _changed(service: Service, feed: ChangeFeed) -> list[RunResponse]:
    end_dead_runs(service.database)
    if not (changes := feed.poll()):
        return []
    with service.database.reading() as connection:
        return summaries(connection, [change.run for change in changes])
