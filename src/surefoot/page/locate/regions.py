"""The parts of a page that a `within` names."""

from surefoot.page.core.frame_context import ElementHandle, FrameContext
from surefoot.page.core.step_context import StepContext
from surefoot.vocabulary.targets import Target

_NO_RANK = 99


async def regions_named(ctx: StepContext, within: Target) -> list[list[ElementHandle]]:
    """For each frame that has a best match, the outermost elements that it covers."""
    regions = await _regions(ctx, await ctx.tab.top(), within)
    best = min(rank for rank, _ in regions)
    return [tops for rank, tops in regions if rank == best < _NO_RANK]


async def _regions(ctx: StepContext, frame: FrameContext, within: Target) -> list[tuple[int, list[ElementHandle]]]:
    await frame.adopt_declared_roots()
    answer = await frame.call("regionOf", within.written())
    regions = [(answer["rank"], [frame.element(handle) for handle in answer["tops"]])]
    for inner in await ctx.tab.shown_frames(frame, answer["frames"]):
        regions += await _regions(ctx, inner, within)
    return regions
