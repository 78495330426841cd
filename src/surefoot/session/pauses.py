"""A step that hands control back to its caller while it waits, so that the caller can take other steps meanwhile."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Literal

from surefoot.page.core.step_context import StepContext
from surefoot.session.listeners import OutcomeListener
from surefoot.vocabulary.results import StepResult

PausePoint = Literal["waiting", "confirming"]


@dataclass
class Pause:
    point: PausePoint
    has_acted: bool
    has_taken_steps: bool = False
    """Set by a caller that did, which gives the paused step its time anew."""
    _resumed: asyncio.Future[None] = field(default_factory=asyncio.Future)

    @contextlib.contextmanager
    def resuming(self) -> Iterator[None]:
        """The step goes on after this block, or ends with the exception that the block raises."""
        try:
            yield
        except Exception as error:  # noqa: BLE001
            self._resumed.set_exception(error)
        else:
            self._resumed.set_result(None)


class PausingStep(OutcomeListener):
    def __init__(self, points: Collection[PausePoint]) -> None:
        self.result: StepResult
        """Set once `running` has ended."""
        self._points = points
        self._pauses: asyncio.Queue[Pause | None] = asyncio.Queue()

    @contextlib.asynccontextmanager
    async def running(self, step: Awaitable[StepResult]) -> AsyncIterator[None]:
        """`step` has this among its listeners. Inside the block, resume each `next_pause` until there is none."""
        task = asyncio.ensure_future(step)
        task.add_done_callback(lambda _: self._pauses.put_nowait(None))
        try:
            yield
            self.result = await task
        finally:
            # The step is journalled as interrupted before a cancellation goes on.
            task.cancel()
            await asyncio.wait([task])

    async def next_pause(self) -> Pause | None:
        return await self._pauses.get()

    async def while_waiting(self, ctx: StepContext) -> None:
        await self._pause(ctx, "waiting")

    async def before_confirming(self, ctx: StepContext) -> None:
        await self._pause(ctx, "confirming")

    async def _pause(self, ctx: StepContext, point: PausePoint) -> None:
        if point in self._points:
            pause = Pause(point, has_acted=ctx.inputs_sent > 0)
            self._pauses.put_nowait(pause)
            with ctx.clock.paused():
                await pause._resumed
            if pause.has_taken_steps:
                ctx.clock.restart()
