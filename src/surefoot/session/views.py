"""The views that a session takes: after each step, and when its caller asks."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Literal, NamedTuple

from surefoot.journal.record import RunRecord
from surefoot.page.core.frame_context import Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.view.budget import DEFAULT_BUDGET, SMALLEST_BUDGET, fit
from surefoot.page.view.changes import compare
from surefoot.page.view.collect import PageView, see
from surefoot.page.vision.screenshots import screenshot
from surefoot.page.wait.retry import NotYet, retry
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.observation import PageChange
from surefoot.vocabulary.results import View
from surefoot.vocabulary.targets import Target
from surefoot.vocabulary.view_lines import ViewData

_SECONDS = 10
_SECONDS_IF_HUNG = 1


class KeptPage(NamedTuple):
    """The whole view and a screenshot, for the journal."""

    view: str | None = None
    picture: Path | None = None


class Views:
    def __init__(self, record: RunRecord) -> None:
        self._record = record
        self._shown: PageView | None = None
        """What the caller was last shown, against which a change is told."""
        self._state: Literal["current", "skipped", "unreadable"] = "current"

    async def look(
        self, ctx: StepContext, budget: int | None, within: Target | None, page: int, query: str | None
    ) -> View:
        if page < 1 or (budget is not None and budget < SMALLEST_BUDGET):
            raise Invalid(f"the page counts from 1, and the budget is at least {SMALLEST_BUDGET} tokens")
        most = None if budget is None or query else max(DEFAULT_BUDGET, page * budget)

        async def take() -> PageView:
            try:
                return await see(ctx, most_per_list=most, within=within)
            except NotYet as absent:
                raise await absent.final() from None

        page_view = self._masked(await retry(ctx, take))
        if within is None and most == DEFAULT_BUDGET:
            self._shown, self._state = page_view, "current"
        return fit(page_view, budget, page, query)

    async def change(self, ctx: StepContext) -> tuple[PageChange | None, ViewData]:
        """The facts, and the lines to show; nothing if the page gives no view."""
        self._state = "unreadable"
        async with _as_far_as_possible(ctx):
            if any(each.is_open and each.is_for_top for each in ctx.activity.exchanges):
                # A page answers nothing while it waits for its successor.
                await ctx.tab.send("Page.stopLoading")
            before, self._shown = self._shown, await self._see(ctx)
            ctx.tab.is_hung, self._state = False, "current"
            has_redrawn, ctx.vision.has_redrawn = ctx.vision.has_redrawn, False
            return compare(before, self._shown, has_redrawn=has_redrawn)
        return None, ViewData()

    def skip(self) -> tuple[None, ViewData]:
        """In place of a `change` that nobody would read."""
        self._state = "skipped"
        return None, ViewData()

    async def catch_up(self, ctx: StepContext) -> None:
        """So that the next `change` has nothing of the steps that were skipped."""
        if self._state == "skipped":
            await self.change(ctx)

    async def keep(self, ctx: StepContext, number: int) -> KeptPage:
        await self.catch_up(ctx)
        if self._shown is None or self._state == "unreadable":
            return KeptPage()
        kept = KeptPage(fit(self._shown, DEFAULT_BUDGET * 4).text)
        async with _as_far_as_possible(ctx):
            path = self._record.folder / f"step-{number}.png"
            return kept._replace(picture=await screenshot(ctx, path, self._record.secrets.values))
        return kept

    async def _see(self, ctx: StepContext) -> PageView:
        while True:
            try:
                return self._masked(await see(ctx, most_per_list=DEFAULT_BUDGET))
            except Gone:
                await ctx.window.next_event(0.02)

    def _masked(self, page_view: PageView) -> PageView:
        """Before any line is cut or wrapped, which could split a secret."""
        secrets = self._record.secrets
        if secrets.values:
            page_view.url, page_view.title, page_view.tabs = secrets.mask(
                (page_view.url, page_view.title, page_view.tabs)
            )
            page_view.lines = [line.masked(secrets.mask) for line in page_view.lines]
            page_view.modal_notes = secrets.mask(page_view.modal_notes)
        return page_view


@contextlib.asynccontextmanager
async def _as_far_as_possible(ctx: StepContext) -> AsyncIterator[None]:
    is_hung = any(tab.is_hung and tab.page.url == ctx.url for tab in ctx.window.tabs)
    with contextlib.suppress(Refusal, Gone, Invalid, OSError):
        async with asyncio.timeout(_SECONDS_IF_HUNG if is_hung else _SECONDS):
            yield
