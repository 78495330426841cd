"""Putting a captured moment back into a tab. js/snapshot/restore-dom.js builds each document."""

from collections.abc import Iterable
from typing import Any

from surefoot.page.core.frame_context import ElementHandle, FrameContext, send
from surefoot.page.core.tab import Tab


async def restore(tab: Tab, documents: list[dict[str, Any]]) -> ElementHandle | None:
    """Gives the element that the capture marks, if any."""
    meant = None
    iframes: dict[tuple[int, ...], ElementHandle] = {}
    frames: list[tuple[FrameContext, dict[str, Any]]] = []
    states: list[tuple[ElementHandle, list[str]]] = []
    for number, document in enumerate(documents):
        iframe = iframes.pop(tuple(document["frame"] or ()), None)
        if number and iframe is None:
            continue
        frame = await (tab.inside(iframe) if iframe else tab.top())
        for index, handle in await frame.call("restoreDom", document):
            node, element = document["nodes"][index], frame.element(handle)
            meant = element if node.get("meant") else meant
            states += [(element, node["states"])] if node.get("states") else []
            iframes |= {(number, index): element} if node["tag"] in ("iframe", "frame") else {}
        frames.append((frame, document))
    await force_states(states)
    for frame, document in frames:
        await frame.call("finishRestore", document["scroll"])
    for iframe in iframes.values():
        await iframe.call("markUnread")
    return meant


async def force_states(states: Iterable[tuple[ElementHandle, list[str]]]) -> None:
    """Has style sheets take these elements as hovered, focused and so on. No event is sent."""
    prepared = set()
    for element, names in states:
        session = element.frame.session
        if session not in prepared:
            prepared.add(session)
            await send(session, "DOM.getDocument", depth=0)
            await send(session, "CSS.enable")
        node = await send(session, "DOM.requestNode", objectId=await element.frame.remote_object(element.handle))
        await send(session, "CSS.forcePseudoState", nodeId=node["nodeId"], forcedPseudoClasses=names)


async def release_states(frame: FrameContext) -> None:
    await send(frame.session, "CSS.disable")
    await send(frame.session, "DOM.disable")
