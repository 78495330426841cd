"""Working with a table's rows by a key: grouping, filling down, joining and comparing two tables."""

import re
from collections.abc import Mapping
from typing import Any

from surefoot.data.header import distinct_names
from surefoot.data.queries import Rows, as_list, cells, comparable_text, key_of
from surefoot.text.amounts import looks_like_amount, read_amounts, unit_of
from surefoot.text.dates import looks_like_date, read_dates
from surefoot.text.normalize import quoted
from surefoot.vocabulary.errors import Invalid

Names = str | list[str] | Mapping[str, str]
"""One column or several; a mapping gives each one's name in the other table."""
_Key = tuple[str, ...]
_Meaning = tuple[object, str | None]


def group_by(rows: Rows, *columns: str, keep_blank: bool = False) -> list[dict[str, Any]]:
    """In the order of each key's first row."""
    groups = _positions(rows, list(columns))
    if not keep_blank and (blank := groups.get(("",) * len(columns))):
        fix = f"if it continues the row above, use | fill_down({columns[0]!r}) first; else add keep_blank=true"
        raise Invalid(f"row {blank[0] + 1} has no {quoted(columns[0])}; {fix}")
    return [{"key": _shown(key), "rows": [rows[at] for at in positions]} for key, positions in groups.items()]


def fill_down(rows: Rows, *columns: str) -> list[dict[str, Any]]:
    """A row inherits only while the first of the columns is empty or unchanged, so never from another record."""
    keys = _keys(rows, list(columns))
    filled: list[dict[str, Any]] = []
    current = ""
    for number, (row, key) in enumerate(zip(rows, keys, strict=True), 1):
        filled.append(dict(row))
        if number > 1 and key[0] in ("", current):
            for column in (column for column, text in zip(columns, key, strict=True) if not text):
                filled[-1][key_of(row, column, number)] = filled[-2][key_of(filled[-2], column, number - 1)]
        current = key[0] or current
    return filled


def join_on(rows: Rows, other: Rows, key: Names, *, unmatched: str = "keep") -> list[dict[str, Any]]:
    """Each row with the columns of the one row of `other` that has its key."""
    if unmatched not in ("keep", "skip"):
        raise Invalid("unmatched is 'keep' or 'skip'")
    ours, theirs = _both_names(key)
    keys, index = _keys(rows, ours), _positions(other, theirs)
    key_columns = {key_of(other[0], name, 1) for name in theirs} if other else set()
    own, added = _columns(rows), [name for name in _columns(other) if name not in key_columns]
    names = dict(zip(distinct_names([*own, *added])[len(own) :], added, strict=True))
    joined = []
    for row, each in zip(rows, keys, strict=True):
        found = index.get(each, []) if any(each) else []
        if len(found) > 1:
            problem = (
                f"rows {found[0] + 1} and {found[1] + 1} of the other table have the key {quoted(', '.join(each))}"
            )
            raise Invalid(f"{problem}; make one row of them with | totals_by or | unique")
        if found or unmatched == "keep":
            match = other[found[0]] if found else {}
            joined.append({**row, **{name: match.get(column, "") for name, column in names.items()}})
    return joined


def differences(
    rows: Rows,
    other: Rows,
    key: Names,
    columns: Names | None = None,
    *,
    decimal: str | None = None,
    order: str | None = None,
) -> list[dict[str, Any]]:
    """One item for each key on which the tables disagree. By default, all the columns that they share are compared."""
    key_names = _both_names(key)
    ours, theirs = _positions(rows, key_names[0]), _positions(other, key_names[1])
    if columns is None:
        columns = [name for name in _columns(rows) if name in set(_columns(other[:1])) and name not in key_names[0]]
    compared = [
        (name, _meanings(cells(rows, name), decimal, order), _meanings(cells(other, other_name), decimal, order))
        for name, other_name in zip(*_both_names(columns), strict=True)
    ]
    found = []
    for each in ours | theirs:
        left, right, changed = ours.get(each, []), theirs.get(each, []), []
        if len(left) > 1 or len(right) > 1:
            kind = "duplicate"
        elif not (left and right):
            kind = "missing" if left else "extra"
        elif changed := [name for name, one, two in compared if not _agree(one[left[0]], two[right[0]])]:
            kind = "changed"
        else:
            continue
        sides = {"row": rows[left[0]] if left else None, "other": other[right[0]] if right else None}
        found.append({"key": _shown(each), "kind": kind, "columns": changed, **sides})
    return found


def _meanings(values: list[Any], decimal: str | None, order: str | None) -> list[_Meaning]:
    """Each value as an amount, a date or text, with its unit. Digits with a leading zero are a code."""
    texts = [comparable_text(value) for value in values]
    amounts = {
        at: value if isinstance(value, int | float) else text
        for at, (value, text) in enumerate(zip(values, texts, strict=True))
        if not isinstance(value, bool) and looks_like_amount(text) and not re.match(r"0\d", text)
    }
    dates = {at: text for at, text in enumerate(texts) if at not in amounts and looks_like_date(text)}
    meant: dict[int, object] = dict(zip(amounts, read_amounts(list(amounts.values()), decimal), strict=True))
    meant |= {at: it and it.local() for at, it in zip(dates, read_dates(list(dates.values()), order), strict=True)}
    return [(meant.get(at, text), unit_of(text)) for at, text in enumerate(texts)]


def _agree(one: _Meaning, two: _Meaning) -> bool:
    return one[0] == two[0] and (None in (one[1], two[1]) or one[1] == two[1])


def _both_names(names: Names) -> tuple[list[str], list[str]]:
    if isinstance(names, Mapping):
        return list(names), list(names.values())
    listed = list(names) if isinstance(names, list | tuple) else [names]
    return listed, listed


def _columns(rows: Rows) -> list[str]:
    return list(dict.fromkeys(name for row in as_list(rows) for name in row))


def _keys(rows: Rows, columns: list[str]) -> list[_Key]:
    if not columns:
        raise Invalid("name the column, as in | group_by('Order')")
    return list(zip(*(map(comparable_text, cells(rows, column)) for column in columns), strict=True))


def _positions(rows: Rows, columns: list[str]) -> dict[_Key, list[int]]:
    positions: dict[_Key, list[int]] = {}
    for position, key in enumerate(_keys(rows, columns)):
        positions.setdefault(key, []).append(position)
    return positions


def _shown(key: _Key) -> str | list[str]:
    return key[0] if len(key) == 1 else list(key)
