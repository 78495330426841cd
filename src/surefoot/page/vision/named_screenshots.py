"""Screenshots that coordinates can belong to, and the test of whether a point of one still shows the same."""

from dataclasses import dataclass
from pathlib import PurePath

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.shot import Shot
from surefoot.page.core.step_context import StepContext
from surefoot.page.vision.screen import mapping_of, snap
from surefoot.page.vision.surfaces import Surface, for_a_person, in_context, surface_from
from surefoot.pixels import images
from surefoot.pixels.screen import Screen
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.geometry import Box, Point
from surefoot.vocabulary.targets import Target, quoted

_MOST_KEPT = 8
_AROUND, _ALONG_ROW, _ROW_HEIGHT = 48, 320, 12


@dataclass(frozen=True)
class PointHit:
    """What is at a point."""

    hit: ElementHandle
    meant: ElementHandle
    """The control that the hit is a part of."""
    local: Point
    off: str
    surface: Surface | None
    row: Box | None


async def take_shot(ctx: StepContext, name: str) -> Shot:
    top = await ctx.tab.top()
    frames = [top]
    for frame in frames:
        frames += await ctx.tab.shown_frames(frame, await frame.call("noteScrollState", name, _MOST_KEPT))
    viewport, png = Box(0, 0, *await top.call("screenSize")), await ctx.tab.quick_picture()
    shots = ctx.vision.shots
    shots.pop(name, None)
    shots[name] = Shot(name, top, ctx.url, png, viewport, viewport, images.size_of(png))
    for old in list(shots)[:-_MOST_KEPT]:
        del shots[old]
    return shots[name]


def shot_named_in(ctx: StepContext, target: Target) -> tuple[Shot, Point]:
    assert target.screenshot and target.x is not None and target.y is not None
    name = PurePath(target.screenshot).name
    if (shot := ctx.vision.shots.get(name)) is None:
        raise _stale(name, f"it is none of this browser's last {_MOST_KEPT} screenshots of the viewport")
    return shot, shot.on_screen(target.x, target.y, target.width)


async def require_fresh(ctx: StepContext, shot: Shot, point: Point, earlier: PointHit | None = None) -> PointHit:
    if await ctx.tab.top() is not shot.frame or ctx.url != shot.url:
        raise _stale(shot.name, "another page is shown now")
    hit_at_point = await _spot(ctx, shot, point)
    before, now = shot.screen(), await snap(ctx)
    if (earlier and earlier.hit != hit_at_point.hit) or before.change_to(now, Box.around(point, _AROUND)):
        raise _stale(shot.name, "the page has changed at that point")
    # One "Delete" looks like the next; what tells them apart is elsewhere in the row.
    reach = shot.viewport.width if _is_repeated(before, point) else _ALONG_ROW
    strip = Box.around(point, reach, _ROW_HEIGHT)
    if before.change_to(
        now,
        hit_at_point.row if hit_at_point.row and hit_at_point.row.height < 200 and not hit_at_point.surface else strip,
    ):
        raise _stale(shot.name, "the page has changed in the row of that point")
    return hit_at_point


async def require_unmoved(ctx: StepContext, shot: Shot, point: Point, earlier: PointHit) -> None:
    if (await _spot(ctx, shot, point)).hit != earlier.hit:
        raise _stale(shot.name, "the page has changed at that point")


async def _spot(ctx: StepContext, shot: Shot, point: Point) -> PointHit:
    frame = shot.frame
    while True:
        mapping = await mapping_of(frame)
        local = mapping.inward(point)
        if why := await frame.call("movedSince", shot.name, *local):
            raise _stale(shot.name, why)
        if (found := await frame.call("thingAt", *local)) is None:
            raise Refusal("not_found", f"nothing of the page is at that point of {shot.name}")
        if found["is_captcha"]:
            raise for_a_person(found["what"])
        if not found["is_frame"]:
            break
        frame = await ctx.tab.inside(frame.element(found["id"]))
    return PointHit(
        frame.element(found["id"], found["what"]),
        frame.element(found["meant"], found["what"]),
        local,
        found["off"],
        await in_context(surface_from(frame, found["surface"])) if found["surface"] else None,
        mapping.outward(Box(*found["row"])) if found["row"] else None,
    )


def _is_repeated(screen: Screen, point: Point) -> bool:
    """Whether something, and the same thing, is there and a little above or below."""
    patch = Box.around(point, 24, 8)
    own = screen.crop(patch)
    if screen.is_blank(patch):
        return False
    shifts = (sign * distance for distance in range(16, 160) for sign in (1, -1))
    return any(images.changed_part(own, screen.crop(patch.moved(0, shift))) is None for shift in shifts)


def _stale(name: str, why: str) -> Refusal:
    return Refusal("stale", f"the coordinates of {quoted(name)} are stale: {why}; take a new screenshot")
