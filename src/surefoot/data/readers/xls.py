"""The sheets of an Excel 97-2003 workbook, read by xlrd, which also gives formats and hidden rows."""

import io

import xlrd

from surefoot.data.cells import ERROR_VALUE, Unreadable, tidy
from surefoot.data.readers.grid import Grid
from surefoot.data.readers.number_formats import BUILT_IN, formatter


def read_xls(file: str, data: bytes) -> list[Grid]:
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    codes = BUILT_IN | {key: each.format_str for key, each in book.format_map.items() if each.format_str}
    formats = [formatter(codes.get(style.format_key, ""), from_1904=bool(book.datemode)) for style in book.xf_list]
    grids = []
    for sheet in book.sheets():
        grid = Grid(file, sheet.name, bool(sheet.visibility))
        grid.hidden_lines = {index + 1 for index, row in sheet.rowinfo_map.items() if row.hidden}
        grid.merges = {(top + 1, left): bottom for top, bottom, left, _ in sheet.merged_cells}
        for line, cells in enumerate(sheet.get_rows(), 1):
            for column, cell in enumerate(cells):
                match cell.ctype:
                    case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
                        text = formats[cell.xf_index or 0](float(cell.value))
                    case xlrd.XL_CELL_BOOLEAN:
                        text = "true" if cell.value else "false"
                    case xlrd.XL_CELL_ERROR:
                        text = Unreadable.because(xlrd.error_text_from_code[int(cell.value)], ERROR_VALUE)
                    case _:
                        text = tidy(str(cell.value))
                grid.put(line, column, text)
        grids.append(grid)
    return grids
