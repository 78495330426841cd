"""What the page shows after a step, for its result and for the journal."""

import asyncio
import contextlib
from dataclasses import dataclass
from pathlib import Path

from surefoot.journal.record import RunRecord
from surefoot.page.core.frame_context import Gone
from surefoot.page.core.window import Window
from surefoot.page.view.budget import DEFAULT_BUDGET, fit
from surefoot.page.view.changes import describe_change, looks_the_same
from surefoot.page.view.collect import Sight, see
from surefoot.page.vision.screenshots import screenshot
from surefoot.session.desk import Desk
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.secrets import Secrets

_SECONDS = 10
_SECONDS_IF_HUNG = 1


@dataclass
class Evidence:
    change: str = ""
    view: str | None = None
    picture: Path | None = None
    is_in_vain: bool = False
    """Whether the input was cut short, and nothing shows for it."""


def masked(sight: Sight, secrets: Secrets) -> Sight:
    """Before any line is cut or wrapped, which could split a secret."""
    if secrets.values:
        sight.url, sight.title, sight.tabs = secrets.mask((sight.url, sight.title, sight.tabs))
        sight.lines = [line._replace(text=secrets.mask(line.text)) for line in sight.lines]
        sight.modal_notes = secrets.mask(sight.modal_notes)
    return sight


class Witness:
    def __init__(self, record: RunRecord) -> None:
        self.last_sight: Sight | None = None
        """What the caller was last shown, against which a change is told."""
        self._record = record

    async def gather(self, desk: Desk, *, is_kept: bool) -> Evidence:
        """As much as the page still gives; with `is_kept`, the whole view and a screenshot too."""
        window, evidence = desk.window, Evidence()
        with contextlib.suppress(Refusal, Gone, Invalid, OSError):
            tab = window.tab
            async with asyncio.timeout(_SECONDS_IF_HUNG if tab.is_hung else _SECONDS):
                if any(each.is_open and each.is_for_top for each in window.activity.exchanges.values()):
                    # A page answers nothing while it waits for its successor.
                    await tab.send("Page.stopLoading")
                sight = await self._see(window)
                tab.is_hung = False
                evidence.is_in_vain = window.activity.came_to_nothing and looks_the_same(self.last_sight, sight)
                evidence.change, self.last_sight = describe_change(self.last_sight, sight), sight
                if is_kept:
                    evidence.view = fit(sight, DEFAULT_BUDGET * 4).text
                    path = self._record.folder / f"step-{desk.number}.png"
                    evidence.picture = await screenshot(window, path, self._record.secrets.values)
        return evidence

    async def _see(self, window: Window) -> Sight:
        while True:
            try:
                return masked(await see(window, most_per_list=DEFAULT_BUDGET), self._record.secrets)
            except Gone:
                await window.next_event(0.02)
