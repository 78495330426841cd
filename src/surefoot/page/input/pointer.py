"""Real mouse input, aimed through frames and guarded against a page that moves."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from surefoot.page.core.frame_context import SOLE_MATCH, ElementHandle, FrameContext, Gone, Query
from surefoot.page.core.step_context import StepContext
from surefoot.page.input.keyboard import holding
from surefoot.page.wait.retry import NotYet
from surefoot.page.wait.settle import settling_ahead
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.geometry import Point

Button = Literal["left", "right", "middle"]
_POINTS_IN_A_FRAME = 49
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
FIRST_AIM: Query = ("aim", SOLE_MATCH, {"most": 1, "mustWork": True, "roomBelow": False, "align": None})
"""How `aim` begins for a target that is in no frame."""


@dataclass(frozen=True)
class Spot:
    local: Point
    """In the element's own frame."""
    screen: Point
    hears_hover: bool = True
    """Whether a script may answer the pointer's arrival, and so needs time before the press."""


class UnderPointer(NotYet):
    """Covered, perhaps by a tooltip or menu that is open only because of where the pointer rests."""


def _frames_around(element: ElementHandle) -> list[ElementHandle]:
    iframes = []
    while element.frame.owner:
        element = element.frame.owner
        iframes.append(element)
    return iframes


async def on_screen(element: ElementHandle, points: list[Point]) -> Spot:
    """The first of these points of a frame that no parent frame covers."""
    spots = [Spot(point, point) for point in points]
    for iframe in _frames_around(element):
        answer = await iframe.call("throughFrame", [spot.screen for spot in spots])
        if not answer["points"]:
            raise NotYet(answer["reason"], f"{element.what} {answer['why']}")
        spots = [Spot(spot.local, (x, y)) for spot, (x, y) in zip(spots, answer["points"], strict=True) if x >= 0]
    return spots[0]


async def aim(element: ElementHandle, *, must_work: bool = True, room_below: bool = False) -> Spot:
    """Scrolls as little as it must, and finds a point where a click would reach the element."""
    iframes = _frames_around(element)
    options = {"most": _POINTS_IN_A_FRAME if iframes else 1, "mustWork": must_work, "roomBelow": room_below}
    refusals: list[NotYet] = []
    # Sticky bars cover one part of the screen, so another alignment may be free.
    for align in (None, "center", "end", "start"):
        answer = await element.call("aim", options | {"align": align})
        if answer.get("scrolled"):
            # Scroll events fire, and the positions of frames are updated, only at the next paint.
            await (iframes[-1] if iframes else element).frame.call("nextPaint")
        try:
            if not answer["points"]:
                raise (UnderPointer if answer.get("mayBeHovering") else NotYet)(
                    answer["reason"], f"{element.what} {answer['why']}"
                )
            spot = await on_screen(element, answer["points"])
            return replace(spot, hears_hover=bool(iframes) or answer.get("hearsHover", True))
        except NotYet as refusal:
            refusals.append(refusal)
            if refusal.reason == "disabled":
                raise
    raise refusals[1]


async def move_to(ctx: StepContext, point: Point) -> None:
    await ctx.tab.send("Input.dispatchMouseEvent", type="mouseMoved", x=point[0], y=point[1])


async def point_at(ctx: StepContext, element: ElementHandle, *, must_work: bool = False) -> Spot:
    ctx.begin_action()
    spot = await aim(element, must_work=must_work)
    await move_to(ctx, spot.screen)
    return spot


async def arm(element: ElementHandle, spot: Spot, *, only_focuses: bool = False) -> list[FrameContext]:
    """Checks once more, now that the page has seen the pointer, and has each enclosing frame check the events."""
    iframes = _frames_around(element)
    if iframes and (await on_screen(element, [spot.local])).screen != spot.screen:
        raise NotYet("covered", f"{element.what} does not hold still")
    if not await element.call("armClick", spot.local, only_focuses):
        raise NotYet("covered", f"{element.what} moves away or is covered when the pointer reaches it")
    for iframe in iframes:
        await iframe.frame.call("guardClick", None)
    return [element.frame, *(iframe.frame for iframe in iframes)]


async def disarm(
    guarded: list[FrameContext], on_cut_short: Callable[[], None] | None = None, then: Sequence[Query] = ()
) -> tuple[bool, str]:
    """Whether the input reached its element, and what else would have got some of it."""
    landed, stray = True, ""
    for frame in guarded:
        # A document that is gone was left because of the input.
        with contextlib.suppress(Gone):
            verdict = await frame.call("endGuard", then=then)
            landed &= verdict["landed"] or frame is not guarded[0]
            stray = stray or verdict["stray"]
            if on_cut_short and verdict["cutShort"] and not stray:
                on_cut_short()
    return landed, stray


async def click(
    ctx: StepContext,
    element: ElementHandle,
    *,
    button: Button = "left",
    count: int = 1,
    modifiers: Sequence[str] = (),
    reading: ElementHandle | None = None,
) -> None:
    ctx.begin_action()
    await click_at(ctx, element, await aim(element), button=button, count=count, modifiers=modifiers, reading=reading)


async def click_at(
    ctx: StepContext,
    element: ElementHandle,
    spot: Spot,
    *,
    button: Button = "left",
    count: int = 1,
    modifiers: Sequence[str] = (),
    reading: ElementHandle | None = None,
    only_focuses: bool = False,
) -> None:
    """Moves there and clicks. `reading` is the field that the caller will inspect once the page has settled."""
    moves_first = spot.hears_hover and not only_focuses
    if moves_first:
        await move_to(ctx, spot.screen)
    await ctx.prepare_input(element, spot.screen)
    guarded = await arm(element, spot, only_focuses=only_focuses)
    tab = ctx.tab
    event = {"x": spot.screen[0], "y": spot.screen[1], "button": button}
    ctx.count_input()
    with contextlib.suppress(Gone):  # the click closed its tab
        async with holding(ctx, modifiers) as bits:
            for number in range(1, count + 1):
                await asyncio.gather(
                    # A move alone waits for the next paint. The press hurries it, and is guarded all the same.
                    *([] if moves_first or number > 1 else [move_to(ctx, spot.screen)]),
                    tab.send(
                        "Input.dispatchMouseEvent",
                        type="mousePressed",
                        clickCount=number,
                        buttons=_BUTTON_BITS[button],
                        force=0.5,
                        modifiers=bits,
                        **event,
                    ),
                    tab.send(
                        "Input.dispatchMouseEvent", type="mouseReleased", clickCount=number, modifiers=bits, **event
                    ),
                )

    def on_cut_short() -> None:
        ctx.activity.is_cut_short = True
        ctx.activity.note(f"{element.what} was pressed, but the page replaced or covered it before the release")

    landed, stray = await disarm(guarded, on_cut_short, settling_ahead(ctx, element.frame, reading))
    if stray:
        if not landed or (ctx.may_repeat and count == 1):
            ctx.take_back_input()
        raise NotYet("covered", f"{element.what} moved under the pointer, and {stray} would have got the click")
    if not landed:
        raise Refusal("covered", f"the click on {element.what} never reached it")
