"""Published flows, and how flows have done."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Depends, File, Form, Query, Response, UploadFile

from surefoot.console.path_parameters import PathText
from surefoot.console.queries import statistics
from surefoot.console.roles import ADMIN, VIEWER
from surefoot.console.routes.dependencies import ServiceDependency
from surefoot.console.schemas import FlowActivity, RequestModel, ResponseModel, Statistics
from surefoot.flows.language.source import FlowError
from surefoot.service.errors import DatabaseUnavailable, NotFound
from surefoot.service.publishing.bundles import Bundle
from surefoot.service.publishing.diffs import compare
from surefoot.service.publishing.outputs import outputs_of
from surefoot.service.requests import Name, Version
from surefoot.service.results import FileDiff, FlowOutput, FlowVersion
from surefoot.service.scheduling.cron import time_zone
from surefoot.text.messages import Translatable, message_of, translate
from surefoot.vocabulary.errors import Invalid

router = APIRouter(tags=["flows"])

WithRetired = Annotated[bool, Query(description="Whether to list the retired ones too.")]


class FlowList(ResponseModel):
    flows: list[FlowVersion]


class VersionList(ResponseModel):
    versions: list[FlowVersion]


class NameChange(RequestModel):
    """What is left out stays as it is."""

    name: Name | None = None
    is_retired: bool | None = None


class FlowCopy(RequestModel):
    name: Name


class FlowProblem(ResponseModel):
    file: str | None
    line: int | None
    message: str


class DiffList(ResponseModel):
    changes: list[FileDiff]


class FlowCheck(DiffList):
    problem: FlowProblem | None
    """The first."""


class OutputList(ResponseModel):
    outputs: list[FlowOutput]


class ActivityList(ResponseModel):
    flows: list[FlowActivity]


@router.get("/flows", dependencies=[VIEWER])
def list_flows(service: ServiceDependency, retired: WithRetired = False) -> FlowList:
    """Lists the latest version of each flow, with the defaults that its inputs have on this server."""
    return FlowList(flows=[service.flows.with_own_values(flow) for flow in service.flows.latest(with_retired=retired)])


@router.post("/flows", dependencies=[ADMIN])
def publish_flow(
    service: ServiceDependency,
    files: list[UploadFile],
    entry: Annotated[str | None, Form(description="Which file is the flow; by default, the first.")] = None,
    replaces: Annotated[int | None, Form(ge=0, description="It must still be the latest version; 0 for none.")] = None,
) -> FlowVersion:
    """Publishes files, named by relative path. The flow is the first, or `entry`. `replaces` is 0 for a new flow."""
    contents = _contents(files)
    return service.flows.publish(contents, entry or next(iter(contents)), replaces)


def _contents(files: list[UploadFile]) -> dict[str, bytes]:
    contents = {file.filename or "": file.file.read() for file in files}
    if len(contents) < len(files):
        raise Invalid("two of the files have the same name")
    return contents


_Base = Annotated[Version, Form(description="The version that the changes were made to.")]
_Changed = Annotated[list[UploadFile] | None, File(description="Those that are new or changed.")]
_Removed = Annotated[list[str] | None, Form(description="The paths of the files to leave out.")]


@router.post("/flows/{flow}/versions", dependencies=[ADMIN])
def publish_flow_version(
    service: ServiceDependency,
    flow: PathText,
    base: _Base,
    files: _Changed = None,
    removed: _Removed = None,
    replaces: Annotated[Version | None, Form(description="It must still be the latest; by default, `base`.")] = None,
    entry: Annotated[str | None, Form(description="Which file is the flow, if that changes.")] = None,
) -> FlowVersion:
    """Publishes an edit of the version `base`. Returns 409 unless `replaces`, or else `base`, is the latest."""
    edit = service.flows.edited(flow, base, _contents(files or []), removed or (), entry)
    return service.flows.publish_edit(edit, replaces or base)


@router.post("/flows/{flow}/check", dependencies=[ADMIN])
def check_flow_edit(
    service: ServiceDependency,
    flow: PathText,
    base: Annotated[int, Form(ge=0, description="The version that was edited; 0 for a new flow, in the first file.")],
    files: _Changed = None,
    removed: _Removed = None,
) -> FlowCheck:
    """Returns the first `problem` and the `changes` of an edit, and stores nothing."""
    changed = _contents(files or [])
    old = service.flows.files(flow, base) if base else {}
    changes = compare(old, {name: it for name, it in old.items() if name not in (removed or ())} | changed)
    try:
        if base:
            service.flows.edited(flow, base, changed, removed or ())
        elif not (new := service.flows.check(Bundle(next(iter(changed), ""), changed))).flow.document.data.get("name"):
            raise FlowError(
                new.bundle.entry, 1, Translatable('give the flow a name, in a line such as "name: Enter invoices"')
            )
    except DatabaseUnavailable:
        raise
    except Invalid as error:
        file, line, text = (
            (error.file, error.line, error.problem) if isinstance(error, FlowError) else (None, None, message_of(error))
        )
        return FlowCheck(problem=FlowProblem(file=file, line=line, message=translate(text)), changes=changes)
    return FlowCheck(problem=None, changes=changes)


@router.patch("/flows/{flow}", dependencies=[ADMIN])
def change_flow(service: ServiceDependency, flow: PathText, asked: NameChange) -> FlowVersion:
    """Renames, retires or reactivates a flow."""
    return service.flows.change(flow, new_name=asked.name, is_retired=asked.is_retired)


@router.post("/flows/{flow}/duplicate", status_code=201, dependencies=[ADMIN])
def duplicate_flow(service: ServiceDependency, flow: PathText, asked: FlowCopy) -> FlowVersion:
    """Copies a flow. The copy shares no `once` keys or blocks with it."""
    return service.flows.duplicate(flow, asked.name)


@router.get("/flows/{flow}/diff", dependencies=[VIEWER])
def compare_flow_versions(service: ServiceDependency, flow: PathText, old: Version, new: Version) -> DiffList:
    """Compares two versions."""
    return DiffList(changes=compare(service.flows.files(flow, old), service.flows.files(flow, new)))


@router.get("/flows/{flow}/outputs", dependencies=[VIEWER])
def list_flow_outputs(service: ServiceDependency, flow: PathText) -> OutputList:
    """Lists the outputs of the latest version, with their last known columns."""
    latest = service.flows.get(flow)
    return OutputList(outputs=outputs_of(service.store, service.flows.read(latest.id, latest.version)[0]))


@router.get("/flows/{flow}/versions", dependencies=[VIEWER])
def list_flow_versions(service: ServiceDependency, flow: PathText) -> VersionList:
    """Lists a flow's versions, newest first."""
    return VersionList(versions=service.flows.versions(flow))


@router.get("/flows/{flow}/versions/{version}/files/{name:path}", response_class=Response, dependencies=[VIEWER])
def get_flow_file(service: ServiceDependency, flow: PathText, version: Version, name: PathText) -> Response:
    """Returns a file as it was published."""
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
    """Returns the data of the plots, `by` `version`, `prompt` or `model`, for all runs of that name."""
    with service.database.reading() as connection:
        return statistics.flow_statistics(connection, flow, periods, by)


@router.get("/activity", dependencies=[VIEWER])
def list_activity(service: ServiceDependency, periods: _Periods) -> ActivityList:
    """Counts the recent runs of every flow, published or not."""
    with service.database.reading() as connection:
        return ActivityList(flows=statistics.activity(connection, periods[0]))
