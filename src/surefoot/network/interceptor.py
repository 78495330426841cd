"""Holds a browser's documents, XHRs and fetches before they leave, and hands each to the context that owns it.

The browser itself pauses them, which unlike a route keeps the cache on, and also catches redirects, popups and workers.
"""

import asyncio
import base64
import contextlib
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any, Protocol

from playwright.async_api import Browser, CDPSession, Error

from surefoot.network.outgoing import OutgoingRequest

_PATTERNS = [{"resourceType": kind} for kind in ("Document", "XHR", "Fetch", "Ping")]
MOST_BODY_BYTES = 200_000


@dataclass(frozen=True)
class HeldRequest:
    request: OutgoingRequest
    frame_id: str
    is_redirected: bool
    is_beacon: bool
    may_be_foreign: bool = False
    """Whether its frame could as well be in another context of the browser."""


class Passage:
    """The decision to let a request go. `on_body` makes it ask for the response's body too."""

    @property
    def is_for_frame(self) -> bool:
        return False

    def on_body(self, body: bytes) -> None:
        pass


PASS = Passage()


class RequestOwner(Protocol):
    frame_ids: set[str]
    is_shared: bool

    async def decide(self, held: HeldRequest) -> Passage | None:
        """None stops the request."""


class Interceptor:
    def __init__(self, browser: Callable[[], Browser]) -> None:
        """`browser` is called at the first use, since a profile's browser starts only once its proxy listens."""
        self._browser = browser
        self._session: CDPSession | None = None
        self._owners: list[RequestOwner] = []
        self._context_ids: dict[RequestOwner, str] = {}
        self._awaiting_body: dict[str, Passage] = {}
        self._switching = asyncio.Lock()

    @contextlib.asynccontextmanager
    async def serving(self, owner: RequestOwner) -> AsyncIterator[None]:
        async with self._switching:
            if self._session is None:
                self._session = await self._browser().new_browser_cdp_session()
                self._session.on("Fetch.requestPaused", self._on_paused)
            if not self._owners:
                await self._session.send("Fetch.enable", {"patterns": _PATTERNS})
            self._owners.append(owner)
        try:
            yield
        finally:
            self._owners.remove(owner)
            if owner not in self._owners:
                self._context_ids.pop(owner, None)
            if owner.is_shared and not self._owners:
                # The user's own tabs must not depend on this process between steps.
                with contextlib.suppress(Error):
                    await self._session.send("Fetch.disable")

    async def close(self) -> None:
        """For a browser that goes on without us."""
        if self._session:
            await self._session.detach()

    async def target_of(self, frame_id: str) -> dict[str, Any]:
        """Empty unless the frame is a tab, a worker, or lives in a process of its own."""
        with contextlib.suppress(Error):
            return dict((await self._send("Target.getTargetInfo", targetId=frame_id))["targetInfo"])
        return {}

    async def _send(self, method: str, **params: Any) -> dict[str, Any]:
        assert self._session
        reply: dict[str, Any] = await self._session.send(method, params)
        return reply

    async def _on_paused(self, event: dict[str, Any]) -> None:
        key = event["requestId"]
        with contextlib.suppress(Error):  # its page has gone
            if "responseStatusCode" in event or "responseErrorReason" in event:
                return await self._on_response(event)
            passage = None
            try:
                owner = await self._owner_of(event["frameId"])
                passage = await owner.decide(_held(event, self._is_guess(owner, event["frameId"]))) if owner else PASS
            finally:
                if passage is None:
                    # As aborted, so that a tab stays on its page.
                    await self._send("Fetch.failRequest", requestId=key, errorReason="Aborted")
            if passage is PASS:
                await self._send("Fetch.continueRequest", requestId=key)
            elif passage:
                self._awaiting_body[key] = passage
                await self._send("Fetch.continueRequest", requestId=key, interceptResponse=True)

    async def _on_response(self, event: dict[str, Any]) -> None:
        """Read here, since a page may leave the body unread, or be gone as soon as it has it."""
        key, passage = event["requestId"], self._awaiting_body.pop(event["requestId"], None)
        if passage and _has_short_body(event, is_for_frame=passage.is_for_frame):
            with contextlib.suppress(Error):
                answer = await self._send("Fetch.getResponseBody", requestId=key)
                passage.on_body(
                    base64.b64decode(answer["body"]) if answer["base64Encoded"] else answer["body"].encode()
                )
        await self._send("Fetch.continueRequest", requestId=key)

    async def _owner_of(self, frame_id: str) -> RequestOwner | None:
        if owner := next((each for each in self._owners if frame_id in each.frame_ids), None):
            return owner
        target = await self.target_of(frame_id) if self._owners else {}
        for owner in list(self._owners) if target else ():
            is_related = not owner.frame_ids.isdisjoint({target.get("openerId"), target.get("parentFrameId")})
            if is_related or (not owner.is_shared and target.get("browserContextId") == await self._context_id(owner)):
                owner.frame_ids.add(frame_id)
                return owner
        # A frame inside one that no step has looked at. In a browser of our own, a sole owner has all the frames.
        return self._owners[0] if not target and len(self._owners) == 1 and not self._owners[0].is_shared else None

    def _is_guess(self, owner: RequestOwner, frame_id: str) -> bool:
        return frame_id not in owner.frame_ids and len(self._browser().contexts) > 1

    async def _context_id(self, owner: RequestOwner) -> str | None:
        for frame_id in () if owner in self._context_ids else list(owner.frame_ids):
            if target := await self.target_of(frame_id):
                self._context_ids[owner] = target["browserContextId"]
                break
        return self._context_ids.get(owner)


def _held(event: dict[str, Any], may_be_foreign: bool) -> HeldRequest:
    request = event["request"]
    headers = {name.lower(): value for name, value in request["headers"].items()}
    body = b"".join(base64.b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
    outgoing = OutgoingRequest(
        request["method"],
        request["url"],
        body,
        headers.get("content-type", ""),
        is_navigation=event["resourceType"] == "Document",
        is_authorized="authorization" in headers,
    )
    return HeldRequest(
        outgoing, event["frameId"], "redirectedRequestId" in event, event["resourceType"] == "Ping", may_be_foreign
    )


def _has_short_body(event: dict[str, Any], *, is_for_frame: bool) -> bool:
    """The page gets nothing until the whole body has been read, so a stream or a file must be left alone."""
    headers: dict[str, str] = {each["name"].lower(): each["value"] for each in event.get("responseHeaders", ())}
    if "responseStatusCode" not in event or 300 <= event["responseStatusCode"] < 400:
        return False
    kind = headers.get("content-type", "")
    # A form may be posted to a hidden frame, where its answer cannot be seen.
    is_answer = "json" in kind or (is_for_frame and "html" in kind)
    if event["resourceType"] == "Document" and (not is_answer or "content-disposition" in headers):
        return False
    if (length := headers.get("content-length", "")).isdigit():
        return 0 < int(length) <= MOST_BODY_BYTES
    return kind.startswith(("application/json", "application/problem", "text/html"))
