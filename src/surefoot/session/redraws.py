"""Setting a control afresh when the page draws it anew in the middle of the step."""

from collections.abc import Awaitable, Callable

from surefoot.page.window import Window
from surefoot.page.world import Gone
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.steps import SETTING, Step

_MOST_REDRAWS = 3


async def despite_redraws(window: Window, handle: Callable[[Step], Awaitable[object]], step: Step) -> object:
    """Only a step that names the state to reach is repeated, so taking it twice changes nothing more."""
    for _ in range(_MOST_REDRAWS if isinstance(step, SETTING) and window.may_repeat else 0):
        window.found = None
        try:
            return await handle(step)
        except (Gone, Refusal) as trouble:
            is_spoiled = isinstance(trouble, Gone) or trouble.reason in ("rejected", "covered")
            if not (is_spoiled and await _was_only_redrawn(window)):
                raise
    return await handle(step)


async def _was_only_redrawn(window: Window) -> bool:
    """If the step loaded a page or sent something, the redraw may be the site's answer, as to a wrong code."""
    activity, control = window.activity, window.found
    has_loaded = any(each.is_navigation for each in activity.exchanges.values())
    if control is None or has_loaded or any(each.request.method != "GET" for each in activity.calls()):
        return False
    return await control.has_left() and not control.world.is_gone
