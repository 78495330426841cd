"""Setting a control afresh when the page draws it anew before the step's input is complete."""

from collections.abc import Awaitable, Callable

from surefoot.page.core.frame_context import Gone
from surefoot.page.core.window import Window
from surefoot.page.wait.retry import CutShort
from surefoot.page.wait.settle import learn_polls
from surefoot.session.desk import Desk
from surefoot.vocabulary.steps import SETTING, Fill, Step

_MOST_REDRAWS = 3


async def despite_redraws(desk: Desk, handle: Callable[[Desk, Step], Awaitable[object]], step: Step) -> object:
    """Input that the page got whole is never repeated: the redraw may be its answer, as to a wrong code."""
    window = desk.window
    for _ in range(_MOST_REDRAWS if isinstance(step, SETTING) and window.may_repeat else 0):
        window.found, sent = None, window.inputs_sent
        try:
            return await handle(desk, step)
        except (Gone, CutShort) as trouble:
            is_secret = isinstance(step, Fill) and desk.record.secrets.mask(step.value) != step.value
            may_start_over = window.inputs_sent == sent or (isinstance(trouble, CutShort) and not is_secret)
            if not (may_start_over and await _was_only_redrawn(window)):
                raise
            window.activity.is_cut_short = False
    return await handle(desk, step)


async def _was_only_redrawn(window: Window) -> bool:
    activity, control = window.activity, window.found
    if control is None or any(each.is_navigation for each in activity.exchanges.values()):
        return False
    if not await control.has_left() or control.frame.is_gone:
        return False
    addresses = {each.request.url for each in activity.calls()}
    await learn_polls(window, control.frame)
    return addresses <= activity.polls
