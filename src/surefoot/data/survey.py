"""What only a whole table shows: where its data ends, and how each column is spelled."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from surefoot.data.cells import Record, fault, folded
from surefoot.data.header import filled
from surefoot.text.normalize import quoted

_TOTAL = re.compile(r"(grand|sub)?totals?|sum|[合总小共]计|[合總小]計|汇总")
_NOTE = re.compile(
    r"#?-{3}|共\s*\d+\s*[条笔行]|#?(制表|导出|打印|审核)(人|时间|日期)?\s*[:：]|(备注|注|说明)[:：]"
    r"|(exported|generated|printed)( (at|on|by)\b|:)",
    re.IGNORECASE,
)
_LABELLED = re.compile(r"\D{1,20}[:：]")
_PLAIN_AMOUNT = re.compile(r"-?\d{1,20}(\.\d{1,20})?")
_DECIMAL_COMMA = re.compile(r",\d\d?\D*$")
_CURRENCY_AND_COMMAS = str.maketrans("", "", ",¥￥$€£元 ")


@dataclass(frozen=True)
class Survey:
    end: int | None
    """The line of the total or the notes under the data."""
    booleans: frozenset[int]
    backticked: frozenset[int]
    """Columns whose every value starts with `, which payment exports add to keep ids as text."""


def survey(file: str, body: Iterable[Record], width: int) -> Survey:
    sums: defaultdict[int, Decimal] = defaultdict(Decimal)
    used: set[int] = set()
    booleans, backticked = set(range(width)), set(range(width))
    footer: Record | None = None
    total: Record | None = None
    for record in body:
        first = next(cell for cell in record.cells if cell)
        if width > 1 and used and _is_total(record, first, used, sums):
            if total or not _adds_up(record, sums):
                raise _stray_total(file, total or record)
            footer, total = footer or record, record
        elif width > 2 and used and 2 * filled(record) <= width and _NOTE.match(first):
            footer = footer or record
        elif footer and filled(record) < width and _LABELLED.match(first):
            continue
        elif total:
            raise _stray_total(file, total)
        else:
            footer = None
            for column, cell in enumerate(record.cells):
                if cell:
                    used.add(column)
                    sums[column] += _amount(cell) or 0
            booleans -= {column for column in booleans if _at(record, column).lower() not in ("", "true", "false")}
            backticked -= {column for column in backticked if _at(record, column)[:1] not in ("", "`")}
    # A single such column could be code or Markdown.
    marked = backticked & used if len(backticked & used) > 1 else set()
    return Survey(footer.line if footer else None, frozenset(booleans & used), frozenset(marked))


def _at(record: Record, column: int) -> str:
    return record.cells[column] if column < len(record.cells) else ""


def _amount(cell: str) -> Decimal | None:
    if _DECIMAL_COMMA.search(cell):
        cell = cell.replace(".", "").replace(",", ".")
    digits = cell.translate(_CURRENCY_AND_COMMAS)
    return Decimal(digits) if _PLAIN_AMOUNT.fullmatch(digits) else None


def _is_total(record: Record, first: str, used: set[int], sums: dict[int, Decimal]) -> bool:
    """A customer may be called Total, but then the row is like any other."""
    if len(first) > 15 or not _TOTAL.fullmatch(folded(first)):
        return False
    others = [cell for cell in record.cells if cell.strip("-—/")][1:]
    only_numbers = all(cell.startswith("=") or re.match(r"\W*\d", cell) for cell in others)
    return only_numbers and (len(others) + 1 < len(used) or not first.isascii() or _adds_up(record, sums))


def _adds_up(record: Record, sums: dict[int, Decimal]) -> bool:
    return any(
        cell.upper().startswith(("=SUM(", "=SUBTOTAL("))
        or ((amount := _amount(cell)) is not None and abs(amount - sums.get(column, 0)) < Decimal("0.005"))
        for column, cell in enumerate(record.cells)
    )


def _stray_total(file: str, record: Record) -> Exception:
    label = quoted(next(cell for cell in record.cells if cell))
    problem = f"the row {label} looks like a total, but is not one last row that sums those above it"
    return fault(file, record.line, f"{problem}; remove it, or check that no rows are missing")
