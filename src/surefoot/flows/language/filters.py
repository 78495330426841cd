"""The filters for amounts, dates and tables. Each gives plain JSON data, since results are checkpointed."""

import datetime as dt
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any, TypeVar

from jinja2 import TemplateRuntimeError

from surefoot.data import grouping, queries
from surefoot.data.totp import current_code
from surefoot.text.amounts import decimal_mark, read_amounts
from surefoot.text.dates import DateValue, formatted, read_dates
from surefoot.text.normalize import quoted

_Read = TypeVar("_Read")

MAX_DATE_FORMAT = 100


def _exact(amount: Decimal) -> float:
    if amount == amount.to_integral_value():
        return int(amount)
    if Decimal(repr(float(amount))) != amount:
        raise TemplateRuntimeError(f"{amount:f} has too many digits to be kept exactly")
    return float(amount)


def _each(
    value: object, kind: str, read: Callable[[Sequence[object]], list[_Read | None]], give: Callable[[_Read], object]
) -> object:
    """A list is read as a column, whose values settle each other and whose blanks stay blank."""
    if isinstance(value, list | tuple):
        return ["" if item is None else give(item) for item in read(value)]
    (item,) = read([value])
    if item is None:
        raise TemplateRuntimeError(f"{quoted(str(value or ''))} is blank, not {kind}; test for that with if")
    return give(item)


def _amount(value: object, decimal: str | None = None) -> object:
    return _each(value, "an amount", lambda values: read_amounts(values, decimal), _exact)


def _amounts(rows: queries.Rows, *columns: str, decimal: str | None = None) -> list[Any]:
    if not columns:
        raise TemplateRuntimeError("name the columns to make numbers of, as in | amounts('Total')")
    for column in columns:
        amounts = read_amounts(queries.cells(rows, column), decimal)
        key = queries.key_of(rows[0], column, 1) if rows else column
        rows = [{**row, key: "" if it is None else _exact(it)} for row, it in zip(rows, amounts, strict=True)]
    return list(rows)


def _date(value: object, format: str = "%Y-%m-%d", *, order: str | None = None) -> object:
    if len(format) > MAX_DATE_FORMAT:
        raise TemplateRuntimeError(f"a date format may have at most {MAX_DATE_FORMAT} characters")
    return _each(value, "a date", lambda values: read_dates(values, order), lambda moment: formatted(moment, format))


def _add_days(value: object, days: object, *, order: str | None = None) -> object:
    if not re.fullmatch("[-+]?[0-9]{1,6}", str(days)):
        raise TemplateRuntimeError(f"{quoted(str(days))} is not a whole number of days")
    shift = dt.timedelta(days=int(str(days)))

    def shifted(moment: DateValue) -> str:
        return DateValue(moment.day + shift, moment.time).iso()

    return _each(value, "a date", lambda values: read_dates(values, order), shifted)


def _total(rows: queries.Rows, column: str | None = None, *, decimal: str | None = None) -> float:
    return _exact(queries.total(rows, column, decimal=decimal))


def _totals_by(rows: queries.Rows, key: str, *columns: str, decimal: str | None = None) -> list[dict[str, Any]]:
    groups = grouping.group_by(rows, key)
    if not columns:
        raise TemplateRuntimeError("name the columns to add up, as in | totals_by('Order', 'Amount')")
    # The whole column settles the decimal mark, which one group's few values may not.
    marks = {column: decimal or decimal_mark(queries.cells(rows, column)) for column in columns}
    return [
        {key: group["key"]} | {column: _total(group["rows"], column, decimal=marks[column]) for column in columns}
        for group in groups
    ]


DATA_FILTERS: dict[str, Callable[..., Any]] = {
    "amount": _amount,
    "amounts": _amounts,
    "date": _date,
    "add_days": _add_days,
    "where": queries.where,
    "sort_by": queries.sort_by,
    "largest": queries.largest,
    "smallest": queries.smallest,
    "take": queries.take,
    "pick": queries.pick,
    "total": _total,
    "group_by": grouping.group_by,
    "totals_by": _totals_by,
    "fill_down": grouping.fill_down,
    "join_on": grouping.join_on,
    "differences": grouping.differences,
    "totp": lambda key: current_code(str(key)),
}
