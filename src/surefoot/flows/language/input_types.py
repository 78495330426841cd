"""What an input may hold. Each value is checked here, whichever way it comes, and is text afterwards."""

import datetime as dt
import os
import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path, PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from surefoot.text.amounts import read_amounts, unit_of
from surefoot.text.dates import read_dates
from surefoot.text.messages import Translatable
from surefoot.text.uploads import UPLOAD
from surefoot.vocabulary.base import Model, Words, WordsList
from surefoot.vocabulary.errors import Invalid

TypeName = Literal["text", "number", "date", "choice", "file"]
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")


def _labelled(choices: object) -> object:
    return (
        {it: it for it in choices}
        if isinstance(choices, list) and all(isinstance(it, str) for it in choices)
        else choices
    )


def _suffixes(written: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f".{each.lower().lstrip('*.')}" for each in written)


class InputType(Model):
    label: Words | None = None
    """What a form and a message call it. A batch's column may have it as its header."""
    type: TypeName = "text"
    """A number arrives as 1234.5, a date as 2026-01-02, and a file as its whole path."""
    choices: Annotated[dict[str, Words], BeforeValidator(_labelled)] | None = None
    """The values that it may have: a list, or a mapping of each to its label."""
    min: str | None = None
    """The lowest number, or the earliest date."""
    max: str | None = None
    """The highest number, or the latest date."""
    accept: Annotated[WordsList, AfterValidator(_suffixes)] = ()
    """The endings that a file's name may have, such as .xlsx."""

    @model_validator(mode="before")
    @classmethod
    def _choices_imply_the_type(cls, data: Any) -> Any:
        return {"type": "choice", **data} if isinstance(data, Mapping) and data.get("choices") else data

    @model_validator(mode="after")
    def _keys_suit_the_type(self) -> Self:
        if (self.type == "choice") != bool(self.choices):
            raise ValueError('"type: choice" and a list of "choices" go together')
        if self.accept and self.type != "file":
            raise ValueError('"accept" is for an input with "type: file"')
        for limit in (it for it in (self.min, self.max) if it is not None):
            if self.type not in ("number", "date"):
                raise ValueError('"min" and "max" are for an input with "type: number" or "type: date"')
            if (_number if self.type == "number" else _date)(limit) != limit:
                raise ValueError(f'write "min" and "max" like {"12.5" if self.type == "number" else "2026-01-02"}')
        if self.min and self.max and self._is_below(self.max, self.min):
            raise ValueError('"min" is more than "max"')
        return self

    def normalized(self, name: str, value: str) -> str:
        """In the one spelling that steps get. Raises `Invalid`. A file need not exist yet."""
        said = {"input": self.label or name, "value": value[:80]}
        if self.type == "text":
            return value
        if self.type == "choice":
            return self._chosen(value, said)
        if self.type == "file":
            if not value:
                raise Invalid(Translatable('"{input}" takes a file, and none is given', **said))
            if self.accept and not value.lower().endswith(self.accept):
                said |= {"kinds": ", ".join(self.accept), "value": PurePath(value).name[:80]}
                raise Invalid(Translatable('"{input}" takes a file that ends in {kinds}, and not "{value}"', **said))
            return value
        if self.type == "number" and (found := _number(value)) is None:
            raise Invalid(Translatable('"{input}" takes a number, written like 1234.5, and not "{value}"', **said))
        if self.type == "date" and (found := _date(value)) is None:
            raise Invalid(Translatable('"{input}" takes a date, written like 2026-01-31, and not "{value}"', **said))
        assert found
        if self.min and self._is_below(found, self.min):
            raise Invalid(Translatable('"{input}" takes {limit} at the least, and not {value}', limit=self.min, **said))
        if self.max and self._is_below(self.max, found):
            raise Invalid(Translatable('"{input}" takes {limit} at the most, and not {value}', limit=self.max, **said))
        return found

    def _is_below(self, one: str, other: str) -> bool:
        return Decimal(one) < Decimal(other) if self.type == "number" else one < other

    def _chosen(self, value: str, said: dict[str, str]) -> str:
        choices = self.choices or {}
        if value in choices:
            return value
        alike = [key for key, label in choices.items() if _folded(value) in (_folded(key), _folded(label))]
        if len(alike) != 1:
            listed = ", ".join(list(choices.values())[:30])
            raise Invalid(Translatable('"{input}" takes one of {choices}, and not "{value}"', choices=listed, **said))
        return alike[0]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().casefold()


def _number(text: str) -> str | None:
    """None also for 1,234, which has two readings, and for 5%, which may stand for 5 or 0.05."""
    if _PLAIN_NUMBER.fullmatch(text.strip()):
        return f"{Decimal(text):f}"
    try:
        (number,) = read_amounts([text])
    except Invalid:
        return None
    return None if number is None or unit_of(text) == "%" else f"{number:f}"


def _date(text: str) -> str | None:
    """None also for 03/04/2026, and for a time of day, which would be lost."""
    try:
        (moment,) = read_dates([text])
    except Invalid:
        return None
    return moment.day.isoformat() if moment and moment.time in (None, dt.time()) else None


def file_path(value: str, folder: Path, home: Path) -> Path:
    """Where the value of a file input is on this machine."""
    if upload := UPLOAD.fullmatch(value):
        return home / "uploads" / upload[1] / upload[2]
    return Path(os.path.abspath(folder / os.path.expanduser(value)))  # noqa: PTH100 - a link keeps its name
