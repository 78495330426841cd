"""One line of an actions file."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictInt, model_validator

from surefoot.vocabulary.base import Words
from surefoot.vocabulary.geometry import Point
from surefoot.vocabulary.targets import TargetLike


def _no_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("expected a number")
    return value


def _pair(*names: str) -> BeforeValidator:
    """Also as Playwright writes one, or as "1280x720"."""

    def read(value: object) -> object:
        if isinstance(value, Mapping) and set(names) <= set(value):
            return [value[name] for name in names]
        pair = re.split(r"\s*[x×,]\s*", value.strip()) if isinstance(value, str) else value
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise ValueError(f"expected two numbers, as [{', '.join(names)}]")
        return pair

    return BeforeValidator(read)


_Number = Annotated[float, BeforeValidator(_no_boolean), Field(gt=-1e7, lt=1e7)]
_Side = Annotated[int, BeforeValidator(_no_boolean), Field(ge=20, le=10_000)]


class LoggedAction(BaseModel):
    """Keys that it does not know are passed over, since agents log much else."""

    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False, use_attribute_docstrings=True)

    id: str | StrictInt
    page: Words
    x: _Number | None = None
    y: _Number | None = None
    target: TargetLike | None = None
    viewport: Annotated[tuple[_Side, _Side], _pair("width", "height")] | None = None
    scroll: Annotated[tuple[_Number, _Number], _pair("x", "y")] | None = None
    screenshot: Words | None = None
    claim: Literal["not_found"] | None = None
    """The agent said that it could not find the target."""
    marked: bool = False
    """The target is the element that the capture marks."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.claim and self.target is None:
            raise ValueError('a "claim" needs the "target" that was not found')
        if not self.claim and (self.x is None or self.y is None):
            raise ValueError(f'"{"x" if self.x is None else "y"}" is missing')
        return self

    @property
    def point(self) -> Point | None:
        return None if self.claim or self.x is None or self.y is None else (self.x, self.y)

    def written_target(self) -> Any:
        written = self.target.written() if self.target else None
        return written["name"] if written and list(written) == ["name"] else written
