"""The `capture` setting: keeps what an audit needs ahead of each action of a run."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any

from surefoot.journal.record import RunRecord
from surefoot.page.core.frame_context import ElementHandle, Gone
from surefoot.page.core.step_context import StepContext, StepListener
from surefoot.page.snapshot.hit_test import best_point, placement_of
from surefoot.page.snapshot.snapshot import Snapshot
from surefoot.page.vision.screenshots import with_drawn_secrets_blanked
from surefoot.session.capture.folder import RUN_SUBFOLDER, CaptureFolder
from surefoot.session.context import HandlerContext
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.geometry import Point
from surefoot.vocabulary.steps import Action, Step
from surefoot.vocabulary.targets import Target

_SECONDS = 15
# With no point, nothing that moves is worth another try.
_NOWHERE = (-1, -1)


class Capturer(StepListener):
    """A capture that fails is noted, and never fails the step."""

    def __init__(self, record: RunRecord) -> None:
        self._folder = CaptureFolder(record.folder / RUN_SUBFOLDER, record.secrets)

    async def before(self, ctx: StepContext, step: Step) -> None:
        """Keys and navigation are aimed at nothing, so their moments get no line."""
        if isinstance(step, Action) and _target_of(step) is None and ctx.url != "about:blank":
            async with self._trying(ctx) as folder:
                folder.keep(await self._take(ctx, folder), _prefix(ctx))

    async def after(self, ctx: StepContext, step: Step, refusal: Refusal | None) -> None:
        """Surefoot's own "I cannot find it" is judged as any agent's is."""
        target = _target_of(step)
        is_claim = refusal is not None and refusal.reason in ("not_found", "hidden", "covered")
        if is_claim and target and not (target.ref or target.is_in_pixels or ctx.inputs_sent):
            async with self._trying(ctx) as folder:
                line = folder.keep(await self._take(ctx, folder), _prefix(ctx))
                folder.add_line(line | {"claim": "not_found", "target": target.written()})

    async def before_input(self, ctx: StepContext, element: ElementHandle | None, point: Point | None) -> None:
        if element is None:
            return
        async with self._trying(ctx) as folder:
            spot = point or await best_point(element)
            moment = await self._take(ctx, folder, element, spot)
            line: dict[str, Any] = folder.keep(moment, _prefix(ctx)) | {"x": spot[0], "y": spot[1], "marked": True}
            # The step makes this check next. If it fails, nothing is sent, and there is no action to judge.
            if point is None or await element.call("isReachedAt", (await placement_of(element.frame)).inward(point)):
                folder.add_line(line)

    async def _take(
        self, ctx: StepContext, folder: CaptureFolder, element: ElementHandle | None = None, point: Point = _NOWHERE
    ) -> Snapshot:
        moment = await folder.take(ctx.tab, element, point)
        moment.picture = await with_drawn_secrets_blanked(ctx, moment.picture, folder.secrets.values)
        return moment

    @contextlib.asynccontextmanager
    async def _trying(self, ctx: StepContext) -> AsyncIterator[CaptureFolder]:
        try:
            with ctx.clock.paused():
                async with asyncio.timeout(_SECONDS):
                    yield self._folder
        except (TimeoutError, Gone, Refusal, Invalid, OSError) as trouble:
            ctx.activity.note(f"the page was not captured: {str(trouble) or 'it did not answer'}")


def _prefix(ctx: StepContext) -> str:
    assert isinstance(ctx, HandlerContext)
    return f"step-{ctx.number}"


def _target_of(step: Step) -> Target | None:
    subject = getattr(step, step.verb, None)
    return subject if isinstance(subject, Target) else None
