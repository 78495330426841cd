"""Waiting for a drawing to react, and the fresh screenshot that shows whether it did."""

import contextlib
import re
import time
from dataclasses import dataclass, replace

from surefoot.page.core.frame_context import FrameContext, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.vision.screen import at_rest, snap
from surefoot.page.vision.surface_images import read_pixels
from surefoot.page.wait.settle import settle
from surefoot.pixels import images
from surefoot.pixels.drawing import has_ocr
from surefoot.pixels.screen import Screen
from surefoot.vocabulary.geometry import Box

_LONGEST_ANIMATION = 2.5
# A remote screen answers over a socket, in which nothing tells its answer from the rest.
_LONGEST_LAG = 1.5
_CLOCK_TICK = 1.1
_TALLEST_CLOCK, _WIDEST_CLOCK, _LONGEST_TICK = 60, 400, 60
_TIME = re.compile(r"(\d{1,2}) ?[:：] ?(\d\d)(?: ?[:：] ?(\d\d))?")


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

    def changed_part(self, screen: Screen) -> Box | None:
        """In the picture's own pixels."""
        ignored = [self.restless.grown(16).scaled(screen.scale)] if self.restless else []
        before, after = (images.blanked(each.image, ignored) for each in (self.screen, screen))
        return images.changed_part(before, after)

    def differs_from(self, screen: Screen, *, caret_counts: bool) -> bool:
        change = self.changed_part(screen)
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
        while True:
            has_reacted = before.differs_from(screen, caret_counts=caret_counts)
            if has_reacted and awaits_change and await _is_tick(ctx, before, screen):
                before, has_reacted = replace(before, screen=screen), False
            if has_reacted or _did_more_than_draw(ctx):
                break
            if time.monotonic() > deadline:
                return False
            await ctx.window.next_change()
            screen = await snap(ctx)
        ctx.vision.has_redrawn |= before.differs_from(screen, caret_counts=False)
        await at_rest(ctx, None, 0.3 if before.restless else _LONGEST_ANIMATION, screen)
    return True


async def _is_tick(ctx: StepContext, before: ScreenBefore, screen: Screen) -> bool:
    """Whether all that changed is a time that went on by up to a minute, as on a clock that is seldom drawn."""
    change = before.changed_part(screen)
    if change is None or not has_ocr() or _did_more_than_draw(ctx):
        return False
    change = change.scaled(1 / screen.scale)
    if change.height > _TALLEST_CLOCK or change.width > _WIDEST_CLOCK:
        return False
    area = change.grown(max(100, change.height * 6), 10).overlap(screen.bounds)
    texts = []
    for each in (before.screen, screen):
        drawing = await read_pixels(ctx, each.crop(area), each.scale)
        texts.append(" ".join(label.text for label in drawing.labels))
    old, new = (_TIME.search(text) for text in texts)
    if not (old and new) or len({_TIME.sub("", text).replace(" ", "") for text in texts}) > 1:
        return False
    was, now = (int(each[1]) * 3600 + int(each[2]) * 60 + int(each[3] or 0) for each in (old, new))
    return 0 < (now - was) % (12 * 3600) <= _LONGEST_TICK


def _did_more_than_draw(ctx: StepContext) -> bool:
    activity = ctx.activity
    return bool(activity.since(ctx.since) or activity.dialogs or activity.tabs or activity.downloads)
