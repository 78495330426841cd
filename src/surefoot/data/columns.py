"""What the rows of a table have shown of its columns so far: which are filled, with what, and their sums."""

import re
from collections import Counter, defaultdict
from decimal import Decimal

from surefoot.data.cells import Record
from surefoot.data.header import kind_of
from surefoot.text.amounts import amount_readings

_PROFILED_ROWS = 500
_PLAIN_AMOUNT = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,2})?")


def is_prose(cell: str) -> bool:
    """Unlike a number, a date or a code such as SO-1046."""
    if kind_of(cell) != "text":
        return False
    return not re.search(r"\d", cell) or (
        sum(map(str.isalpha, cell)) > 3 and bool(re.search("[ :\u2e80-\uffef]", cell))
    )


class ColumnProfile:
    def __init__(self) -> None:
        self.rows = 0
        self.fewest_cells = 0
        self._counts: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self._profiled = 0

    def add(self, record: Record) -> None:
        self.fewest_cells = min(self.fewest_cells, record.filled) if self.rows else record.filled
        self.rows += 1
        if self._profiled < _PROFILED_ROWS:
            self._profiled += 1
            for column, cell in enumerate(record.cells):
                for trait in ("filled", kind_of(cell), "prose" if is_prose(cell) else "code") if cell else ():
                    self._counts[trait][column] += 1

    def holds(self, column: int, *traits: str) -> bool:
        """Whether nearly all of a column's values are of these kinds: "number", "date" or "code"."""
        filled = self._counts["filled"][column]
        return filled > 0 and sum(self._counts[trait][column] for trait in traits) >= 0.9 * filled

    def missing(self, record: Record) -> list[int]:
        """The columns that nearly all rows fill, and this one does not."""
        filled = self._counts["filled"].items()
        return [column for column, count in filled if count >= 0.9 * self._profiled and not record.at(column)]

    def misfits(self, record: Record) -> list[int]:
        """The columns of numbers, dates or codes in which this row has prose."""
        cells = enumerate(record.cells)
        return [column for column, cell in cells if cell and self.holds(column, "code") and is_prose(cell)]

    def has_key(self, record: Record) -> bool:
        """Whether the first column holds ids or dates, and this row has one there."""
        key = record.at(self.first_column)
        return bool(key) and self.holds(self.first_column, "code") and not is_prose(key)

    @property
    def first_column(self) -> int:
        return min(self._counts["filled"], default=0)


class ColumnSums:
    """Kept under both decimal marks, since 1.234 can be read in two ways."""

    def __init__(self) -> None:
        self.rows = 0
        self._sums: defaultdict[tuple[int, str], Decimal] = defaultdict(Decimal)

    def add(self, amounts: dict[tuple[int, str], Decimal]) -> None:
        self.rows += 1
        for key, amount in amounts.items():
            self._sums[key] += amount

    def matched_by(self, amounts: dict[tuple[int, str], Decimal]) -> set[int]:
        """The columns whose sum is among these amounts."""
        return {key[0] for key, amount in amounts.items() if abs(self._sums[key] - amount) <= Decimal("0.005")}

    def has_any(self, record: Record) -> bool:
        """Whether the count of rows or some column's sum is anywhere in this row."""
        amounts = amounts_in(record, list(range(len(record.cells)))).values()
        return not {self.rows, *self._sums.values()}.isdisjoint(amounts)


def amounts_in(record: Record, columns: list[int]) -> dict[tuple[int, str], Decimal]:
    """By column and decimal mark. An amount that fits only one mark stands under both."""
    amounts = {}
    for column in columns:
        if _PLAIN_AMOUNT.fullmatch(cell := record.at(column)):
            amounts[column, "."] = amounts[column, ","] = Decimal(cell)
        elif cell and (readings := amount_readings(cell)):
            amounts |= {(column, mark): readings.get(mark, next(iter(readings.values()))) for mark in ".,"}
    return amounts
