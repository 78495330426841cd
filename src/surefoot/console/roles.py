"""Each route declares the least role that may call it: `@router.get(..., dependencies=[VIEWER])`."""

from collections.abc import Mapping
from typing import Annotated

from fastapi import Depends, HTTPException, Request, Security
from fastapi.security import HTTPBearer, SecurityScopes

from surefoot.service.tokens import ROLES, Caller, Role
from surefoot.text.messages import Translatable

_ROLE_NAMES = {
    "viewer": Translatable("role::viewer"),
    "operator": Translatable("role::operator"),
    "admin": Translatable("role::admin"),
}


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


CallerDependency = Annotated[Caller, Depends(_caller)]
# `AccessControl` has checked the token. This tells OpenAPI of it, with the role as its scope.
_Bearer = Annotated[object, Depends(HTTPBearer(auto_error=False))]


async def _require_role(needed: SecurityScopes, caller: CallerDependency, _: _Bearer) -> None:
    for role in ROLES:
        if role in needed.scopes:
            require(caller, role)


def require(caller: Caller, role: Role) -> None:
    """Also for what needs more than its route's own role."""
    if not caller.may(role):
        names = {"needed": _ROLE_NAMES[role], "name": caller.name, "role": _ROLE_NAMES[caller.role]}
        raise HTTPException(403, Translatable("this needs the role {needed}, and {name} has the role {role}", **names))


VIEWER, OPERATOR, ADMIN = (Security(_require_role, scopes=[role]) for role in ROLES)


def check_settings(caller: Caller, settings: Mapping[str, object]) -> None:
    """These would loosen a flow's own safeguards."""
    for name in ("allow", "insecure"):
        if settings.get(name, False) is not False and not caller.may("admin"):
            raise HTTPException(403, Translatable('only an admin may change the setting "{name}"', name=name))
