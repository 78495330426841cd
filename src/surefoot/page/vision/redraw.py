"""Waiting for a drawing to react, and the fresh screenshot that shows whether it did."""

import contextlib
import time
from dataclasses import dataclass

from surefoot.page.core.frame_context import FrameContext, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.vision.screen import at_rest, snap
from surefoot.page.wait.settle import settle
from surefoot.pixels import images
from surefoot.pixels.screen import Screen
from surefoot.vocabulary.geometry import Box

_LONGEST_ANIMATION = 2.5
# A remote screen answers over a socket, in which nothing tells its answer from the rest.
_LONGEST_LAG = 1.5
_CLOCK_TICK = 1.1


@dataclass(frozen=True)
class ScreenBefore:
    frame: FrameContext
    screen: Screen
    restless: Box | None = None
    """What was changing by itself, and so shows nothing."""

    @classmethod
    async def now(cls, ctx: StepContext, earlier: Screen | None = None) -> "ScreenBefore":
        screen = await snap(ctx)
        return cls(await ctx.tab.top(), screen, earlier.change_to(screen) if earlier else None)

    def differs_from(self, screen: Screen, *, caret_counts: bool) -> bool:
        ignored = [self.restless.grown(16).scaled(screen.scale)] if self.restless else []
        before, after = (images.blanked(each.image, ignored) for each in (self.screen, screen))
        change = images.changed_part(before, after)
        return change is not None and (caret_counts or not images.is_caret(change, screen.scale))


async def self_changing_area(ctx: StepContext) -> Box | None:
    """What changes with no input, such as a clock, in a little over a second."""
    first, deadline = await snap(ctx), time.monotonic() + _CLOCK_TICK
    with ctx.clock.paused():
        while time.monotonic() < deadline:
            await ctx.window.next_change()
        last = await snap(ctx)
    change = images.changed_part(first.image, last.image)
    return None if change is None or images.is_caret(change, last.scale) else first.change_to(last)


async def reaction(
    ctx: StepContext, before: ScreenBefore, *, awaits_change: bool = True, caret_counts: bool = True
) -> bool:
    """Waits until the page and its drawing have finished reacting, and says whether anything came of the input."""
    await settle(ctx)
    deadline = time.monotonic() + _LONGEST_LAG * awaits_change
    with contextlib.suppress(Gone), ctx.clock.paused():
        if await ctx.tab.top() is not before.frame:
            return True
        screen = await snap(ctx)
        while not (has_reacted := before.differs_from(screen, caret_counts=caret_counts) or _did_more_than_draw(ctx)):
            if time.monotonic() > deadline:
                return False
            await ctx.window.next_change()
            screen = await snap(ctx)
        ctx.vision.has_redrawn |= before.differs_from(screen, caret_counts=False)
        await at_rest(ctx, None, 0.3 if before.restless else _LONGEST_ANIMATION, screen)
        return has_reacted
    return True


def _did_more_than_draw(ctx: StepContext) -> bool:
    activity = ctx.activity
    return bool(activity.since(ctx.since) or activity.dialogs or activity.tabs or activity.downloads)
