"""One page of a table, read to its end through scrolling. js/tables/read-page.js does the part inside the frame."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict, TypeVar
from urllib.parse import urlsplit

from surefoot.network.request_log import Exchange
from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.step_context import StepContext
from surefoot.page.locate.search import search, with_target
from surefoot.page.tables.wheel_grids import sweep_by_wheel
from surefoot.page.wait.retry import NotYet
from surefoot.page.wait.settle import raise_for_trouble, settle
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.hosts import is_allowed
from surefoot.vocabulary.steps import NONE, Table

_T = TypeVar("_T")
MOST_ROWS = 200_000
"""A list that never ends has to be given up at some point."""
_MOST_FRUITLESS_SCROLLS = 12
_LAST_LOOK_SECONDS = 0.25
# An endless list often learns of its end by asking for a page too many.
_PAST_THE_END = (404, 416)


class GridRow(TypedDict):
    """Both by the key of the column, with blank ones left out."""

    cells: dict[str, str]
    links: dict[str, str]


@dataclass
class TablePage:
    table: ElementHandle
    headers: dict[str, str]
    """By the key of the column."""
    rows: list[GridRow]
    footer: list[GridRow]
    banners: int
    """How many rows ran across the table and were left out."""
    is_short: bool
    """Whether the grid declares more rows than could be reached."""
    drawn_by: int
    """The element of a row, which changes when the rows are drawn anew."""
    goes_on: bool
    """Whether these are only the rows that were added under those read before."""

    @cached_property
    def texts(self) -> tuple[frozenset[tuple[str, str]], ...]:
        return tuple(frozenset(row["cells"].items()) for row in self.rows)


async def read_page(ctx: StepContext, step: Table, most: int | None, *, may_go_on: bool = False) -> TablePage:
    async def read(table: ElementHandle) -> TablePage:
        begun = await table.call("beginReading", step.links, may_go_on)
        if begun["isCards"] and not may_go_on:
            await _confirm_cards(ctx, step, table)
        if begun["moved"]:
            await settle(ctx)
        await _sweep(ctx, table, step.limit if begun["goesOn"] else most)
        await sweep_by_wheel(ctx, table, most or MOST_ROWS)
        read = await table.call("endReading")
        if read["hasUnreachedRows"] and step.next != NONE and len(read["rows"]) < (most or MOST_ROWS):
            count = len(read["rows"])
            raise Refusal("unexpected", f"the scroll bar of {table.what} shows more rows than the {count} within reach")
        if read["moved"]:
            await settle(ctx)
        return TablePage(
            table=table,
            headers=dict(read["columns"]),
            rows=read["rows"],
            footer=read["footer"],
            banners=read["banners"],
            is_short=read["isShort"],
            drawn_by=read["drawnBy"],
            goes_on=begun["goesOn"],
        )

    ctx.begin_action()
    return await with_table(ctx, step, read)


async def with_table(ctx: StepContext, step: Table, use: Callable[[ElementHandle], Awaitable[_T]]) -> _T:
    """Calls the table by the flow's words, since the element that holds the rows seldom has a name."""
    what = f"the table {step.table}"
    return await with_target(ctx, step.table, "table", lambda table: use(table.part(table.handle, what)))


async def _confirm_cards(ctx: StepContext, step: Table, cards: ElementHandle) -> None:
    """Until a late table comes, a row of tabs or figures under its heading can be mistaken for cards."""
    may_come = await has_work_ahead(ctx, cards) and can_wait(ctx, cards)
    if may_come or (await search(ctx, step.table, "table")).one() != cards:
        raise NotYet("timeout", f"{cards.what} did not finish loading")


async def _sweep(ctx: StepContext, table: ElementHandle, most: int | None) -> None:
    count = fruitless = 0
    while True:
        may_come = await has_work_ahead(ctx, table, ctx.since if count else 0)
        progress = await table.call("continueReading", most)
        state, has_gained, count = progress["state"], progress["count"] > count, progress["count"]
        is_enough = most is not None and count >= most
        if count > MOST_ROWS:
            raise Refusal("unexpected", f"{table.what} does not end after {MOST_ROWS} rows; give the step a limit")
        if has_gained:
            ctx.clock.restart()
        elif failure := failed_load(ctx, table, harmless=_PAST_THE_END):
            raise failure
        fruitless = 0 if has_gained else fruitless + (state == "scrolled")
        if fruitless > _MOST_FRUITLESS_SCROLLS:
            raise _unfinished(ctx, table, state, count)
        if state == "scrolled":
            await _await_more(ctx, table)
        elif state == "done" and (is_enough or not (may_come and can_wait(ctx, table))):
            return
        elif state != "done" and not ctx.clock.left:
            raise _unfinished(ctx, table, state, count)
        else:
            raise_for_trouble(ctx)
            await ctx.window.next_change()


async def _await_more(ctx: StepContext, table: ElementHandle) -> None:
    await settle(ctx)
    if await table.frame.call("hasOpenRequest", ctx.since_in_page):
        raise Refusal("timeout", f"more rows of {table.what} did not load within {ctx.clock.timeout:g} s")


def _unfinished(ctx: StepContext, table: ElementHandle, state: str, count: int) -> Refusal:
    if state == "loading":
        after = f" after row {count}" if count else ""
        return Refusal("timeout", f"{table.what} was still loading{after} when {ctx.clock.timeout:g} s were up")
    return Refusal(
        "unexpected",
        f"{table.what} skipped or changed rows after row {count} as it scrolled, so it cannot be read whole",
    )


async def has_work_ahead(ctx: StepContext, table: ElementHandle, since: float = 0) -> bool:
    """Whether work that began after `since` may yet change the page. Ask before a read, or it may end in between."""
    return bool(await table.frame.call("hasWorkAhead", ctx.window.in_page_time(since), ctx.clock.left * 1000))


def can_wait(ctx: StepContext, table: ElementHandle) -> bool:
    """Work that outlasts the step's time is noted, and does not fail it."""
    has_time = ctx.clock.left > _LAST_LOOK_SECONDS
    if not has_time:
        ctx.activity.note(f"the page was still at work when {table.what} was read")
    return has_time


def _loads(ctx: StepContext) -> list[Exchange]:
    """What the page asked for since the latest click or scroll."""
    return [
        each
        for each in ctx.activity.since(ctx.since)
        if (each.is_call or each.is_navigation)
        and is_allowed(urlsplit(each.request.url).hostname or "", ctx.window.allow)
    ]


def failed_load(ctx: StepContext, table: ElementHandle, *, harmless: tuple[int, ...] = ()) -> Refusal | None:
    """For when no new rows came: a request that failed is why, and the table has not ended."""
    for load in {each.request.url: each for each in _loads(ctx)}.values():
        status = load.response.status if load.response else 0
        if status >= 400 and status not in harmless:
            why = f"answered with HTTP {status}"
        elif load.failure and not status and "ERR_ABORTED" not in load.failure:
            why = f"failed with {load.failure}"
        else:
            continue
        return Refusal("navigation", f"more rows of {table.what} did not load: {load.request.url} {why}")
    return None
