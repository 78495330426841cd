"""Text for people is stored in English, with its template and values beside it."""

from typing import Any

from surefoot.journal.database import storable
from surefoot.text.messages import Translatable, from_template, translate


def to_store(text: str) -> tuple[str, Any]:
    """For the column of the text, and that of its message."""
    return storable(text), _dump(text) if isinstance(text, Translatable) else None


def for_reader(text: str, message: Any) -> str:
    return translate(_load(message)) if message else text


def _dump(value: object) -> Any:
    if isinstance(value, Translatable):
        return {"template": value.template, "values": {name: _dump(each) for name, each in value.values.items()}}
    return value if isinstance(value, int) else storable(str(value))


def _load(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return stored
    return from_template(stored["template"], {name: _load(it) for name, it in stored["values"].items()})
