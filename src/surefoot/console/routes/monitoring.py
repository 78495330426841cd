"""What monitors ask for. These paths are not under /api, since their names are conventions."""

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from surefoot.console.access import METRICS_PATH, READINESS_PATH
from surefoot.console.queries.metrics import JournalCollector
from surefoot.console.roles import VIEWER
from surefoot.console.routes.dependencies import ServiceDependency
from surefoot.journal.write_hold import read_hold
from surefoot.service.errors import DatabaseUnavailable

router = APIRouter(include_in_schema=False)


@router.get(METRICS_PATH, dependencies=[VIEWER])
def get_metrics(service: ServiceDependency) -> Response:
    return Response(generate_latest(JournalCollector(service)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get(READINESS_PATH)
def get_readiness(service: ServiceDependency) -> Response:
    """It takes no token, so its answers name nothing."""
    try:
        with service.database.reading() as connection:
            if read_hold(connection):
                return PlainTextResponse("writes are held, since the journal was restored or moved\n", 503)
        if not any(worker.takes_runs for worker in service.workers()):
            return PlainTextResponse("no worker takes runs\n", 503)
    except DatabaseUnavailable:
        return PlainTextResponse("the database cannot be reached\n", 503)
    return PlainTextResponse("ready\n")
