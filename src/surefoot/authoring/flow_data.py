"""Writing and searching the text and templates in a flow's data."""

import json
import re
from collections.abc import Callable
from typing import Any

from surefoot.flows.language.document import leaves
from surefoot.flows.language.inputs import is_usable_name
from surefoot.flows.language.templates import Template, is_template

EXPRESSION = re.compile(r"""(\{[{%](?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|.)*?[}%]\})""", re.DOTALL)


def literal(text: str) -> str:
    """As a flow must write it."""
    return escaped(text) if "{{" in text or "{%" in text else text


def escaped(text: str) -> str:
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


def names_in(data: object) -> set[str]:
    """Those that its templates use."""
    return {name for _, text in leaves(data) if is_template(text) for name in Template(text).names}


def cell_expression(row: str, header: str) -> str:
    return row if not header else f"{row}.{header}" if is_usable_name(header) else f"{row}[{jinja_string(header)}]"


def jinja_string(text: str) -> str:
    """A Jinja string, which nothing in the text can end."""
    return "'" + json.dumps(text, ensure_ascii=False)[1:-1].replace("'", "\\'") + "'"
