"""Turns the values of one run into a flow's inputs and templates. All other text is escaped, so it stays text."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, unquote_plus, urlsplit

from surefoot.flows.language.inputs import is_usable_name
from surefoot.vocabulary.errors import Invalid

_SHORTEST_DISTINCTIVE = 3


@dataclass(frozen=True)
class _ValueSource:
    expression: str
    is_sure: bool
    """Named by the user or read from the page, and not just typed once, which another text may match by chance."""


def literal(text: str) -> str:
    """As a flow must write it."""
    return _escaped(text) if "{{" in text or "{%" in text else text


def _escaped(text: str) -> str:
    return text.replace("{", "{{ '{' }}")


def map_text(data: Any, change: Callable[[str, str], Any], key: str = "") -> Any:
    """`change` gets each text in the data, and the key that it stands under."""
    if isinstance(data, dict):
        return {inner: map_text(value, change, inner) for inner, value in data.items()}
    if isinstance(data, list):
        return [map_text(item, change, key) for item in data]
    return change(data, key) if isinstance(data, str) else data


def has_key(data: Any, key: str) -> bool:
    """At any depth."""
    if isinstance(data, dict):
        return key in data or has_key(list(data.values()), key)
    return isinstance(data, list) and any(has_key(item, key) for item in data)


class Parameterizer:
    """Follows a flow step by step, since a template may use only what is known by then."""

    def __init__(self, given: Mapping[str, str], outputs: set[str]) -> None:
        self.inputs: dict[str, dict[str, Any]] = {}
        self.used: set[str] = set()
        self._taken = {name.casefold() for name in outputs}
        self._sources: dict[str, _ValueSource] = {}
        self._tables: dict[str, list[dict[str, str]]] = {}
        self._secrets: dict[tuple[str, tuple[str, ...]], str] = {}
        self._by_label: dict[tuple[str, str], str] = {}
        for name, value in given.items():
            if not is_usable_name(name) or name.casefold() in self._taken:
                raise Invalid(f'"{name}" cannot name an input; use letters, digits and _, and no output\'s name')
            if not value.strip() or value in self._sources:
                raise Invalid(f'input "{name}" needs the value that was used, and one that no other input has')
            self._taken.add(name.casefold())
            self.inputs[name], self._sources[value] = {"default": value}, _ValueSource(name, True)

    def free_name(self, label: str, fallback: str) -> str:
        stem = "_".join(re.findall(r"[^\W_]+", label.casefold())[:4])[:30].strip("_")
        stem = stem if is_usable_name(stem) else fallback
        name = next(each for n in range(1, 9999) if (each := f"{stem}_{n}" if n > 1 else stem) not in self._taken)
        self._taken.add(name)
        return name

    def secret(self, name: str, label: str, hosts: tuple[str, ...]) -> str:
        """`name` is empty for a password that was written out."""
        key = (name or f"field {label}", hosts)
        if key not in self._secrets:
            is_free = name and name.casefold() not in self._taken
            self._secrets[key] = name if is_free else self.free_name(name or label, "password")
            self._taken.add(self._secrets[key].casefold())
            self.inputs[self._secrets[key]] = {"secret": True} | ({"hosts": list(hosts)} if hosts else {})
        return self._use(self._secrets[key])

    def was_read(self, name: str, output: object) -> None:
        if not is_usable_name(name):
            return
        if isinstance(output, list):
            self._tables[name] = [row for row in output if isinstance(row, dict)]
        elif output and not isinstance(output, dict):
            self._sources.setdefault(str(output), _ValueSource(name, True))

    def entered(self, value: str, label: str) -> str:
        """A value that was typed or chosen: what it came from, or else a new input."""
        source = self._sources.get(value)
        if source and (source.is_sure or len(value) > _SHORTEST_DISTINCTIVE):
            return self._use(source.expression)
        if cell := self._cell(value):
            return self._use(cell)
        if not value.strip() or any(self._spans(value)):
            return self.text(value)
        if (label, value) not in self._by_label:
            name = self._by_label[label, value] = self.free_name(label, "value")
            self.inputs[name] = {"default": value}
            self._sources.setdefault(value, _ValueSource(name, False))
        return self._use(self._by_label[label, value])

    def knows(self, text: str) -> bool:
        source = self._sources.get(text)
        return source is not None and (source.is_sure or len(text) > 1)

    def has_code(self, text: str) -> bool:
        """Whether a known value with a digit in it is a part of the text."""
        return any(span[0] != text and re.search(r"\d", span[0]) for span in self._spans(text))

    def is_sure_of(self, text: str) -> bool:
        return text in self._sources and self._sources[text].is_sure

    def text(self, text: str) -> str:
        """With a template for each known value that stands in it."""
        if self.knows(text):
            return self._use(self._sources[text].expression)
        parts, end = [], 0
        for span in self._spans(text):
            parts += [_escaped(text[end : span.start()]), self._use(self._sources[span[0]].expression)]
            end = span.end()
        return "".join([*parts, _escaped(text[end:])]) if parts else literal(text)

    def target(self, written: dict[str, Any]) -> dict[str, Any]:
        is_words = ("name", "contains", "near")
        return dict(map_text(written, lambda text, key: self.text(text) if key in is_words else literal(text)))

    def without_values(self, text: str) -> str:
        """With a line break in place of each known value."""
        pattern = self._pattern([value for value in self._sources if len(value) > 1])
        return pattern.sub("\n", text) if pattern else text

    def address(self, url: str) -> str:
        parts = urlsplit(url)
        start = url.find(parts.netloc) + len(parts.netloc) if parts.netloc else 0

        def templated(piece: str, decode: Callable[[str], str]) -> str:
            value = decode(piece)
            if self.is_sure_of(value) or (self.knows(value) and len(value) >= _SHORTEST_DISTINCTIVE):
                return self._use(self._sources[value].expression, " | urlencode")
            return piece.replace("{", "%7B")

        path, mark, query = url[start:].partition("?")
        path = "/".join(templated(piece, unquote) for piece in path.split("/"))
        pairs = [pair.partition("=") for pair in query.split("&")]
        query = "&".join(key.replace("{", "%7B") + sign + templated(value, unquote_plus) for key, sign, value in pairs)
        return literal(url[:start]) + path + mark + query

    def _use(self, expression: str, filters: str = "") -> str:
        self.used.add(expression)
        return f"{{{{ {expression}{filters} }}}}"

    def _spans(self, text: str) -> Iterator[re.Match[str]]:
        distinctive = [
            value
            for value, source in self._sources.items()
            if len(value) >= _SHORTEST_DISTINCTIVE - (not value.isascii())
            and (source.is_sure or re.search(r"\d", value))
        ]
        pattern = self._pattern(distinctive)
        return pattern.finditer(text) if pattern else iter(())

    def _pattern(self, values: list[str]) -> re.Pattern[str] | None:
        """In whole words, with a code or an amount as one word."""
        either = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
        word = "[A-Za-z0-9]"
        return re.compile(rf"(?<!{word})(?<!{word}[-_.@])(?:{either})(?![-_.@]?{word})") if values else None

    def _cell(self, value: str) -> str | None:
        """A table's cell, by a row that is the only one or that an input picks."""
        for name, rows in reversed(self._tables.items()) if len(value) >= _SHORTEST_DISTINCTIVE else ():
            for row in rows:
                columns = [column for column, cell in row.items() if cell == value]
                keys = [
                    key for key, cell in row.items() if self.knows(cell) and [r.get(key) for r in rows].count(cell) == 1
                ]
                if len(columns) == 1 and keys:
                    picker = self._sources[row[keys[0]]].expression
                    self.used.add(picker)
                    return f"({name} | selectattr({_string(keys[0])}, 'eq', {picker}) | first)[{_string(columns[0])}]"
                if len(columns) == 1 and len(rows) == 1:
                    return f"{name}[0][{_string(columns[0])}]"
        return None


def _string(text: str) -> str:
    """A Jinja string, which nothing in the text can end."""
    return "'" + json.dumps(text, ensure_ascii=False)[1:-1].replace("'", "\\'") + "'"
