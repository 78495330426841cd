"""Scrolling a list that draws only the rows in view, to the one row that a target means."""

import time
from collections.abc import Awaitable, Callable

from surefoot.page.core.frame_context import ElementHandle, FrameContext
from surefoot.page.core.step_context import StepContext
from surefoot.page.wait.settle import settle
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target

_SAME_ROW_PIXELS = 12
_TIMEOUTS_FOR_A_LIST = 3
_Matches = Callable[[], Awaitable[list[ElementHandle]]]


async def scroll_to_match(
    ctx: StepContext, frames: list[FrameContext], target: Target, matches: _Matches, tried: set[ElementHandle]
) -> bool:
    """Whether any list was searched. Each is searched once, and to its end, since a later row may match too."""
    starts = {frame.element(pane["id"]): pane["top"] for frame in frames for pane in await frame.call("virtualPanes")}
    panes = [pane for pane in starts if pane not in tried]
    tried.update(panes)
    found = []
    for pane in panes:
        with ctx.clock.paused():
            found += [(pane, top) for top in await _positions_of_matches(ctx, pane, target, matches)]
        await _scroll(ctx, pane, starts[pane])
    if len(found) > 1:
        raise Refusal("ambiguous", f"{target} matches in several rows that scrolling brings")
    if found:
        await _scroll(ctx, *found[0])
        ctx.clock.restart()
    return bool(panes)


async def _positions_of_matches(
    ctx: StepContext, pane: ElementHandle, target: Target, matches: _Matches
) -> list[float]:
    """For up to two matches, a scroll position at which each is drawn."""
    deadline = time.monotonic() + ctx.clock.timeout * _TIMEOUTS_FOR_A_LIST
    positions: dict[float, float] = {}
    await _scroll(ctx, pane, 0)
    top: float | None = 0
    while top is not None and len(positions) < 2:
        for element in await matches():
            depth = await pane.call("depthIn", element) if element.frame is pane.frame else None
            if depth is not None and all(abs(depth - known) > _SAME_ROW_PIXELS for known in positions):
                positions[depth] = top
        if time.monotonic() > deadline:
            raise Refusal("timeout", f"the list is too long to search for {target}; filter it, or raise the timeout")
        ctx.begin_action()
        top = await pane.call("scrollToUndrawn")
        await settle(ctx)
    return list(positions.values())


async def _scroll(ctx: StepContext, pane: ElementHandle, top: float) -> None:
    ctx.begin_action()
    if await pane.call("scrollPaneTo", top):
        await settle(ctx)
