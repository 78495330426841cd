"""Setting a drawn slider: by dragging its thumb, and then with the arrow keys."""

import math

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.step_context import StepContext
from surefoot.page.input import keyboard
from surefoot.page.input.pointer import arm, disarm, point_at
from surefoot.page.wait.retry import NotYet, retry
from surefoot.page.wait.settle import settle
from surefoot.page.widgets.fields import inspect, leave
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.geometry import Point
from surefoot.vocabulary.targets import quoted

_MOST_PRESSES = 500


async def slide(ctx: StepContext, slider: ElementHandle, values: tuple[str, ...]) -> None:
    """One number, or the two ends of a span."""
    try:
        numbers = [float(value.strip().rstrip("%")) for value in values]
    except ValueError:
        raise Refusal("rejected", f"{slider.what} takes a number, not {', '.join(map(quoted, values))}") from None
    thumbs = [slider] if len(values) == 1 else [slider.part(each) for each in (await slider.call("scaleOf"))["pair"]]
    if len(thumbs) != len(numbers):
        raise Refusal("rejected", f"{slider.what} does not take {len(numbers)} numbers")
    moves = list(zip(thumbs, numbers, strict=True))
    # Neither thumb may have to pass the other.
    for thumb, number in reversed(moves) if numbers[0] > await _level(thumbs[0]) else moves:
        await _move(ctx, thumb, number)
    for thumb, number in moves:
        if not math.isclose(level := await _level(thumb), number):
            raise Refusal("rejected", f"{slider.what} stands at {level:g}, and does not go to {number:g}")


async def _move(ctx: StepContext, slider: ElementHandle, wanted: float) -> None:
    scale = await slider.call("scaleOf")
    state = await inspect(slider)
    if state.level is None:
        raise Refusal("rejected", f"{slider.what} does not say what its value is")
    thumb = slider.part(scale["thumb"])
    least, most = scale["ends"] or (-math.inf, math.inf)
    if not least <= wanted <= most:
        raise Refusal("rejected", f"{slider.what} goes from {least:g} to {most:g}, not to {wanted:g}")
    if scale["length"] and not math.isclose(level := await _level(slider), wanted):
        await _drag_thumb(ctx, thumb, scale["length"] * (wanted - level) / (most - least))
    if not state.role and math.isclose(state.level, wanted):
        await _stir(ctx, slider, wanted)
    await _nudge(ctx, slider, thumb, wanted)
    await leave(ctx, slider)


async def _stir(ctx: StepContext, slider: ElementHandle, level: float) -> None:
    """A number beside a slider is its value only if it moves with the thumb; it might mark an end of the scale."""
    for key in ("ArrowRight", "ArrowLeft"):
        await slider.call("focus")
        if not (await inspect(slider)).focused:
            break
        ctx.begin_action()
        await keyboard.press(ctx, key)
        await settle(ctx)
        if not math.isclose(await _level(slider), level):
            return
    raise Refusal("rejected", f"{slider.what} does not say what its value is")


async def _level(slider: ElementHandle) -> float:
    return (await inspect(slider)).level or 0


async def _drag_thumb(ctx: StepContext, slider: ElementHandle, pixels: float) -> None:
    mouse = ctx.tab.page.mouse

    async def take_hold() -> Point:
        spot = await point_at(ctx, slider, must_work=True)
        await mouse.move(*spot.screen)
        await ctx.prepare_input(slider, spot.screen)
        guarded = await arm(slider, spot)
        await mouse.down()
        landed, stray = await disarm(guarded)
        if stray or not landed:
            await mouse.up()
            raise NotYet("covered", f"{slider.what} moved under the pointer")
        ctx.count_input()
        return spot.screen

    x, y = await retry(ctx, take_hold)
    await mouse.move(x + pixels, y, steps=2)
    await slider.frame.call("nextPaint")
    await mouse.up()
    await settle(ctx)


async def _nudge(ctx: StepContext, slider: ElementHandle, thumb: ElementHandle, wanted: float) -> None:
    """One press shows how large a step is; the next round covers the rest."""
    level, presses = await _level(slider), 1
    for _ in range(4):
        if math.isclose(level, wanted) or not presses:
            return
        await thumb.call("focus")
        if not (await inspect(thumb)).focused:
            return
        ctx.begin_action()
        for _ in range(min(presses, _MOST_PRESSES)):
            ctx.clock.restart()
            await keyboard.press(ctx, "ArrowRight" if wanted > level else "ArrowLeft")
        await settle(ctx)
        before, level = level, await _level(slider)
        presses = (
            round(abs(wanted - level) * min(presses, _MOST_PRESSES) / abs(level - before)) if level != before else 0
        )
