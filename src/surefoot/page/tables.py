"""`table`: all the rows, through scrolling and paging. js/rows.js reads what is drawn."""

import itertools
import time
from dataclasses import dataclass
from typing import Any

from surefoot.page.locating import search, with_target
from surefoot.page.pointer import click
from surefoot.page.settling import raise_for_trouble, settle
from surefoot.page.window import Window
from surefoot.page.world import Thing
from surefoot.vocabulary.base import did_you_mean
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.steps import AUTO, Table
from surefoot.vocabulary.targets import quoted

Row = dict[str, Any]


@dataclass
class _Page:
    table: Thing
    headers: list[str]
    rows: list[Row]
    footer: list[Row]
    first_node: int

    @property
    def texts(self) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(row["cells"]) for row in self.rows)


async def read_table(window: Window, step: Table) -> list[dict[str, str]]:
    page = await _read_page(window, step, step.limit)
    pages = [page]
    seen = {hash(page.texts): 1}
    while step.next and not _enough(pages, step.limit):
        turned = await _turn(window, step, page, len(pages))
        if turned is None:
            break
        earlier, page = page, turned
        if len(page.rows) > len(earlier.rows) > 0 and page.texts[: len(earlier.rows)] == earlier.texts:
            pages.pop()  # "load more" keeps the earlier rows on the page
        elif page.rows and hash(page.texts) in seen and page.texts != earlier.texts:
            raise Refusal(
                "unexpected",
                f"the pager goes round in circles: page {len(pages) + 1} repeats page {seen[hash(page.texts)]}",
            )
        pages.append(page)
        seen.setdefault(hash(page.texts), len(pages))
    return await _records(pages, step)


def _enough(pages: list[_Page], limit: int | None) -> bool:
    return limit is not None and sum(len(page.rows) for page in pages) >= limit


async def _read_page(window: Window, step: Table, limit: int | None) -> _Page:
    async def read(table: Thing) -> _Page:
        drawn = await table.call("readTable", step.links)
        if drawn["startsLate"]:
            window.begin_action()
            await table.call("scrollRows", True)
            await settle(window)
            drawn = await table.call("readTable", step.links)
        page = _Page(table, drawn["headers"], drawn["rows"], drawn["footer"], drawn["firstNode"])
        while page.rows and not _enough([page], limit):
            window.clock.restart()
            window.begin_action()
            scrolled = await table.call("scrollRows", False)
            if not scrolled["moved"]:
                break
            if not scrolled["drawn"]:
                await settle(window)
                _raise_for_failed_load(window, table)
            if await table.call("hasOtherRows"):
                drawn = await table.call("readTable", step.links)
                page.rows += _new_rows(table, page.rows[-1], drawn["rows"])
        return page

    return await with_target(window, step.table, "table", read)


def _new_rows(table: Thing, last: Row, drawn: list[Row]) -> list[Row]:
    """Those after the last one known. Rows may look alike, so of the like ones it is the nearest to where it was."""
    alike = [index for index, row in enumerate(drawn) if row["cells"] == last["cells"]]
    nearest = min(alike, key=lambda index: abs(drawn[index]["place"] - last["place"]), default=None)
    if nearest is not None and abs(drawn[nearest]["place"] - last["place"]) < max(
        last["height"] * 0.6, 200 * (len(alike) == 1)
    ):
        last["place"] = drawn[nearest]["place"]
        return drawn[nearest + 1 :]
    later = [row for row in drawn if row["place"] > last["place"] + last["height"] / 2]
    if later and later[0] is drawn[0] and later[0]["place"] > last["place"] + last["height"] * 1.9:
        raise Refusal("unexpected", f"{table.what} skipped rows while it was scrolled, so it cannot be read whole")
    return later


def _raise_for_failed_load(window: Window, table: Thing) -> None:
    if (window.activity.status or 0) >= 400:
        raise Refusal("navigation", f"{window.url} answered with HTTP {window.activity.status}")
    for exchange in window.activity.calls():
        status = exchange.response.status if exchange.response else 0
        if exchange.started >= window.since and (status >= 500 or status in (401, 403, 429)):
            raise Refusal(
                "navigation",
                f"more rows of {table.what} did not load: {exchange.request.url} answered with HTTP {status}",
            )


async def _next_control(window: Window, step: Table, table: Thing, number: int) -> Thing | None:
    """None on the last page."""
    assert step.next
    if step.next == AUTO:
        pager = await table.call("findPager", number)
        if not pager and number == 1:
            window.activity.note(f"no pager was found for {table.what}, so one page was read")
        return table.part(pager["next"]["id"], pager["next"]["what"]) if pager and pager["next"] else None
    found = await search(window, step.next, "click")
    if all(match.unseen for match in found.best()):
        if number == 1:
            window.activity.note(f"{step.next} was never seen, so one page was read")
        return None
    return None if all([await match.thing.call("isSpent") for match in found.best()]) else found.one()


async def _turn(window: Window, step: Table, page: _Page, number: int) -> _Page | None:
    """The next page, or None if there is none."""

    async def press(table: Thing) -> tuple[Thing, bool, object] | None:
        control = await _next_control(window, step, table, number)
        if control is None:
            return None
        pressed = control, await control.call("isPressable"), await _page_number(table)
        await click(window, control)
        return pressed

    pressed = await with_target(window, step.table, "table", press)
    if pressed is None:
        return None
    control, looks_pressable, number_before = pressed
    await settle(window)
    _raise_for_failed_load(window, page.table)
    deadline = time.monotonic() + window.clock.timeout
    while True:
        turned = await _read_page(window, step, None)
        if turned.texts != page.texts and (turned.rows or time.monotonic() > deadline or not _is_loading(window)):
            return turned
        # Two pages may truly hold the same rows, but then they are drawn anew under another number.
        is_redrawn = (turned.table, turned.first_node) != (page.table, page.first_node)
        if is_redrawn and number_before is not None and await _page_number(turned.table) not in (None, number_before):
            return turned
        # On the last page a link often turns into plain words, and "load more" goes once it finds no more.
        is_over = not looks_pressable or not await _next_control(window, step, turned.table, number + 1)
        if is_over and not _is_loading(window) and await _page_number(turned.table) == number_before:
            return None
        if time.monotonic() > deadline:
            raise Refusal(
                "unexpected", f"the pager goes round in circles: after {control.what}, page {number} still shows"
            )
        raise_for_trouble(window)
        await window.next_change()


async def _page_number(table: Thing) -> object:
    pager = await table.call("findPager", 0)
    return pager and pager["page"]


def _is_loading(window: Window) -> bool:
    return any(call.is_open and call.started >= window.since for call in window.activity.calls())


def _column_names(headers: list[str], width: int) -> list[str]:
    """A blank header is named by its place, and a repeated one is numbered."""
    names: list[str] = []
    for place in range(width):
        header = (headers[place] if place < len(headers) else "") or f"column {place + 1}"
        numbered = (f"{header} {count}" for count in itertools.count(2))
        names.append(
            header if header not in names else next(name for name in numbered if name not in (*names, *headers))
        )
    return names


async def _records(pages: list[_Page], step: Table) -> list[dict[str, str]]:
    last = pages[-1]
    rows = [(page.headers, row) for page in pages for row in page.rows][: step.limit]
    rows += [(last.headers, row) for row in last.footer if step.footer]
    width = max([len(last.headers), *(len(row["cells"]) for _, row in rows)])
    names = {id(page.headers): _column_names(page.headers, width) for page in pages}
    cells = [dict(zip(names[id(headers)], row["cells"], strict=False)) for headers, row in rows]
    links = [dict(zip(names[id(headers)], row.get("links", ()), strict=False)) for headers, row in rows]
    titled = {
        name for page in pages for name, header in zip(names[id(page.headers)], page.headers, strict=False) if header
    }
    # A column with neither a header nor any text holds tick boxes or a scroll bar.
    every = dict.fromkeys(name for page_names in names.values() for name in page_names)
    columns = {name: name for name in every if name in titled or any(record.get(name) for record in cells)}
    if step.columns:
        columns = {await _column(last.table, list(every), wanted): name for wanted, name in step.columns.items()}
    linked = [column for column in columns if any(record.get(column) for record in links)]
    return [
        {name: record.get(column, "") for column, name in columns.items()}
        | {f"{columns[column]} link": addresses.get(column, "") for column in linked}
        for record, addresses in zip(cells, links, strict=True)
    ]


async def _column(table: Thing, names: list[str], wanted: str) -> str:
    found: list[str] = await table.world.call("matching", names, wanted)
    if len(found) != 1:
        hint = did_you_mean(wanted, names) or f"; it has {', '.join(map(quoted, names))}"
        raise Refusal("not_found", f"{table.what} has no column {quoted(wanted)}{hint}")
    return found[0]
