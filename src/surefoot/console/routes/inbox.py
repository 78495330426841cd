"""What needs a person, and the live browser that a person can take over."""

import base64
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from surefoot.console.queries.summaries import summaries
from surefoot.console.roles import OPERATOR, VIEWER
from surefoot.console.routes.dependencies import ServiceDependency, poll_times
from surefoot.console.schemas import RequestModel, ResponseModel
from surefoot.journal.database import storable
from surefoot.journal.entries import UtcDatetime
from surefoot.service.requests import Gesture
from surefoot.service.results import ItemKind, OpenItem
from surefoot.service.service import Service
from surefoot.service.storage.inbox_items import run_of
from surefoot.vocabulary.results import Dialog

router = APIRouter(prefix="/inbox", tags=["inbox"])


class InboxItem(ResponseModel):
    id: int
    kind: ItemKind
    run: str
    row: int | None
    flow: str
    inputs: dict[str, str]
    """Those of the run or row, without the secret ones."""
    text: str
    """It can quote a page."""
    options: list[str]
    """The replies that it takes; a question has none, and takes any text."""
    screenshot: str | None
    """A name among the files of the run, or of its row RUN.ROW."""
    is_live: bool
    """Whether a browser is waiting. If none is, a reply queues the run again."""
    asked_at: UtcDatetime
    seconds_left: float | None
    """For how long the browser still waits."""


class InboxList(ResponseModel):
    items: list[InboxItem]
    total: int


class InboxAnswer(RequestModel):
    reply: str = Field(repr=False)


class LiveFrame(ResponseModel):
    number: int
    jpeg: str
    """In Base64."""
    width: int
    """In the CSS pixels that gestures are given in."""
    height: int
    url: str
    dialog: Dialog | None
    """A native one, which the picture does not show. The page stands still until it is answered."""
    default_text: str
    """What a prompt has filled in."""
    wants_files: Literal["one", "several"] | None
    """Whether the page has opened a file chooser."""
    early_returns: int
    """How often it was handed back before the page was as the flow expects. It then stays open."""


class Gestures(RequestModel):
    gestures: list[Gesture]


def _shown(service: Service, items: list[OpenItem]) -> list[InboxItem]:
    ids = [run_of(item.run, item.row) for item in items]
    with service.database.reading() as connection:
        inputs = {run.run: run.inputs for run in summaries(connection, ids)}
    return [
        InboxItem(
            **dict(item) | {"inputs": inputs.get(run, {}), "screenshot": item.screenshot and item.screenshot.name}
        )
        for item, run in zip(items, ids, strict=True)
    ]


@router.get("", dependencies=[VIEWER])
def list_inbox(
    service: ServiceDependency, run: str | None = None, limit: Annotated[int, Query(ge=1, le=500)] = 100
) -> InboxList:
    """Lists the inbox: live browsers first, then the oldest items."""
    items = sorted(service.inbox.open(run and storable(run)), key=lambda item: not item.is_live)
    return InboxList(items=_shown(service, items[:limit]), total=len(items))


@router.get("/{item}", dependencies=[VIEWER])
def get_inbox_item(service: ServiceDependency, item: int) -> InboxItem:
    """Returns an item. It has `seconds_left` while its browser waits."""
    return _shown(service, [service.inbox.get(item)])[0]


@router.post("/{item}/answer", status_code=204, dependencies=[OPERATOR])
def answer_inbox_item(service: ServiceDependency, item: int, answer: InboxAnswer) -> None:
    """Replies with one of the item's `options`, or any text if it has none. An early `done` reopens it."""
    service.inbox.answer(item, answer.reply)


@router.get(
    "/{item}/frame",
    response_model=LiveFrame,
    responses={204: {"description": "Nothing has changed"}},
    dependencies=[OPERATOR],
)
async def get_live_frame(
    service: ServiceDependency,
    request: Request,
    item: int,
    after: Annotated[int, Query(ge=0, lt=2**31, description="The `number` of the last frame that you have.")] = 0,
    wait: Annotated[float, Query(ge=0, le=30, description="Seconds to wait for a newer one.")] = 5,
) -> LiveFrame | Response:
    """Returns a takeover's picture once its `number` exceeds `after`; 204 if none came, and 409 when it is over."""
    async for _ in poll_times(request, every=0.06, within=wait):
        if frame := await run_in_threadpool(service.inbox.frame, item, after):
            return LiveFrame.model_validate(dict(frame) | {"jpeg": base64.b64encode(frame.jpeg).decode()})
    return Response(status_code=204)


@router.post("/{item}/gestures", status_code=204, dependencies=[OPERATOR])
def send_gestures(service: ServiceDependency, item: int, done: Gestures) -> None:
    """Sends up to 200 clicks, keys and texts to the live browser, in order."""
    service.inbox.send(item, done.gestures)


@router.post("/{item}/files", status_code=204, dependencies=[OPERATOR])
def send_files(service: ServiceDependency, item: int, files: list[UploadFile]) -> None:
    """Gives files to the live browser while its frame has `wants_files`."""
    service.inbox.send_files(item, [(file.filename or "file", file.file.read()) for file in files])
