"""Real mouse input at a place that is known by its pixels."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.step_context import StepContext
from surefoot.page.input import pointer
from surefoot.page.input.pointer import Button
from surefoot.page.locate.search import with_target
from surefoot.page.vision.pixel_targets import PixelTarget, PointerPosition, TextTarget
from surefoot.page.vision.redraw import ScreenBefore, reaction, self_changing_area
from surefoot.page.vision.screen import at_rest, placement_of, scroll_to
from surefoot.page.vision.surfaces import for_a_person, surfaces
from surefoot.page.wait.retry import NotYet, retry
from surefoot.page.widgets.dragging import press_on
from surefoot.pixels import layout
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.geometry import Box, Point
from surefoot.vocabulary.targets import Target

_MOST_TURNS, _HOVER_SECONDS = 40, 0.5
_MOVE_PIXELS, _MOST_MOVES = 10, 12
_WHEEL = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0), "top": (0, -4), "bottom": (0, 4)}


async def _arrive(
    ctx: StepContext, place: PixelTarget, *, must_work: bool = True
) -> tuple[PointerPosition, ScreenBefore]:
    """Whatever is slow comes first, so that the place is judged at the last moment."""
    landing = await place.approach(ctx, must_work=must_work)
    await ctx.prepare_input(landing.receiver, landing.spot.screen)
    landing = await place.approach(ctx, must_work=must_work)
    ctx.begin_action()
    await pointer.move_to(ctx, landing.spot.screen)
    # A hover highlight must not be mistaken for the effect of the press.
    await (
        at_rest(ctx, None, _HOVER_SECONDS)
        if isinstance(place, TextTarget)
        else landing.receiver.frame.call("nextPaint")
    )
    before = await ScreenBefore.now(ctx, await place.confirm(ctx))
    if isinstance(place, TextTarget) and await place.approach(ctx, must_work=must_work) != landing:
        raise NotYet("covered", f"{place.what} does not hold still")
    return landing, before


async def press(
    ctx: StepContext, place: PixelTarget, *, button: Button = "left", count: int = 1, modifiers: tuple[str, ...] = ()
) -> ScreenBefore:
    landing, before = await _arrive(ctx, place)
    ctx.begin_action()
    spot = replace(landing.spot, hears_hover=False)  # The pointer is there already.
    await pointer.click_at(ctx, landing.receiver, spot, button=button, count=count, modifiers=modifiers)
    ctx.vision.clicked = place.surface.element if place.surface else None
    return before


async def click(
    ctx: StepContext,
    place: PixelTarget,
    *,
    button: Button = "left",
    count: int = 1,
    modifiers: tuple[str, ...] = (),
    has_expect: bool,
) -> None:
    frame = place.surface.element.frame if place.surface else await ctx.tab.top()
    focus = await frame.call("keyboardHolder")
    # A canvas takes the focus wherever it is clicked, also on a button that is greyed out.
    is_button = isinstance(place, TextTarget) and layout.is_button(place.hit.surface_image.drawing, place.hit.label)
    clock = None
    if not has_expect and place.surface and not (state := ctx.vision.state_of(place.surface.element)).has_no_clock:
        clock = await self_changing_area(ctx)
        state.has_no_clock = clock is None
    before = await press(ctx, place, button=button, count=count, modifiers=modifiers)
    if clock:
        before = replace(before, restless=clock)
    if await reaction(ctx, before, awaits_change=not has_expect, caret_counts=not is_button):
        return
    if not has_expect and (is_button or await frame.call("keyboardHolder") == focus):
        raise _no_effect(f"the click on {place.what}")


async def hover(ctx: StepContext, place: PixelTarget) -> None:
    _, before = await _arrive(ctx, place, must_work=False)
    ctx.count_input()
    await reaction(ctx, before, awaits_change=False)


async def drag(
    ctx: StepContext, source: PixelTarget | ElementHandle, destination: PixelTarget | ElementHandle, *, has_expect: bool
) -> None:
    """With at least one end in pixels. Both must be on the screen at once."""
    mouse = ctx.tab.page.mouse

    async def point_of(end: PixelTarget | ElementHandle, *, must_work: bool) -> Point:
        if isinstance(end, ElementHandle):
            return (await pointer.aim(end, must_work=must_work)).screen
        return (await end.approach(ctx, must_work=must_work)).spot.screen

    async def pick_up() -> tuple[Point, Point, ScreenBefore]:
        await point_of(destination, must_work=False)
        start = await point_of(source, must_work=True)
        await ctx.prepare_input()
        end = await point_of(destination, must_work=False)
        if await point_of(source, must_work=True) != start:
            raise Refusal("hidden", f"{source.what} and {destination.what} do not fit on the screen together")
        if isinstance(destination, TextTarget):
            await destination.confirm(ctx)
        if isinstance(source, PixelTarget):
            landing, before = await _arrive(ctx, source)
        else:
            landing, before = PointerPosition(source, await pointer.point_at(ctx, source)), await ScreenBefore.now(ctx)
        await mouse.move(*landing.spot.screen)
        guarded = await pointer.arm(landing.receiver, landing.spot)
        ctx.begin_action()
        await mouse.down()
        landed, stray = await pointer.disarm(guarded)
        if stray or not landed:
            await mouse.up()
            raise Refusal("covered", f"{source.what} moved under the pointer")
        ctx.count_input()
        return landing.spot.screen, end, before

    (x, y), (end_x, end_y), before = await retry(ctx, pick_up)
    # A drawing that looks at the pointer once in a frame must see it pressed, on its way, and at the end.
    for share in (0, 0.1, 0.5, 1):
        await mouse.move(x + (end_x - x) * share, y + (end_y - y) * share, steps=3)
        await before.frame.call("nextPaint")
    await mouse.up()
    if not await reaction(ctx, before, awaits_change=not has_expect) and not has_expect:
        raise _no_effect(f"the drag of {source.what} to {destination.what}")


async def drag_along(ctx: StepContext, target: Target, path: Sequence[Point], *, has_expect: bool) -> None:
    """The points are measured from the element's top left corner. Only the first must be on the element."""
    mouse = ctx.tab.page.mouse

    async def pick_up(element: ElementHandle) -> tuple[str, list[Point], ScreenBefore]:
        if await element.call("isCaptcha"):
            raise for_a_person(element.what)
        await pointer.aim(element)
        placement = await placement_of(element)
        own = [(x * placement.mapping.scale, y * placement.mapping.scale) for x, y in path]
        size = Box(0, 0, placement.box.width, placement.box.height)
        if not size.has(own[0]):
            extent = f"{size.width:.0f} by {size.height:.0f} pixels"
            raise Refusal("invalid", f"the path starts outside {element.what}, which is {extent}")
        reach = functools.reduce(Box.joined, (Box.around(point, 1) for point in own))
        placement = await scroll_to(element, reach.overlap(size))
        points = [(placement.box.left + x, placement.box.top + y) for x, y in own]
        ctx.begin_action()
        spot = await pointer.on_screen(element, [placement.mapping.inward(points[0])])
        await mouse.move(*spot.screen)
        before = await ScreenBefore.now(ctx)
        if not all(map(before.screen.bounds.has, points)):
            raise Refusal("hidden", f"the path on {element.what} does not fit on the screen")
        await press_on(ctx, element, spot)
        return element.what, points, before

    what, points, before = await with_target(ctx, target, "click", pick_up)
    try:
        for start, end in itertools.pairwise(points):
            await mouse.move(*end, steps=min(_MOST_MOVES, math.ceil(math.dist(start, end) / _MOVE_PIXELS) or 1))
            await before.frame.call("nextPaint")
            ctx.clock.restart()
    finally:
        await mouse.up()
    if not await reaction(ctx, before, awaits_change=not has_expect) and not has_expect:
        raise _no_effect(f"the drag on {what}")


async def wheel(ctx: StepContext, direction: str, over: PixelTarget | None) -> bool:
    """Over a place, or else over the surface that is the application. Whether anything moved."""
    surface = over.surface if over else next((each for each in await surfaces(ctx) if each.is_main), None)
    if surface is None and over is None:
        return False
    shown = (await placement_of(surface.element)).shown if surface else (await ScreenBefore.now(ctx)).screen.bounds
    x, y = (await _arrive(ctx, over, must_work=False))[0].spot.screen if over else shown.centre
    await pointer.move_to(ctx, (x, y))
    across, down = _WHEEL[direction]
    for turn in range(_MOST_TURNS if abs(down) > 1 else 1):
        before = await ScreenBefore.now(ctx)
        ctx.begin_action()
        await ctx.about_to_send()
        distance = {"deltaX": across * shown.width * 0.7, "deltaY": down * shown.height * 0.7}
        await ctx.tab.send("Input.dispatchMouseEvent", type="mouseWheel", x=x, y=y, **distance)
        if not await reaction(ctx, before):
            return turn > 0
    return True


def _no_effect(deed: str) -> Refusal:
    advice = 'if it is slow or shows nothing, give the step an "expect"'
    return Refusal(
        "rejected",
        f"{deed} was made, but shows no effect: a fresh screenshot has no change, and no request was seen; {advice}",
    )
