"""How large a request's body may be."""

import re

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from surefoot.console.problems import problem

MOST_BYTES = 1_000_000
MOST_UPLOAD_BYTES = 25_000_000
_UPLOADS = re.compile("/api/(uploads|flows|flows/.*/(versions|check)|batches(/.*)?|inbox/[^/]+/files)")


class BodyLimit:
    """Not Starlette's, whose refusal is plain text that does not name the limit."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        most, received = MOST_UPLOAD_BYTES if _UPLOADS.fullmatch(scope["path"]) else MOST_BYTES, 0
        refusal = f"the body is larger than {most:,} bytes"
        if int(Headers(scope=scope).get("content-length", 0)) > most:
            return await problem(413, refusal)(scope, receive, send)

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > most:
                raise HTTPException(413, refusal)
            return message

        await self._app(scope, counting, send)
