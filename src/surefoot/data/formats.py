"""Tells a file's format by its content, and opens the sheet that is meant."""

import io
import re
from collections.abc import Callable, Collection
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

from surefoot.data.cells import Record, fault, folded
from surefoot.data.header import SAMPLE_ROWS, find_header, matches
from surefoot.data.options import TableOptions
from surefoot.data.readers.delimited import Delimited
from surefoot.data.readers.grid import Grid
from surefoot.data.readers.html_tables import read_html
from surefoot.text.encoding import EXPORT_ENCODINGS, encoding_of, line_of
from surefoot.text.normalize import quoted
from surefoot.vocabulary.base import did_you_mean

MAX_BYTES = 500_000_000

_PDF = b"%PDF-"
_OTHER_BINARY = {b"\x1f\x8b": "a gzip archive; unpack it"}
_OTHER_TEXT = {r'\{\s*"|\[\s*[{\[]': "JSON", "MIME-Version:": "a web archive", "```": "a Markdown fence"}
# A title may come before the table.
_MARKUP = re.compile(
    r"<(!doctype|html|head|body|meta|div|style|script|\?xml|!--)"
    r'|([^"<]*\n *|[^"<,;\t]*)(<[^>]*>[^<]*)*?<table',
    re.IGNORECASE,
)


def open_source(
    path: Path, options: TableOptions, wanted: Collection[str], content: bytes | None = None
) -> Delimited | Grid:
    file, data = str(path), _content(path) if content is None else content
    for mark, kind in _OTHER_BINARY.items():
        if data.startswith(mark):
            raise fault(file, None, f"this is {kind}")
    if data.startswith(_PDF):
        from surefoot.data.readers.pdf import read_pdf_tables

        tables = read_pdf_tables(file, data)
        return _chosen_sheet(file, lambda: tables, options, wanted)
    if data.startswith((b"PK\3\4", b"PK\5\6", b"\xd0\xcf\x11\xe0")):
        return _chosen_sheet(file, lambda: _workbook(file, data), options, wanted)
    encoding = options.encoding or encoding_of(data, EXPORT_ENCODINGS)
    try:
        start = data.decode(encoding)[:2000].lstrip("\ufeff \t\r\n")
    except UnicodeDecodeError as error:
        problem = f"this is not {encoding} text, or it is cut short; set encoding, or save it as UTF-8"
        raise fault(file, line_of(error), problem) from None
    for pattern, kind in _OTHER_TEXT.items():
        if re.match(pattern, start):
            raise fault(
                file,
                1,
                f"this is {kind}, not a table: it starts {quoted(start.splitlines()[0])}; save only the rows, as CSV",
            )
    if _MARKUP.match(start) or "<Workbook" in start[:200]:
        return _chosen_sheet(
            file, lambda: _markup(file, data.decode(encoding).lstrip("\ufeff \t\r\n")), options, wanted
        )
    if options.sheet is not None:
        raise fault(file, None, f"it is CSV, which has no sheet {quoted(options.sheet)}; leave the sheet out")
    return Delimited(file, data, encoding, wanted, options.header_row)


def text_of(path: Path) -> str:
    """Of a PDF. Raises `Invalid`."""
    from surefoot.data.readers.pdf import read_pdf_text

    if not (data := _content(path)).startswith(_PDF):
        raise fault(path, None, 'this is not a PDF, and "text" is only for those')
    return read_pdf_text(str(path), data)


def sample_of(source: Delimited | Grid, first_line: int | None = None) -> list[Record]:
    return list(islice((record for record in source.records() if record.line >= (first_line or 0)), SAMPLE_ROWS))


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            data = b"".join(islice(iter(lambda: stream.read(1 << 16), b""), (MAX_BYTES >> 16) + 2))
    except FileNotFoundError:
        neighbours = (other.name for other in path.parent.glob("*.*"))
        raise fault(path, None, f"there is no such file{did_you_mean(path.name, neighbours)}") from None
    except OSError as error:
        fix = "; if it is open in Excel or WPS, close it" if isinstance(error, PermissionError) else ""
        raise fault(path, None, f"it cannot be read: {error.strerror}{fix}") from None
    if len(data) > MAX_BYTES:
        raise fault(path, None, f"it has over {MAX_BYTES:,} bytes; split it")
    return data


def _workbook(file: str, data: bytes) -> list[Grid]:
    # The readers are imported late, since openpyxl is slow to load and most files are CSV.
    if not data.startswith(b"PK"):
        from surefoot.data.readers.xls import read_xls

        if "EncryptedPackage".encode("utf-16-le") in data:
            raise ValueError("it has a password")
        return read_xls(file, data)
    from surefoot.data.readers.xlsx import read_xlsx
    from surefoot.data.readers.xml_sheets import read_ods

    with ZipFile(io.BytesIO(data)) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
    if sum(sizes.values()) > MAX_BYTES:
        raise ValueError(f"it unpacks to over {MAX_BYTES:,} bytes")
    if not sizes.keys() & {"xl/workbook.xml", "content.xml"}:
        raise ValueError("it is another kind of document, or an archive, in which case unpack it")
    return read_xlsx(file, data) if "xl/workbook.xml" in sizes else read_ods(file, data)


def _markup(file: str, text: str) -> list[Grid]:
    from surefoot.data.readers.xml_sheets import read_excel_xml

    is_excel_xml = re.search(r"<(\w+:)?Workbook\s", text[:2000])
    return read_excel_xml(file, text) if is_excel_xml else read_html(file, text)


def _chosen_sheet(file: str, read: Callable[[], list[Grid]], options: TableOptions, wanted: Collection[str]) -> Grid:
    try:
        sheets = read()
    except Exception as error:  # noqa: BLE001 - the parsers raise errors of every type for a damaged file
        fix = "if it is damaged or cut short, download it again; else open it in Excel and save it as .xlsx"
        raise fault(file, None, f"it cannot be read ({str(error.__cause__ or error)[:200]}); {fix}") from None
    titles = ", ".join(quoted(sheet.title) + " (hidden)" * sheet.hidden for sheet in sheets) or "none"
    if (title := options.sheet) is not None:
        named = [sheet for sheet in sheets if sheet.title == title]
        named = named or [sheet for sheet in sheets if folded(sheet.title) == folded(title)]
        if len(named) != 1:
            raise fault(file, None, f"it has no sheet {quoted(title)}; name one of {titles}")
        return named[0]
    fitness = {}
    for sheet in sheets:
        if not sheet.hidden and (sample := sample_of(sheet)):
            header = sample[find_header(sample, wanted)]
            # In HTML, a title or a signature line often has a table of its own.
            has_rows = header is not sample[-1] or not sheet.title.startswith("table ")
            fitness[sheet] = matches(header, wanted), header.filled > 1, has_rows
    if not fitness:
        raise fault(file, None, f"it is empty: no visible sheet has a header row; its sheets are {titles}")
    best = [sheet for sheet in fitness if fitness[sheet] == max(fitness.values())]
    if len(best) > 1:
        raise fault(file, None, f"several sheets could be meant; name one of {titles}")
    return best[0]
