"""One document, as reached through an isolated world in which the page's own scripts cannot interfere."""

import asyncio
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import CDPSession, Error

from surefoot.page.scripts import READY_TOOLKIT, toolkit, toolkit_source
from surefoot.vocabulary.errors import Refusal

_NAME = "surefoot"
_CALL = "function (name, args, then) { return this.call(name, JSON.parse(args), JSON.parse(then)); }"

Query = tuple[Any, ...]
"""A command's name and its arguments."""
SOLE_MATCH = {"soleMatch": True}
"""In an ask that follows `find`, the one thing that it has found."""


class Gone(Exception):
    """The element, its document or its tab no longer exists."""


class ScriptFailure(Refusal):
    """Surefoot's own code threw in the page."""

    def __init__(self, details: dict[str, Any]) -> None:
        cause = details.get("exception", {}).get("description") or details.get("text", "")
        super().__init__("crashed", f"Surefoot could not read this page: {' '.join(cause.split()[:40])}")


async def send(session: CDPSession, method: str, **params: Any) -> dict[str, Any]:
    try:
        reply: dict[str, Any] = await session.send(method, params)
    except Error as error:
        raise Gone(error.message) from error
    if "exceptionDetails" in reply:
        raise ScriptFailure(reply["exceptionDetails"])
    return reply


async def supply_toolkit(session: CDPSession) -> None:
    """For all later documents of a session. Sending it to each takes longer than most steps."""
    await send(session, "Page.addScriptToEvaluateOnNewDocument", source=toolkit_source(), worldName=_NAME)


@dataclass(eq=False)
class FrameContext:
    session: CDPSession
    frame_id: str
    context_id: int
    api: str
    owner: "ElementHandle | None"
    """The frame element in the parent document."""
    children: "dict[int, FrameContext]" = field(default_factory=dict)
    is_gone: bool = False
    _scanned: bool = False
    _ahead: list[tuple[list[Any], Any]] = field(default_factory=list)

    @classmethod
    async def enter(cls, session: CDPSession, frame_id: str, owner: "ElementHandle | None") -> "FrameContext":
        created = await send(session, "Page.createIsolatedWorld", frameId=frame_id, worldName=_NAME)
        context_id = created["executionContextId"]
        loaded = await send(session, "Runtime.evaluate", expression=READY_TOOLKIT, contextId=context_id)
        if "objectId" not in loaded["result"]:
            loaded = await send(session, "Runtime.evaluate", expression=toolkit(), contextId=context_id)
        return cls(session, frame_id, context_id, loaded["result"]["objectId"], owner)

    async def call(self, command: str, *args: Any, then: Sequence[Query] = ()) -> Any:
        """Runs one of api.js's commands.

        `then` is what the caller expects to ask next, none of which may change the page; prefetch.js answers it in
        the same round trip. Each such answer serves one call, and only until the event loop next has a turn.
        """
        packed = _packed(args)
        wanted = [command, *json.loads(packed)] if self._ahead else None
        for at, (ask, _) in enumerate(self._ahead):
            if ask == wanted:
                return self._ahead.pop(at)[1]
        self.forget_answers()
        arguments = [{"value": each} for each in (command, packed, _packed(then))]
        answer = json.loads((await self._on_api(_CALL, arguments, awaitPromise=True))["value"])
        if ahead := answer.get("ahead"):
            self._ahead = ahead
            asyncio.get_running_loop().call_soon(self.forget_answers)
        if "detached" in answer:
            raise Gone("the element has left the page")
        if "selector" in answer:
            raise Refusal("invalid", f"css: {answer['selector'].rpartition(': ')[2]}")
        return answer.get("value")

    def forget_answers(self) -> None:
        self._ahead = []

    async def remote_object(self, handle: int) -> str:
        try:
            held = await self._on_api("function (handle) { return this.held(handle); }", [{"value": handle}])
        except ScriptFailure as failure:
            raise Gone("the element has left the page") from failure
        return str(held["objectId"])

    async def adopt_declared_roots(self, *, again: bool = False) -> None:
        """Closed shadow roots written in the markup pass no script, so only the protocol can find them."""
        if self._scanned and not again:
            return
        self._scanned = True
        root = (await self._on_api("function () { return document; }", []))["objectId"]
        markup = await send(self.session, "DOM.getOuterHTML", objectId=root, includeShadowDOM=True)
        if 'shadowrootmode="closed"' not in markup["outerHTML"]:
            return
        tree = await send(self.session, "DOM.describeNode", objectId=root, depth=-1, pierce=True)
        for node in _closed_roots(tree["node"]):
            found = await send(self.session, "DOM.resolveNode", backendNodeId=node, executionContextId=self.context_id)
            await self._on_api("function (root) { this.adopt(root); }", [{"objectId": found["object"]["objectId"]}])

    def with_frames_inside(self) -> "list[FrameContext]":
        """Those that have been entered, which are the visible ones."""
        inside = [each for child in self.children.values() if not child.is_gone for each in child.with_frames_inside()]
        return [self, *inside]

    def element(self, handle: int, what: str = "") -> "ElementHandle":
        return ElementHandle(self, handle, what)

    async def _on_api(self, function: str, arguments: list[dict[str, Any]], **options: Any) -> dict[str, Any]:
        try:
            reply = await send(
                self.session,
                "Runtime.callFunctionOn",
                objectId=self.api,
                functionDeclaration=function,
                arguments=arguments,
                **options,
            )
        except Gone:
            self.is_gone = True
            raise
        result: dict[str, Any] = reply["result"]
        return result


@dataclass(frozen=True)
class ElementHandle:
    """An element, and how to call it in a message."""

    frame: FrameContext
    handle: int
    what: str = field(default="", compare=False)

    async def call(self, command: str, *args: Any, then: Sequence[Query] = ()) -> Any:
        return await self.frame.call(command, self, *args, then=then)

    async def has_left(self) -> bool:
        try:
            await self.call("stateOf")
        except Gone:
            return True
        return False

    def part(self, handle: int, what: str | None = None) -> "ElementHandle":
        """Another element of the same document, by default under the same name."""
        return ElementHandle(self.frame, handle, what or self.what)


def _packed(values: Sequence[Any]) -> str:
    return json.dumps(values, default=lambda element: {"element": element.handle})


def _closed_roots(top: dict[str, Any]) -> Iterator[int]:
    stack = [top]
    while stack:
        node = stack.pop()
        if node.get("shadowRootType") == "closed":
            yield node["backendNodeId"]
        stack += [*node.get("children", []), *node.get("shadowRoots", [])]
