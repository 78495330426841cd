"""The values that steps have used so far. While they are unchanged, an input, an item or a file may be corrected."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from surefoot.flows.language.templates import Reference
from surefoot.flows.values import by_value
from surefoot.text.digest import digest

Used = dict[str, Any]
"""For each reference as JSON: its value in a tuple of one, or once stored, the value's digest."""


def value_at(values: Mapping[str, Any], reference: Iterable[str | int]) -> Any:
    value: Any = values
    for key in reference:
        try:
            value = value[key]
        except (LookupError, TypeError):
            return None
    return value


def add_used(used: Used, references: Iterable[Reference], values: Mapping[str, Any]) -> None:
    for reference in references:
        used.setdefault(json.dumps(reference), (value_at(values, reference),))


def value_digest(value: Any) -> str:
    return digest(by_value(value))[:20]


def digest_of(entry: Any) -> str:
    return entry if isinstance(entry, str) else value_digest(entry[0])


def changed_name(used: Used, values: Mapping[str, Any]) -> str | None:
    """The first of these values that is not as it was when a step used it."""
    for key, entry in used.items():
        reference = json.loads(key)
        if reference[0] in values and value_digest(value_at(values, reference)) != digest_of(entry):
            return ".".join(map(str, reference))
    return None


def file_digest(path: Path) -> str | None:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except (OSError, ValueError):
        return None
