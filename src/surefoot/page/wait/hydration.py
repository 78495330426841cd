"""Holding input back from a page that is drawn but not yet hydrated. js/wait/hydration.js judges the element."""

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.step_context import StepContext
from surefoot.page.wait.retry import NotYet


async def refuse_unhydrated(ctx: StepContext, element: ElementHandle) -> None:
    """Asks the page nothing unless a script is late."""
    late = [(each.request.url, each.frame.url) for each in ctx.window.late_requests.scripts() if each.frame]
    if late and (script := await element.call("awaitedScript", late)):
        raise NotYet("timeout", f"{element.what} does not work yet: the page is still loading {script}")
