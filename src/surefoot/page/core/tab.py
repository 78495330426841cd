"""One tab: its protocol sessions, and the worlds of its frames."""

import asyncio
import base64
import contextlib
import time
from collections.abc import Callable
from typing import Any

from playwright.async_api import CDPSession, Error, Frame, Page, Request, WebSocket

from surefoot.network.background_tasks import BackgroundTasks
from surefoot.page.core.frame_context import ElementHandle, FrameContext, Gone, send, supply_toolkit

# The browser announces a navigation a moment before its request can be seen.
_ANNOUNCEMENT_SECONDS = 2
_DETACH_SECONDS = 3


class Tab:
    def __init__(
        self, page: Page, on_event: Callable[[], None], on_popup: Callable[[], None], frame_ids: set[str] | None = None
    ) -> None:
        """`frame_ids` gathers the protocol's ids of its frames, by which the gate knows their requests."""
        self._frame_ids = set() if frame_ids is None else frame_ids
        self.page = page
        self.crashed = False
        self.is_hung = False
        self.opened_since = 0.0
        """When the action that opened it began."""
        self._on_event, self._on_popup = on_event, on_popup
        self._session: CDPSession | None = None
        self._frame_id = ""
        self._top: FrameContext | None = None
        self._remote_frames: dict[Frame, CDPSession] = {}
        self._announced: dict[str, float] = {}
        self._entering = asyncio.Lock()
        self._sockets: set[WebSocket] = set()
        self._leaving_sockets: set[WebSocket] = set()
        self.was_loaded_unseen = page.url.startswith("http")
        page.on("websocket", self._on_socket)
        page.on("request", self._on_request)
        page.on("domcontentloaded", self._on_document)

    async def detach(self) -> None:
        """From a page that stays open."""
        self.page.remove_listener("websocket", self._on_socket)
        self.page.remove_listener("request", self._on_request)
        self.page.remove_listener("domcontentloaded", self._on_document)
        sessions = filter(None, (self._session, *self._remote_frames.values()))
        await BackgroundTasks().attempt(asyncio.gather(*(each.detach() for each in sessions)), _DETACH_SECONDS)

    def _on_socket(self, socket: WebSocket) -> None:
        self._sockets.add(socket)
        socket.on("close", lambda _: self._sockets.discard(socket))

    def _on_request(self, request: Request) -> None:
        if self._sockets and request.is_navigation_request() and request.frame.parent_frame is None:
            self._leaving_sockets = set(self._sockets)

    def _on_document(self, _: Page) -> None:
        """No socket reports that it has ended with its document."""
        self._sockets -= self._leaving_sockets
        self.was_loaded_unseen = False

    @property
    def may_have_socket(self) -> bool:
        return bool(self._sockets) or self.was_loaded_unseen

    @property
    def is_leaving(self) -> bool:
        """Whether some frame has said that it is about to navigate."""
        return any(time.monotonic() < until for until in self._announced.values())

    async def session(self) -> CDPSession:
        if self._session is None:
            session = await self._attach(self.page)
            await supply_toolkit(session)
            self._frame_id = (await send(session, "Page.getFrameTree"))["frameTree"]["frame"]["id"]
            self._frame_ids.add(self._frame_id)
            self._session = session
        return self._session

    async def send(self, method: str, **params: Any) -> dict[str, Any]:
        return await send(await self.session(), method, **params)

    async def title(self) -> str:
        """As the browser knows it, so that a busy tab need not answer."""
        return str((await self.send("Target.getTargetInfo"))["targetInfo"]["title"])

    async def quick_picture(self) -> bytes:
        """A PNG of the viewport, which is hardly compressed."""
        return base64.b64decode(
            (await self.send("Page.captureScreenshot", format="png", optimizeForSpeed=True))["data"]
        )

    async def top(self) -> FrameContext:
        async with self._entering:
            if self._top is None or self._top.is_gone:
                session = await self.session()
                self._top = await FrameContext.enter(session, self._frame_id, None)
            return self._top

    async def inside(self, iframe: ElementHandle) -> FrameContext:
        """The document of an iframe element, of whatever origin."""
        parent = iframe.frame
        known = parent.children.get(iframe.handle)
        if known and not known.is_gone:
            return known
        node = await parent.remote_object(iframe.handle)
        frame_id = (await send(parent.session, "DOM.describeNode", objectId=node))["node"].get("frameId", "")
        self._frame_ids.add(frame_id)
        try:
            frame = await FrameContext.enter(parent.session, frame_id, iframe)
        except Gone:
            frame = await self._enter_remote(frame_id, iframe)
        parent.children[iframe.handle] = frame
        return frame

    async def shown_frames(self, frame: FrameContext, iframes: list[dict[str, Any]]) -> list[FrameContext]:
        """The documents of those of js/locate/find.js's `framesIn` that can be seen and read."""
        frames = []
        for iframe in iframes:
            if not iframe["unseen"]:
                with contextlib.suppress(Gone):
                    frames.append(await self.inside(frame.element(iframe["id"])))
        return frames

    async def session_of(self, frame: Frame) -> CDPSession:
        """Raises `Gone` unless the frame lives in a process of its own."""
        async with self._entering:
            if frame not in self._remote_frames:
                self._remote_frames[frame] = await self._attach(frame)
            return self._remote_frames[frame]

    async def _enter_remote(self, frame_id: str, owner: ElementHandle) -> FrameContext:
        """A frame of another site lives in another process, which needs a session of its own."""
        async with self._entering:
            frames = [frame for frame in self.page.frames if frame.parent_frame]
            self._remote_frames = {frame: known for frame, known in self._remote_frames.items() if frame in frames}
            for frame in sorted(frames, key=lambda frame: frame not in self._remote_frames):
                with contextlib.suppress(Gone):
                    if frame not in self._remote_frames:
                        self._remote_frames[frame] = await self._attach(frame)
                    return await FrameContext.enter(self._remote_frames[frame], frame_id, owner)
        raise Gone("the frame has no document yet")

    async def _attach(self, target: Page | Frame) -> CDPSession:
        try:
            session = await self.page.context.new_cdp_session(target)
        except Error as error:
            raise Gone(error.message) from error
        session.on("Page.frameRequestedNavigation", self._announce)
        session.on("Page.frameAttached", lambda event: self._frame_ids.add(event["frameId"]))
        session.on("Page.frameNavigated", self._arrive)
        session.on("Page.windowOpen", lambda _: self._on_popup())
        for ending in ("frameStoppedLoading", "navigatedWithinDocument", "frameDetached"):
            session.on(f"Page.{ending}", lambda event: self._withdraw(event["frameId"]))
        if isinstance(target, Frame):
            session.on("close", lambda _: self._detach(target))
        await send(session, "Page.enable")
        return session

    def _detach(self, frame: Frame) -> None:
        self._remote_frames.pop(frame, None)

    def _announce(self, event: dict[str, Any]) -> None:
        if event["disposition"] == "currentTab" and event["url"].startswith(("http", "file", "blob", "about")):
            self._announced[event["frameId"]] = time.monotonic() + _ANNOUNCEMENT_SECONDS

    def _arrive(self, event: dict[str, Any]) -> None:
        frame_id = event["frame"]["id"]
        frames = [self._top] if self._top else []
        for frame in frames:
            frame.is_gone |= frame.frame_id == frame_id
            frames += frame.children.values()
        self._withdraw(frame_id)

    def _withdraw(self, frame_id: str) -> None:
        self._announced.pop(frame_id, None)
        self._on_event()
