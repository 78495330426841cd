"""What a template can compute: it reads data, calls nothing, and cannot make a value grow without bound."""

import functools
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from jinja2 import StrictUndefined, TemplateRuntimeError, Undefined
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic_core import from_json

from surefoot.flows.language.comparing import COMPARING_FILTERS, COMPARING_TESTS, compare
from surefoot.flows.language.filters import DATA_FILTERS
from surefoot.text.normalize import quoted
from surefoot.vocabulary import patterns
from surefoot.vocabulary.base import did_you_mean
from surefoot.vocabulary.errors import Invalid

MAX_TEXT = 1_000_000
MAX_DATA = 20_000_000
"""Characters in a list that is computed item by item: room for any column of a large table."""
MAX_NUMBER = 10**30

_JINJA_FILTERS = """abs capitalize default first items last length list lower map reject rejectattr reverse select
selectattr string title trim upper urlencode"""
# Without `in`, which takes quadratic time inside `select`; the operator remains.
_JINJA_TESTS = """boolean defined divisibleby even false float integer iterable lower mapping none number odd sequence
string true undefined upper"""
_LOOP_FACTS = ("index", "index0", "revindex", "revindex0", "first", "last", "length", "previtem", "nextitem")


def check_length(length: int, limit: int = MAX_TEXT) -> None:
    if length > limit:
        raise TemplateRuntimeError(f"a template may compute at most {limit:,} characters")


def as_text(value: object) -> str:
    """Never Python's spelling of a list or of None, which nobody means to type into a page."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and "e" in repr(value):
        return f"{Decimal(repr(value)):f}"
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
        raise TemplateRuntimeError(
            f'"{text}" is not a number; for amounts as pages print them, use | amount or | total'
        )
    return _in_range(float(text) if re.search("[.eE]", text) else int(text))


def _in_range(number: float) -> float:
    if not abs(number) <= MAX_NUMBER:
        raise TemplateRuntimeError(f"a template's numbers may be at most {MAX_NUMBER:.0e}")
    return number


def _round(value: object, digits: int = 0) -> float:
    """Halves go away from zero, as on an invoice."""
    if digits not in range(-30, 31):
        raise TemplateRuntimeError("round takes a number of digits from -30 to 30")
    number, scale = _as_written(_number(value)), Fraction(10) ** digits
    rounded = math.floor(abs(number) * scale + Fraction(1, 2)) / scale
    return float(-rounded if number < 0 else rounded)


def _as_written(number: float) -> Fraction:
    """0.1 as one tenth, so that sums of money carry no binary noise."""
    return Fraction(Decimal(repr(number))) if isinstance(number, float) else Fraction(number)


def _sum(values: Iterable[object]) -> float:
    numbers = [_number(value) for value in values]
    total = sum(map(_as_written, numbers))
    return _in_range(float(total) if any(isinstance(number, float) for number in numbers) else int(total))


def _from_json(value: object) -> object:
    try:
        return from_json(as_text(value), allow_inf_nan=False)
    except ValueError as error:
        raise TemplateRuntimeError(f"it is not JSON: {error}") from None


def _to_json(value: object) -> str:
    check_length(_size(value))
    # `default` meets only undefined values, and raises their own message.
    return json.dumps(value, ensure_ascii=False, allow_nan=False, default=str)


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


def _find(value: object, pattern: str, default: object = None) -> object:
    if match := patterns.search(pattern, text := as_text(value)):
        return patterns.found_text(match)
    if default is None:
        raise TemplateRuntimeError(f"{quoted(text)} has no match for the pattern {pattern}; give find a default")
    return default


def _replace_pattern(value: object, pattern: str, new: object) -> str:
    text, new = as_text(value), as_text(new)
    parts: list[str] = []
    end = length = 0
    for match in patterns.find_all(pattern, text):
        # Only groups are filled in, so that any other backslash in the new text stays as it is.
        parts += [text[end : match.start()], re.sub(r"\\([1-9])", lambda group: match[int(group[1])] or "", new)]  # noqa: B023
        end, length = match.end(), length + len(parts[-1])
        check_length(length)
    return "".join([*parts, text[end:]])


def _loop_items(items: object) -> Iterator[Any]:
    _require_defined([items])
    if not isinstance(items, list | tuple | Mapping):
        raise TemplateRuntimeError("{% for %} needs a list")
    for item in items:
        patterns.check_time()
        yield item


_OWN_FILTERS: dict[str, Callable[..., Any]] = {
    "int": lambda value: math.trunc(_number(value)),
    "float": lambda value: float(_number(value)),
    "sum": _sum,
    "tojson": _to_json,
    "fromjson": _from_json,
    "split": lambda value, separator=None: as_text(value).split(separator),
    "round": _round,
    "replace": _replace,
    "join": _join,
    "format": _format,
    "find": _find,
    "find_all": lambda value, pattern: list(map(patterns.found_text, patterns.find_all(pattern, as_text(value)))),
    "replace_pattern": _replace_pattern,
}


def _size(value: object) -> int:
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return 1 + sum(map(_size, value))
    return len(value) if isinstance(value, str) else 1


def _require_defined(values: Iterable[object]) -> None:
    for value in values:
        if isinstance(value, Undefined):
            value._fail_with_undefined_error()


def _bounded(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def bounded(*arguments: Any, **options: Any) -> Any:
        check_length(max((len(argument) for argument in arguments if isinstance(argument, str)), default=0))
        if name in DATA_FILTERS:
            _require_defined([*arguments, *options.values()])
        try:
            result = function(*arguments, **options)
        except Invalid as error:
            raise TemplateRuntimeError(f"{name}: {error}") from None
        if not isinstance(result, Iterator):
            return result
        items, length = [], 0
        for item in result:
            # The other filters that give items only pass on what they were given.
            length += _size(item) if name == "map" else 0
            check_length(length, MAX_DATA)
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
        filters = {name: self.filters[name] for name in _JINJA_FILTERS.split()}
        filters |= _OWN_FILTERS | COMPARING_FILTERS | DATA_FILTERS
        self.filter_names = tuple(filters)
        self.filters = {name: _bounded(name, function) for name, function in filters.items()}
        # A template's loops and comparisons are compiled to these, which no template can name.
        self.filters |= {"for items": _loop_items, "compared to": lambda left, how, right: compare(how, left, right)}
        self.tests = {name: self.tests[name] for name in _JINJA_TESTS.split()} | COMPARING_TESTS
        self.tests["matching"] = lambda value, pattern: bool(patterns.search(pattern, as_text(value)))

    def getitem(self, obj: Any, argument: Any) -> Any:
        """Data only, so `row.items` is the column and never the method."""
        if isinstance(obj, LoopContext) and argument in _LOOP_FACTS:
            return getattr(obj, argument)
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
                raise TemplateRuntimeError(
                    f"{operator} is for numbers: convert with | amount, | int or | float, or join with ~"
                )
        # The plain result gives the type, and the errors for undefined values and division by zero.
        result = _in_range(self.binop_table[operator](left, right))
        if isinstance(result, int):
            return result
        return float(self.binop_table[operator](_as_written(left), _as_written(right)))
