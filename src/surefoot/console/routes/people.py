"""Who is calling, the named tokens, and who changed what."""

from typing import Annotated

from fastapi import APIRouter, Query
from sqlalchemy import select

from surefoot.console.audit import ACTIONS
from surefoot.console.path_parameters import PathText
from surefoot.console.roles import ADMIN, VIEWER, CallerDependency
from surefoot.console.routes.dependencies import ServiceDependency
from surefoot.console.schemas import RequestModel, ResponseModel
from surefoot.journal.entries import UtcDatetime
from surefoot.journal.service_tables import audit_log
from surefoot.service.tokens import Caller, Role, TokenEntry
from surefoot.text.messages import translate

router = APIRouter(tags=["people"])


class NewToken(RequestModel):
    name: str
    role: Role


class IssuedToken(Caller):
    token: str
    """It cannot be had again."""


class TokenList(ResponseModel):
    tokens: list[TokenEntry]


class DraftKey(ResponseModel):
    key: str
    """256 bits, in hexadecimal."""


class AuditEntry(ResponseModel):
    id: int
    actor: str
    action: str
    """The `operationId` of the route."""
    text: str
    target: dict[str, str]
    """What it was done to, such as `run`, `flow` or `name`."""
    at: UtcDatetime


class AuditPage(ResponseModel):
    entries: list[AuditEntry]
    more: bool


@router.get("/me", dependencies=[VIEWER])
def get_caller(caller: CallerDependency) -> Caller:
    """Returns the token's `name` and `role`."""
    return caller


@router.get("/me/draft-key", dependencies=[ADMIN])
def get_draft_key(service: ServiceDependency, caller: CallerDependency) -> DraftKey:
    """Returns the `key` that encrypts this admin's drafts in a browser. It goes by name, so it outlasts a token."""
    return DraftKey(key=service.store.vault.fingerprint({"drafts of": caller.name}))


@router.get("/tokens", dependencies=[ADMIN])
def list_tokens(service: ServiceDependency) -> TokenList:
    """Lists the tokens, including revoked ones."""
    return TokenList(tokens=service.tokens.all())


@router.post("/tokens", status_code=201, dependencies=[ADMIN])
def add_token(service: ServiceDependency, asked: NewToken) -> IssuedToken:
    """Creates a token."""
    return IssuedToken(name=asked.name, role=asked.role, token=service.tokens.add(asked.name, asked.role))


@router.delete("/tokens/{name}", status_code=204, dependencies=[ADMIN])
def revoke_token(service: ServiceDependency, name: PathText) -> None:
    """Revokes a token."""
    service.tokens.revoke(name)


@router.get("/audit-log", dependencies=[ADMIN])
def list_audit_log(
    service: ServiceDependency,
    before: Annotated[int | None, Query(ge=0, lt=2**31, description="The `id` of the last one that you have.")] = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
) -> AuditPage:
    """Lists who changed what, newest first."""
    query = select(audit_log).order_by(audit_log.c.id.desc()).limit(limit + 1)
    with service.database.reading() as connection:
        rows = connection.execute(query if before is None else query.where(audit_log.c.id < before)).all()
    entries = [AuditEntry(**row._asdict(), text=translate(ACTIONS.get(row.action, row.action))) for row in rows]
    return AuditPage(entries=entries[:limit], more=len(rows) > limit)
