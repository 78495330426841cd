"""The sheets of an xlsx workbook, read by openpyxl.

Its sheet parser is used directly. The read-only worksheet hides merged cells and hidden rows and trusts the stated
size, which exporters get wrong; the ordinary one takes many times the memory, and loads every picture.
"""

import io
import math
import re
import warnings
from collections.abc import Callable
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.styles.numbers import BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from surefoot.data.cells import ERROR_VALUE, Unreadable, tidy
from surefoot.data.readers.grid import Grid
from surefoot.data.readers.number_formats import BUILT_IN, formatter, iso_text, plain

_ESCAPE = re.compile("_x(?![dD][89a-fA-F])([0-9a-fA-F]{4})_")
_UNCOMPUTED = "a formula with no saved result; open the file in Excel or WPS and save it again"


class _FormulaParser(WorkSheetParser):
    """Gives a cell's formula beside its saved result."""

    def parse_cell(self, element: Any) -> Any:
        return {**super().parse_cell(element), "formula": element.findtext(FORMULA_TAG), "type": element.get("t")}


def read_xlsx(file: str, data: bytes) -> list[Grid]:
    with ZipFile(io.BytesIO(data)) as archive:
        # openpyxl reports this setting as on when it is absent.
        asks_to_compute = bool(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml")))
    # The warnings are about what saving would lose.
    with warnings.catch_warnings(action="ignore"):
        book: Any = load_workbook(io.BytesIO(data), read_only=True, keep_links=False)
        codes = BUILT_IN | dict(enumerate(book._number_formats, BUILTIN_FORMATS_MAX_SIZE))
        formatters = {number: formatter(code, from_1904=book.epoch == MAC_EPOCH) for number, code in codes.items()}
        formats = {index: formatters.get(style.numFmtId, plain) for index, style in enumerate(book._cell_styles)}
        return [_grid(file, sheet, formats, asks_to_compute) for sheet in book.worksheets]


def _grid(file: str, sheet: Any, formats: dict[int, Callable[[float], str]], asks_to_compute: bool) -> Grid:
    grid, formulas = Grid(file, sheet.title, sheet.sheet_state != "visible"), []
    with sheet._get_source() as source:
        parser: Any = _FormulaParser(source, sheet._shared_strings, data_only=True)
        for line, cells in parser.parse():
            if parser.row_dimensions.pop(str(line), {}).get("hidden") in ("1", "true"):
                grid.hidden_lines.add(line)
            for cell in cells:
                grid.put(line, cell["column"] - 1, _text(cell, formats.get(cell["style_id"], plain)))
            formulas += [cell for cell in cells if cell["formula"] is not None]
    # A program that cannot compute formulas saves 0 for each, and asks the spreadsheet to compute them.
    if asks_to_compute and all(cell["value"] == 0 for cell in formulas):
        for cell in formulas:
            grid.put(cell["row"], cell["column"] - 1, Unreadable.because(f"={cell['formula']}", _UNCOMPUTED))
    for merge in parser.merged_cells.mergeCell if parser.merged_cells else ():
        grid.merges[merge.min_row, merge.min_col - 1] = merge.max_row
    return grid


def _text(cell: dict[str, Any], number_format: Callable[[float], str]) -> str:
    value = cell["value"]
    if value is None:
        is_uncomputed = cell["formula"] is not None and cell["type"] != "str"
        return Unreadable.because(f"={cell['formula']}", _UNCOMPUTED) if is_uncomputed else ""
    match cell["data_type"]:
        case "b":
            return "true" if value else "false"
        case "d":
            return iso_text(str(value))
        case "n" if math.isfinite(value):
            return number_format(value)
        case "n" | "e":
            return Unreadable.because(str(value), ERROR_VALUE)
    return tidy(_ESCAPE.sub(lambda code: chr(int(code[1], 16)), value))
