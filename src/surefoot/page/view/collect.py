"""The lines of the view, gathered from every frame. js/view/view.js walks each one."""

from dataclasses import dataclass, field
from typing import Any

from surefoot.page.core.frame_context import ElementHandle, FrameContext, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.locate.regions import regions_named
from surefoot.page.wait.retry import NotYet
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target, quoted
from surefoot.vocabulary.view_lines import Part, ViewElement, ViewLine, printed

_UNREADABLE = ViewLine.of("(its content cannot be read yet)")._replace(urgency=2)


@dataclass
class PageView:
    frame: FrameContext
    url: str = ""
    title: str = ""
    tabs: str = ""
    lines: list[ViewLine] = field(default_factory=list)
    modal_notes: list[str] = field(default_factory=list)
    """The obstacles that mean "behind a modal dialog"."""


async def see(ctx: StepContext, *, most_per_list: int | None, within: Target | None = None) -> PageView:
    """`most_per_list` is in tokens; a table or list that goes on past it is only counted."""
    top = await ctx.tab.top()
    page_view = PageView(top)
    if within is None:
        await _walk(ctx, page_view, top, None, 0, most_per_list)
    else:
        if not (regions := await regions_named(ctx, within)):
            stale = "is stale; look again" if within.ref else "matches no visible region"
            raise NotYet("not_found", f"{within} {stale}")
        await _walk(ctx, page_view, top, [], 0, most_per_list)
        for tops in filter(None, regions):
            await _walk(ctx, page_view, tops[0].frame, tops, 0, most_per_list)
    if len(ctx.window.tabs) > 1:
        names = [quoted(await tab.title()) + (" (this one)" if tab is ctx.tab else "") for tab in list(ctx.window.tabs)]
        page_view.tabs = ", ".join(f"{number} {name}" for number, name in enumerate(names, 1))
    return page_view


async def _walk(
    ctx: StepContext,
    page_view: PageView,
    frame: FrameContext,
    tops: list[ElementHandle] | None,
    depth: int,
    most: int | None,
) -> None:
    await frame.adopt_declared_roots()
    answer = await frame.call("view", tops, most, ctx.window.last_ref)
    ctx.window.last_ref = answer["lastRef"]
    page_view.modal_notes += answer["modals"]
    if frame.owner is None:
        page_view.url, page_view.title = (
            ctx.url if answer["url"].startswith("chrome-error") else answer["url"],
            answer["title"],
        )
    for own_depth, kind, urgency, packed, *rest in answer["lines"]:
        if kind == "drawn":
            drawn = await _drawn_in(ctx, frame.element(int(packed[0])), is_asked_for=tops is not None)
            if packed[1] != "1" and not ctx.vision.has_viewed(frame.element(int(packed[0]))):
                redrawn = ViewLine.of(f"(the canvas now shows picture {packed[1]})")
                page_view.lines.append(redrawn._replace(depth=depth + own_depth, kind="picture", urgency=urgency))
            page_view.lines += [ViewLine.of(text)._replace(depth=depth + own_depth, urgency=urgency) for text in drawn]
        elif kind == "frame":
            try:
                inner = await ctx.tab.inside(frame.element(int(packed[0])))
                await _walk(ctx, page_view, inner, None, depth + own_depth, most)
            except Gone:
                page_view.lines.append(_UNREADABLE._replace(depth=depth + own_depth))
        else:
            parts = tuple(map(_unpacked, packed))
            page_view.lines.append(ViewLine(depth + own_depth, kind, urgency, parts, printed(parts), *rest))


def _unpacked(part: Any) -> Part:
    return part if isinstance(part, str) else ViewElement._make((*part, not part[-1]))


async def _drawn_in(ctx: StepContext, surface: ElementHandle, *, is_asked_for: bool) -> list[str]:
    from surefoot.page.vision.view_lines import lines_drawn_in

    try:
        return await lines_drawn_in(ctx, surface, is_asked_for=is_asked_for)
    except Refusal as refusal:
        return [f"({refusal.message})"]
