"""Sorting, filtering and picking from rows, by what their cells mean rather than how they are spelled."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from surefoot.data.cells import folded, tidy
from surefoot.text.amounts import looks_like_amount, possible_amounts, read_amounts, unit_of
from surefoot.text.dates import looks_like_date, possible_days, read_dates
from surefoot.text.normalize import is_blank, narrow, quoted
from surefoot.vocabulary import patterns
from surefoot.vocabulary.base import did_you_mean
from surefoot.vocabulary.errors import Invalid

Rows = Sequence[Any]

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def cells(rows: Rows, column: str | None) -> list[Any]:
    """A column's values, or with no column the items themselves."""
    rows = as_list(rows)
    if column is not None:
        return [row[key_of(row, column, number)] for number, row in enumerate(rows, 1)]
    if any(isinstance(row, Mapping) for row in rows):
        raise Invalid("name the column to use, as in | total('Amount') or | largest(10, 'Amount')")
    return rows


def pick(rows: Rows, *columns: str) -> list[dict[str, Any]]:
    if not columns:
        raise Invalid("name the columns to keep, as in | pick('Number', 'Total')")
    values = [cells(rows, column) for column in columns]
    return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]


def take(rows: Rows, count: object) -> list[Any]:
    return as_list(rows)[: _count(count)]


def total(rows: Rows, column: str | None = None, *, decimal: str | None = None) -> Decimal:
    return sum(filter(None, read_amounts(cells(rows, column), decimal, one_unit=True)), Decimal(0))


def sort_by(
    rows: Rows,
    column: str | None = None,
    kind: str | None = None,
    *,
    decimal: str | None = None,
    order: str | None = None,
) -> list[Any]:
    values = cells(rows, column)
    keys = _keys(values, kind or column_kind(values, decimal, order) or "text", decimal, order)
    return [row for row, key in zip(rows, keys, strict=True) if key is None] + _ranked(rows, keys, descending=False)


def largest(
    rows: Rows, count: object, column: str | None = None, *, decimal: str | None = None, order: str | None = None
) -> list[Any]:
    return _extremes(rows, _count(count), column, decimal, order, descending=True)


def smallest(
    rows: Rows, count: object, column: str | None = None, *, decimal: str | None = None, order: str | None = None
) -> list[Any]:
    return _extremes(rows, _count(count), column, decimal, order, descending=False)


def where(
    rows: Rows,
    column: str,
    test: str,
    value: object,
    kind: str | None = None,
    *,
    decimal: str | None = None,
    order: str | None = None,
) -> list[Any]:
    check_comparison(test)
    values = cells(rows, column)
    if test in ("in", "not in"):
        if not isinstance(value, list | tuple):
            raise Invalid(f"'{test}' needs a list, as in | where('State', '{test}', ['Paid', 'Sent'])")
        choices = set(map(comparable_text, value))
        kept = [(comparable_text(cell) in choices) == (test == "in") for cell in values]
    elif test in ("contains", "not contains"):
        part = comparable_text(value)
        kept = [(part in comparable_text(cell)) == (test == "contains") for cell in values]
    elif test in ("matches", "not matches"):
        kept = [bool(patterns.search(str(value), comparable_text(cell))) == (test == "matches") for cell in values]
    else:
        kept = _compared(values, test, value, kind, decimal, order)
    return [row for row, keep in zip(rows, kept, strict=True) if keep]


def check_comparison(test: object) -> None:
    known = [*COMPARISONS, "in", "not in", "contains", "not contains", "matches", "not matches"]
    if test not in known:
        raise Invalid(f"{quoted(str(test))} is not a comparison; use one of {', '.join(known)}")


def sort_keys(values: list[Any], *, case_sensitive: bool = False, strict: bool = False) -> list[Any]:
    """By amount or date if all the values are such, and else as text; None for a blank.

    With `strict`, a few other values among amounts or dates are refused instead.
    """
    if any(isinstance(value, Mapping | list | tuple | bool) for value in values):
        return values
    kind = column_kind(values, None, None)
    looks_so = looks_like_amount if kind == "amount" else looks_like_date
    if kind and (strict or all(is_blank(value) or looks_so(value) for value in values)):
        return _keys(values, kind, None, None)
    return [_natural(comparable_text(value), case_sensitive) or None for value in values]


def _compared(
    values: list[Any], test: str, value: object, kind: str | None, decimal: str | None, order: str | None
) -> list[bool]:
    compare = COMPARISONS[test]
    if kind is None:
        kind = _kind_of_comparison(test, value, decimal, order)
        if kind == "text":
            _refuse_other_spellings(values, comparable_text(value))
    if kind == "text":
        text = comparable_text(value)
        return [compare(comparable_text(cell), text) for cell in values]
    if is_blank(value):
        raise Invalid(f"there is no {kind} to compare with: the value is empty")
    keys: list[Any]
    if kind == "date":
        # Alone, since whoever gave the value need not write dates as the page does.
        (moment,) = read_dates([value], order)
        assert moment is not None
        if moment.time is None:
            keys, limit = [each and each.day for each in read_dates(values, order)], moment.day
        else:
            keys, limit = _keys(values, kind, decimal, order), moment.local()
    else:
        keys, (limit,) = _keys(values, kind, decimal, order), _keys([value], kind, decimal, order)
        _refuse_other_unit(next((cell for cell in values if unit_of(cell)), None), value)
    return [test == "!=" if key is None else compare(key, limit) for key in keys]


def _refuse_other_unit(cell: object, value: object) -> None:
    if unit_of(cell) == "%" and not unit_of(value) and any(abs(each) >= 1 for each in possible_amounts(str(value))):
        raise Invalid(f"the column holds percentages such as {quoted(str(cell))}; write {value} as '{value}%'")
    if unit_of(cell) and unit_of(value) not in (None, unit_of(cell)):
        raise Invalid(
            f"{quoted(str(cell))} and {quoted(str(value))} are in different units; compare with a bare number"
        )


def _kind_of_comparison(test: str, value: object, decimal: str | None, order: str | None) -> str:
    if order or (isinstance(value, str) and _ISO_DATE.match(value) and looks_like_date(value)):
        return "date"
    if decimal or (isinstance(value, int | float) and not isinstance(value, bool)):
        return "amount"
    if test in ("==", "!="):
        return "text"
    return "date" if looks_like_date(value) and not looks_like_amount(value) else "amount"


def _refuse_other_spellings(values: list[Any], text: str) -> None:
    """An input is text, and "1000" would silently miss "¥1,000.00"."""
    kind = "amount" if looks_like_amount(text) else "date"
    possible = possible_amounts if kind == "amount" else possible_days
    meanings: set[object] = {*possible(text)}
    for cell in map(comparable_text, values) if meanings else ():
        # Codes such as 007 and 7 differ.
        if cell != text and not (cell.isdigit() and text.isdigit()) and not meanings.isdisjoint(possible(cell)):
            problem = f"{quoted(cell)} and {quoted(text)} may be the same {kind}"
            raise Invalid(f"{problem}; add '{kind}' or 'text' as the last argument of | where")


def key_of(row: object, column: str, number: int) -> Any:
    if not isinstance(row, Mapping):
        raise Invalid(f"item {number} is not a row, so it has no column {quoted(str(column))}")
    if column in row:
        return column
    found = [key for key in row if folded(str(key)) == folded(str(column))]
    if len(found) != 1:
        hint = did_you_mean(str(column), map(str, row)) or f"; its columns are {', '.join(map(str, row))}"
        raise Invalid(f"row {number} has no column {quoted(str(column))}{hint}")
    return found[0]


def comparable_text(value: object) -> str:
    """What every filter compares text by: case counts, and width and the spaces around it do not."""
    if isinstance(value, Mapping | list | tuple):
        raise Invalid("a list or mapping cannot be compared as text; to test for several values, use 'in'")
    return "" if value is None else str(value).lower() if isinstance(value, bool) else narrow(tidy(str(value)))


def column_kind(values: list[Any], decimal: str | None, order: str | None) -> str | None:
    """What most values are. The rest are then refused, so that one "n/a" cannot make 9 sort after 10."""
    if decimal or order:
        return "date" if order else "amount"
    present = [value for value in values if not is_blank(value)]
    sample = present[:: len(present) // 200 + 1]
    for kind, looks_so in (("amount", looks_like_amount), ("date", looks_like_date)):
        if 2 * sum(map(looks_so, sample)) >= len(sample):
            return kind
    return None


def _keys(values: list[Any], kind: str, decimal: str | None, order: str | None) -> list[Any]:
    match kind:
        case "amount":
            return read_amounts(values, decimal, one_unit=True)
        case "date":
            return [moment and moment.local() for moment in read_dates(values, order)]
        case "text":
            return [_natural(comparable_text(value)) or None for value in values]
    raise Invalid(f"{quoted(str(kind))} is not a kind of value; use 'amount', 'date' or 'text'")


def _natural(text: str, case_sensitive: bool = False) -> str:
    """So that A9 comes before A10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), text if case_sensitive else text.casefold())


def _ranked(rows: Rows, keys: list[Any], *, descending: bool) -> list[Any]:
    present = [(key, row) for key, row in zip(keys, rows, strict=True) if key is not None]
    return [row for _, row in sorted(present, key=operator.itemgetter(0), reverse=descending)]


def _extremes(
    rows: Rows, count: int, column: str | None, decimal: str | None, order: str | None, *, descending: bool
) -> list[Any]:
    values = cells(rows, column)
    keys = _keys(values, column_kind(values, decimal, order) or "amount", decimal, order)
    return _ranked(rows, keys, descending=descending)[:count]


def _count(count: object) -> int:
    if not re.fullmatch("[0-9]{1,18}", str(count)):
        raise Invalid(f"{quoted(str(count))} is not a number of rows; write it like take(10) or largest(10, 'Total')")
    return int(str(count))


def as_list(rows: object) -> list[Any]:
    if not isinstance(rows, list | tuple):
        raise Invalid("this filter needs a list, such as the rows of a table")
    return list(rows)
