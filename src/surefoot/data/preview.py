"""A file's first rows as they were understood, for a person to check before anything runs."""

from collections import deque
from collections.abc import Collection
from itertools import islice

from surefoot.data.reading import Sheet
from surefoot.vocabulary.base import Model
from surefoot.vocabulary.secrets import MASK

_MOST_LEFT_OUT = 20


class PreviewRow(Model):
    line: int
    cells: tuple[str, ...]


class LeftOutRow(Model):
    line: int
    kind: str
    text: str


class TablePreview(Model):
    sheet: str | None
    """Of a workbook."""
    encoding: str | None
    """Of a CSV file."""
    header_row: int
    headers: tuple[str, ...]
    count: int
    rows: tuple[PreviewRow, ...]
    """The first ones, and the last."""
    left_out_count: int
    left_out: tuple[LeftOutRow, ...]

    def __str__(self) -> str:
        source = f'sheet "{self.sheet}"' if self.sheet else self.encoding
        lines = [f"read as {source}:", _line(self.header_row, self.headers)]
        lines += [_line(row.line, row.cells) for row in self.rows]
        if self.count > len(self.rows):
            lines.insert(-1, f"{'…':>6}  {self.count - len(self.rows)} more")
        lines += [f"left out ({row.kind}): line {row.line}  {row.text}".rstrip() for row in self.left_out]
        more = self.left_out_count - len(self.left_out)
        return "\n".join(lines + [f"left out: {more} more"] * bool(more))


def _line(number: int, cells: Collection[str]) -> str:
    return f"{number:>6}  " + " | ".join(" ".join(cell.split())[:40] for cell in cells)


def preview(sheet: Sheet, *, secret_headers: Collection[str] = (), first: int = 5) -> TablePreview:
    rows = iter(sheet)
    shown = [*islice(rows, first), *deque(rows, maxlen=1)]
    return TablePreview(
        sheet=sheet.title,
        encoding=sheet.encoding,
        header_row=sheet.header_line,
        headers=sheet.headers,
        count=sheet.count,
        rows=tuple(
            PreviewRow(
                line=row.line,
                cells=tuple(MASK if header in secret_headers else cell[:200] for header, cell in row.cells.items()),
            )
            for row in shown
        ),
        left_out_count=len(sheet.left_out),
        left_out=tuple(
            LeftOutRow(line=row.line, kind=row.kind, text="" if secret_headers else row.text)
            for row in sheet.left_out[-_MOST_LEFT_OUT:]
        ),
    )
