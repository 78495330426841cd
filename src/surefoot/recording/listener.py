"""Puts js/recorder/recorder.js into every document of one tab, and enters its events in the timeline."""

import asyncio
import contextlib
import json
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import CDPSession, Frame

from surefoot.page.core.frame_context import Gone, send
from surefoot.page.core.tab import Tab
from surefoot.page.core.window import Window
from surefoot.page.scripts import recorder, script_watch
from surefoot.recording import frames
from surefoot.recording.moves import ElementNames, Move
from surefoot.recording.navigation import NavigationTracker
from surefoot.recording.timeline import Timeline
from surefoot.vocabulary.page_content import VisibleText
from surefoot.vocabulary.results import Dialog

_WORLD = "surefoot"
_BINDING = "surefootTell"


@dataclass
class RecorderState:
    """What the listeners of all tabs have in common."""

    window: Window
    start: Callable[[Coroutine[Any, Any, None]], None]
    """Does something in the background, to be awaited before the flow is written."""
    sync_pages: Callable[[], None]
    finish: Callable[[], None]
    timeline: Timeline = field(default_factory=Timeline)
    state: dict[str, Any] = field(default_factory=dict)
    """For js/recorder/channel.js's `recording`."""
    one_search: asyncio.Lock = field(default_factory=asyncio.Lock)


@dataclass(eq=False)
class _Document:
    session: CDPSession
    context: int
    frame_id: str
    origin: str
    moves: dict[int, Move] = field(default_factory=dict)
    namings: dict[str, ElementNames] = field(default_factory=dict)

    async def call(self, name: str, *arguments: dict[str, Any]) -> dict[str, Any]:
        reply = await send(
            self.session,
            "Runtime.callFunctionOn",
            functionDeclaration="(name, ...given) => globalThis.surefootRecorder?.[name](...given)",
            executionContextId=self.context,
            arguments=[{"value": name}, *arguments],
        )
        return dict(reply["result"])


class TabListener:
    def __init__(self, shared: RecorderState, number: int, tab: Tab) -> None:
        self.number, self.tab = number, tab
        self.closes_itself = False
        self._shared, self._timeline = shared, shared.timeline
        self._documents: dict[tuple[CDPSession, int], _Document] = {}
        self._sessions: set[CDPSession] = set()
        self._origins: dict[str, str] = {}
        self._dialog: dict[str, Any] = {}

    async def begin(self) -> None:
        session = await self.tab.session()
        self._frame_id = (await send(session, "Page.getFrameTree"))["frameTree"]["frame"]["id"]
        navigation = self._navigation = NavigationTracker(self._timeline, self.number, self.tab, self._frame_id)
        session.on("Page.frameRequestedNavigation", navigation.on_request)
        session.on("Page.frameStartedNavigating", navigation.on_start)
        session.on("Page.frameStoppedLoading", navigation.on_stop)
        session.on("Page.javascriptDialogOpening", lambda event: self._dialog.update(event))
        session.on("Page.javascriptDialogClosed", self._on_answer)
        self.tab.page.on("framenavigated", self._on_arrival)
        watch = send(session, "Page.addScriptToEvaluateOnNewDocument", source=script_watch(), runImmediately=True)
        await asyncio.gather(watch, self._listen_on(session))
        for frame in self.tab.page.frames[1:]:
            self._on_arrival(frame)

    async def sync(self) -> None:
        await asyncio.gather(*map(self._sync, list(self._documents.values())))

    async def _sync(self, document: _Document) -> None:
        with contextlib.suppress(Gone):
            await document.call("follow", {"value": self._shared.state})

    async def _listen_on(self, session: CDPSession) -> None:
        if session in self._sessions:
            return
        self._sessions.add(session)
        session.on("Runtime.executionContextCreated", lambda event: self._on_context(session, event["context"]))
        session.on("Runtime.executionContextDestroyed", lambda event: self._drop(session, event["executionContextId"]))
        session.on("Runtime.executionContextsCleared", lambda _: self._drop(session))
        session.on("close", lambda _: self._drop(session))
        session.on("Runtime.bindingCalled", lambda event: self._on_message(session, event))
        session.on("Page.fileChooserOpened", lambda event: self._shared.start(self._await_files(session, event)))
        await asyncio.gather(
            send(session, "Page.enable", enableFileChooserOpenedEvent=True),
            send(session, "Runtime.enable"),
            # Only in that world, which is what keeps a page from reporting steps that nobody took.
            send(session, "Runtime.addBinding", name=_BINDING, executionContextName=_WORLD),
            send(
                session,
                "Page.addScriptToEvaluateOnNewDocument",
                source=recorder(),
                worldName=_WORLD,
                runImmediately=True,
            ),
        )

    def _on_arrival(self, frame: Frame) -> None:
        async def follow() -> None:
            await self._listen_on(await self.tab.session_of(frame))

        if frame.parent_frame:
            self._shared.start(follow())
        elif self.number in self._timeline.urls:
            self._timeline.urls[self.number] = frame.url
            self._shared.start(self._navigation.on_arrival())

    def _on_context(self, session: CDPSession, context: dict[str, Any]) -> None:
        frame_id = context.get("auxData", {}).get("frameId", "")
        if context.get("auxData", {}).get("isDefault"):
            self._origins[frame_id] = context["origin"]
        elif context["name"] == _WORLD:
            origin = self._origins.get(frame_id, "")
            self._documents[session, context["id"]] = _Document(session, context["id"], frame_id, origin)

    def _drop(self, session: CDPSession, context: int | None = None) -> None:
        for key in [key for key in self._documents if key[0] is session and context in (None, key[1])]:
            self._timeline.forget(self.number, self._documents.pop(key))

    def _on_message(self, session: CDPSession, event: dict[str, Any]) -> None:
        document = self._documents.get((session, event["executionContextId"]))
        if document is None or event["name"] != _BINDING:
            return
        payload, shared = json.loads(event["payload"]), self._shared
        match payload.pop("type"):
            case "move":
                self._on_move(document, payload)
            case "says":
                self._timeline.set_text(self.number, document, VisibleText(**payload["saying"]))
            case "parsed":
                shared.start(self._on_parsed(document))
            case "mode":
                shared.state |= payload
                shared.sync_pages()
            case "traverse":
                self._navigation.on_traverse()
            case "traversing":
                self._navigation.on_script()
            case "closing":
                self.closes_itself = True
            case "finish":
                shared.finish()
            case "fault" if self._timeline.moves:
                caveat = f"may be followed by one that is missing: the recorder failed at a {payload['during']}"
                self._timeline.moves[-1].caveats.append(caveat)

    async def _on_parsed(self, document: _Document) -> None:
        with contextlib.suppress(Gone):
            if frame := await frames.frame_of(self.tab, document.frame_id):
                await frame.adopt_declared_roots()
        await self._sync(document)

    def _on_move(self, document: _Document, payload: dict[str, Any]) -> None:
        key, shared = payload.pop("key"), self._shared
        if key not in document.moves:
            if "at" not in payload:
                return
            document.moves[key] = self._timeline.begin(self.number)
            self._timeline.set_start(payload.pop("at") - shared.window.context.requests.skew)
        move = document.moves[key]
        # A field is reported again at each key, under the same naming.
        namings = {side: json.dumps(payload[side]) for side in ("target", "to") if payload.get(side)}
        known = {
            side: document.namings[f"{key}{text}"]
            for side, text in namings.items()
            if f"{key}{text}" in document.namings
        }
        move.amend(payload | {"frame_url": document.origin})
        for side, text in namings.items():
            if side in known:
                setattr(move, side, known[side])
                continue
            naming = document.namings[f"{key}{text}"] = getattr(move, side)
            if len(self.tab.page.frames) > 1:
                shared.start(self._check_frames(document, naming))
        self._timeline.extend_reaction()
        if move.verb == "upload" and move.value:
            shared.start(self._find_paths(document, key, move))
        if "value" in payload or shared.state.get("message"):
            shared.state["message"] = ""
            shared.sync_pages()

    async def _check_frames(self, document: _Document, naming: ElementNames) -> None:
        frame_id = document.frame_id
        async with self._shared.one_search:
            is_editor = naming.verb == "fill" and naming.control.role == "textbox"
            is_editor = is_editor and bool((await document.call("isEditor")).get("value"))
            if is_editor and (named := await frames.name_editor(self.tab, frame_id)):
                vars(naming).update(vars(named[0]))
                frame_id = named[1]
            if document in self._documents.values() or frame_id != self._frame_id:
                self._shared.window.switch_to(self.tab)
                await frames.drop_ambiguous(self._shared.window, naming, frame_id)

    async def _await_files(self, session: CDPSession, event: dict[str, Any]) -> None:
        for document in list(self._documents.values()):
            if (document.session, document.frame_id) == (session, event["frameId"]) and "backendNodeId" in event:
                found = await send(
                    session,
                    "DOM.resolveNode",
                    backendNodeId=event["backendNodeId"],
                    executionContextId=document.context,
                )
                await document.call("awaitFiles", {"objectId": found["object"]["objectId"]})

    async def _find_paths(self, document: _Document, key: int, move: Move) -> None:
        """A page knows only a file's name."""
        files = [await document.call("fileOfMove", {"value": key}, {"value": at}) for at in range(len(move.value))]
        infos = [await send(document.session, "DOM.getFileInfo", objectId=file["objectId"]) for file in files]
        move.paths = [info["path"] for info in infos if info["path"]]

    def _on_answer(self, event: dict[str, Any]) -> None:
        kind, effects = self._dialog.get("type", "alert"), self._timeline.effects
        effects.dialogs.append(Dialog(kind=kind, message=self._dialog.get("message", ""), accepted=event["result"]))
        if kind == "prompt" and event["result"]:
            effects.answer = event["userInput"]
        self._timeline.extend_reaction()
