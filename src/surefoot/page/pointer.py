"""Real mouse input, aimed through frames and guarded against a page that moves."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from surefoot.page.patience import NotYet
from surefoot.page.settling import settling_ahead
from surefoot.page.window import Window
from surefoot.page.world import SOLE_MATCH, Ask, Gone, Thing, World
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.geometry import Point

Button = Literal["left", "right", "middle"]
_POINTS_IN_A_FRAME = 49
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
FIRST_AIM: Ask = ("aim", SOLE_MATCH, {"most": 1, "mustWork": True, "roomBelow": False, "align": None})
"""How `aim` begins for a target that is in no frame."""


@dataclass(frozen=True)
class Spot:
    local: Point
    """In the element's own frame."""
    screen: Point


class UnderPointer(NotYet):
    """Covered, perhaps by a tooltip or menu that is open only because of where the pointer rests."""


def _frames_around(thing: Thing) -> list[Thing]:
    frames = []
    while thing.world.owner:
        thing = thing.world.owner
        frames.append(thing)
    return frames


async def on_screen(thing: Thing, points: list[Point]) -> Spot:
    """The first of these points of a frame that no parent frame covers."""
    spots = [Spot(point, point) for point in points]
    for frame in _frames_around(thing):
        answer = await frame.call("throughFrame", [spot.screen for spot in spots])
        if not answer["points"]:
            raise NotYet(answer["reason"], f"{thing.what} {answer['why']}")
        spots = [Spot(spot.local, (x, y)) for spot, (x, y) in zip(spots, answer["points"], strict=True) if x >= 0]
    return spots[0]


async def aim(thing: Thing, *, must_work: bool = True, room_below: bool = False) -> Spot:
    """Scrolls as little as it must, and finds a point where a click would reach the thing."""
    frames = _frames_around(thing)
    options = {"most": _POINTS_IN_A_FRAME if frames else 1, "mustWork": must_work, "roomBelow": room_below}
    refusals: list[NotYet] = []
    # Sticky bars cover one part of the screen, so another alignment may be free.
    for align in (None, "center", "end", "start"):
        answer = await thing.call("aim", options | {"align": align})
        if answer.get("scrolled"):
            # The page hears of the scrolling, and other frames learn where they are, only at the next paint.
            await (frames[-1] if frames else thing).world.call("nextPaint")
        try:
            if not answer["points"]:
                raise (UnderPointer if answer.get("mayBeHovering") else NotYet)(
                    answer["reason"], f"{thing.what} {answer['why']}"
                )
            return await on_screen(thing, answer["points"])
        except NotYet as refusal:
            refusals.append(refusal)
            if refusal.reason == "disabled":
                raise
    raise refusals[1]


async def move_to(window: Window, point: Point) -> None:
    await window.tab.send("Input.dispatchMouseEvent", type="mouseMoved", x=point[0], y=point[1])


async def point_at(window: Window, thing: Thing, *, must_work: bool = False) -> Spot:
    window.begin_action()
    spot = await aim(thing, must_work=must_work)
    await move_to(window, spot.screen)
    return spot


async def arm(thing: Thing, spot: Spot) -> list[World]:
    """Checks once more, now that the page has seen the pointer, and has every frame on the way judge the events."""
    frames = _frames_around(thing)
    if frames and (await on_screen(thing, [spot.local])).screen != spot.screen:
        raise NotYet("covered", f"{thing.what} does not hold still")
    if not await thing.call("armClick", spot.local):
        raise NotYet("covered", f"{thing.what} moves away or is covered when the pointer reaches it")
    for frame in frames:
        await frame.world.call("guardClick", None)
    return [thing.world, *(frame.world for frame in frames)]


async def disarm(
    guarded: list[World], on_cut_short: Callable[[], None] | None = None, then: Sequence[Ask] = ()
) -> tuple[bool, str]:
    """Whether the input reached its element, and what else would have got some of it."""
    landed, stray = True, ""
    for world in guarded:
        # A document that is gone was left because of the input.
        with contextlib.suppress(Gone):
            verdict = await world.call("endGuard", then=then)
            landed &= verdict["landed"] or world is not guarded[0]
            stray = stray or verdict["stray"]
            if on_cut_short and verdict["cutShort"] and not stray:
                on_cut_short()
    return landed, stray


async def click(
    window: Window, thing: Thing, *, button: Button = "left", count: int = 1, reading: Thing | None = None
) -> None:
    spot = await point_at(window, thing, must_work=True)
    await click_at(window, thing, spot, button=button, count=count, reading=reading)


async def click_at(
    window: Window, thing: Thing, spot: Spot, *, button: Button = "left", count: int = 1, reading: Thing | None = None
) -> None:
    """`reading` is the field that the caller will inspect once the page has settled."""
    await window.on_aim(thing, spot.screen)
    await window.before_input()
    guarded = await arm(thing, spot)
    tab = window.tab
    event = {"x": spot.screen[0], "y": spot.screen[1], "button": button}
    window.inputs_sent += 1
    with contextlib.suppress(Gone):  # the click closed its tab
        for number in range(1, count + 1):
            await asyncio.gather(
                tab.send(
                    "Input.dispatchMouseEvent",
                    type="mousePressed",
                    clickCount=number,
                    buttons=_BUTTON_BITS[button],
                    force=0.5,
                    **event,
                ),
                tab.send("Input.dispatchMouseEvent", type="mouseReleased", clickCount=number, **event),
            )

    def on_cut_short() -> None:
        window.activity.is_cut_short = True
        window.activity.note(f"{thing.what} was pressed, but the page replaced or covered it before the release")

    landed, stray = await disarm(guarded, on_cut_short, settling_ahead(window, thing.world, reading))
    if stray:
        if not landed or (window.may_repeat and count == 1):
            window.inputs_sent -= 1
        raise NotYet("covered", f"{thing.what} moved under the pointer, and {stray} would have got the click")
    if not landed:
        raise Refusal("covered", f"the click on {thing.what} never reached it")
