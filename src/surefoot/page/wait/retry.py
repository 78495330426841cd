"""Trying again while the cause of a refusal may still go away."""

import contextlib
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from surefoot.page.core.frame_context import ElementHandle, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.wait.settle import raise_for_trouble
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.reasons import Reason

_T = TypeVar("_T")
# Long enough for a re-render to pass; any longer, and the wrong duplicate might be the one that is left.
_AMBIGUITY_SECONDS = 0.5


class NotYet(Refusal):
    """Nothing was done, and the page may still change. `explain` gives the fuller, slower refusal."""

    def __init__(self, reason: Reason, message: str, explain: Callable[[], Awaitable[Refusal]] | None = None) -> None:
        super().__init__(reason, message)
        self._explain = explain

    async def final(self) -> Refusal:
        if self._explain:
            with contextlib.suppress(Gone):
                return await self._explain()
        return Refusal(self.reason, self.message)


class CutShort(Refusal):
    """The page got only a part of the step's input."""


async def retry(ctx: StepContext, attempt: Callable[[], Awaitable[_T]], *, on: ElementHandle | None = None) -> _T:
    """Repeats `attempt` until the step's timeout, but never once it has sent input or what it works `on` is gone."""
    ctx.clock.restart()
    ambiguous_since = None
    refusal = NotYet("timeout", "the page never held still")
    while True:
        sent = ctx.inputs_sent
        try:
            return await attempt()
        except NotYet as not_yet:
            refusal = not_yet
        except Gone:
            if ctx.inputs_sent > sent or (on and await on.has_left()):
                raise
        ambiguous_since = (ambiguous_since or time.monotonic()) if refusal.reason == "ambiguous" else None
        is_settled = ambiguous_since is not None and time.monotonic() - ambiguous_since > _AMBIGUITY_SECONDS
        if ctx.inputs_sent > sent or is_settled or not ctx.clock.left:
            ctx.clock.restart()
            raise await refusal.final()
        raise_for_trouble(ctx)
        await ctx.while_waiting()
        await ctx.window.next_change()
