"""Drag and drop, by real mouse input."""

import contextlib

from surefoot.page.locating import locate, with_target
from surefoot.page.patience import NotYet
from surefoot.page.pointer import Point, aim, arm, disarm, on_screen
from surefoot.page.settling import settle
from surefoot.page.window import Window
from surefoot.page.world import Thing
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target

_START_PIXELS = 8


async def drag(window: Window, source: Target, destination: Target) -> None:
    # Playwright's mouse also carries the browser's own drag and drop, which raw input events do not.
    mouse = window.tab.page.mouse
    await with_target(window, destination, "click", lambda thing: aim(thing, must_work=False))

    async def pick_up(thing: Thing) -> tuple[Thing, Thing, Point, Point | None]:
        place = await locate(window, destination, "click")
        window.begin_action()
        spot = await aim(thing)
        # Measured first, since the list rearranges itself during the drag.
        end = await _drop_point(thing, place, spot.screen)
        await mouse.move(*spot.screen)
        await window.before_input()
        guarded = await arm(thing, spot)
        await mouse.down()
        landed, stray = await disarm(guarded)
        if stray or not landed:
            await mouse.move(0, 0)
            await mouse.up()
            raise NotYet("covered", f"{thing.what} moved under the pointer")
        window.inputs_sent += 1
        return thing, place, spot.screen, end

    thing, place, (x, y), end = await with_target(window, source, "click", pick_up)
    try:
        await mouse.move(x + _START_PIXELS, y + _START_PIXELS / 2, steps=3)
        await settle(window)
        end_x, end_y = end or (await aim(place, must_work=False)).screen
    except Refusal:
        await window.tab.page.keyboard.press("Escape")
        await mouse.up()
        raise
    await mouse.move(end_x, end_y, steps=4)
    # Sortable lists ignore the pointer while their items slide.
    for nudge in (1, 0):
        await settle(window)
        await mouse.move(end_x + nudge, end_y)
    await mouse.up()


async def _drop_point(thing: Thing, place: Thing, start: Point) -> Point | None:
    """On a like item, a little past its middle, where lists swap; None if it is not on screen yet."""
    own, box = await thing.call("itemBox"), await place.call("itemBox")
    free = await place.call("freePoints", 1)
    if not free:
        return None
    width, height = box["right"] - box["left"], box["bottom"] - box["top"]
    with contextlib.suppress(NotYet):
        spot = await on_screen(place, free)
        if height > 2 * (own["bottom"] - own["top"]):
            return spot.screen
        shift_x, shift_y = spot.screen[0] - spot.local[0], spot.screen[1] - spot.local[1]
        x, y = box["left"] + width / 2 + shift_x, box["top"] + height / 2 + shift_y
        if abs(y - start[1]) > height / 2:
            return spot.screen[0], y + (height if y > start[1] else -height) / 4
        return x + (width if x > start[0] else -width) / 4, y
    return None
