"""Turning a table's pages. js/tables/pager.js finds the pager and reads its position."""

import re
import time
from dataclasses import dataclass

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.step_context import StepContext
from surefoot.page.input.pointer import click
from surefoot.page.locate.search import report_search, report_target, search
from surefoot.page.tables.table_page import TablePage, can_wait, failed_load, has_work_ahead, read_page, with_table
from surefoot.page.wait.retry import NotYet
from surefoot.page.wait.settle import raise_for_trouble, settle
from surefoot.text.words import any_of
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.steps import AUTO, Table
from surefoot.vocabulary.targets import quoted

_MOST_REPEATS = 3
_CODE = re.compile(r"[A-Za-z]+[-_/]?\d[\w/-]*")
_KEY_HEADER = re.compile(any_of("key_headers"), re.IGNORECASE)


@dataclass(frozen=True)
class _PagerState:
    """What the pager shows."""

    next: ElementHandle | None
    exists: bool
    page: int | None
    position: int | None
    """The page's number, or that of its last row."""
    promise: str
    """Its words, if they say that there is more."""
    says_end: bool
    total_rows: int | None
    total_pages: int | None
    is_past_start: bool
    leads_on: bool
    """Whether it has a usable next control, whatever the step calls that."""
    url: str

    def follows(self, earlier: "_PagerState") -> bool:
        return (self.position or 0) > (earlier.position or 0) or (self.url != earlier.url and self.next is None)


class Pager:
    def __init__(self, ctx: StepContext, step: Table, first: TablePage) -> None:
        self._ctx, self._step, self._page = ctx, step, first
        self._number = 1
        self._rows_read = len(first.rows) + first.banners
        self._seen = {hash(first.texts): 1}
        self._repeats = 0
        self._was_pressable = False

    async def turn(self, most: int | None) -> TablePage | None:
        """The next page, or None after the last."""
        ctx = self._ctx
        before = await with_table(ctx, self._step, self._press)
        if before.next is None:
            return None
        await settle(ctx)
        if (ctx.activity.status or 0) >= 400:
            raise Refusal("navigation", f"{ctx.url} answered with HTTP {ctx.activity.status}")
        page = await self._await_page(before, most)
        if page:
            self._page, self._number = page, self._number + 1
            self._rows_read += len(page.rows) + page.banners
        return page

    async def confirm_only_page(self) -> None:
        """Refuses if the one page that was read is not the whole list."""
        page, what = self._page, self._page.table.what
        pager = await with_table(self._ctx, self._step, lambda table: table.call("findPager", 1))
        if not self._step.next and (pager["next"] or pager["promise"] or pager["isPastStart"]):
            raise Refusal(
                "unexpected", f"{what} has more pages; add `next: auto` for all, or `next: none` for this one"
            )
        count = len(page.rows)
        if not pager["exists"] and (page.is_short or 0 < count + page.banners < (pager["total"] or 0)):
            raise Refusal(
                "unexpected",
                f"{what} says that it has more rows than the {count} that scrolling brings; `next: none` accepts these",
            )

    async def _press(self, table: ElementHandle) -> _PagerState:
        may_come = await has_work_ahead(self._ctx, table)
        state = await self._state(table, self._number)
        if self._number == 1 and state.is_past_start:
            raise Refusal("unexpected", f"{table.what} is past its first page; go back to that, or use `next: none`")
        if state.next:
            self._was_pressable = await state.next.call("looksPressable")
            await click(self._ctx, state.next)
        else:
            self._confirm_end(table, state, may_come)
            if self._number == 1 and not state.exists and self._step.next != AUTO:
                await self._note_absence(state)
            elif state.promise:
                raise NotYet("unexpected", f"paging ended although the pager says {quoted(state.promise)}")
        return state

    def _confirm_end(self, table: ElementHandle, state: _PagerState, may_come: bool) -> None:
        ctx, is_auto = self._ctx, self._step.next == AUTO
        is_unseen = self._number == 1 and not state.exists
        if (is_unseen or state.promise) and may_come and can_wait(ctx, table):
            raise NotYet("timeout", f"the pager of {table.what} did not finish loading")
        if state.promise and is_auto:
            raise NotYet(
                "not_found", f"the pager says {quoted(state.promise)}, but no way to the next page was found; name it"
            )
        # As in "41-43 of 43". A few rows may be merged or folded, but not most of them.
        if state.says_end and not state.total_pages and self._rows_read * 2 < (state.total_rows or 0):
            raise Refusal(
                "unexpected",
                f"the pager of {table.what} counts {state.total_rows} rows, but {self._rows_read} were read",
            )
        if is_unseen and is_auto:
            ctx.activity.note(f"no pager was found for {table.what}, so one page was read")

    async def _note_absence(self, state: _PagerState) -> None:
        """A pager that was only renamed must not pass for one that is not needed."""
        assert self._step.next
        await report_search(self._ctx, await search(self._ctx, self._step.next, "click"), is_optional=True)
        if state.promise or state.leads_on:
            raise Refusal("not_found", f"nothing matches {self._step.next}, but there are more pages; try `next: auto`")
        self._ctx.activity.note(f"{self._step.next} was never seen, so one page was read")

    async def _state(self, table: ElementHandle, number: int) -> _PagerState:
        pager = await table.call("findPager", number)
        if self._step.next == AUTO:
            control = table.part(pager["next"]["id"], pager["next"]["what"]) if pager["next"] else None
            exists = pager["exists"]
        else:
            control, exists = await self._named_control(table)
        return _PagerState(
            next=control,
            exists=exists,
            page=pager["page"],
            position=pager["position"],
            promise=pager["promise"],
            says_end=pager["saysEnd"],
            total_rows=pager["total"],
            total_pages=pager["totalPages"],
            is_past_start=pager["isPastStart"],
            leads_on=bool(pager["next"]),
            url=self._ctx.url,
        )

    async def _named_control(self, table: ElementHandle) -> tuple[ElementHandle | None, bool]:
        """The control unless it is disabled, and whether it is there at all."""
        assert self._step.next
        found = await search(self._ctx, self._step.next, "click")
        found.matches = [
            match
            for match in found.matches
            if not match.unseen
            and not (match.element.frame is table.frame and await table.call("isAmongRows", match.element))
        ]
        for match in found.best():
            # On the last page, a link often turns into plain words.
            is_words = self._was_pressable and not await match.element.call("looksPressable")
            if not is_words and not await match.element.call("isPagerDisabled"):
                await report_search(self._ctx, found)
                await report_target(self._ctx, found, found.one())
                return found.one(), True
        return None, bool(found.matches)

    async def _await_page(self, before: _PagerState, most: int | None) -> TablePage | None:
        ctx, old = self._ctx, self._page
        assert before.next
        failure = failed_load(ctx, old.table)
        clicked, deadline = ctx.since_in_page, time.monotonic() + ctx.clock.timeout
        was_idle = False
        while True:
            try:
                page, now = await self._look(most)
            except Refusal as refusal:
                raise failure or refusal from None
            if page.rows and (page.goes_on or not self._shows_again(page)):
                return self._checked(page, before, now)
            if failure := failure or failed_load(ctx, old.table):
                raise failure
            frame, left = page.table.frame, deadline - time.monotonic()
            if left <= 0 and await frame.call("hasOpenRequest", clicked):
                raise Refusal("timeout", f"page {self._number + 1} of {old.table.what} did not load in time")
            if left <= 0 or was_idle:
                # Two pages may truly hold the same rows, but then they are drawn anew under another number.
                is_redrawn = (page.table, page.drawn_by) != (old.table, old.drawn_by)
                if page.rows and now.follows(before) and is_redrawn:
                    return self._checked(page, before, now)
                if self._has_ended(page, before, now):
                    return None
            if left <= 0:
                shown = f"the rows of page {self._number} still show" if page.rows else "no rows show"
                raise Refusal("unexpected", f"the pager goes round in circles: after {before.next.what}, {shown}")
            raise_for_trouble(ctx)
            # Only a read that began on an idle page shows that nothing more will come.
            was_idle = not await frame.call("hasWorkAhead", clicked, left * 1000)
            await ctx.window.next_change()

    async def _look(self, most: int | None) -> tuple[TablePage, _PagerState]:
        page = await read_page(self._ctx, self._step, most, may_go_on=True)
        return page, await with_table(self._ctx, self._step, lambda table: self._state(table, self._number + 1))

    def _has_ended(self, page: TablePage, before: _PagerState, now: _PagerState) -> bool:
        """For a press that brought no rows: "load more" goes when it finds no more, and the last page may be empty."""
        if now.promise or (page.rows and now.follows(before)):
            return False
        # If the pager says that more rows exist, the table has not ended.
        if before.promise and not page.rows:
            return False
        return now.next is None or not self._was_pressable or before.says_end

    def _shows_again(self, page: TablePage) -> bool:
        """After "load more", the rows read last are only the end of what shows."""
        old = self._page.texts
        return (page.texts[-len(old) :] if self._page.goes_on else page.texts) == old

    def _checked(self, page: TablePage, before: _PagerState, now: _PagerState) -> TablePage:
        if page.goes_on:
            self._refuse_shift(page, before, now)
            return page
        number = self._number + 1
        first = self._seen.setdefault(hash(page.texts), number)
        self._repeats = self._repeats + 1 if first < number else 0
        if self._repeats > (_MOST_REPEATS if now.follows(before) else 0):
            raise Refusal("unexpected", f"the pager goes round in circles: page {number} repeats page {first}")
        if self._repeats:
            self._ctx.activity.note(f"page {number} has the same rows as page {first}")
        if before.page and now.page and now.page not in (before.page, before.page + 1):
            how = "goes round in circles" if now.page < before.page else "skips pages"
            raise Refusal("unexpected", f"the pager {how}: page {now.page} came after page {before.page}")
        self._refuse_shift(page, before, now)
        return page

    def _refuse_shift(self, page: TablePage, before: _PagerState, now: _PagerState) -> None:
        """A row that is added or removed between two pages moves the others, so that one is doubled or missed."""
        changed = f"{page.table.what} changed between pages {self._number} and {self._number + 1}"
        totals = {"rows": (before.total_rows, now.total_rows), "pages": (before.total_pages, now.total_pages)}
        for unit, (old, new) in totals.items():
            if old and new and old != new:
                raise Refusal("unexpected", f"{changed}: it had {old} {unit}, and now has {new}")
        if not now.total_rows and (key := _repeated_key(self._page, page)):
            raise Refusal("unexpected", f"{changed}: the row {quoted(key)} is on both")


def _repeated_key(earlier: TablePage, later: TablePage) -> str | None:
    """The key of a row that ends one page and starts the next. Without a column of keys, it may be a real duplicate."""
    old, new = earlier.texts, later.texts
    if not any(old[-count:] == new[:count] for count in range(1, min(len(old), len(new) + 1))):
        return None
    for column, header in later.headers.items():
        keys = [[row["cells"].get(column, "") for row in page.rows] for page in (earlier, later)]
        are_codes = all(_CODE.fullmatch(key) for key in keys[0]) and column == next(iter(later.headers))
        if (are_codes or _KEY_HEADER.fullmatch(header)) and all(len(set(each)) == len(each) for each in keys):
            return keys[1][0]
    return None
