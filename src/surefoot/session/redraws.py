"""Setting a control afresh when the page draws it anew before the step's input is complete."""

from collections.abc import Awaitable, Callable

from surefoot.page.core.frame_context import Gone
from surefoot.page.wait.retry import CutShort
from surefoot.session.context import HandlerContext
from surefoot.vocabulary.steps import Fill, Step

_MOST_REDRAWS = 3


async def despite_redraws(
    ctx: HandlerContext, handle: Callable[[HandlerContext, Step], Awaitable[object]], step: Step
) -> object:
    """Input that the page got whole is never repeated: the redraw may be its answer, as to a wrong code."""
    for _ in range(_MOST_REDRAWS if step.sets_state and ctx.may_repeat else 0):
        ctx.found, sent = None, ctx.inputs_sent
        try:
            return await handle(ctx, step)
        except (Gone, CutShort) as trouble:
            is_secret = isinstance(step, Fill) and ctx.record.secrets.mask(step.value) != step.value
            may_start_over = ctx.inputs_sent == sent or (isinstance(trouble, CutShort) and not is_secret)
            if not (may_start_over and await _was_only_redrawn(ctx)):
                raise
            ctx.activity.is_cut_short = False
    return await handle(ctx, step)


async def _was_only_redrawn(ctx: HandlerContext) -> bool:
    control = ctx.found
    if control is None or any(each.is_navigation or each.is_call for each in ctx.activity.own):
        return False
    return await control.has_left() and not control.frame.is_gone
