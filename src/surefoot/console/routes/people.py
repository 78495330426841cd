"""Who is calling."""

from fastapi import APIRouter

from surefoot.console.roles import VIEWER, CallerDependency
from surefoot.service.tokens import Caller

router = APIRouter(tags=["people"])


@router.get("/me", dependencies=[VIEWER])
def get_caller(caller: CallerDependency) -> Caller:
    """The name and the role of the token."""
    return caller
