"""Saves data as CSV, xlsx or JSON. Text stays text, and a file is replaced whole or not at all."""

import json
import math
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from pathlib import Path
from typing import BinaryIO

from surefoot.data.cells import fault, to_csv
from surefoot.data.saved_files import SavedFiles
from surefoot.text.normalize import quoted

Cell = str | int | float | bool

_SURROGATE = re.compile("[\ud800-\udfff]")
# Every separator that a reader might try, and what would make a first line pass for another format.
_NEEDS_QUOTES = re.compile(r'[",;|，\t\r\n]|^[\s<{\[`%]')
_LOCKED = "if it is open in Excel or WPS, close it, or save under another name"


def save(path: Path, data: object, saved: SavedFiles | None = None) -> None:
    """With `saved`, only a file that is known there is replaced."""
    if _extension(path) == ".json":
        with _replacing(path, saved) as stream:
            stream.write(_json(path, data, indent=2).encode() + b"\n")
        return
    items = data if isinstance(data, list | tuple) else [data]
    rows = [item for item in items if isinstance(item, Mapping)]
    if not rows:
        save_rows(path, ["value"] if items else [], ({"value": item} for item in items), saved)
    elif len(rows) == len(items):
        save_rows(path, list(dict.fromkeys(key for row in rows for key in row)), rows, saved)
    else:
        line, stray = next((line, item) for line, item in enumerate(items, 2) if not isinstance(item, Mapping))
        raise fault(path, line, f"{quoted(str(stray))} is a single value among rows; save only rows or only values")


def save_rows(
    path: Path, headers: Sequence[str], rows: Iterable[Mapping[str, object]], saved: SavedFiles | None = None
) -> None:
    extension = _extension(path)
    rows = _checked(path, headers, rows)
    with _replacing(path, saved) as stream:
        if extension == ".json":
            _write_json(path, stream, headers, rows)
        elif extension == ".csv":
            _write_csv(stream, _table(path, headers, rows))
        else:
            from surefoot.data.xlsx_writing import write_workbook

            write_workbook(path, stream, _table(path, headers, rows))


def _extension(path: Path) -> str:
    extension = path.suffix.lower()
    if extension not in (".csv", ".xlsx", ".json"):
        raise fault(path, None, "the name must end in .csv, .xlsx or .json")
    return extension


def _checked(
    path: Path, headers: Sequence[str], rows: Iterable[Mapping[str, object]]
) -> Iterator[Mapping[str, object]]:
    known = set(headers)
    for line, row in enumerate(rows, 2):
        if not row.keys() <= known:
            stray = next(key for key in row if key not in known)
            raise fault(path, line, f"{quoted(str(stray))} is not among the headers; add it to them")
        yield row


@contextmanager
def _replacing(path: Path, saved: SavedFiles | None) -> Iterator[BinaryIO]:
    if "\0" in str(path):
        raise fault(repr(str(path)), None, "a file's name cannot hold a NUL character")
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if saved:
            saved.replace(path, draft)
        else:
            draft.replace(path)
    except OSError as error:
        fix = f"; {_LOCKED}" if isinstance(error, PermissionError) and os.path.isfile(path) else ""  # noqa: PTH113
        raise fault(path, None, f"it cannot be written: {error.strerror or error}{fix}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _encodable(text: str) -> str:
    """A page that cuts an emoji in half leaves a lone surrogate."""
    return _SURROGATE.sub("\ufffd", text)


def _json(path: Path, data: object, indent: int | None = None) -> str:
    try:
        return _encodable(json.dumps(data, ensure_ascii=False, allow_nan=False, indent=indent, default=str))
    except (TypeError, ValueError) as error:
        raise fault(path, None, f"the data cannot be written as JSON: {error}") from None


def _cell(path: Path, value: object) -> Cell:
    if value is None:
        return ""
    if isinstance(value, Mapping | list | tuple):
        return _json(path, value)
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return _encodable(str(value))


def _table(path: Path, headers: Sequence[str], rows: Iterable[Mapping[str, object]]) -> Iterator[list[Cell]]:
    yield [_encodable(str(header)) for header in headers]
    for row in rows:
        yield [_cell(path, row.get(header)) for header in headers]


def _write_json(path: Path, stream: BinaryIO, headers: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    stream.write(b"[")
    for index, row in enumerate(rows):
        text = _json(path, {header: row.get(header) for header in headers})
        stream.write(f"{',' if index else ''}\n  {text}".encode())
    stream.write(b"\n]\n")


def _write_csv(stream: BinaryIO, table: Iterable[list[Cell]]) -> None:
    # Without the mark, Chinese Excel reads UTF-8 as GBK.
    stream.write("\ufeff".encode())
    for cells in table:
        stream.write((",".join(map(_field, cells)) + "\r\n").encode())


def _field(cell: Cell) -> str:
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if not isinstance(cell, str):
        return f"{Decimal(repr(cell)):f}".removesuffix(".0")
    text = to_csv(cell)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
