"""Published flows, and how flows have done."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Response, UploadFile

from surefoot.console.path_parameters import PathText
from surefoot.console.queries import statistics
from surefoot.console.roles import ADMIN, VIEWER
from surefoot.console.routes.dependencies import ServiceDependency
from surefoot.console.schemas import FlowActivity, ResponseModel, Statistics
from surefoot.service.errors import NotFound
from surefoot.service.requests import Version
from surefoot.service.results import FlowVersion
from surefoot.service.scheduling.cron import time_zone
from surefoot.vocabulary.errors import Invalid

router = APIRouter(tags=["flows"])


class FlowList(ResponseModel):
    flows: list[FlowVersion]


class VersionList(ResponseModel):
    versions: list[FlowVersion]


class ActivityList(ResponseModel):
    flows: list[FlowActivity]


@router.get("/flows", dependencies=[VIEWER])
def list_flows(service: ServiceDependency) -> FlowList:
    """The latest version of each. An input's `default` is the value that it has in this server's environment."""
    return FlowList(flows=[service.flows.with_own_values(flow) for flow in service.flows.latest()])


@router.post("/flows", dependencies=[ADMIN])
def publish_flow(
    service: ServiceDependency,
    files: list[UploadFile],
    entry: Annotated[str | None, Form(description="Which file is the flow; by default, the first.")] = None,
) -> FlowVersion:
    """A flow and the files that it needs, each named by its relative path. The same files make no new version."""
    contents = {file.filename or "": file.file.read() for file in files}
    if len(contents) < len(files):
        raise Invalid("two of the files have the same name")
    return service.flows.publish(contents, entry or next(iter(contents)))


@router.get("/flows/{flow}/versions", dependencies=[VIEWER])
def list_flow_versions(service: ServiceDependency, flow: PathText) -> VersionList:
    """The newest first."""
    return VersionList(versions=service.flows.versions(flow))


@router.get("/flows/{flow}/versions/{version}/files/{name:path}", response_class=Response, dependencies=[VIEWER])
def get_flow_file(service: ServiceDependency, flow: PathText, version: Version, name: PathText) -> Response:
    """Exactly as it was published."""
    if (content := service.flows.files(flow, version).get(name)) is None:
        raise NotFound(f'version {version} of "{flow}" has no file "{name}"')
    return Response(content, media_type="application/octet-stream")


def _periods(
    days: Annotated[int, Query(ge=1, le=366, description="How far back.")] = 7,
    timezone: Annotated[str, Query(description="Whose clocks the periods follow.")] = "UTC",
) -> list[datetime]:
    return statistics.periods(datetime.now(UTC), days, time_zone(timezone))


_Periods = Annotated[list[datetime], Depends(_periods)]


@router.get("/flows/{flow}/statistics", dependencies=[VIEWER])
def get_flow_statistics(
    service: ServiceDependency, flow: PathText, periods: _Periods, by: statistics.Grouping | None = None
) -> Statistics:
    """Of all runs of that name, published or not. Those that are going, waiting or cancelled do not count."""
    with service.database.reading() as connection:
        return statistics.flow_statistics(connection, flow, periods, by)


@router.get("/activity", dependencies=[VIEWER])
def list_activity(service: ServiceDependency, periods: _Periods) -> ActivityList:
    """Every flow that has run, published or not, with its recent runs counted."""
    with service.database.reading() as connection:
        return ActivityList(flows=statistics.activity(connection, periods[0]))
