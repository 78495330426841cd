"""A table in a file, as people save it and as systems export it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from surefoot.data.cells import CellFault, MergedNumber, Record, Unreadable, fault, folded, without_trailing_blanks
from surefoot.data.formats import open_source, sample_of
from surefoot.data.header import distinct_names, find_header, is_hint, matches, value_in_header, with_both_levels
from surefoot.data.options import RowSelection, TableOptions
from surefoot.data.readers.delimited import Delimited
from surefoot.data.summary_rows import BodyRow, find_summary_rows
from surefoot.text.normalize import quoted
from surefoot.text.secret_words import mentions_secret
from surefoot.text.words import word_pattern

_ID_COLUMN, _QUANTITY_COLUMN = word_pattern("id_columns"), word_pattern("quantity_columns")
_MOST_NOTES = 10


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]


class LeftOut(NamedTuple):
    line: int
    kind: str
    """One of total, subtotal, note, summary, hidden and skipped."""
    text: str


class Sheet:
    """Reads the whole file when made, so that a fault in its last row is known before its first is used, and a later
    change to the file has no effect. Raises `Invalid`.

    `wanted` helps to find the sheet and the header. If it names columns, only those must be free of spoiled cells.
    With `content`, the path is only a name.
    """

    def __init__(
        self,
        path: Path,
        options: TableOptions | None = None,
        *,
        wanted: Collection[str] = (),
        content: bytes | None = None,
    ) -> None:
        self._options = options = options or TableOptions()
        self._path, self._is_on_disk = path, content is None
        self._version = _version_of(path)
        self._source = open_source(path, options, wanted, content)
        self._name = self._source.name
        self._skip, keep = (
            RowSelection(entries, self._last_line if entries else 0) for entries in (options.skip, options.keep)
        )
        self._head, self._header = self._find_header(wanted, keep)
        self._repeats_merged: dict[int, bool] = {}
        self._not_data = find_summary_rows(self._name, self._body(), options, keep)
        self.title = None if isinstance(self._source, Delimited) else self._source.title
        self.encoding = self._source.encoding if isinstance(self._source, Delimited) else None
        self.header_line = self._header.line
        self.left_out: list[LeftOut] = []
        self.count = 0
        used, self._booleans, spoiled = self._inspect()
        written = [self._header.at(column) for column in range(max(used, default=0) + 1)]
        self._columns = {name: column for column, name in enumerate(distinct_names(written)) if column in used}
        self._written = {name: folded(written[column] or name) for name, column in self._columns.items()}
        self.headers: tuple[str, ...] = tuple(self._columns)
        self._refuse_spoiled(spoiled, {folded(name) for name in wanted})

    def column(self, name: str) -> str | None:
        meant = folded(name)
        found = [header for header, written in self._written.items() if meant in (written, folded(header))]
        if len(found) > 1:
            problem = f"{quoted(name)} could be the column {' or '.join(map(quoted, found))}; rename one of them"
            raise fault(self._name, self._header.line, problem)
        return found[0] if found else None

    def __iter__(self) -> Iterator[Row]:
        for record, _ in self._body():
            if not self._why_left_out(record):
                for column in self._booleans:
                    record.cells[column : column + 1] = [cell.lower() for cell in record.cells[column : column + 1]]
                yield Row(record.line, {name: str(record.at(column)) for name, column in self._columns.items()})

    def require_unchanged(self) -> None:
        """For a caller that acts on the rows over a long time, and must not act on a value that was corrected."""
        if self._is_on_disk and _version_of(self._path) != self._version:
            raise fault(self._path, None, "it was changed while in use")

    def notes(self) -> list[str]:
        """What was left out without the user's asking."""
        unasked = (each for each in self.left_out if each.kind in ("total", "note", "summary"))
        return [f"line {it.line} is left out as a {it.kind}: {quoted(it.text)}" for it in islice(unasked, _MOST_NOTES)]

    @cached_property
    def _last_line(self) -> int:
        return max((record.line for record in self._source.records()), default=0)

    def _find_header(self, wanted: Collection[str], keep: RowSelection) -> tuple[list[list[str]], Record]:
        """The rows from the top to the header, and the header."""
        given = self._options.header_row
        sample = [record for record in sample_of(self._source, given) if record not in self._skip]
        if given and (not sample or sample[0].line != given):
            raise fault(self._name, given, "header_row names a line that is empty or skipped")
        if not sample:
            raise fault(self._name, None, "it is empty; it needs a header row")
        if given == 0:
            return [], Record(0, [])
        index, names = (0, sample[0].cells) if given else with_both_levels(sample, find_header(sample, wanted))
        line = sample[index].line
        if not (given or matches(sample[index], wanted)) and (value := value_in_header(sample, index)):
            fix = "set header_row to the header's line, or to 0 if there is none"
            raise CellFault(self._name, line, value, f"looks like data, not a column's name; {fix}")
        if len(sample) > index + 2 and is_hint(hint := sample[index + 1], sample[index + 2]) and hint not in keep:
            problem = f"looks like a unit or a hint, not data; set skip to {hint.line}"
            raise CellFault(self._name, hint.line, max(hint.cells, key=len), problem)
        return [record.cells for record in sample[: index + 1]], Record(line, names)

    def _body(self, *, with_skipped: bool = False) -> Iterator[BodyRow]:
        above = self._header
        for record in self._source.records():
            # Paged and joined exports repeat the header and the titles.
            is_repeat = len(self._header.cells) > 1 and record.cells in self._head
            if record.line > self._header.line and not is_repeat and (with_skipped or record not in self._skip):
                yield BodyRow(self._without_merged_amounts(record), record.follows_gap(above))
            above = record

    def _without_merged_amounts(self, record: Record) -> Record:
        """A merged amount that filled its rows would be summed, or paid, once for each."""
        if MergedNumber not in map(type, record.cells):
            return record
        for column, cell in enumerate(record.cells):
            if isinstance(cell, MergedNumber):
                if column not in self._repeats_merged:
                    self._repeats_merged[column] = self._is_id(record, column)
                record.cells[column] = cell if self._repeats_merged[column] else ""
        return record._replace(cells=without_trailing_blanks(record.cells))

    def _is_id(self, record: Record, column: int) -> bool:
        name, cell = self._header.at(column), record.cells[column]
        spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
        as_id, as_quantity = (
            max((match.end() for match in pattern.finditer(spaced)), default=0)
            for pattern in (_ID_COLUMN, _QUANTITY_COLUMN)
        )
        # The last word decides: "Order total" is a quantity, and "Tax number" an id.
        if as_id or as_quantity:
            return as_id > as_quantity and cell.isdigit()
        if not cell.isdigit():
            return False
        if len(cell) >= 8 or cell.startswith("0"):
            return cell != "0"
        if self._options.merged_numbers is None:
            problem = f"is merged over several rows of {quoted(name)}, and may be an id or an amount"
            raise CellFault(self._name, record.line, cell, f"{problem}; set merged_numbers to repeat or once", name)
        return self._options.merged_numbers == "repeat"

    def _why_left_out(self, record: Record) -> str | None:
        if record in self._skip:
            return "skipped"
        if record.line in self._not_data or not record.hidden:
            return self._not_data.get(record.line)
        if self._options.hidden_rows is None:
            problem = "this row is hidden or filtered out, so it may not be meant; set hidden_rows to skip or keep"
            raise fault(self._name, record.line, problem)
        return "hidden" if self._options.hidden_rows == "skip" else None

    def _inspect(self) -> tuple[set[int], set[int], dict[int, tuple[int, Unreadable]]]:
        """The columns in use, those of only TRUE and FALSE, and each column's first spoiled cell."""
        width, is_text = len(self._header.cells), isinstance(self._source, Delimited)
        used = {column for column, cell in enumerate(self._header.cells) if cell}
        booleans = set(range(width if is_text else 0))
        spoiled: dict[int, tuple[int, Unreadable]] = {}
        for record, _ in self._body(with_skipped=True):
            if kind := self._why_left_out(record):
                self.left_out.append(LeftOut(record.line, kind, " ".join(filter(None, record.cells))[:200]))
                continue
            if is_text and len(record.cells) > width > 0:
                problem = f"is beyond the {width} columns of line {self._header.line}"
                fix = "put quotes around a value that holds the separator, give the column a name, or set header_row"
                # It may be the end of a password with a comma in it.
                secret = next(filter(mentions_secret, self._header.cells), None)
                raise CellFault(self._name, record.line, record.cells[-1], f"{problem}; {fix}", secret)
            self.count += 1
            booleans -= {column for column in booleans if record.at(column).lower() not in ("", "true", "false")}
            for column, cell in enumerate(record.cells):
                if cell:
                    used.add(column)
                    if isinstance(cell, Unreadable):
                        spoiled.setdefault(column, (record.line, cell))
        return used, booleans, spoiled

    def _refuse_spoiled(self, spoiled: dict[int, tuple[int, Unreadable]], wanted: set[str]) -> None:
        needed = [name for name, written in self._written.items() if written in wanted] or self.headers
        if found := [(*spoiled[self._columns[name]], name) for name in needed if self._columns[name] in spoiled]:
            line, cell, name = min(found)
            raise CellFault(self._name, line, cell, f"in the column {quoted(name)} is {cell.cause}", name)


def _version_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
