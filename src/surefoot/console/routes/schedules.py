"""Schedules."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query

from surefoot.console.path_parameters import NewName, PathText
from surefoot.console.roles import ADMIN, OPERATOR, VIEWER
from surefoot.console.routes.dependencies import ServiceDependency
from surefoot.console.schemas import RequestModel, ResponseModel
from surefoot.service.requests import ScheduleRequest
from surefoot.service.results import Schedule
from surefoot.service.scheduling.cron import Cron

router = APIRouter(tags=["schedules"])


class NewSchedule(ScheduleRequest, RequestModel):
    name: str = ""
    """The path's name is the one that counts."""


class ScheduleList(ResponseModel):
    schedules: list[Schedule]


class Times(ResponseModel):
    next_times: list[datetime]


@router.get("/schedules", dependencies=[VIEWER])
def list_schedules(service: ServiceDependency) -> ScheduleList:
    """Lists the schedules."""
    return ScheduleList(schedules=service.schedules.all())


@router.get("/schedules/{name}", dependencies=[VIEWER])
def get_schedule(service: ServiceDependency, name: PathText) -> Schedule:
    """Returns a schedule, with its next times and last run."""
    return service.schedules.get(name)


@router.put("/schedules/{name}", dependencies=[ADMIN])
def put_schedule(service: ServiceDependency, name: NewName, asked: NewSchedule) -> Schedule:
    """Adds or replaces a schedule. A value that is sent as it was listed, with `***`, is kept."""
    return service.schedules.put(asked.model_copy(update={"name": name}))


@router.delete("/schedules/{name}", status_code=204, dependencies=[ADMIN])
def delete_schedule(service: ServiceDependency, name: PathText) -> None:
    """Deletes a schedule."""
    service.schedules.delete(name)


@router.post("/schedules/{name}/pause", dependencies=[ADMIN])
def pause_schedule(service: ServiceDependency, name: PathText) -> Schedule:
    """Pauses a schedule."""
    return service.schedules.pause(name)


@router.post("/schedules/{name}/resume", dependencies=[ADMIN])
def resume_schedule(service: ServiceDependency, name: PathText) -> Schedule:
    """Unpauses a schedule, without making up for missed times."""
    return service.schedules.pause(name, paused=False)


@router.post("/schedules/{name}/run", dependencies=[OPERATOR])
def run_schedule_now(service: ServiceDependency, name: PathText) -> Schedule:
    """Starts a schedule now, unless its last run is still going."""
    service.schedules.run_now(name)
    return service.schedules.get(name)


@router.get("/cron", dependencies=[VIEWER])
def try_cron(cron: Annotated[str, Query(max_length=200)], timezone: str = "UTC") -> Times:
    """Returns the next three times of an expression."""
    return Times(next_times=Cron(cron, timezone).next_times())
