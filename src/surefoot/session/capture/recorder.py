"""The `capture` setting: keeps what an audit needs ahead of each action of a run."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any

from surefoot.page.core.frame_context import ElementHandle, Gone
from surefoot.page.snapshot.hit_test import best_point, placement_of
from surefoot.page.snapshot.snapshot import Moment
from surefoot.page.vision.screenshots import with_drawn_secrets_blanked
from surefoot.session.capture.folder import RUN_SUBFOLDER, CaptureFolder
from surefoot.session.desk import Desk
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.geometry import Point
from surefoot.vocabulary.steps import Action, Step
from surefoot.vocabulary.targets import Target

_SECONDS = 15
# With no point, nothing that moves is worth another try.
_NOWHERE = (-1, -1)


class Capturer:
    """A capture that fails is noted, and never fails the step."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._window = desk, desk.window
        self._folder = CaptureFolder(desk.record.folder / RUN_SUBFOLDER, desk.record.secrets)
        desk.window.on_aim = self._keep_aim

    @property
    def _prefix(self) -> str:
        return f"step-{self._desk.number}"

    async def before(self, step: Step) -> None:
        """Keys and navigation are aimed at nothing, so their moments get no line."""
        if isinstance(step, Action) and _target_of(step) is None and self._window.url != "about:blank":
            async with self._trying() as folder:
                folder.keep(await self._take(folder), self._prefix)

    async def after(self, step: Step, refusal: Refusal | None) -> None:
        """Surefoot's own "I cannot find it" is judged as any agent's is."""
        target = _target_of(step)
        is_claim = refusal is not None and refusal.reason in ("not_found", "hidden", "covered")
        if is_claim and target and not (target.ref or target.is_in_pixels or self._window.inputs_sent):
            async with self._trying() as folder:
                line = folder.keep(await self._take(folder), self._prefix)
                folder.add_line(line | {"claim": "not_found", "target": target.written()})

    async def _keep_aim(self, element: ElementHandle, point: Point | None = None) -> None:
        async with self._trying() as folder:
            spot = point or await best_point(element)
            moment = await self._take(folder, element, spot)
            line: dict[str, Any] = folder.keep(moment, self._prefix) | {"x": spot[0], "y": spot[1], "marked": True}
            # The step makes this check next. If it fails, nothing is sent, and there is no action to judge.
            if point is None or await element.call("isReachedAt", (await placement_of(element.frame)).inward(point)):
                folder.add_line(line)

    async def _take(
        self, folder: CaptureFolder, element: ElementHandle | None = None, point: Point = _NOWHERE
    ) -> Moment:
        moment = await folder.take(self._window.tab, element, point)
        moment.picture = await with_drawn_secrets_blanked(self._window, moment.picture, folder.secrets.values)
        return moment

    @contextlib.asynccontextmanager
    async def _trying(self) -> AsyncIterator[CaptureFolder]:
        window = self._window
        try:
            with window.clock.paused():
                async with asyncio.timeout(_SECONDS):
                    yield self._folder
        except (TimeoutError, Gone, Refusal, Invalid, OSError) as trouble:
            window.activity.note(f"the page was not captured: {str(trouble) or 'it did not answer'}")


def _target_of(step: Step) -> Target | None:
    subject = getattr(step, step.verb, None)
    return subject if isinstance(subject, Target) else None
