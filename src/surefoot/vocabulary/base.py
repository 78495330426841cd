"""What the vocabulary's models share: strict keys, durations and readable errors."""

import difflib
import math
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    GetJsonSchemaHandler,
    ValidationError,
    model_validator,
)
from pydantic_core import CoreSchema

from surefoot.vocabulary.descriptions import description_of

_DURATION = re.compile(r"(\d+(?:\.\d+)?)\s*(ms|s|m|min|h)?")
_SECONDS = {"ms": 0.001, "s": 1, None: 1, "m": 60, "min": 60, "h": 3600}


class UnknownKey(ValueError):
    """Carries the key, so that a flow's error can point at its line."""

    def __init__(self, key: str, known: Iterable[str], kind: str = "key") -> None:
        names = sorted(known)
        super().__init__(f'unknown {kind} "{key}"{did_you_mean(key, names) or "; expected one of " + ", ".join(names)}')
        self.key = key


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A clause to append to a message, or nothing when no known word is close."""
    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=2)
    # A slip is seldom in the first letter: "retry" is "retries", and not "entry".
    close.sort(key=lambda name: name[:1] != word.casefold()[:1])
    return f'; did you mean "{by_folded[close[0]]}"?' if close else ""


def _seconds(value: object) -> float:
    if isinstance(value, int | float) and not isinstance(value, bool):
        seconds = float(value)
    elif isinstance(value, str) and (match := _DURATION.fullmatch(value.strip().lower())):
        seconds = float(match[1]) * _SECONDS[match[2]]
    else:
        raise ValueError(f"{value!r} is not a duration; write it like 500ms, 10s or 2m")
    if not (math.isfinite(seconds) and seconds > 0):
        raise ValueError("a duration must be more than zero")
    return seconds


def _within_timer_range(seconds: float) -> float:
    # A browser's timer overflows after 2**31 ms, and then fires at once.
    if seconds > 500 * 3600:
        raise ValueError("a timeout may be at most 500h")
    return seconds


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text


def listed(value: object) -> object:
    """Lets a single value stand for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


Duration = Annotated[float, BeforeValidator(_seconds)]
Timeout = Annotated[Duration, AfterValidator(_within_timer_range)]
Words = Annotated[str, AfterValidator(_not_blank)]
WordsList = Annotated[tuple[Words, ...], BeforeValidator(listed)]


class Model(BaseModel):
    """Immutable, and refuses keys that it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if isinstance(data, Mapping):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in data:
                if key not in known:
                    raise UnknownKey(str(key), known)
        return data

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        schema = handler(core_schema)
        properties = handler.resolve_ref_schema(schema).get("properties", {})
        for name, field in cls.model_fields.items():
            if (key := field.alias or name) in properties and (text := description_of(cls, name)):
                properties[key].setdefault("description", text)
        return schema

    def written(self) -> dict[str, Any]:
        """As a flow would have it, without the defaults."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)


def first_problem(error: ValidationError) -> tuple[tuple[str | int, ...], str]:
    """The path to the first fault and a sentence about it, which never repeats a (perhaps secret) value."""
    problem = error.errors()[0]
    path, cause = problem["loc"], problem.get("ctx", {}).get("error")
    if isinstance(cause, UnknownKey):
        return (*path, cause.key), str(cause)
    key = next((part for part in reversed(path) if isinstance(part, str)), None)
    if problem["type"] == "missing":
        return path[:-1], f'"{key}" is missing'
    sentence = str(cause) if cause else problem["msg"].replace("Input should be", "expected")
    if problem["type"] == "literal_error":
        sentence += did_you_mean(str(problem["input"]), re.findall(r"'([^']+)'", problem["ctx"]["expected"]))
    return path, f"{key}: {sentence}" if key else sentence
