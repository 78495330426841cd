"""The lines of the view, gathered from every frame. js/view/view.js walks each one."""

from dataclasses import dataclass, field
from typing import NamedTuple

from surefoot.page.core.frame_context import ElementHandle, FrameContext, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.locate.regions import regions_named
from surefoot.page.wait.retry import NotYet
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target, quoted


class Line(NamedTuple):
    depth: int
    kind: str
    """section, control, text, row, or skipped for a count of items that were not walked."""
    urgency: int
    """0 is shown first; for skipped items, their number."""
    text: str
    is_glimpsed: bool = False
    """Far down a long list, and walked only because it is on screen."""


@dataclass
class Sight:
    frame: FrameContext
    url: str = ""
    title: str = ""
    tabs: str = ""
    lines: list[Line] = field(default_factory=list)
    modal_notes: list[str] = field(default_factory=list)


async def see(ctx: StepContext, *, most_per_list: int | None, within: Target | None = None) -> Sight:
    """`most_per_list` is in tokens; a table or list that goes on past it is only counted."""
    top = await ctx.tab.top()
    sight = Sight(top)
    if within is None:
        await _walk(ctx, sight, top, None, 0, most_per_list)
    else:
        if not (regions := await regions_named(ctx, within)):
            stale = "is stale; look again" if within.ref else "matches no visible region"
            raise NotYet("not_found", f"{within} {stale}")
        await _walk(ctx, sight, top, [], 0, most_per_list)
        for tops in filter(None, regions):
            await _walk(ctx, sight, tops[0].frame, tops, 0, most_per_list)
    if len(ctx.window.tabs) > 1:
        names = [quoted(await tab.title()) + (" (this one)" if tab is ctx.tab else "") for tab in list(ctx.window.tabs)]
        sight.tabs = ", ".join(f"{number} {name}" for number, name in enumerate(names, 1))
    return sight


async def _walk(
    ctx: StepContext, sight: Sight, frame: FrameContext, tops: list[ElementHandle] | None, depth: int, most: int | None
) -> None:
    await frame.adopt_declared_roots()
    answer = await frame.call("view", tops, most, ctx.window.last_ref)
    ctx.window.last_ref = answer["lastRef"]
    sight.modal_notes += answer["modals"]
    if frame.owner is None:
        sight.url, sight.title = (
            ctx.url if answer["url"].startswith("chrome-error") else answer["url"],
            answer["title"],
        )
    for own_depth, kind, urgency, text, *glimpsed in answer["lines"]:
        if kind == "drawn":
            drawn = await _drawn_in(ctx, frame.element(int(text)), is_asked_for=tops is not None)
            sight.lines += [Line(depth + own_depth, "text", urgency, line) for line in drawn]
            continue
        if kind != "frame":
            sight.lines.append(Line(depth + own_depth, kind, urgency, text, bool(glimpsed)))
            continue
        try:
            await _walk(ctx, sight, await ctx.tab.inside(frame.element(int(text))), None, depth + own_depth, most)
        except Gone:
            sight.lines.append(Line(depth + own_depth, "text", 2, "(its content cannot be read yet)"))


async def _drawn_in(ctx: StepContext, surface: ElementHandle, *, is_asked_for: bool) -> list[str]:
    from surefoot.page.vision.view_lines import lines_drawn_in

    try:
        return await lines_drawn_in(ctx, surface, is_asked_for=is_asked_for)
    except Refusal as refusal:
        return [f"({refusal.message})"]
