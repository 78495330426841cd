"""The XML files inside an xlsx archive, read piece by piece."""

import posixpath
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element, ParseError, iterparse
from zipfile import BadZipFile, ZipFile

from surefoot.data.cells import fault

MAX_ELEMENT = 20_000_000


class _Rationed:
    """Stops one huge element from filling memory, and entities from expanding."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.taken = stream, 0

    def read(self, size: int = -1) -> bytes:
        data = self._stream.read(size)
        self.taken += len(data)
        if self.taken > MAX_ELEMENT:
            raise ValueError(f"one of its rows or tables unpacks to over {MAX_ELEMENT:,} bytes")
        if b"<!ENTITY" in data:
            raise ValueError("it declares XML entities")
        return data


@contextmanager
def opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except (
        BadZipFile,
        ParseError,
        zlib.error,
        EOFError,
        LookupError,
        ValueError,
        OverflowError,
        RuntimeError,
    ) as error:
        fix = "download it again, or open it in Excel and save it as .xlsx"
        raise fault(path, None, f"this workbook is damaged or cut short ({error}); {fix}") from None


def tag_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def elements(archive: ZipFile, part: str, tag: str) -> Iterator[Element]:
    """Each is dropped from the tree once it is given, as is everything outside them."""
    with archive.open(part) as stream:
        source, ending = _Rationed(stream), "}" + tag
        parents: list[Element] = []
        wanted = None
        for event, element in iterparse(source, ("start", "end")):
            if wanted is not None and element is not wanted:
                continue
            if event == "start":
                parents.append(element)
                wanted = element if element.tag.endswith(ending) or element.tag == tag else None
                continue
            if wanted is not None:
                yield element
            wanted, source.taken = None, 0
            parents.pop()
            if parents:
                parents[-1].remove(element)


def relations_of(archive: ZipFile, part: str) -> dict[str, tuple[str, str]]:
    folder, name = posixpath.split(part)
    return {
        each.attrib["Id"]: (
            posixpath.basename(each.attrib["Type"]),
            posixpath.normpath(posixpath.join(folder, each.attrib["Target"])).lstrip("/"),
        )
        for each in elements(archive, posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship")
    }


def of_kind(relations: dict[str, tuple[str, str]], wanted: str) -> str | None:
    return next((part for kind, part in relations.values() if kind == wanted), None)
