"""YAML as plain mappings, lists and text, with the line of each value and limits on all of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from surefoot.flows.language.source import UNQUOTED_TEMPLATE, FlowError, Source

MAX_DEPTH = 32
MAX_VALUES = 20_000
MAX_CHARACTERS = 2_000_000

Place = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""

_NOTHING = ("", "~", "null")
_HARMLESS_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "map", "seq")}


@dataclass(frozen=True)
class Document:
    source: Source
    data: Any
    lines: dict[Place, int]

    def line(self, place: Place) -> int:
        """The line of the value, or of the nearest thing around it that was written."""
        while place and place not in self.lines:
            place = place[:-1]
        return self.lines.get(place, 1)

    def error(self, place: Place, problem: str) -> FlowError:
        return FlowError(self.source.file, self.line(place), problem)

    def require_version(self, version: str, kind: str) -> None:
        """Call first, since the keys of a newer version would only be reported as unknown."""
        if isinstance(self.data, dict) and self.data.get("version", version) != version:
            problem = f"this Surefoot reads {kind} of version {version}; a later one needs an upgrade"
            raise self.error(("version",), problem)

    def syntax_error(self, place: Place, problem: str) -> FlowError:
        """For a wrong key or shape, whose real cause may be a typo on that line."""
        return self.source.typo(self.line(place)) or self.error(place, problem)


def parse_document(source: Source) -> Document:
    """Every scalar stays text, so that 007, no and 2026-01-02 arrive as they were written."""
    builder = _Builder(source)
    try:
        return Document(source, builder.document(), builder.lines)
    except MarkedYAMLError as error:
        lines = [mark.line + 1 for mark in (error.problem_mark, error.context_mark) if mark] or [builder.line]
        problem = f"this is not valid YAML: {error.problem}"
        if error.context_mark and lines[-1] != lines[0]:
            problem += f" ({error.context} that starts on line {lines[-1]})"
        if "escape" in str(error.problem):
            problem += "; put text with backslashes in single quotes"
        raise source.typo(*lines, lines[0] - 1) or FlowError(source.file, lines[0], problem) from None
    except ReaderError as error:
        line = source.text.count("\n", 0, error.position) + 1
        raise FlowError(source.file, line, f"it has the control character U+{error.character:04X}") from None
    except (ValueError, OverflowError, AssertionError):
        # How ruamel.yaml meets an escape beyond Unicode, and a %YAML version that it does not know.
        raise FlowError(source.file, builder.line, "this is not valid YAML: a wrong escape or directive") from None


class _Builder:
    """Builds from the parser's events, so that a file past a limit is refused before the rest is read."""

    def __init__(self, source: Source) -> None:
        self.lines: dict[Place, int] = {}
        self.line = 1
        self._source = source
        self._events: Iterator[Any] = YAML(typ="safe", pure=True).parse(source.text)
        self._anchors: dict[str, Any] = {}
        self._values = self._characters = 0

    def document(self) -> Any:
        data = None
        for event in self._events:
            if not isinstance(event, events.DocumentStartEvent):
                continue
            first = self._next()
            if data is None:
                self.lines[()] = self.line
                data = self._value(first, ())
            elif not isinstance(first, events.ScalarEvent) or first.value:
                raise self._error("a file holds one flow, but a second document starts here")
        return data

    def _next(self) -> Any:
        event = next(self._events)
        self.line = event.start_mark.line + 1
        return event

    def _error(self, problem: str) -> FlowError:
        return FlowError(self._source.file, self.line, problem)

    def _count(self, depth: int, text: str = "") -> None:
        self._values += 1
        self._characters += len(text)
        if depth > MAX_DEPTH:
            raise self._error(f"a flow may nest at most {MAX_DEPTH} levels deep")
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            raise self._error(
                f"a flow may have at most {MAX_VALUES:,} values and {MAX_CHARACTERS:,} characters, aliases expanded"
            )

    def _value(self, event: Any, place: Place) -> Any:
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error("this alias has no finished anchor before it; text that starts with * needs quotes")
            return self._copy(self._anchors[event.anchor], len(place))
        if event.tag is not None and str(event.tag) not in _HARMLESS_TAGS:
            raise self._error("a flow has no YAML tags; text that starts with ! needs quotes")
        self._count(len(place), getattr(event, "value", ""))
        value: Any
        if isinstance(event, events.MappingStartEvent):
            value = self._mapping(place)
        elif isinstance(event, events.SequenceStartEvent):
            value = self._list(place)
        else:
            value = None if not event.style and event.value in _NOTHING else _whole_characters(event.value)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _copy(self, value: Any, depth: int) -> Any:
        self._count(depth, value if isinstance(value, str) else "")
        if isinstance(value, dict):
            return {key: self._copy(item, depth + 1) for key, item in value.items()}
        return [self._copy(item, depth + 1) for item in value] if isinstance(value, list) else value

    def _list(self, place: Place) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := self._next(), events.SequenceEndEvent):
            self.lines[*place, len(items)] = self.line
            items.append(self._value(event, (*place, len(items))))
        return items

    def _mapping(self, place: Place) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while not isinstance(event := self._next(), events.MappingEndEvent):
            if not isinstance(event, events.ScalarEvent):
                raise self._error(UNQUOTED_TEMPLATE if isinstance(event, events.MappingStartEvent) else "a key is text")
            key = _whole_characters(event.value)
            if key in mapping:
                advice = "; each step starts with its own dash" if place[-2:-1] == ("steps",) else ""
                raise self._error(f'"{key}" is already given on line {self.lines[*place, key]}{advice}')
            self.lines[*place, key] = self.line
            mapping[key] = self._value(self._next(), (*place, key))
        merged = mapping.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict):
                raise self._error('"<<" merges mappings only')
            mapping = base | mapping
        return mapping


def _whole_characters(text: str) -> str:
    """JSON writes an emoji as two escapes, which the parser leaves apart."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16")


def leaves(data: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """Each value that is no mapping or list, and where it is."""
    if isinstance(data, dict | list):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(item, (*place, key))
    else:
        yield place, data
