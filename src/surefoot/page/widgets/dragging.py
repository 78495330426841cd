"""Drag and drop, by real mouse input. js/widgets/drag.js knows the items of a list."""

import contextlib

from surefoot.page.core.activity import page_time
from surefoot.page.core.frame_context import ElementHandle, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.input.pointer import Spot, aim, arm, disarm, on_screen
from surefoot.page.locate.search import locate, with_target
from surefoot.page.wait.retry import NotYet
from surefoot.page.wait.settle import settle
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.geometry import Point
from surefoot.vocabulary.targets import Target

_START_PIXELS = 8


async def press_on(ctx: StepContext, element: ElementHandle, spot: Spot) -> None:
    """Presses the button and holds it."""
    mouse = ctx.tab.page.mouse
    await mouse.move(*spot.screen)
    await ctx.prepare_input(element, spot.screen)
    guarded = await arm(element, spot)
    await mouse.down()
    landed, stray = await disarm(guarded)
    if stray or not landed:
        await mouse.move(0, 0)
        await mouse.up()
        raise NotYet("covered", f"{element.what} moved under the pointer")
    ctx.count_input()


async def drag(ctx: StepContext, source: Target, destination: Target) -> None:
    # Playwright's mouse also carries the browser's own drag and drop, which raw input events do not.
    mouse = ctx.tab.page.mouse
    await with_target(ctx, destination, "click", lambda element: aim(element, must_work=False))

    async def pick_up(element: ElementHandle) -> tuple[ElementHandle, ElementHandle, Point, Point | None]:
        place = await locate(ctx, destination, "click")
        ctx.begin_action()
        grip = element.part(await element.call("gripOf"))
        spot = await aim(grip)
        # Measured first, since the list rearranges itself during the drag.
        end = await _drop_point(element, place, spot.screen)
        await element.call("noteOrder", place if place.frame is element.frame else None)
        if place.frame is not element.frame:
            await place.call("noteOrder", None)
        await press_on(ctx, grip, spot)
        return element, place, spot.screen, end

    element, place, (x, y), end = await with_target(ctx, source, "click", pick_up)
    try:
        await mouse.move(x + _START_PIXELS, y + _START_PIXELS / 2, steps=3)
        await _let_items_slide(ctx, element)
        end_x, end_y = end or (await aim(place, must_work=False)).screen
    except Refusal:
        await ctx.tab.page.keyboard.press("Escape")
        await mouse.up()
        raise
    await mouse.move(end_x, end_y, steps=4)
    for nudge in (1, 0):
        await _let_items_slide(ctx, element)
        await mouse.move(end_x + nudge, end_y)
    await _let_items_slide(ctx, element)
    with contextlib.suppress(Gone):
        await element.frame.call("noteBeforeDrop")
    dropped_at = page_time()
    await mouse.up()
    await settle(ctx)
    await _read_back(ctx, element, place, dropped_at)


async def _let_items_slide(ctx: StepContext, element: ElementHandle) -> None:
    """Sortable lists ignore the pointer while their items slide. What the pick-up began lasts until the drop."""
    with contextlib.suppress(Gone):
        await element.frame.call("itemsAtRest")
    ctx.clock.restart()


async def _read_back(ctx: StepContext, element: ElementHandle, place: ElementHandle, dropped_at: float) -> None:
    with contextlib.suppress(Gone):
        outcome = await element.frame.call("orderOutcome", place.frame is element.frame)
        if outcome and place.frame is not element.frame:
            outcome = await place.frame.call("orderOutcome", False)
        # A drop on a folder may show in nothing but a request.
        was_sent = any(each.is_call or each.is_navigation for each in ctx.activity.since(dropped_at))
        if outcome == "misplaced" or (outcome == "unmoved" and not was_sent):
            raise Refusal("rejected", f"{element.what} did not move to the place of {place.what}")


async def _drop_point(element: ElementHandle, place: ElementHandle, start: Point) -> Point | None:
    """On a like item, a little past its middle, where lists swap; None if it is not on screen yet."""
    own, box = await element.call("itemBox"), await place.call("itemBox")
    free = await place.call("freePoints", 1)
    if not free:
        return None
    width, height = box["right"] - box["left"], box["bottom"] - box["top"]
    with contextlib.suppress(NotYet):
        if place.frame is element.frame and (below := await place.call("spotUnder", element)):
            return (await on_screen(place, [below])).screen
        spot = await on_screen(place, free)
        if height > 2 * (own["bottom"] - own["top"]):
            return spot.screen
        shift_x, shift_y = spot.screen[0] - spot.local[0], spot.screen[1] - spot.local[1]
        x, y = box["left"] + width / 2 + shift_x, box["top"] + height / 2 + shift_y
        if abs(box["left"] - own["left"]) < width / 2:
            return start[0], y + (height if y > start[1] else -height) / 4
        if abs(y - start[1]) > height / 2:
            # It comes from another list, and goes in before the item.
            return x, y - height / 4
        return x + (width if x > start[0] else -width) / 4, y
    return None
