"""Turns the values of the steps that did one item of a list into templates over that item."""

import re
from collections.abc import Sequence
from typing import Any

from surefoot.authoring.flow_data import EXPRESSION, cell_expression
from surefoot.authoring.parameterize import CODE, Parameterizer, ValueSource
from surefoot.authoring.provenance import SHORTEST_DISTINCTIVE
from surefoot.authoring.records import key_columns
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.targets import quoted


class ItemParameterizer(Parameterizer):
    """A value is a cell of the item, something read, or a constant."""

    def __init__(self, name: str, cells: dict[str, str], items: Sequence[Any]) -> None:
        super().__init__({}, {name})
        self.doubts: list[str] = []
        """Why the steps may be wrong for another item."""
        self.constants: set[str] = set()
        self._name, self._cells = name, cells
        for header in reversed(key_columns(items)):
            self._sources[cells[header]] = ValueSource(cell_expression(name, header), True)

    def secret(self, name: str, label: str, hosts: tuple[str, ...]) -> str:
        if not name:
            raise Invalid(f"the password that was typed into {label} is not kept")
        return self._use(name)

    def entered(self, value: str, label: str, *, is_choice: bool = False, is_given: bool = False) -> str:
        columns = [header for header, cell in self._cells.items() if cell == value]
        named = [header for header in columns if header.casefold() in label.casefold()]
        is_distinctive = len(columns) == 1 and len(value) > SHORTEST_DISTINCTIVE and not is_choice
        if len(named) == 1 or (is_distinctive and not self.knows(value)):
            return self._use(cell_expression(self._name, (named or columns)[0]))
        if self.knows(value):
            return self.text(value)
        rest = EXPRESSION.sub("\n", self.text(value)).casefold()
        cells = [cell.casefold() for cell in self._cells.values()]
        overlaps = any(len(min(cell, rest, key=len)) > 1 and (cell in rest or rest in cell) for cell in cells)
        if columns or overlaps or (re.search(r"\d", rest) and not is_given):
            self.doubts.append(f"nothing tells whether {quoted(value)} is the same for every item")
        self.constants |= set() if any(self._spans(value)) else {value}
        return self.text(value)

    def constant(self, value: str, label: str) -> str:
        return self.text(value)

    def template(self, text: str) -> str:
        parts = enumerate(EXPRESSION.split(text))
        return "".join(part if at % 2 else CODE.sub(lambda code: self.text(code[0]), part) for at, part in parts)

    def _add_input(self, value: str, label: str, *, is_required: bool, is_sure: bool = False) -> str:
        self.doubts.append(f"{quoted(value)} is not among the item's keys")
        return ""
