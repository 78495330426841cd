"""Turns the values of one run into a flow's inputs and templates. All other text is escaped, so it stays text."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, unquote_plus, urlsplit

from surefoot.authoring.expression_constants import with_inputs
from surefoot.authoring.flow_data import EXPRESSION, cell_expression, escaped, jinja_string, literal, map_text
from surefoot.authoring.provenance import SHORTEST_DISTINCTIVE, Provenance, is_distinctive
from surefoot.authoring.records import cells_of, key_columns
from surefoot.authoring.task_words import TaskWords
from surefoot.flows.language.inputs import is_usable_name
from surefoot.session.trail import ResolvedTarget
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.targets import quoted

CODE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.,/-]*[A-Za-z0-9]")
_RECORD_CODE = re.compile(r"[A-Za-z][-_]?\d{3}|\d{4}")


@dataclass(frozen=True)
class ValueSource:
    expression: str
    is_sure: bool
    """Named by the user or read from the page, and not just typed once, which another text may match by chance."""


class Parameterizer:
    """Follows a flow step by step, since a template may use only what is known by then.

    A record or value that comes neither from the task nor from an output becomes a required input.
    """

    def __init__(self, given: Mapping[str, str], outputs: set[str], task: str = "") -> None:
        self.required: dict[str, str] = {}
        """The inputs that have no default, with the value that each had."""
        self.renamed: dict[str, str] = {}
        """The outputs that have another name in the flow than the model gave them."""
        self.given = tuple(given)
        self.task = TaskWords(task)
        self.provenance = Provenance(self.task)
        self.inputs: dict[str, dict[str, Any]] = {}
        self.used: set[str] = set()
        self._taken = {name.casefold() for name in outputs}
        self._sources: dict[str, ValueSource] = {}
        self._tables: dict[str, list[dict[str, str]]] = {}
        self._secrets: dict[tuple[str, tuple[str, ...]], str] = {}
        self._by_label: dict[tuple[str, str], str] = {}
        for name, value in given.items():
            if not is_usable_name(name) or name.casefold() in self._taken:
                raise Invalid(f'"{name}" cannot name an input; use letters, digits and _, and no output\'s name')
            if not value.strip() or value in self._sources:
                raise Invalid(f'input "{name}" needs the value that was used, and one that no other input has')
            self._taken.add(name.casefold())
            self.inputs[name], self._sources[value] = {"default": value}, ValueSource(name, True)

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
        self.provenance.was_shown("", output)
        if not is_usable_name(name):
            return
        if isinstance(output, list):
            rows = self._tables[name] = [row for row in output if isinstance(row, dict)]
            self.provenance.keys |= {cells_of(row)[header] for header in key_columns(rows) for row in rows}
        elif isinstance(output, dict):
            for header in key_columns([output]):
                self._sources.setdefault(str(output[header]), ValueSource(cell_expression(name, header), True))
        elif output:
            self._sources.setdefault(str(output), ValueSource(name, True))

    def entered(self, value: str, label: str, *, is_choice: bool = False, is_given: bool = False) -> str:
        """A value that was typed or chosen: what it came from, or else a new input. `is_given`: it is the user's."""
        source = self._sources.get(value)
        if source and (source.is_sure or len(value) > SHORTEST_DISTINCTIVE):
            return self._use(source.expression)
        if cell := self._cell(value):
            return self._use(cell)
        if not value.strip() or any(self._spans(value)):
            for code in CODE.findall(self.without_values(value)):
                if (
                    len(code) >= SHORTEST_DISTINCTIVE
                    and re.search(r"\d", code)
                    and not self.provenance.is_users(code, False)
                ):
                    self._add_input(code, label, is_required=True, is_sure=True)
            return self.text(value)
        if (label, value) not in self._by_label:
            is_required = not (is_given or self.provenance.is_users(value, is_choice))
            self._by_label[label, value] = self._add_input(value, label, is_required=is_required)
        return self._use(self._by_label[label, value])

    def file(self, path: str) -> str:
        """Only the user offers files."""
        return self.entered(path, "file", is_given=True)

    def constant(self, value: str, label: str) -> str:
        """A value that a rule states. It stays as it is, unless it is the task's or looks like one day's data."""
        has_digit = bool(re.search(r"\d", value))
        is_input = self.is_sure_of(value) or (has_digit and self.task.names(value)) or self.provenance.is_data(value)
        return self.entered(value, label) if is_input else self.text(value)

    def template(self, text: str) -> str:
        """One that a model wrote, with its constants treated as by `constant`, and with its outputs' new names."""
        return "".join(
            with_inputs(part, self, self.renamed) if at % 2 else CODE.sub(lambda code: self.constant(code[0], ""), part)
            for at, part in enumerate(EXPRESSION.split(text))
        )

    def is_table(self, name: str) -> bool:
        return name in self._tables

    def is_named_input(self, value: str) -> bool:
        return self.is_sure_of(value) and self._sources[value].expression in self.inputs

    def pick_record(self, resolved: ResolvedTarget) -> None:
        """Makes an input of the key by which a step picks its row, unless a known value picks it."""
        worded = quoted([wording.written() for wording in resolved.wordings]).casefold()
        keys = [(header, key) for header, key in resolved.record_keys if quoted(key)[1:-1].casefold() in worded]
        if not keys or any(self.knows(key) or self.has_code(key) for _, key in keys):
            return
        named = next(((header, key) for header, key in keys if self.task.names(key) or self._has_words_of(key)), None)
        header, key = named or keys[0]
        # With no other to choose, the row's name only keeps the step from acting on another.
        if named or not resolved.is_only_one or (self.task.is_known and (header or re.search(r"\d", key))):
            self._add_input(key, header or "record", is_required=not named, is_sure=True)

    def pick_codes(self, words: str) -> None:
        """Makes a required input of each record's code in a target's words, as in "Pay INV-101"."""
        for code in CODE.findall(self.without_values(words)) if self.task.is_known else ():
            if _RECORD_CODE.search(code):
                self._add_input(code, "record", is_required=not self.task.gives(code), is_sure=True)

    def _has_words_of(self, title: str) -> bool:
        """As a task names a row of settings."""
        return " " in title and not re.search(r"\d", title) and self.task.gives(title, is_choice=True)

    def _add_input(self, value: str, label: str, *, is_required: bool, is_sure: bool = False) -> str:
        name = self.free_name(label, "value")
        self.inputs[name] = {"description": f"It was {value}"} if is_required else {"default": value}
        self.required |= {name: value} if is_required else {}
        if is_sure or value not in self._sources:
            self._sources[value] = ValueSource(name, is_sure)
        return name

    def is_link(self, url: str) -> bool:
        """Whether a table or an output gave this whole address."""
        return url in self.provenance.keys or self.is_sure_of(url)

    def is_code_of_task(self, text: str) -> bool:
        return len(text) >= SHORTEST_DISTINCTIVE and bool(re.search(r"\d", text)) and self.task.names(text)

    def stated_words(self, text: str, label: str) -> str:
        """Those of a target in a rule, whose step may not have run, and so may name a record unnoticed."""
        if text in self.provenance.keys and not self.knows(text):
            return self.entered(text, label)
        return self.text(text) if self.is_sure_of(text) or self.has_code(text) else text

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
            parts += [escaped(text[end : span.start()]), self._use(self._sources[span[0]].expression)]
            end = span.end()
        return "".join([*parts, escaped(text[end:])]) if parts else literal(text)

    def target(self, written: dict[str, Any]) -> dict[str, Any]:
        is_words = ("name", "contains", "near")
        return dict(map_text(written, lambda text, key: self.text(text) if key in is_words else literal(text)))

    def without_values(self, text: str) -> str:
        """With a line break in place of each known value."""
        pattern = self._pattern([value for value in self._sources if len(value) > 1])
        return pattern.sub("\n", text) if pattern else text

    def address(self, url: str, *, is_given: bool = False) -> str:
        """`is_given` says that it is where the user began."""
        if url in self.provenance.keys and not (is_given or self.knows(url)):
            self._add_input(url, "address", is_required=True, is_sure=True)
        if self.is_sure_of(url):
            return self._use(self._sources[url].expression)
        parts = urlsplit(url)
        start = url.find(parts.netloc) + len(parts.netloc) if parts.netloc else 0

        def templated(piece: str, decode: Callable[[str], str], label: str) -> str:
            value = decode(piece)
            is_id = value.isdigit() and (label.casefold().endswith("id") or value in self.provenance.keys)
            is_id |= label == "id" and bool(re.search(r"\d{3}", value))
            if (is_id or self.provenance.is_data(value)) and not (
                is_given or self.is_sure_of(value) or self._is_typed(value)
            ):
                self._add_input(value, label, is_required=not self.task.gives(value), is_sure=True)
            if self.is_sure_of(value) or self._is_typed(value):
                return self._use(self._sources[value].expression, " | urlencode")
            return piece.replace("{", "%7B")

        path, mark, query = url[start:].partition("?")
        path = "/".join(templated(piece, unquote, "id") for piece in path.split("/"))
        pairs = [pair.partition("=") for pair in query.split("&")]
        query = "&".join(
            key.replace("{", "%7B") + sign + templated(value, unquote_plus, key) for key, sign, value in pairs
        )
        return literal(url[:start]) + path + mark + query

    def _is_typed(self, value: str) -> bool:
        return self.knows(value) and len(value) >= SHORTEST_DISTINCTIVE

    def _use(self, expression: str, filters: str = "") -> str:
        self.used.add(expression)
        return f"{{{{ {expression}{filters} }}}}"

    def _spans(self, text: str) -> Iterator[re.Match[str]]:
        distinctive = [
            value
            for value, source in self._sources.items()
            if is_distinctive(value) and (source.is_sure or re.search(r"\d", value))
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
        for name, rows in reversed(self._tables.items()) if len(value) >= SHORTEST_DISTINCTIVE else ():
            for row in rows:
                columns = [column for column, cell in row.items() if cell == value]
                keys = [
                    key for key, cell in row.items() if self.knows(cell) and [r.get(key) for r in rows].count(cell) == 1
                ]
                if len(columns) == 1 and keys:
                    picker = self._sources[row[keys[0]]].expression
                    self.used.add(picker)
                    picked = f"{name} | selectattr({jinja_string(keys[0])}, 'eq', {picker}) | first"
                    return f"({picked})[{jinja_string(columns[0])}]"
                if len(columns) == 1 and len(rows) == 1:
                    return f"{name}[0][{jinja_string(columns[0])}]"
        return None
