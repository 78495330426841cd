"""Changing values in a YAML file's text, and nothing else in it: comments, layout and encoding stay."""

import codecs
import copy
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events

from surefoot.flows.language.document import Place, leaves, parse_document
from surefoot.flows.language.source import FlowError, Source
from surefoot.flows.language.written import put
from surefoot.text.encoding import encoding_of
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.targets import quoted

_BARE = re.compile(r"(?!(?:null|true|false|yes|no|on|off)$)[^\W\d](?:[\w .()/-]*[\w)])?", re.IGNORECASE)


class Uneditable(Exception):
    """The value is not written out at its place, or others share it."""


@dataclass(frozen=True)
class _Span:
    start: int
    end: int
    column: int
    style: str = ""


def value_at(data: Any, place: Place) -> Any:
    for key in place:
        data = data[key]
    return data


def _spelled(value: Any, style: str = "") -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_spelled(key)}: {_spelled(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_spelled, value)) + "]"
    if style == "'" and str(value).isprintable():
        return "'" + str(value).replace("'", "''") + "'"
    return str(value) if style != '"' and _BARE.fullmatch(str(value)) else quoted(str(value))


def _spans(text: str) -> dict[Place, _Span]:
    """A block's own end lies past the comments that follow it, so that of its last value is taken."""
    spans: dict[Place, _Span] = {}
    stream = iter(YAML(typ="safe", pure=True).parse(text))

    def read(event: Any, place: Place) -> int:
        end: int = event.end_mark.index
        if isinstance(event, events.CollectionStartEvent):
            index = 0
            while not isinstance(inner := next(stream), events.CollectionEndEvent):
                is_mapping = isinstance(event, events.MappingStartEvent)
                end = read(next(stream), (*place, inner.value)) if is_mapping else read(inner, (*place, index))
                index += 1
            end = inner.end_mark.index if event.flow_style else end
        spans[place] = _Span(event.start_mark.index, end, event.start_mark.column, getattr(event, "style", "") or "")
        return end

    read(next(event for event in stream if isinstance(event, events.NodeEvent)), ())
    return spans


class YamlEditor:
    """A file with edits that are not written yet. Each edit is read back, and raises `Uneditable` if it went wrong."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._bytes = path.read_bytes()
        except OSError as error:
            raise Invalid(f"{path} cannot be read: {error.strerror}") from None
        self._encoding = encoding_of(self._bytes)
        if self._encoding == "utf-16":
            self._encoding += "-be" if self._bytes.startswith(codecs.BOM_UTF16_BE) else "-le"
        whole = self._bytes.decode(self._encoding)
        self.original = self.text = whole.lstrip("\ufeff").rstrip("\x1a")
        self._lead, _, self._tail = whole.partition(self.original)

    def set(self, place: Place, value: Any) -> None:
        old, spans = value_at(self._data(self.text), place), _spans(self.text)
        ours, theirs = dict(leaves(old, place)), dict(leaves(value, place))
        changes = (
            {at: new for at, new in theirs.items() if ours[at] != new}
            if ours.keys() == theirs.keys()
            else {place: value}
        )
        if not changes.keys() <= spans.keys():
            raise Uneditable
        text = self.text
        for at, new in sorted(changes.items(), key=lambda change: -spans[change[0]].start):
            text = text[: spans[at].start] + _spelled(new, spans[at].style) + text[spans[at].end :]
        self._accept(text, place, value)

    def replace_steps(self, place: Place, first: int, end: int, steps: list[dict[str, Any]]) -> None:
        """Steps that stay as they are keep their text, and the comments of those that go are kept too."""
        old, spans = value_at(self._data(self.text), place), _spans(self.text)
        if not all((*place, index) in spans for index in range(first, end)):
            raise Uneditable
        start, stop = spans[*place, first], spans[*place, end - 1]
        newline = "\r\n" if "\r\n" in self.text else "\n"
        dash = newline + " " * max(start.column - 2, 0)
        written = [f"{dash}  ".join(f"{key}: {_spelled(value)}" for key, value in step.items()) for step in steps]
        quoted_parts = [span for span in spans.values() if span.style]
        comments = [
            found[0].rstrip()
            for found in re.compile(r"(?<=\s)#.*").finditer(self.text, start.start, stop.end)
            if not any(span.start <= found.start() < span.end for span in quoted_parts)
        ]
        middle = f"{dash}- ".join(written) + "".join(dash + comment for comment in comments)
        self._accept(
            self.text[: start.start] + middle + self.text[stop.end :], place, [*old[:first], *steps, *old[end:]]
        )

    def _data(self, text: str) -> Any:
        return parse_document(Source(str(self.path), re.sub(r"\r+\n|\r", "\n", text))).data

    def _accept(self, text: str, place: Place, value: Any) -> None:
        wanted = copy.deepcopy(self._data(self.text))
        put(wanted, place, value)
        try:
            if self._data(text) != wanted:
                raise Uneditable
        except FlowError:
            raise Uneditable from None
        self.text = text

    def write(self) -> None:
        """Whole or not at all. Raises `Invalid`."""
        real = self.path.resolve()
        try:
            if real.read_bytes() != self._bytes:
                raise Invalid(f"{self.path} has just changed, and is left as it is")
            with tempfile.TemporaryDirectory(dir=real.parent, prefix=".") as folder:
                draft = Path(folder, real.name)
                draft.write_bytes((self._lead + self.text + self._tail).encode(self._encoding))
                shutil.copymode(real, draft)
                draft.replace(real)
        except OSError as error:
            raise Invalid(f"{self.path} cannot be written: {error.strerror}") from None
