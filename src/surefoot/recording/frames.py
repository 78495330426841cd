"""What a frame cannot know of its elements: duplicates in other frames, and the field that an editor serves."""

import contextlib
from typing import Any, cast

from surefoot.page.core.frame_context import FrameContext, send
from surefoot.page.core.step_context import StepContext
from surefoot.page.core.tab import Tab
from surefoot.page.core.window import Window
from surefoot.page.locate.search import Match, search
from surefoot.recording.moves import ElementNames
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target, Verb


async def frame_of(tab: Tab, frame_id: str) -> FrameContext | None:
    frames = [await tab.top()]
    for frame in frames:
        if frame.frame_id == frame_id:
            return frame
        frames += await tab.shown_frames(frame, await frame.call("framesIn"))
    return None


async def name_editor(tab: Tab, frame_id: str) -> tuple[ElementNames, str] | None:
    """For a frame that is all editor, its field in the parent, and the parent's id."""
    frame = await frame_of(tab, frame_id)
    if frame is None or frame.owner is None:
        return None
    parent = frame.owner.frame
    payload = await send(
        parent.session,
        "Runtime.callFunctionOn",
        functionDeclaration="(frame) => surefootRecorder.nameEditor(frame)",
        executionContextId=parent.context_id,
        arguments=[{"value": frame.owner.handle}],
        returnByValue=True,
    )
    return ElementNames.from_payload(payload["result"]["value"]), parent.frame_id


async def drop_ambiguous(window: Window, naming: ElementNames, frame_id: str) -> None:
    """Keeps the wordings that match nothing in another frame. Raises `Gone` if the page has left meanwhile."""

    async def is_alone(target: Target, tier: float) -> bool:
        found = await search(StepContext(window), target, cast(Verb, naming.verb))
        return not any(_rivals(match, frame_id, tier) for match in found.matches)

    alone = {target: tier for target, tier in naming.tiers.items() if await is_alone(target, tier)}
    if naming.tiers and not alone:
        target, tier = next(iter(naming.tiers.items()))
        for frame in await _names_of_frame(window.tab, frame_id):
            framed = Target.model_validate(target.written() | {"within": frame}, context={"refs": False})
            with contextlib.suppress(Refusal):
                one = (await search(StepContext(window), framed, cast(Verb, naming.verb))).one()
                if (one.frame.frame_id, one.handle) == (frame_id, naming.handle):
                    alone = alone or {framed: tier}
    naming.tiers, naming.is_ambiguous = alone or naming.tiers, bool(naming.tiers and not alone)


def _rivals(match: Match, frame_id: str, tier: float) -> bool:
    return match.element.frame.frame_id != frame_id and not match.unseen and not match.behind and match.tier <= tier


async def _names_of_frame(tab: Tab, frame_id: str) -> list[dict[str, Any]]:
    frame = await frame_of(tab, frame_id)
    tries = (await frame.owner.call("wordingsOf", "any"))["tries"] if frame and frame.owner else []
    return [each for each in tries if "within" not in each][:8]
