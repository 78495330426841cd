"""One sheet of a workbook, as each format's reader fills it."""

from collections.abc import Generator
from dataclasses import dataclass, field

from surefoot.data.cells import MergedNumber, Record
from surefoot.text.amounts import looks_like_amount

MAX_COLUMNS, MAX_CELLS = 16_384, 20_000_000


@dataclass(eq=False)
class Grid:
    file: str
    title: str
    hidden: bool = False
    rows: dict[int, list[str]] = field(default_factory=dict)
    """By line, from 1."""
    hidden_lines: set[int] = field(default_factory=set)
    merges: dict[tuple[int, int], int] = field(default_factory=dict)
    """The last line of the cells that are merged downwards from a line and a column."""
    _size: int = 0

    @property
    def name(self) -> str:
        return f"{self.file}[{self.title}]"

    def put(self, line: int, column: int, value: str) -> None:
        if not value:
            return
        cells = self.rows.setdefault(line, [])
        added = max(column + 1 - len(cells), 0)
        self._size += added
        if not 0 <= column < MAX_COLUMNS or self._size > MAX_CELLS:
            raise ValueError(f"a sheet may have at most {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells")
        cells.extend([""] * added)
        cells[column] = value

    def records(self) -> Generator[Record, None, None]:
        merged: dict[int, tuple[int, str]] = {}
        for line in sorted(self.rows):
            cells = self.rows[line].copy()
            merged = {column: merge for column, merge in merged.items() if line <= merge[0]}
            for column, (_, value) in merged.items():
                cells.extend([""] * (column + 1 - len(cells)))
                cells[column] = value
            for column, value in enumerate(self.rows[line] if self.merges else ()):
                if value and (last := self.merges.get((line, column), line)) > line:
                    merged[column] = last, MergedNumber(value) if looks_like_amount(value) else value
            yield Record(line, cells, line in self.hidden_lines)
