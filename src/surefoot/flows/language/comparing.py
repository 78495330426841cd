"""Jinja's operators, tests and filters that compare, made to compare as the table filters do.

Every cell is text, so Jinja's own would put 9 after 10, and tell ＳＯ－１ from SO-1.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from jinja2 import Environment, Undefined, pass_environment
from jinja2.filters import make_attrgetter

from surefoot.data.queries import COMPARISONS, comparable_text, sort_keys
from surefoot.text.normalize import narrow

_TEST_NAMES = {
    "==": "eq equalto",
    "!=": "ne",
    ">": "gt greaterthan",
    ">=": "ge",
    "<": "lt lessthan",
    "<=": "le",
}


def _narrowed(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {_narrowed(key): _narrowed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_narrowed(item) for item in value]
    return narrow(value) if isinstance(value, str) else value


def compare(operator: str, left: Any, right: Any) -> bool:
    left, right = _narrowed(left), _narrowed(right)
    if operator in ("in", "not in"):
        return (left in right) == (operator == "in")
    if operator not in ("==", "!=") and isinstance(left, str) and isinstance(right, str):
        keys = sort_keys([left, right], case_sensitive=True)
        left, right = (left, right) if None in keys else keys
    return bool(COMPARISONS[operator](left, right))


def _values(environment: Environment, items: list[Any], attribute: str | int | None) -> list[Any]:
    values = list(map(make_attrgetter(environment, attribute), items))
    for value in values:
        if isinstance(value, Undefined):
            value._fail_with_undefined_error()
    return values


@pass_environment
def _sort(
    environment: Environment,
    value: Iterable[Any],
    reverse: bool = False,
    case_sensitive: bool = False,
    attribute: str | int | None = None,
) -> list[Any]:
    items = list(value)
    for each in reversed(attribute.split(",")) if isinstance(attribute, str) else [attribute]:
        keys = sort_keys(_values(environment, items, each), case_sensitive=case_sensitive)
        pairs = sorted(zip(keys, items, strict=True), key=lambda pair: (pair[0] is not None, pair[0]), reverse=reverse)
        items = [item for _, item in pairs]
    return items


def _extreme(choose: Callable[..., Any]) -> Callable[..., Any]:
    @pass_environment
    def extreme(
        environment: Environment, value: Iterable[Any], case_sensitive: bool = False, attribute: str | int | None = None
    ) -> Any:
        items = list(value)
        keys = sort_keys(_values(environment, items, attribute), case_sensitive=case_sensitive, strict=True)
        present = [at for at, key in enumerate(keys) if key is not None]
        return items[choose(present, key=keys.__getitem__)] if present else environment.undefined("there are no values")

    return extreme


@pass_environment
def _unique(
    environment: Environment, value: Iterable[Any], case_sensitive: bool = True, attribute: str | int | None = None
) -> list[Any]:
    items = list(value)
    first: dict[object, Any] = {}
    for item, key in zip(items, _narrowed(_values(environment, items, attribute)), strict=True):
        text = repr(key) if isinstance(key, list | dict) else comparable_text(key)
        first.setdefault(text if case_sensitive else text.casefold(), item)
    return list(first.values())


COMPARING_FILTERS: dict[str, Callable[..., Any]] = {
    "sort": _sort,
    "min": _extreme(min),
    "max": _extreme(max),
    "unique": _unique,
}
COMPARING_TESTS: dict[str, Any] = {
    name: partial(compare, operator) for operator, names in _TEST_NAMES.items() for name in (operator, *names.split())
}
