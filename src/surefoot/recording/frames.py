"""What one frame cannot know about its own elements: twins in other frames, and the field that an editor serves."""

import contextlib
from typing import Any, cast

from surefoot.page.locating import Match, Verb, search
from surefoot.page.tab import Tab
from surefoot.page.window import Window
from surefoot.page.world import World, send
from surefoot.recording.moves import Naming
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target


async def world_of(tab: Tab, frame_id: str) -> World | None:
    worlds = [await tab.top()]
    for world in worlds:
        if world.frame_id == frame_id:
            return world
        worlds += await tab.shown_frames(world, await world.call("framesIn"))
    return None


async def name_editor(tab: Tab, frame_id: str) -> tuple[Naming, str] | None:
    """For a frame that is all editor, its field in the parent, and the parent's id."""
    world = await world_of(tab, frame_id)
    if world is None or world.owner is None:
        return None
    parent = world.owner.world
    told = await send(
        parent.session,
        "Runtime.callFunctionOn",
        functionDeclaration="(frame) => surefootRecorder.nameEditor(frame)",
        executionContextId=parent.context_id,
        arguments=[{"value": world.owner.handle}],
        returnByValue=True,
    )
    return Naming.told(told["result"]["value"]), parent.frame_id


async def rule_out_twins(window: Window, naming: Naming, frame_id: str) -> None:
    """Keeps the wordings that no other frame answers to. Raises `Gone` if the page has left meanwhile."""

    async def is_alone(target: Target, tier: float) -> bool:
        found = await search(window, target, cast(Verb, naming.verb))
        return not any(_rivals(match, frame_id, tier) for match in found.matches)

    alone = {target: tier for target, tier in naming.tiers.items() if await is_alone(target, tier)}
    if naming.tiers and not alone:
        target, tier = next(iter(naming.tiers.items()))
        for frame in await _names_of_frame(window.tab, frame_id):
            framed = Target.model_validate(target.written() | {"within": frame}, context={"refs": False})
            with contextlib.suppress(Refusal):
                one = (await search(window, framed, cast(Verb, naming.verb))).one()
                if (one.world.frame_id, one.handle) == (frame_id, naming.handle):
                    alone = alone or {framed: tier}
    naming.tiers, naming.has_twin = alone or naming.tiers, bool(naming.tiers and not alone)


def _rivals(match: Match, frame_id: str, tier: float) -> bool:
    return match.thing.world.frame_id != frame_id and not match.unseen and not match.behind and match.tier <= tier


async def _names_of_frame(tab: Tab, frame_id: str) -> list[dict[str, Any]]:
    world = await world_of(tab, frame_id)
    tries = (await world.owner.call("wordingsOf", "any"))["tries"] if world and world.owner else []
    return [each for each in tries if "within" not in each][:8]
