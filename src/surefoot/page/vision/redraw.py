"""Waiting for a drawing to react, and the fresh screenshot that shows whether it did."""

import contextlib
import time
from dataclasses import dataclass

from surefoot.page.core.frame_context import FrameContext, Gone
from surefoot.page.core.window import Window
from surefoot.page.vision.screen import Screen, at_rest, snap
from surefoot.page.wait.settle import settle
from surefoot.pixels import images
from surefoot.vocabulary.geometry import Box

_LONGEST_ANIMATION = 2.5
# A remote screen answers over a socket, in which nothing tells its answer from the rest.
_LONGEST_LAG = 1.5


@dataclass(frozen=True)
class Before:
    frame: FrameContext
    screen: Screen
    restless: Box | None = None
    """What was changing by itself, and so shows nothing."""

    @classmethod
    async def now(cls, window: Window, earlier: Screen | None = None) -> "Before":
        screen = await snap(window)
        return cls(await window.tab.top(), screen, earlier.change_to(screen) if earlier else None)

    def differs_from(self, screen: Screen, *, caret_counts: bool) -> bool:
        ignored = [self.restless.grown(16).scaled(screen.scale)] if self.restless else []
        before, after = (images.blanked(each.image, ignored) for each in (self.screen, screen))
        change = images.changed_part(before, after)
        return change is not None and (caret_counts or not images.is_caret(change, screen.scale))


async def reaction(window: Window, before: Before, *, awaits_change: bool = True, caret_counts: bool = True) -> bool:
    """Waits until the page and its drawing have finished reacting, and says whether anything came of the input."""
    await settle(window)
    deadline = time.monotonic() + _LONGEST_LAG * awaits_change
    with contextlib.suppress(Gone), window.clock.paused():
        if await window.tab.top() is not before.frame:
            return True
        screen = await snap(window)
        while not (
            has_reacted := before.differs_from(screen, caret_counts=caret_counts) or _did_more_than_draw(window)
        ):
            if time.monotonic() > deadline:
                return False
            await window.next_change()
            screen = await snap(window)
        await at_rest(window, None, 0.3 if before.restless else _LONGEST_ANIMATION, screen)
        return has_reacted
    return True


def _did_more_than_draw(window: Window) -> bool:
    activity = window.activity
    requests = [each for each in activity.since(window.since) if each.request.url not in activity.polls]
    return bool(requests or activity.dialogs or activity.tabs or activity.downloads)
