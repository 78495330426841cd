"""Telling that a page will stay as it is, so that waiting out a timeout would bring nothing."""

import time

from surefoot.page.core.step_context import StepContext

# For work that the probe does not follow, such as reading a file.
_SECONDS = 1


class Rest:
    def __init__(self, ctx: StepContext) -> None:
        self._ctx = ctx
        self._since: float | None = None

    async def has_lasted(self) -> bool:
        """Call again and again while waiting. Raises `Gone` if the page is left meanwhile."""
        self._since = (self._since or time.monotonic()) if await self._is_at_rest() else None
        return self._since is not None and time.monotonic() - self._since > _SECONDS

    async def _is_at_rest(self) -> bool:
        window, tab = self._ctx.window, self._ctx.tab
        context, frames = window.context, (await tab.top()).with_frames_inside()
        return (
            not (context.has_other_users or context.requests.has_open or context.playwright.service_workers)
            and not (len(window.tabs) > 1 or window.refreshes_itself or tab.may_have_socket or tab.page.workers)
            # A hidden frame is not asked, and may yet act on its parent.
            and len(frames) == len(tab.page.frames)
            and all([await frame.call("isAtRest", self._ctx.clock.left * 1000) for frame in frames])
        )
