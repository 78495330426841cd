"""The service's health, its workers, and the limits of sites."""

from fastapi import APIRouter

from surefoot.console.names import Part
from surefoot.console.routes.given import TheService
from surefoot.console.shapes import Asked, Shape
from surefoot.service.storage.entries import Health, WorkerEntry
from surefoot.service.storage.requests import SiteLimit

router = APIRouter(tags=["fleet"])


class NewLimit(SiteLimit, Asked):
    host: str = ""
    """The path's host is the one that counts."""


class WorkerList(Shape):
    workers: list[WorkerEntry]


class LimitList(Shape):
    limits: list[SiteLimit]


@router.get("/health")
def get_health(service: TheService) -> Health:
    """Answers 503 if the database cannot be reached."""
    return service.health()


@router.get("/workers")
def list_workers(service: TheService) -> WorkerList:
    """The newest first. Those that have gone are listed for a day."""
    return WorkerList(workers=service.workers())


@router.get("/limits")
def list_limits(service: TheService) -> LimitList:
    return LimitList(limits=service.limits.all())


@router.put("/limits/{host}")
def put_limit(service: TheService, host: Part, asked: NewLimit) -> SiteLimit:
    """It binds the runs that are submitted from now on."""
    return service.limits.put(asked.model_copy(update={"host": host}))


@router.delete("/limits/{host}", status_code=204)
def delete_limit(service: TheService, host: Part) -> None:
    service.limits.put(SiteLimit(host=host))
