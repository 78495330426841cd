"""The rows of an xlsx file's sheets.

openpyxl's streaming reader trusts a sheet's stated size, which exporters get wrong, hides merged cells, cannot tell
an empty cell from an uncomputed formula, and grows with every row. So the sheet's XML is walked here.
"""

import math
import re
from array import array
from collections.abc import Callable, Generator
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from openpyxl.utils.cell import column_index_from_string

from surefoot.data.cells import ERROR_VALUE, Record, Unreadable, fault, tidy, without_trailing_blanks
from surefoot.data.number_formats import BUILT_IN, formatter, plain
from surefoot.data.xml_parts import elements, of_kind, opened, relations_of, tag_of
from surefoot.text.amounts import looks_like_amount

MAX_UNPACKED = 500_000_000

_MERGE = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)["']""")
_ESCAPE = re.compile("_x(?![dD][89a-fA-F])([0-9a-fA-F]{4})_")
_UNCOMPUTED = "a formula with no saved result; open the file in Excel or WPS and save it again"


@dataclass(frozen=True)
class Worksheet:
    path: Path
    title: str
    hidden: bool
    part: str
    strings_part: str | None
    formats: tuple[Callable[[float], str], ...]

    @property
    def name(self) -> str:
        return f"{self.path}[{self.title}]"

    def records(self) -> Generator[Record, None, None]:
        with opened(self.path) as archive, SpooledTemporaryFile(1 << 20) as spool:
            strings = _SharedStrings(archive, self.strings_part, spool)
            merges = _downward_merges(archive, self.part)
            carried: dict[int, tuple[int, str]] = {}
            line = 0
            for row in elements(archive, self.part, "row"):
                line = int(float(row.get("r", line + 1)))
                cells = self._cells(row, strings)
                if cells and row.get("hidden") in ("1", "true"):
                    fix = "clear the filter or unhide it to include it, or delete it"
                    raise fault(self.name, line, f"this row is hidden, so it may not be meant; {fix}")
                for column, last in merges.pop(line, ()):
                    value = cells[column] if column < len(cells) else ""
                    carried[column] = last, "" if _is_quantity(value) else value
                if cells:
                    for column, (last, value) in carried.items():
                        if line <= last and value:
                            _put(cells, column, value)
                    yield Record(line, cells)

    def _cells(self, row: Element, strings: "_SharedStrings") -> list[str]:
        cells: list[str] = []
        column = -1
        for cell in row:
            letters = cell.get("r", "").rstrip("0123456789")
            column = column_index_from_string(letters) - 1 if letters else column + 1
            if value := self._value(cell, strings):
                _put(cells, column, value)
        return without_trailing_blanks(cells)

    def _value(self, cell: Element, strings: "_SharedStrings") -> str:
        parts = {tag_of(child): child for child in cell}
        kind = cell.get("t", "n")
        if "is" in parts:
            return _text(parts["is"])
        value = parts["v"].text if "v" in parts else None
        if not value:
            is_uncomputed = "f" in parts and not (kind == "str" and "v" in parts)
            return Unreadable.because(f"={parts['f'].text or ''}", _UNCOMPUTED) if is_uncomputed else ""
        match kind:
            case "s":
                return strings[int(value)]
            case "b":
                return "true" if value in ("1", "true") else "false"
            case "d":
                return value.removesuffix("Z").removesuffix("T00:00:00").replace("T", " ")
            case "str" | "inlineStr":
                return _unescaped(value)
        if kind == "e" or not math.isfinite(number := float(value)):
            return Unreadable.because(value, ERROR_VALUE)
        style = int(cell.get("s") or 0)
        return self.formats[style](number) if style < len(self.formats) else plain(number)


def worksheets(path: Path) -> list[Worksheet]:
    with opened(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise fault(path, None, f"it unpacks to over {MAX_UNPACKED:,} bytes; split it, or save it as CSV")
        has_parts = "_rels/.rels" in archive.namelist()
        book = of_kind(relations_of(archive, ""), "officeDocument") if has_parts else None
        if not book or not book.endswith("workbook.xml"):
            raise fault(path, None, "this is an archive or another kind of document; unpack it, or save it as .xlsx")
        relations = relations_of(archive, book)
        from_1904 = any(each.get("date1904") in ("1", "true") for each in elements(archive, book, "workbookPr"))
        formats = _formats(archive, of_kind(relations, "styles"), from_1904)
        strings = of_kind(relations, "sharedStrings")
        sheets = []
        for sheet in elements(archive, book, "sheet"):
            kind, part = relations[next((value for key, value in sheet.items() if key.endswith("}id")), "")]
            if kind == "worksheet":
                hidden = sheet.get("state", "visible") != "visible"
                sheets.append(Worksheet(path, sheet.attrib["name"], hidden, part, strings, formats))
        return sheets


class _SharedStrings:
    """Kept in a temporary file, since they can be most of the workbook."""

    def __init__(self, archive: ZipFile, part: str | None, spool: IO[bytes]) -> None:
        self._spool, self._offsets = spool, array("Q", [0])
        if part in archive.namelist():
            for item in elements(archive, part, "si"):
                self._offsets.append(self._offsets[-1] + spool.write(_text(item).encode()))

    def __getitem__(self, index: int) -> str:
        self._spool.seek(self._offsets[index])
        return self._spool.read(self._offsets[index + 1] - self._offsets[index]).decode()


def _formats(archive: ZipFile, part: str | None, from_1904: bool) -> tuple[Callable[[float], str], ...]:
    if not part:
        return ()
    defined = (each for table in elements(archive, part, "numFmts") for each in table)
    codes = BUILT_IN | {int(each.attrib["numFmtId"]): each.attrib["formatCode"] for each in defined}
    formatters = {number: formatter(code, from_1904=from_1904) for number, code in codes.items()}
    styles = (style for table in elements(archive, part, "cellXfs") for style in table)
    return tuple(formatters.get(int(style.get("numFmtId", 0)), plain) for style in styles)


def _downward_merges(archive: ZipFile, part: str) -> dict[int, set[tuple[int, int]]]:
    """The column and last line of each, by first line. They follow the rows, so a quick search goes ahead."""
    merges: dict[int, set[tuple[int, int]]] = {}
    with archive.open(part) as stream:
        overlap = b""
        while chunk := stream.read(1 << 16):
            window = overlap + chunk
            for letters, first, last in _MERGE.findall(window) if b"mergeCell" in window else ():
                if first != last:
                    merges.setdefault(int(first), set()).add(
                        (column_index_from_string(letters.decode()) - 1, int(last))
                    )
            overlap = window[-100:]
    return merges


def _is_quantity(value: str) -> bool:
    """A merged amount that filled its rows would be summed, or paid, once for each. Long or padded digits are ids."""
    return looks_like_amount(value) and not re.fullmatch(r"\d{9,}|0\d+", value)


def _text(item: Element) -> str:
    # Phonetic guides (rPh) are not part of the text.
    runs = (run for child in item if tag_of(child) in ("t", "r") for run in child.iter() if tag_of(run) == "t")
    return _unescaped("".join(run.text or "" for run in runs))


def _unescaped(text: str) -> str:
    return tidy(_ESCAPE.sub(lambda code: chr(int(code[1], 16)), text))


def _put(cells: list[str], column: int, value: str) -> None:
    cells.extend([""] * (column + 1 - len(cells)))
    cells[column] = value
