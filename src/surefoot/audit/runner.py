"""A whole audit: the lines are shared out among a few tabs of one browser."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Callable

from surefoot.audit.lane import Judge
from surefoot.audit.lines import Batch, Line
from surefoot.audit.results import Audit, BadLine, Judged
from surefoot.browser.chromium import Chromium
from surefoot.vocabulary.settings import Settings

_MOST_LANES = 4
_LINES_WORTH_A_LANE = 20
_MOST_AT_A_TIME = 50


async def audit(
    batch: Batch,
    settings: Settings,
    *,
    explain: bool = False,
    on_judged: Callable[[Judged], None] = lambda _: None,
    browser: Chromium | None = None,
) -> Audit:
    """In a browser of its own, unless it is lent one. Raises `Invalid` if none starts."""
    lots, keeper = iter(_lots(batch.lines)), _BrowserKeeper(settings, browser)
    judged: dict[int, Judged] = {}

    async def work() -> None:
        judge = Judge(keeper.running, settings, keeps_views=explain)
        try:
            for lot in lots:
                for place, line in lot:
                    judged[place] = await judge.judge(line)
                    on_judged(judged[place])
        finally:
            await judge.close()

    count = min(_MOST_LANES, os.cpu_count() or 1, 1 + len(batch.lines) // _LINES_WORTH_A_LANE)
    lanes = [asyncio.create_task(work()) for _ in range(count)]
    try:
        await asyncio.gather(*lanes)
    finally:
        for lane in lanes:
            lane.cancel()
        await asyncio.gather(*lanes, return_exceptions=True)
        await keeper.close()
    ordered = [judged[place] for place in sorted(judged)]
    unread = [each for each in ordered if each.verdict.rule == "unreadable_page"]
    bad_lines = [
        *batch.bad_lines,
        *(BadLine(line=each.line, message=each.reason.partition(": ")[2]) for each in unread),
    ]
    result = Audit(batch.name, ordered, sorted(bad_lines, key=lambda bad: bad.line), list(batch.notes))
    if explain:
        from surefoot.audit.explanations import add_leads

        await add_leads(result, settings)
    return result


def _lots(lines: list[Line]) -> list[list[tuple[int, Line]]]:
    """Lines that are about one showing of one page go together, so that it is loaded once."""
    groups: dict[object, list[tuple[int, Line]]] = defaultdict(list)
    for place, line in enumerate(lines):
        groups[line.folder, line.action.page, line.action.viewport, line.action.scroll].append((place, line))
    return [
        group[at : at + _MOST_AT_A_TIME] for group in groups.values() for at in range(0, len(group), _MOST_AT_A_TIME)
    ]


class _BrowserKeeper:
    """Starts the browser when it is first needed, and again if a page has brought it down."""

    def __init__(self, settings: Settings, lent: Chromium | None) -> None:
        # Never someone's own running browser: saved pages must not meet its logins.
        self._settings = settings.model_copy(update={"cdp": None})
        self._lent, self._own = lent, list[Chromium]()
        self._starting = asyncio.Lock()

    async def running(self) -> Chromium:
        async with self._starting:
            if not (self._lent or (self._own and self._own[-1].connected)):
                self._own.append(await Chromium.start(self._settings))
            return self._lent or self._own[-1]

    async def close(self) -> None:
        for browser in self._own:
            await browser.close()
