"""The text and the ruled tables of a PDF, read by pdfplumber. Columns that have no rules are never guessed."""

import io
import logging
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import pdfplumber
from pdfminer.pdfdocument import PDFPasswordIncorrect
from pdfplumber.page import Page
from pdfplumber.table import Table

from surefoot.data.cells import Unreadable, fault, tidy
from surefoot.data.readers.grid import Grid
from surefoot.text.amounts import looks_like_amount
from surefoot.vocabulary.errors import Invalid

MAX_PAGES = 500
_T = TypeVar("_T")
_TOLERANCE, _WORD_GAP = 3, 2
"""In points."""
_FEW_CHARACTERS = 50
"""As many as a scanner's stamp or a page number has."""
_NO_UNICODE = re.compile(r"\(cid:\d+\)|[\x00\ufffd]")
# Fonts give ligatures, and the radicals that look like common Chinese characters.
_LOOKALIKES = re.compile("[\u2f00-\u2fdf\ufb00-\ufb06]")
_WRAP_IN_CHINESE = re.compile("(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])")

# It warns of harmless flaws on standard error.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class _PageTable:
    columns: list[float]
    """Where each starts."""
    rows: list[list[str]]
    merges: dict[tuple[int, int], int]
    """The last row of the cell that starts at a row and a column, all from 0."""

    def has_columns_of(self, other: "_PageTable") -> bool:
        pairs = zip(self.columns, other.columns, strict=False)
        return len(self.columns) == len(other.columns) and all(abs(a - b) <= _TOLERANCE for a, b in pairs)


def read_pdf_text(file: str, data: bytes) -> str:
    """Raises `Invalid`, as `read_pdf_tables` does."""
    return "\n\n".join(
        filter(None, _each_page(file, data, lambda page: _plain(page.extract_text(x_tolerance=_WORD_GAP))))
    )


def read_pdf_tables(file: str, data: bytes) -> list[Grid]:
    """A page's first table goes on from the last of the page before, if it has the same columns."""
    grids: list[Grid] = []
    last, lines = None, 0
    for tables in _each_page(file, data, _tables_of):
        for table in tables:
            if not (table is tables[0] and last and table.has_columns_of(last)):
                grids.append(Grid(file, f"table {len(grids) + 1}"))
                lines = 0
            for line, row in enumerate(table.rows, lines + 1):
                for column, cell in enumerate(row):
                    grids[-1].put(line, column, cell)
            grids[-1].merges |= {(lines + 1 + top, at): lines + 1 + end for (top, at), end in table.merges.items()}
            lines += len(table.rows)
        last = tables[-1] if tables else None
    # A header whose rows have no rules must not pass for an empty table.
    if not any(len(grid.rows) > 1 for grid in grids):
        raise fault(
            file, None, "it has no table with rules around its cells; load it with text: true, or get an export"
        )
    return grids


def _each_page(file: str, data: bytes, read: Callable[[Page], _T]) -> list[_T]:
    results, has_text = [], False
    try:
        with pdfplumber.open(io.BytesIO(data)) as document:
            if len(document.pages) > MAX_PAGES:
                raise fault(file, None, f"it has over {MAX_PAGES} pages; split it")
            for page in document.pages:
                _require_text(file, page)
                has_text |= bool(page.chars)
                _align_on_baselines(page)
                # Some programs print bold text twice.
                results.append(read(page.filter(_is_not_watermark).dedupe_chars()))
                page.close()
    except Invalid:
        raise
    except _PartlyRuled as error:
        problem = f"a table on page {error} is only partly ruled, so cells would be lost"
        raise fault(file, None, f"{problem}; load it with text: true, or get an export") from None
    except Exception as error:  # noqa: BLE001 - the parser raises errors of every type for a damaged file
        if any(isinstance(cause, PDFPasswordIncorrect) for cause in (error, *error.args)):
            raise fault(file, None, "this PDF has a password; save a copy without it") from None
        raise fault(file, None, "this PDF is damaged or cut short; download it again") from None
    if not has_text:
        raise fault(file, None, "this PDF has no text, as if it were scanned; run it through OCR, or get an export")
    return results


def _require_text(file: str, page: Page) -> None:
    pictured = sum(image["width"] * image["height"] for image in page.images) / (page.width * page.height)
    if len(page.chars) < _FEW_CHARACTERS and pictured > (0.5 if page.chars else 0.1):
        problem = "is a scanned picture with no text; run the file through OCR, or get an export"
    elif any(_NO_UNICODE.match(char["text"]) for char in page.chars):
        problem = "has a font that does not say which characters it draws; get an export"
    else:
        return
    raise fault(file, None, f"page {page.page_number} {problem}")


def _align_on_baselines(page: Page) -> None:
    """The library finds lines by the tops of characters, which differ between Chinese and Latin fonts."""
    for char in page.chars:
        if char["upright"]:
            baseline = char["bottom"] - (char["matrix"][5] - char["y0"])
            top = baseline - _TOLERANCE
            char.update(doctop=char["doctop"] + top - char["top"], top=top, bottom=baseline)


def _is_not_watermark(item: dict[str, Any]) -> bool:
    """A watermark's slanting letters would land among the words under it."""
    across, up = map(abs, item.get("matrix", (1, 0))[:2])
    return bool(min(across, up) <= 0.1 * max(across, up))


def _plain(text: str) -> str:
    return tidy(_LOOKALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text))


class _PartlyRuled(Exception):
    """Holds the page's number."""


def _tables_of(page: Page) -> list[_PageTable]:
    found = [table for table in page.find_tables() if len(table.columns) > 1]
    tables = [_read(table) for table in found]
    # Shaded stripes make each row a table, and leave out the rows between.
    is_striped = any(len(it.rows) == 1 and sum(map(it.has_columns_of, tables)) > 1 for it in tables)
    if is_striped or any(_has_open_cells(page, table) for table in found):
        raise _PartlyRuled(page.page_number)
    return tables


def _has_open_cells(page: Page, table: Table) -> bool:
    """Whether its rules run on past its closed cells, along text: as with no outer border, or a row cut by the page."""
    left, top, right, bottom = table.bbox
    rules = [
        edge
        for edge in page.edges
        if edge["x0"] <= right + 1
        and edge["x1"] >= left - 1
        and edge["top"] <= bottom + 1
        and edge["bottom"] >= top - 1
    ]
    reach = (
        min(edge["x0"] for edge in rules),
        min(edge["top"] for edge in rules),
        max(edge["x1"] for edge in rules),
        max(edge["bottom"] for edge in rules),
    )
    return any(_is_in(char, reach) and not _is_in(char, table.bbox) for char in page.chars if char["text"].strip())


def _is_in(char: dict[str, Any], box: tuple[float, float, float, float]) -> bool:
    return bool(
        box[0] <= (char["x0"] + char["x1"]) / 2 <= box[2] and box[1] <= (char["top"] + char["bottom"]) / 2 <= box[3]
    )


def _read(table: Table) -> _PageTable:
    rows = table.rows
    tops = [row.bbox[1] for row in rows]
    merges = {
        (index, column): end
        for index, row in enumerate(rows)
        for column, cell in enumerate(row.cells)
        if cell and (end := sum(top < cell[3] - 1 for top in tops) - 1) > index
    }
    cells = [[_cell(text or "") for text in row] for row in table.extract(x_tolerance=_WORD_GAP)]
    return _PageTable(sorted({cell[0] for cell in table.cells}), cells, merges)


def _cell(text: str) -> str:
    text = _WRAP_IN_CHINESE.sub("", _plain(text))
    if "\n" in text and all(map(looks_like_amount, text.split("\n"))):
        return Unreadable.because(text, "a number that wraps, or several rows with no rules between them")
    return text
