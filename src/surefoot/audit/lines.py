"""Reading an actions file, as editors and scripts save one."""

import difflib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from surefoot.audit.actions import LoggedAction
from surefoot.audit.results import BadLine
from surefoot.text.encoding import decode
from surefoot.vocabulary.base import first_problem
from surefoot.vocabulary.errors import Invalid


@dataclass(frozen=True)
class ActionLine:
    number: int
    action: LoggedAction
    folder: Path
    """What its paths are relative to."""


@dataclass
class AuditInput:
    name: str
    lines: list[ActionLine] = field(default_factory=list)
    bad_lines: list[BadLine] = field(default_factory=list)
    notes: dict[tuple[str, str], str] = field(default_factory=dict)
    """One for each misspelt key and the key that it resembles."""


def read_lines(path: Path, audit_input: AuditInput, id_prefix: str = "") -> None:
    """Raises `Invalid` only if the file cannot be opened."""
    for number, value in _values(_text(path)):
        try:
            action = _action(value, number, id_prefix, audit_input.notes)
        except ValidationError as error:
            audit_input.bad_lines.append(BadLine(line=number, message=_problem(error)))
        except ValueError as error:
            audit_input.bad_lines.append(BadLine(line=number, message=str(error)))
        else:
            audit_input.lines.append(ActionLine(number, action, path.absolute().parent))


def _text(path: Path) -> str:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise Invalid(f"{path}: {error.strerror}") from None
    return decode(content, errors="replace")


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each line's value by its number, or the items of a file that is one JSON array by theirs."""
    whole = _parsed(text)
    if isinstance(whole, list | dict):
        yield from enumerate(whole if isinstance(whole, list) else [whole], 1)
        return
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if line := line.strip("\ufeff \t"):
            yield number, ValueError("it is not UTF-8, UTF-16 or GBK text") if "\ufffd" in line else _parsed(line)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        where = f" ({error.msg}, at character {error.pos + 1})" if isinstance(error, json.JSONDecodeError) else ""
        return ValueError(f"it is not JSON{where}")


def _action(value: Any, number: int, id_prefix: str, notes: dict[tuple[str, str], str]) -> LoggedAction:
    if isinstance(value, ValueError):
        raise value
    if not isinstance(value, dict):
        raise ValueError('it is not an object such as {"id": "a1", "page": "shop.html", "x": 40, "y": 60}')
    # A table that is exported as JSON has null or "" in its empty cells.
    given = {key.strip().lower(): item for key, item in value.items() if item is not None and item != ""}
    unused = [name for name in LoggedAction.model_fields if name not in given]
    for key in given.keys() - LoggedAction.model_fields.keys():
        close = difflib.get_close_matches(key, unused, n=1, cutoff=0.75)
        if close:
            notes.setdefault((key, close[0]), f'line {number}: "{key}" was passed over; did you mean "{close[0]}"?')
    given.setdefault("id", f"line {number}")
    if id_prefix:
        given["id"] = f"{id_prefix}{given['id']}"
    return LoggedAction.model_validate(given, context={"refs": False})


def _problem(error: ValidationError) -> str:
    path, sentence = first_problem(error)
    if path[:1] == ("id",):
        return "id: expected text or a whole number"
    return f"target: {sentence}" if path[:1] == ("target",) and not sentence.startswith("target") else sentence
