"""A whole audit: the lines are shared out among a few tabs of one browser."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Callable

from surefoot.audit.line_auditor import LineAuditor
from surefoot.audit.lines import ActionLine, AuditInput
from surefoot.audit.results import Audit, AuditedAction, BadLine
from surefoot.browser.chromium import Chromium
from surefoot.vocabulary.settings import Settings

_MOST_TABS = 4
_LINES_PER_TAB = 20
_MOST_AT_A_TIME = 50


async def audit(
    audit_input: AuditInput,
    settings: Settings,
    *,
    explain: bool = False,
    on_judged: Callable[[AuditedAction], None] = lambda _: None,
    browser: Chromium | None = None,
) -> Audit:
    """In a browser of its own, unless it is given one. Raises `Invalid` if none starts."""
    chunks, lazy_browser = iter(_chunks(audit_input.lines)), _LazyBrowser(settings, browser)
    judged: dict[int, AuditedAction] = {}

    async def work() -> None:
        auditor = LineAuditor(lazy_browser.running, settings, keeps_views=explain)
        try:
            for chunk in chunks:
                for place, line in chunk:
                    judged[place] = await auditor.judge(line)
                    on_judged(judged[place])
        finally:
            await auditor.close()

    count = min(_MOST_TABS, os.cpu_count() or 1, 1 + len(audit_input.lines) // _LINES_PER_TAB)
    tasks = [asyncio.create_task(work()) for _ in range(count)]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await lazy_browser.close()
    ordered = [judged[place] for place in sorted(judged)]
    unread = [each for each in ordered if each.verdict.rule == "unreadable_page"]
    bad_lines = [
        *audit_input.bad_lines,
        *(BadLine(line=each.line, message=each.verdict.detail) for each in unread),
    ]
    result = Audit(
        audit_input.name, ordered, sorted(bad_lines, key=lambda bad: bad.line), list(audit_input.notes.values())
    )
    if explain:
        from surefoot.audit.explanations import add_leads

        await add_leads(result, settings)
    return result


def _chunks(lines: list[ActionLine]) -> list[list[tuple[int, ActionLine]]]:
    """Lines that are about one page, viewport and scroll position go together, so that it is loaded once."""
    groups: dict[object, list[tuple[int, ActionLine]]] = defaultdict(list)
    for place, line in enumerate(lines):
        groups[line.folder, line.action.page, line.action.viewport, line.action.scroll].append((place, line))
    return [
        group[at : at + _MOST_AT_A_TIME] for group in groups.values() for at in range(0, len(group), _MOST_AT_A_TIME)
    ]


class _LazyBrowser:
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
