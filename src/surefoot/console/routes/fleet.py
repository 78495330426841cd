"""The service's health, its workers, and the limits of sites."""

from fastapi import APIRouter

from surefoot.console.path_parameters import PathText
from surefoot.console.roles import ADMIN, VIEWER
from surefoot.console.routes.dependencies import ServiceDependency
from surefoot.console.schemas import RequestModel, ResponseModel
from surefoot.service.requests import SiteLimit
from surefoot.service.results import Health, WorkerEntry

router = APIRouter(tags=["fleet"])


class NewLimit(SiteLimit, RequestModel):
    host: str = ""
    """The path's host is the one that counts."""


class WorkerList(ResponseModel):
    workers: list[WorkerEntry]


class LimitList(ResponseModel):
    limits: list[SiteLimit]


@router.get("/health", dependencies=[VIEWER])
def get_health(service: ServiceDependency) -> Health:
    """Counts runs, inbox items and workers. Returns 503 if the database cannot be reached."""
    return service.health()


@router.get("/workers", dependencies=[VIEWER])
def list_workers(service: ServiceDependency) -> WorkerList:
    """Lists the workers and their runs. Those that have gone are listed for a day."""
    return WorkerList(workers=service.workers())


@router.get("/limits", dependencies=[VIEWER])
def list_limits(service: ServiceDependency) -> LimitList:
    """Lists the site limits."""
    return LimitList(limits=service.limits.all())


@router.put("/limits/{host}", dependencies=[ADMIN])
def put_limit(service: ServiceDependency, host: PathText, asked: NewLimit) -> SiteLimit:
    """Sets a host's limit, which also applies to queued runs."""
    return service.limits.put(asked.model_copy(update={"host": host}))


@router.delete("/limits/{host}", status_code=204, dependencies=[ADMIN])
def delete_limit(service: ServiceDependency, host: PathText) -> None:
    """Removes a host's limit."""
    service.limits.put(SiteLimit(host=host))
