"""Putting a captured moment back into a tab. js/thawing.js builds each document."""

from collections.abc import Iterable
from typing import Any

from surefoot.page.tab import Tab
from surefoot.page.world import Thing, World, send


async def restore(tab: Tab, documents: list[dict[str, Any]]) -> Thing | None:
    """Gives the element that the capture marks, if any."""
    meant = None
    frames: dict[tuple[int, ...], Thing] = {}
    worlds: list[tuple[World, dict[str, Any]]] = []
    states: list[tuple[Thing, list[str]]] = []
    for number, document in enumerate(documents):
        frame = frames.pop(tuple(document["frame"] or ()), None)
        if number and frame is None:
            continue
        world = await (tab.inside(frame) if frame else tab.top())
        for index, handle in await world.call("thaw", document):
            node, thing = document["nodes"][index], world.thing(handle)
            meant = thing if node.get("meant") else meant
            states += [(thing, node["states"])] if node.get("states") else []
            frames |= {(number, index): thing} if node["tag"] in ("iframe", "frame") else {}
        worlds.append((world, document))
    await force_states(states)
    for world, document in worlds:
        await world.call("finishThaw", document["scroll"])
    for frame in frames.values():
        await frame.call("markUnread")
    return meant


async def force_states(states: Iterable[tuple[Thing, list[str]]]) -> None:
    """Has style sheets take these elements as hovered, focused and so on. No event is sent."""
    prepared = set()
    for thing, names in states:
        session = thing.world.session
        if session not in prepared:
            prepared.add(session)
            await send(session, "DOM.getDocument", depth=0)
            await send(session, "CSS.enable")
        node = await send(session, "DOM.requestNode", objectId=await thing.world.remote_object(thing.handle))
        await send(session, "CSS.forcePseudoState", nodeId=node["nodeId"], forcedPseudoClasses=names)


async def release_states(world: World) -> None:
    await send(world.session, "CSS.disable")
    await send(world.session, "DOM.disable")
