"""The sheets of the two XML formats: OpenDocument (.ods), and Excel 2003 XML, which exports often name .xls."""

import io
import re
from collections.abc import Callable
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from surefoot.data.cells import ERROR_VALUE, Unreadable, from_csv, tidy
from surefoot.data.readers.grid import MAX_COLUMNS, Grid
from surefoot.data.readers.number_formats import formatter, iso_text, plain


def _name(qualified: str) -> str:
    return qualified.rpartition("}")[2]


def _attributes(element: Element | None) -> dict[str, str]:
    return {} if element is None else {_name(key): value for key, value in element.items()}


def read_ods(file: str, data: bytes) -> list[Grid]:
    with ZipFile(io.BytesIO(data)) as archive:
        root = fromstring(archive.read("content.xml"))
    hidden_styles = {
        _attributes(style).get("name")
        for style in root.iterfind(".//{*}style")
        if _attributes(style.find("{*}table-properties")).get("display") == "false"
    }
    grids = []
    for table in root.iterfind("{*}body/{*}spreadsheet/{*}table"):
        grid = Grid(file, _attributes(table)["name"], _attributes(table).get("style-name") in hidden_styles)
        first = 1
        for row in table.iterfind(".//{*}table-row"):
            lines = range(first, first + int(_attributes(row).get("number-rows-repeated", 1)))
            _put_ods_row(grid, row, lines)
            first = lines.stop
        grids.append(grid)
    return grids


def _put_ods_row(grid: Grid, row: Element, lines: range) -> None:
    first, is_hidden = 0, _attributes(row).get("visibility", "visible") != "visible"
    for cell in row:
        attributes = _attributes(cell)
        columns = range(first, first + int(attributes.get("number-columns-repeated", 1)))
        first = columns.stop
        value = _ods_value(cell, attributes) if _name(cell.tag) == "table-cell" else ""
        for line in lines if value else ():
            for column in columns:
                grid.put(line, column, value)
            if "number-rows-spanned" in attributes:
                grid.merges[line, columns.start] = line + int(attributes["number-rows-spanned"]) - 1
            if is_hidden:
                grid.hidden_lines.add(line)


def _ods_value(cell: Element, attributes: dict[str, str]) -> str:
    shown = tidy("\n".join(map(_ods_text, cell.iterfind("{*}p"))))
    match attributes.get("value-type"):
        case "error":
            return Unreadable.because(shown, ERROR_VALUE)
        case "float" if re.fullmatch(r"0\d+", shown):
            return shown
        case "float" | "currency":
            return plain(float(attributes["value"]))
        case "percentage":
            return formatter("0%", from_1904=False)(float(attributes["value"]))
        case "date":
            return iso_text(attributes["date-value"])
        case "time" if parts := re.fullmatch(r"PT(\d+)H(\d+)M(\d+)[.\d]*S", attributes["time-value"]):
            return ":".join(part.zfill(2) for part in parts.groups())
        case "boolean":
            return attributes["boolean-value"]
    return shown


def _ods_text(element: Element) -> str:
    spaces = " " * min(int(_attributes(element).get("c", 1)), MAX_COLUMNS)
    own = {"s": spaces, "tab": "\t", "line-break": "\n"}.get(_name(element.tag), element.text or "")
    return own + "".join(_ods_text(child) + (child.tail or "") for child in element)


def read_excel_xml(file: str, text: str) -> list[Grid]:
    root = fromstring(text)
    formats = {}
    for style in root.iterfind("{*}Styles/{*}Style"):
        code = _attributes(style.find("{*}NumberFormat")).get("Format", "").replace("Percent", "0%")
        # The other formats are names, such as Fixed, and a date has a type of its own.
        if "0" in code:
            formats[_attributes(style).get("ID")] = formatter(code, from_1904=False)
    grids = []
    for sheet in root.iterfind("{*}Worksheet"):
        is_hidden = "Hidden" in sheet.findtext("{*}WorksheetOptions/{*}Visible", "")
        grid, line = Grid(file, _attributes(sheet)["Name"], is_hidden), 0
        for row in sheet.iterfind("{*}Table/{*}Row"):
            line, column = int(_attributes(row).get("Index", line + 1)), 0
            if _attributes(row).get("Hidden") == "1":
                grid.hidden_lines.add(line)
            for cell in row.iterfind("{*}Cell"):
                attributes = _attributes(cell)
                column = int(attributes.get("Index", column + 1))
                grid.put(line, column - 1, _excel_value(cell, formats.get(attributes.get("StyleID"), plain)))
                if "MergeDown" in attributes:
                    grid.merges[line, column - 1] = line + int(attributes["MergeDown"])
                column += int(attributes.get("MergeAcross", 0))
            line += int(_attributes(row).get("Span", 0))
        grids.append(grid)
    return grids


def _excel_value(cell: Element, number_format: Callable[[float], str]) -> str:
    data = cell.find("{*}Data")
    text = "" if data is None else tidy("".join(data.itertext()))
    match text and _attributes(data).get("Type"):
        # Exporters also give this type to long ids, whose digits are all still there.
        case "Number" if not re.fullmatch(r"\d{16,}|0\d+", text):
            return number_format(float(text))
        case "DateTime":
            return iso_text(text.removeprefix("1899-12-31T"))
        case "Boolean":
            return "true" if text == "1" else "false"
        case "Error":
            return from_csv(text)
    return text
