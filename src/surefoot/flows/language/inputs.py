"""Inputs: how they are declared, and where their values come from."""

import datetime as dt
import os
from collections.abc import Container, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, model_validator

from surefoot.flows.language.document import Document, Place
from surefoot.flows.language.input_types import InputType, file_path
from surefoot.flows.language.source import read_source
from surefoot.journal.advice import worded
from surefoot.text.uploads import UPLOAD
from surefoot.vocabulary.base import Words
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.hosts import AllowList

SEALED = "sealed:"
"""Starts a secret's default that the service has encrypted."""
_JINJA_WORDS = {"and", "else", "false", "False", "if", "in", "is", "none", "None", "not", "or", "self", "true", "True"}


def _keyring_entry(entry: str) -> str:
    service, _, user = entry.rpartition("/")
    if not (service and user):
        raise ValueError("write it like SERVICE/USER")
    return entry


class Input(InputType):
    default: str | None = None
    """Its value if none is given. Without one, the input is required."""
    secret: bool = False
    """Mask the value in all that Surefoot prints or stores."""
    description: str | None = None
    """A note for readers."""
    env: Words | None = None
    """An environment variable that holds it."""
    file: Words | None = None
    """A file that holds it, relative to this one."""
    keyring: Annotated[str, AfterValidator(_keyring_entry)] | None = None
    """For a secret, its entry in the system's keyring, as SERVICE/USER. Needs the `keyring` extra."""
    hosts: AllowList | None = None
    """The only hosts that a secret is typed on; by default, those that the flow or site file opens by name."""

    @model_validator(mode="before")
    @classmethod
    def _is_a_mapping(cls, data: Any) -> Any:
        if data is not None and not isinstance(data, Mapping):
            raise ValueError("an input is written like {default: A17}, {secret: true} or {}")
        return data or {}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not self.secret and (key := "hosts" if self.hosts is not None else "keyring" if self.keyring else None):
            raise ValueError(f'"{key}" is for an input with "secret: true"')
        if self.secret and self.type != "text":
            raise ValueError('a secret is text, so it has no "type"')
        try:
            if self.default:
                self.normalized("default", self.default)
        except Invalid as error:
            raise ValueError(str(error)) from None
        return self

    def checked(self, name: str, value: str, given_in: Path | None = None) -> str:
        """Raises `Invalid`. A file that is not its default is relative to `given_in`. An empty default is optional."""
        if not value and self.default == "":
            return value
        if self.type == "file" and value and given_in and value != self.default and not UPLOAD.fullmatch(value):
            value = str(file_path(value, given_in, given_in))
        return self.normalized(name, value)

    @property
    def has_own_source(self) -> bool:
        return self.default is not None or bool(self.env or self.file or self.keyring)

    def own_value(self, folder: Path) -> str | None:
        """From the first of its sources that has one. Raises `Invalid`."""
        # CI systems set a variable to nothing when its secret is not there.
        value = os.environ.get(self.env) if self.env else None
        if not value and self.file and (path := folder / os.path.expanduser(self.file)).exists():
            value = read_source(path).text.rstrip("\n")
        if not value and self.keyring:
            value = _from_keyring(self.keyring)
        return value or self.default

    def ways_to_give(self, name: str) -> str:
        ways = [
            worded(f"give --input {name}=VALUE", "give it with the request or a resume"),
            f"set {self.env or variable(name)}" + worded("", " on the workers"),
        ]
        ways += [f"put it in {self.file}"] if self.file else []
        ways += [f"run `keyring set {' '.join(self.keyring.rsplit('/', 1))}`"] if self.keyring else []
        return " or ".join(ways)


def _from_keyring(entry: str) -> str | None:
    try:
        import keyring
        from keyring.errors import KeyringError
    except ImportError:
        raise Invalid(f"reading {entry} needs the keyring package; run: pip install keyring") from None
    service, _, user = entry.rpartition("/")
    try:
        return keyring.get_password(service, user)
    except KeyringError as error:
        advice = "a machine with no desktop usually has none, so use a variable or a file there"
        raise Invalid(f"the keyring cannot be read for {entry} ({type(error).__name__}); {advice}") from None


def variable(name: str) -> str:
    return f"SUREFOOT_INPUT_{name.upper().replace('.', '_')}"


def is_usable_name(name: str) -> bool:
    return name.isidentifier() and name not in _JINJA_WORDS


def check_input_names(document: Document, place: Place, inputs: Mapping[str, Input], taken: Container[str]) -> None:
    by_variable: dict[str, str] = {}
    for name in inputs:
        if not is_usable_name(name):
            problem = f'a template could not use the name "{name}"; use letters, digits and _, as in order_id'
            raise document.syntax_error((*place, name), problem)
        if name in taken:
            raise document.error((*place, name), f'"{name}" already names a site, or something of one')
        if (other := by_variable.setdefault(variable(name), name)) != name:
            raise document.error((*place, name), f'the inputs "{other}" and "{name}" differ only in case')


def value_of(name: str, spec: Input, given: object, folder: Path) -> str | None:
    """The given value, then Surefoot's variable for it, then its own sources."""
    if given is None:
        given = os.environ.get(variable(name)) or os.environ.get(f"SUREFOOT_INPUT_{name}") or spec.own_value(folder)
    if given is None:
        return None
    if isinstance(given, os.PathLike):
        given = os.fspath(given)
    if isinstance(given, dt.date | Decimal):
        given = str(given)
    if isinstance(given, bool) or not isinstance(given, str | int | float):
        raise Invalid(f'input "{name}" must be text, a number or a path, not {type(given).__name__}')
    try:
        return spec.checked(name, str(given).encode().decode(), Path())
    except UnicodeEncodeError:
        raise Invalid(f'input "{name}" is not valid text; check the encoding of the terminal or script') from None
