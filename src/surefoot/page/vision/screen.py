"""The pixels of the viewport, and where an element of any frame is among them."""

import time
from dataclasses import dataclass

from surefoot.page.core.frame_context import ElementHandle, FrameContext, send
from surefoot.page.core.step_context import StepContext
from surefoot.pixels import images
from surefoot.pixels.screen import Screen
from surefoot.vocabulary.geometry import Box, Point

# Longer than the pause between the frames of a slow animation or a remote screen.
_STILL_SECONDS = 0.12
_EVERYWHERE = Box(-1e9, -1e9, 1e9, 1e9)


@dataclass(frozen=True)
class Mapping:
    """From a frame's own points to the screen's."""

    left: float = 0
    top: float = 0
    scale: float = 1
    shown: Box = _EVERYWHERE

    def outward(self, box: Box) -> Box:
        return box.scaled(self.scale).moved(self.left, self.top)

    def inward(self, point: Point) -> Point:
        return (point[0] - self.left) / self.scale, (point[1] - self.top) / self.scale


@dataclass(frozen=True)
class ScreenPlacement:
    box: Box
    shown: Box
    """The part that is on the screen now."""
    mapping: Mapping


async def snap(ctx: StepContext) -> Screen:
    image = images.decode(await ctx.tab.quick_picture())
    width, _ = await (await ctx.tab.top()).call("screenSize")
    return Screen(image, round(image.width / width, 2))


async def at_rest(ctx: StepContext, area: Box | None, most: float, first: Screen | None = None) -> Screen:
    """The screen once the area has stopped changing, or after `most` seconds of an endless animation."""
    last, deadline = first or await snap(ctx), time.monotonic() + most
    still_since = time.monotonic()
    while True:
        await ctx.window.next_change()
        taken = time.monotonic()
        now = await snap(ctx)
        if last.change_to(now, area):
            still_since = time.monotonic()
        if taken - still_since > _STILL_SECONDS or time.monotonic() > deadline:
            return now
        last = now


async def mapping_of(frame: FrameContext) -> Mapping:
    if frame.owner is None:
        return Mapping()
    outer, own = await mapping_of(frame.owner.frame), await frame.owner.call("mappingOf")
    left, top, _, _ = outer.outward(Box.around((own["left"], own["top"]), 0))
    return Mapping(left, top, outer.scale * own["scale"], outer.outward(Box(*own["shown"])).overlap(outer.shown))


async def placement_of(element: ElementHandle) -> ScreenPlacement:
    mapping, place = await mapping_of(element.frame), await element.call("screenPlaceOf")
    box, shown = (mapping.outward(Box(*place[key])) for key in ("box", "shown"))
    return ScreenPlacement(box, shown.overlap(mapping.shown), mapping)


async def scroll_to(element: ElementHandle, part: Box) -> ScreenPlacement:
    """Brings a part of the element on screen, through panes and frames. The part is measured from its corner."""
    placement = await placement_of(element)
    if placement.shown.encloses(part.moved(*placement.box[:2])):
        return placement
    own = part.scaled(1 / placement.mapping.scale)
    await send(
        element.frame.session,
        "DOM.scrollIntoViewIfNeeded",
        objectId=await element.frame.remote_object(element.handle),
        rect={"x": own.left, "y": own.top, "width": own.width, "height": own.height},
    )
    for each in with_frames_around(element):
        await each.frame.call("nextPaint")
    return await placement_of(element)


def with_frames_around(element: ElementHandle) -> list[ElementHandle]:
    return [element, *(with_frames_around(element.frame.owner) if element.frame.owner else ())]
