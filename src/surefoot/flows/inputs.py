"""A flow's inputs: how they are declared, and where their values come from."""

import os
from collections.abc import Mapping
from typing import Any

from pydantic import model_validator

from surefoot.vocabulary.base import Model, UnknownKey
from surefoot.vocabulary.errors import Invalid

_JINJA_WORDS = {"and", "else", "false", "False", "if", "in", "is", "none", "None", "not", "or", "self", "true", "True"}


class Input(Model):
    default: str | None = None
    """Without one, the input is required."""
    secret: bool = False
    """Mask the value in all that Surefoot prints or stores."""
    description: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _is_a_mapping(cls, data: Any) -> Any:
        if data is not None and not isinstance(data, Mapping):
            raise ValueError("an input is written like {default: A17}, {secret: true} or {}")
        return data or {}


def variable(name: str) -> str:
    return f"SUREFOOT_INPUT_{name.upper()}"


def is_usable_name(name: str) -> bool:
    return name.isidentifier() and name not in _JINJA_WORDS


def gather(declared: Mapping[str, Input], given: Mapping[str, object]) -> dict[str, str]:
    """The given values, then the environment's, then the defaults. An input with none is left out."""
    for name in given:
        if name not in declared:
            has_none = f'unknown input "{name}"; this flow has none'
            raise Invalid(str(UnknownKey(str(name), declared, "input")) if declared else has_none)
    values = {}
    for name, spec in declared.items():
        value = given.get(name)
        if value is None:
            # CI systems set a variable to nothing when its secret is not there.
            value = os.environ.get(variable(name)) or os.environ.get(f"SUREFOOT_INPUT_{name}") or spec.default
        if value is not None:
            values[name] = _text(name, value)
    return values


def _text(name: str, value: object) -> str:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise Invalid(f'input "{name}" must be text, a number or a path, not {type(value).__name__}')
    try:
        return str(value).encode().decode()
    except UnicodeEncodeError:
        raise Invalid(f'input "{name}" is not valid text; check the encoding of the terminal or script') from None
