"""Names in paths. A flow's name may hold a slash, so a path is split before it is unescaped."""

from typing import Annotated
from urllib.parse import unquote

from pydantic import AfterValidator, BeforeValidator
from starlette.types import ASGIApp, Receive, Scope, Send

from surefoot.journal.database import storable
from surefoot.service.requests import Name

PathText = Annotated[str, AfterValidator(unquote), AfterValidator(storable)]
"""For every text parameter of a path."""
NewName = Annotated[Name, BeforeValidator(unquote)]


class KeepEscapedSlashes:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        parts = (unquote(part).replace("%", "%25").replace("/", "%2F") for part in scope["raw_path"].split(b"/"))
        await self._app({**scope, "path": "/".join(parts)}, receive, send)
