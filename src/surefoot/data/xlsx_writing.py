"""Writes a table as an xlsx workbook of one sheet."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

from surefoot.data.cells import EXCEL_DIGITS, fault
from surefoot.text.normalize import quoted

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_576, 16_384, 32_767

# What XML cannot hold, and text that would itself read as such an escape.
_TO_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4})")


def write_workbook(path: Path, stream: BinaryIO, table: Iterator[list[str | int | float]]) -> None:
    first_rows = list(islice(table, 100))
    if len(first_rows[0]) > MAX_COLUMNS:
        raise fault(path, 1, f"a sheet holds at most {MAX_COLUMNS:,} columns; save it as .csv")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"
    for position, column in enumerate(zip(*first_rows, strict=True), 1):
        # Too narrow a column shows a number as ####. A Chinese character is two wide, as it is two bytes in GBK.
        width = max(len(str(value)[:60].encode("gb18030")) for value in column)
        sheet.column_dimensions[get_column_letter(position)].width = min(max(width + 2, 12), 60)
    try:
        for line, values in enumerate(chain(first_rows, table), 1):
            if line > MAX_ROWS:
                raise fault(path, line, f"a sheet holds at most {MAX_ROWS:,} rows; save it as .csv")
            sheet.append([_cell(path, line, sheet, value) for value in values])
    finally:
        # Also after a fault, since only saving removes openpyxl's temporary file.
        book.save(stream)


def _cell(path: Path, line: int, sheet: Any, value: str | int | float) -> object:
    if value == "":
        return None
    if not isinstance(value, str) and abs(value) < 10**EXCEL_DIGITS:
        number = WriteOnlyCell(sheet, value)
        if isinstance(value, int) and abs(value) >= 10**10:
            number.number_format = "0"
        return number
    text = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
    if len(text.encode("utf-16-le")) > 2 * MAX_CHARACTERS:
        problem = f"{quoted(text)} is longer than the {MAX_CHARACTERS:,} characters that a cell holds"
        raise fault(path, line, f"{problem}; save it as .json")
    cell = WriteOnlyCell(sheet, text)
    # The format keeps it text even after someone edits the cell.
    cell.data_type, cell.number_format = "s", "@"
    return cell
