"""Which constants in a model's Jinja expression become inputs: the task's limits, and what is one day's data."""

import re
from collections.abc import Mapping
from typing import Protocol

from surefoot.authoring.provenance import Provenance
from surefoot.authoring.task_words import TaskWords

_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|(?<![\w.])(?:\d+(?:\.\d+)?|\w+)""")
_AFTER_ORDERING = re.compile(r"""[<>]=?['"]?\s*,?\s*$""")
_AFTER_EQUALS = re.compile(r"""(?:==['"]?\s*,?|(?:\bin['"]?\s*,?|^\{\{)\s*\[[^\]]*)\s*$""")
_COLUMN_COMPARED = re.compile(r"""where\(\s*['"]([^'"]+)['"]\s*,\s*['"][^'"]+['"]\s*,\s*$""")
_INDEXED = re.compile(r"(\w+)\[\s*$")


class _Values(Protocol):
    task: TaskWords
    provenance: Provenance

    def entered(self, value: str, label: str) -> str: ...
    def is_table(self, name: str) -> bool: ...
    def is_named_input(self, value: str) -> bool: ...


def with_inputs(expression: str, values: _Values, renamed: Mapping[str, str]) -> str:
    """Also gives outputs their new names."""

    def rewritten(token: re.Match[str]) -> str:
        before, is_text = token.string[: token.start()], token[0][0] in "'\""
        if not (is_text or token[0][0].isdigit()):
            return token[0] if before.rstrip().endswith("|") else renamed.get(token[0], token[0])
        value, column = token[0][1:-1] if is_text else token[0], _COLUMN_COMPARED.search(before)
        indexed = _INDEXED.search(before)
        # The first and the last row are rules; any other place was found by looking.
        if indexed and value.isdigit() and value != "0" and values.is_table(renamed.get(indexed[1], indexed[1])):
            return f"{values.entered(value, 'place')[3:-3]} | int"
        if not _is_input(value, before, values, is_text=is_text, is_cell=bool(column)):
            return token[0]
        name = values.entered(value, column[1] if column else "value")[3:-3]
        return name if is_text or column else f"({name} | float)"

    return _TOKEN.sub(rewritten, expression)


def _is_input(value: str, before: str, values: _Values, *, is_text: bool, is_cell: bool) -> bool:
    task, is_named = values.task, values.is_named_input(value)
    if _AFTER_ORDERING.search(before):
        # Such as 499 for "the largest". A task that has a limit may spell it in a way that is not known here.
        is_made_up = task.is_known and value not in ("0", "1") and not (task.has_limit or task.gives(value))
        is_tasks = is_cell and value != "0" and task.names(value)
        return is_named or is_made_up or is_tasks or values.provenance.is_date(value)
    is_compared = is_cell or bool(_AFTER_EQUALS.search(before))
    is_data = (is_text or is_compared) and values.provenance.is_data(value)
    return (is_compared and is_named) or is_data or (is_cell and bool(re.search(r"\d", value)) and task.names(value))
