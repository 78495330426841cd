"""The tables of an HTML file, which many systems export under the name .xls."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from surefoot.data.cells import from_csv
from surefoot.data.readers.grid import Grid


@dataclass
class _OpenTable:
    grid: Grid
    line: int = 0
    column: int = 0
    next_column: int = 0
    text: list[str] | None = None
    """Of the cell that is open."""
    taken_until: dict[int, int] = field(default_factory=dict)
    """By column, the last line that a cell from above spans."""

    def close_cell(self) -> None:
        if self.text is not None:
            lines = (re.sub(" +", " ", line).strip() for line in "".join(self.text).split("\n"))
            self.grid.put(self.line, self.column, from_csv("\n".join(lines)))
        self.text = None

    def open_cell(self, rows: int, columns: int) -> None:
        self.column, self.text = self.next_column, []
        while self.taken_until.get(self.column, -1) >= self.line:
            self.column += 1
        self.next_column = self.column + columns
        if rows > 1:
            last = self.grid.merges[self.line, self.column] = self.line + rows - 1
            self.taken_until |= dict.fromkeys(range(self.column, self.next_column), last)


class _TableParser(HTMLParser):
    def __init__(self, file: str) -> None:
        super().__init__()
        self.grids: list[Grid] = []
        self.open: list[_OpenTable] = []
        self._file, self._in_script = file, False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        is_hidden = "hidden" in attributes or bool(re.search(r"display: *none", attributes.get("style", "")))
        self._in_script = tag in self.CDATA_CONTENT_ELEMENTS
        if tag == "input" and attributes.get("type", "").lower() == "password":
            raise ValueError("it is a login page")
        if tag == "table":
            self.grids.append(Grid(self._file, f"table {len(self.grids) + 1}", is_hidden))
            self.open.append(_OpenTable(self.grids[-1]))
        elif self.open and tag == "tr":
            table = self.open[-1]
            table.close_cell()
            table.line, table.next_column = table.line + 1, 0
            if is_hidden:
                table.grid.hidden_lines.add(table.line)
        elif self.open and tag in ("td", "th"):
            self.open[-1].close_cell()
            self.open[-1].open_cell(_span(attributes.get("rowspan", "")), _span(attributes.get("colspan", "")))
        elif tag in ("br", "p", "div"):
            self._add("\n")

    def handle_endtag(self, tag: str) -> None:
        self._in_script = False
        if self.open and tag in ("td", "th", "tr", "table"):
            (self.open.pop() if tag == "table" else self.open[-1]).close_cell()

    def handle_data(self, data: str) -> None:
        if not self._in_script:
            self._add(re.sub(r"[\t\r\n]", " ", data))

    def _add(self, text: str) -> None:
        if self.open and (parts := self.open[-1].text) is not None:
            parts.append(text)


def _span(written: str) -> int:
    return max(int(written), 1) if re.fullmatch(r" *\d{1,4} *", written) else 1


def read_html(file: str, text: str) -> list[Grid]:
    parser = _TableParser(file)
    parser.feed(text)
    if parser.open or not parser.grids:
        raise ValueError("its table is not closed" if parser.open else "it is a web page or XML with no table")
    return parser.grids
