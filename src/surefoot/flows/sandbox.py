"""What a template can compute: it reads data, calls nothing, and cannot make a value grow without bound."""

import functools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from jinja2 import StrictUndefined, TemplateRuntimeError, Undefined
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from surefoot.vocabulary.base import did_you_mean

MAX_TEXT = 1_000_000
MAX_NUMBER = 10**30

_JINJA_FILTERS = """abs capitalize default first last length list lower map max min reject rejectattr reverse select
selectattr sort string title trim unique upper urlencode"""


def check_length(length: int) -> None:
    if length > MAX_TEXT:
        raise TemplateRuntimeError(f"a template may compute at most {MAX_TEXT:,} characters")


def as_text(value: object) -> str:
    """Never Python's spelling of a list or of None, which nobody means to type into a page."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str | int | float | Undefined):
        return str(value)
    if value is None:
        raise TemplateRuntimeError("it gives null, not text")
    kind = "a mapping; pick one of its keys" if isinstance(value, Mapping) else "a list; pick an item or use | join"
    raise TemplateRuntimeError(f"it gives {kind}")


def _number(value: object) -> float:
    """Jinja's own filters make 0 of anything that they cannot read."""
    text = as_text(value).strip()
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text):
        raise TemplateRuntimeError(f'"{text}" is not a number')
    return _in_range(float(text) if re.search("[.eE]", text) else int(text))


def _in_range(number: float) -> float:
    if not abs(number) <= MAX_NUMBER:
        raise TemplateRuntimeError(f"a template's numbers may be at most {MAX_NUMBER:.0e}")
    return number


def _round(value: object, digits: int = 0) -> float:
    return round(float(_number(value)), digits)


def _replace(value: object, old: object, new: object, count: int = -1) -> str:
    text, old, new = as_text(value), as_text(old), as_text(new)
    check_length(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new, count)


def _join(values: Iterable[object], separator: str = "") -> str:
    texts = [as_text(value) for value in values]
    check_length(sum(map(len, texts)) + len(texts) * len(separator))
    return as_text(separator).join(texts)


def _format(pattern: object, *values: object) -> str:
    pattern = as_text(pattern)
    if re.search(r"%[-+ #0]*(\d*\.)?(\*|\d{3})", pattern):
        raise TemplateRuntimeError("a format's width and precision may be at most 99")
    return pattern % tuple(value if isinstance(value, int | float) else as_text(value) for value in values)


_OWN_FILTERS: dict[str, Callable[..., Any]] = {
    "int": lambda value: math.trunc(_number(value)),
    "float": lambda value: float(_number(value)),
    "sum": lambda values: _in_range(sum(map(_number, values))),
    "split": lambda value, separator=None: as_text(value).split(separator),
    "round": _round,
    "replace": _replace,
    "join": _join,
    "format": _format,
}


def _size(value: object) -> int:
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return 1 + sum(map(_size, value))
    return len(value) if isinstance(value, str) else 1


def _bounded(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def bounded(*arguments: Any, **options: Any) -> Any:
        check_length(max((len(argument) for argument in arguments if isinstance(argument, str)), default=0))
        result = function(*arguments, **options)
        if not isinstance(result, Iterator):
            return result
        items, length = [], 0
        for item in result:
            # The other filters that give items only pass on what they were given.
            length += _size(item) if name == "map" else 0
            check_length(length)
            items.append(item)
        return items

    return bounded


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"+", "-", "*", "/", "//", "%"})

    def __init__(self) -> None:
        super().__init__(
            undefined=StrictUndefined,
            finalize=as_text,
            keep_trailing_newline=True,
            optimized=False,
            # Jinja's comments would swallow text such as "{#1}", and YAML has its own.
            comment_start_string="\0\0",
        )
        self.globals.clear()
        filters = {name: self.filters[name] for name in _JINJA_FILTERS.split()} | _OWN_FILTERS
        self.filters = {name: _bounded(name, function) for name, function in filters.items()}
        # As a test inside `select` it takes quadratic time; the operator `in` remains.
        del self.tests["in"]

    def getitem(self, obj: Any, argument: Any) -> Any:
        """Data only, so `row.items` is the column and never the method."""
        try:
            return obj[argument]
        except (TypeError, LookupError):
            if isinstance(obj, Mapping):
                return self.undefined(f'there is no "{argument}"{did_you_mean(str(argument), map(str, obj))}')
            what = f"a list of {len(obj)}" if isinstance(obj, list | tuple) else "this value"
            return self.undefined(f"{what} has no item {argument!r}")

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self.getitem(obj, attribute)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        # Inputs are text, and Python would make "33" of "3" * 2 and "12" of "1" + "2".
        for operand in (left, right):
            if not isinstance(operand, int | float | Undefined):
                raise TemplateRuntimeError(f"{operator} is for numbers: convert with | int or | float, or join with ~")
        return _in_range(self.binop_table[operator](left, right))
