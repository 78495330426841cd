"""Starting runs, and stopping, resuming, closing and settling them."""

from typing import Any

from fastapi import APIRouter, Response
from pydantic import Field
from sqlalchemy import select

from surefoot.console.path_parameters import PathText
from surefoot.console.roles import OPERATOR, CallerDependency, check_settings
from surefoot.console.routes.dependencies import IdempotencyKey, ServiceDependency
from surefoot.console.routes.runs import summary_now
from surefoot.console.schemas import RequestModel, RunResponse
from surefoot.journal.reruns import IN_DOUBT
from surefoot.journal.tables import intents
from surefoot.service.errors import Conflict
from surefoot.service.requests import Name, ResumeRequest, RunParameters, RunRequest, Version
from surefoot.service.service import Service
from surefoot.service.storage.actor import note_target
from surefoot.service.tokens import Caller

router = APIRouter(tags=["runs"])

REPEATED: dict[int | str, dict[str, Any]] = {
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


class Resumption(ResumeRequest, RequestModel):
    """With no field, the run goes on as it was."""


class SettleRequest(RequestModel):
    step: int
    """The `number` of the step in doubt, so that a request that is repeated cannot settle a later one."""
    sent: bool = Field(strict=True)
    """Whether the site has it."""


@router.post("/runs", status_code=201, responses=REPEATED, dependencies=[OPERATOR])
def start_run(
    service: ServiceDependency, caller: CallerDependency, response: Response, asked: NewRun, key: IdempotencyKey = None
) -> RunResponse:
    """Queues a run, and returns at once."""
    return submit(service, caller, response, RunRequest(**dict(asked)), key)


@router.post("/runs/{run}/cancel", dependencies=[OPERATOR])
def cancel_run(service: ServiceDependency, run: PathText) -> RunResponse:
    """Cancels a run, so that it starts no further write."""
    service.runs.cancel(run)
    return summary_now(service, run)


@router.post("/runs/{run}/resume", dependencies=[OPERATOR])
def resume_run(
    service: ServiceDependency, caller: CallerDependency, run: PathText, asked: Resumption | None = None
) -> RunResponse:
    """Queues a run that did not end ok, to go on from its last checkpoint."""
    service.runs.resume(run, asked, is_admin=caller.may("admin"))
    return summary_now(service, run)


@router.post("/runs/{run}/close", dependencies=[OPERATOR])
def close_run(service: ServiceDependency, run: PathText) -> RunResponse:
    """Gives up a run that did not end ok. It sends nothing more, and holds no other run or schedule back."""
    service.runs.close(run)
    return summary_now(service, run)


@router.post("/runs/{run}/settle", dependencies=[OPERATOR])
def settle_run(service: ServiceDependency, run: PathText, verdict: SettleRequest) -> RunResponse:
    """Records whether the step in doubt was sent. For a batch, settle the row's run."""
    doubts = select(intents.c.number).where(intents.c.run == summary_now(service, run).run, IN_DOUBT)
    with service.database.reading() as connection:
        first = connection.scalar(doubts.order_by(intents.c.id).limit(1))
    if first != verdict.step:
        raise Conflict(f"the step to settle is {first}" if first else f"run {run} has no step of its own in doubt")
    note_target(reply="sent" if verdict.sent else "not_sent")
    service.runs.settle(run, None, was_sent=verdict.sent, step=first)
    return summary_now(service, run)


def submit(service: Service, caller: Caller, response: Response, asked: RunRequest, key: str | None) -> RunResponse:
    check_settings(caller, asked.settings)
    note_target(flow=asked.flow)
    submitted = service.runs.submit(asked, key=key, is_admin=caller.may("admin"))
    response.status_code = 201 if submitted.is_new else 200
    return summary_now(service, submitted.id)
