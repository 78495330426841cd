"""Selecting text with the mouse, and reading the selection back. js/widgets/selection.js finds its ends."""

from typing import Literal

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.step_context import StepContext
from surefoot.page.input.pointer import Spot, aim, on_screen
from surefoot.page.locate.search import with_target
from surefoot.page.wait.retry import NotYet
from surefoot.page.wait.settle import settle
from surefoot.page.widgets.dragging import press_on
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target, quoted

_LONGEST_QUOTE = 200


async def select_text(ctx: StepContext, target: Target, words: str | None) -> None:
    mouse = ctx.tab.page.mouse

    async def select(element: ElementHandle) -> tuple[ElementHandle, str]:
        ctx.begin_action()
        spot = await aim(element, must_work=False)
        plan = await element.call("planSelection", words)
        if plan.get("isPassword"):
            raise Refusal("blocked", f"{element.what} holds a password, which is never selected")
        if plan["count"] > 1:
            raise NotYet("ambiguous", f"{element.what} has {quoted(words)} {plan['count']} times; give more words")
        if not plan["count"]:
            raise NotYet("not_found", f"{element.what} has no {quoted(words) if words else 'text'}")
        # A field's characters have no known places, and a press on a link or a button selects nothing.
        if not plan["needsMouse"]:
            await ctx.prepare_input(element, spot.screen)
            ctx.count_input()
            await element.call("endSelection", False)
            return element, plan["text"]
        await _edge(element, 1)
        start = await _edge(element, 0)
        await element.frame.call("beginSelection")
        await press_on(ctx, element, start)
        try:
            # The selection is anchored at the first move, which must come before any scrolling.
            await mouse.move(start.screen[0] + 1, start.screen[1])
            await mouse.move(*(await _edge(element, 1)).screen, steps=4)
        except NotYet as refusal:
            raise await refusal.final() from None
        finally:
            await mouse.up()
            await element.call("endSelection", True)
        return element, plan["text"]

    element, wanted = await with_target(ctx, target, "click", select)
    await settle(ctx)
    selected = ctx.vision.secrets.mask(await element.call("selectedText"))
    shown = quoted(" ".join(selected.split())[:_LONGEST_QUOTE])
    if "".join(selected.split()).casefold() != ctx.vision.secrets.mask(wanted).casefold():
        instead = f"{shown} is selected instead" if selected.strip() else "the page does not let it be selected"
        raise Refusal("rejected", f"the text of {element.what} was not selected: {instead}")
    ctx.activity.note(f"{shown} is selected")


async def _edge(element: ElementHandle, end: Literal[0, 1]) -> Spot:
    point = await element.call("selectionEdge", end)
    if point is None:
        raise NotYet("covered", f"the {'end' if end else 'start'} of the text in {element.what} cannot be reached")
    return await on_screen(element, [tuple(point)])
