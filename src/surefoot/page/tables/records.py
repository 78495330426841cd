"""From the pages of a table to the step's output: columns named, picked and renamed."""

import itertools

from surefoot.page.core.frame_context import FrameContext
from surefoot.page.tables.table_page import GridRow, TablePage
from surefoot.vocabulary.base import did_you_mean
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.steps import Table
from surefoot.vocabulary.targets import quoted


async def records(frame: FrameContext, pages: list[TablePage], step: Table) -> list[dict[str, str]]:
    rows = [row for page in pages for row in page.rows][: step.limit]
    rows += pages[-1].footer if step.footer else []
    headers = {key: header for page in pages for key, header in page.headers.items()}
    names = _column_names(headers)
    if step.columns and names:
        keys = {name: key for key, name in names.items()}
        what = pages[-1].table.what
        columns = [(keys[await _column(frame, what, list(keys), old)], new) for old, new in step.columns.items()]
    else:
        # A column with neither a header nor any text holds tick boxes or a scroll bar.
        filled = {key for row in rows for key in row["cells"]}
        columns = [(key, name) for key, name in names.items() if headers[key] or key in filled]
    return _as_records(rows, columns)


def _as_records(rows: list[GridRow], columns: list[tuple[str, str]]) -> list[dict[str, str]]:
    taken = [name for _, name in columns]
    linked = {key for row in rows for key in row["links"]}
    links = [(key, _unused(f"{name} link", taken)) for key, name in columns if key in linked]
    return [
        {name: row["cells"].get(key, "") for key, name in columns}
        | {name: row["links"].get(key, "") for key, name in links}
        for row in rows
    ]


def _column_names(headers: dict[str, str]) -> dict[str, str]:
    """A blank header is named by its place, and a repeated one is numbered."""
    names: dict[str, str] = {}
    for place, (key, header) in enumerate(headers.items(), 1):
        is_first = header and header not in names.values()
        names[key] = header if is_first else _unused(header or f"column {place}", [*names.values(), *headers.values()])
    return names


def _unused(name: str, taken: list[str]) -> str:
    numbered = (f"{name} {count}" for count in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in taken)


async def _column(frame: FrameContext, table: str, names: list[str], wanted: str) -> str:
    found: list[str] = await frame.call("headersCalled", names, wanted)
    if len(found) > 1:
        raise Refusal("ambiguous", f"{table} has several columns {quoted(wanted)}: {', '.join(map(quoted, found))}")
    if not found:
        hint = did_you_mean(wanted, names) or f"; it has {', '.join(map(quoted, names))}"
        raise Refusal("not_found", f"{table} has no column {quoted(wanted)}{hint}")
    return found[0]
