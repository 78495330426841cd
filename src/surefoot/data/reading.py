"""A table in a CSV or xlsx file, as people really save them."""

from collections.abc import Collection, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Protocol

from surefoot.data.cells import Record, Unreadable, fault, folded
from surefoot.data.delimited import Delimited
from surefoot.data.header import SAMPLE_ROWS, distinct_names, filled, find_header, is_hint, matches, value_in_header
from surefoot.data.survey import survey
from surefoot.text.normalize import quoted
from surefoot.vocabulary.base import did_you_mean

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password; save it as .xlsx or CSV, with no password",
    b"%PDF-": "a PDF, not a table; export it as .xlsx or CSV",
    b"\x1f\x8b": "a gzip archive; unpack it",
}


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]


class _Source(Protocol):
    @property
    def name(self) -> str: ...

    def records(self) -> Generator[Record, None, None]: ...


class Sheet:
    """Reads the whole file once when made, so that a fault in its last row is known before its first is used.

    `wanted` helps to find the sheet and the header. If it names columns, only those must be free of spoiled cells.
    """

    def __init__(self, path: Path, *, sheet: str | None = None, wanted: Collection[str] = ()) -> None:
        self._path = path
        with self._reading():
            self._version = self._current_version()
            self._source = _source(path, sheet, wanted)
            self._header = _header(self._source, wanted)
            self._used = {column for column, cell in enumerate(self._header.cells) if cell}
            self._spoiled: dict[int, tuple[int, Unreadable]] = {}
            with closing(self._body()) as body:
                self._survey = survey(self._source.name, self._inspected(body), len(self._header.cells))
        written = self._header.cells + [""] * (max(self._used) + 1 - len(self._header.cells))
        self._columns = {name: column for column, name in enumerate(distinct_names(written)) if column in self._used}
        self._written = {name: folded(written[column] or name) for name, column in self._columns.items()}
        self.headers: tuple[str, ...] = tuple(self._columns)
        self._refuse_spoiled({folded(name) for name in wanted})

    def column(self, name: str) -> str | None:
        meant = folded(name)
        found = [header for header, written in self._written.items() if meant in (written, folded(header))]
        if len(found) > 1:
            problem = f"{quoted(name)} could be the column {' or '.join(map(quoted, found))}; rename one of them"
            raise fault(self._source.name, self._header.line, problem)
        return found[0] if found else None

    def __iter__(self) -> Iterator[Row]:
        width = max(self._used) + 1
        with self._reading(), closing(self._body()) as body:
            self._require_unchanged()
            for line, cells in body:
                self._require_unchanged()
                if line == self._survey.end:
                    return
                cells.extend([""] * (width - len(cells)))
                if isinstance(self._source, Delimited):
                    for column in self._survey.booleans:
                        cells[column] = cells[column].lower()
                for column in self._survey.backticked:
                    cells[column] = cells[column][1:]
                yield Row(line, {name: str(cells[column]) for name, column in self._columns.items()})

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            neighbours = (other.name for other in self._path.parent.glob("*.*"))
            raise fault(self._path, None, f"there is no such file{did_you_mean(self._path.name, neighbours)}") from None
        except OSError as error:
            fix = "; if it is open in Excel or WPS, close it" if isinstance(error, PermissionError) else ""
            raise fault(self._path, None, f"it cannot be read: {error.strerror}{fix}") from None

    def _require_unchanged(self) -> None:
        if self._current_version() != self._version:
            raise fault(self._path, None, "it was changed while in use")

    def _current_version(self) -> tuple[int, int]:
        status = self._path.stat()
        return status.st_size, status.st_mtime_ns

    def _body(self) -> Generator[Record, None, None]:
        with closing(self._source.records()) as records:
            for record in records:
                # Paged and joined exports repeat the header.
                repeats_header = len(record.cells) > 1 and record.cells == self._header.cells
                if record.line > self._header.line and not repeats_header:
                    yield record

    def _inspected(self, body: Iterator[Record]) -> Iterator[Record]:
        width = len(self._header.cells)
        for record in body:
            if len(record.cells) > width and isinstance(self._source, Delimited):
                problem = f"{quoted(record.cells[-1])} is beyond the {width} columns of line {self._header.line}"
                fix = "put quotes around a value that holds the separator, or give the column a name"
                raise fault(self._source.name, record.line, f"{problem}; {fix}")
            for column, cell in enumerate(record.cells):
                if cell:
                    self._used.add(column)
                    if isinstance(cell, Unreadable):
                        self._spoiled.setdefault(column, (record.line, cell))
            yield record

    def _refuse_spoiled(self, wanted: set[str]) -> None:
        needed = [name for name, written in self._written.items() if written in wanted] or self.headers
        spoiled = [
            (*self._spoiled[self._columns[name]], name) for name in needed if self._columns[name] in self._spoiled
        ]
        for line, cell, name in sorted(spoiled):
            if self._survey.end is None or line < self._survey.end:
                raise fault(self._source.name, line, f"{quoted(cell)} in the column {quoted(name)} is {cell.cause}")


def _sample(source: _Source) -> list[Record]:
    with closing(source.records()) as records:
        return list(islice(records, SAMPLE_ROWS))


def _header(source: _Source, wanted: Collection[str]) -> Record:
    sample = _sample(source)
    if not sample:
        raise fault(source.name, None, "it is empty; it needs a header row")
    index = find_header(sample, wanted)
    if not matches(sample[index], wanted) and (value := value_in_header(sample, index)):
        problem = f"{quoted(value)} looks like data, not a column's name; add a header row above it"
        raise fault(source.name, sample[index].line, problem)
    if len(sample) > index + 2 and is_hint(sample[index + 1], sample[index + 2]):
        line, cells = sample[index + 1]
        raise fault(source.name, line, f"{quoted(cells[-1])} looks like a unit or a hint, not data; remove this row")
    return sample[index]


def _source(path: Path, sheet: str | None, wanted: Collection[str]) -> _Source:
    with path.open("rb") as stream:
        start = stream.read(8)
    for mark, kind in _OTHER_FORMATS.items():
        if start.startswith(mark):
            raise fault(path, None, f"this is {kind}")
    if start.startswith((b"PK\3\4", b"PK\5\6")):
        return _worksheet(path, sheet, wanted)
    if sheet is not None:
        raise fault(path, None, f"it is CSV, which has no sheet {quoted(sheet)}; leave the sheet out")
    return Delimited(path, wanted)


def _worksheet(path: Path, title: str | None, wanted: Collection[str]) -> _Source:
    from surefoot.data.workbook import worksheets

    sheets = worksheets(path)
    titles = ", ".join(quoted(sheet.title) + " (hidden)" * sheet.hidden for sheet in sheets)
    if title is not None:
        named = [sheet for sheet in sheets if sheet.title == title]
        named = named or [sheet for sheet in sheets if folded(sheet.title) == folded(title)]
        if len(named) != 1:
            raise fault(path, None, f"it has no sheet {quoted(title)}; name one of {titles}")
        return named[0]
    fitness = {}
    for sheet in sheets:
        if not sheet.hidden and (sample := _sample(sheet)):
            header = sample[find_header(sample, wanted)]
            fitness[sheet] = matches(header, wanted), filled(header) > 1
    if not fitness:
        raise fault(path, None, f"it is empty: no visible sheet has a header row; its sheets are {titles}")
    best = [sheet for sheet in fitness if fitness[sheet] == max(fitness.values())]
    if len(best) > 1:
        raise fault(path, None, f"several sheets could be meant; name one of {titles}")
    return best[0]
