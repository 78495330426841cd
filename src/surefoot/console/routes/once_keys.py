"""The `once` keys that are in use."""

from typing import Annotated

from fastapi import APIRouter, Query

from surefoot.console.roles import ADMIN, VIEWER
from surefoot.console.routes.dependencies import ServiceDependency
from surefoot.console.schemas import RequestModel, ResponseModel
from surefoot.journal.advice import worded_for_service
from surefoot.journal.entries import KeyEntry
from surefoot.journal.once_keys import free_key, list_keys
from surefoot.service.storage.actor import audited_change, note_target

router = APIRouter(prefix="/keys", tags=["keys"])


class KeyList(ResponseModel):
    keys: list[KeyEntry]


class KeyToFree(RequestModel):
    flow: str
    key: str
    site: str | None = None
    """As it is listed. It is needed only if the key was used on several."""


@router.get("", dependencies=[VIEWER])
def list_once_keys(
    service: ServiceDependency,
    flow: str | None = None,
    text: Annotated[str, Query(max_length=500, description="A part of the key.")] = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> KeyList:
    """Lists the `once` keys in use, newest first."""
    return KeyList(keys=list_keys(service.database, flow and service.flows.id_of(flow), limit, text))


@router.post("/free", dependencies=[ADMIN])
def free_once_key(service: ServiceDependency, asked: KeyToFree) -> KeyList:
    """Frees a key, so that a later run can send it again. Returns the writes that held it."""
    note_target(flow=asked.flow, key=asked.key)
    flow = service.flows.id_of(asked.flow)
    with worded_for_service(), audited_change(service.database) as connection:
        return KeyList(keys=free_key(connection, flow, asked.key, asked.site))
