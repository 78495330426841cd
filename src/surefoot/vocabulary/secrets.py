"""Keeps secret values out of text, in the spellings that a page or an address gives them."""

import functools
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, cast

from pydantic import BaseModel

from surefoot.vocabulary.hosts import allowed_by_both
from surefoot.vocabulary.secret_spellings import any_spelling

MASK = "***"
_WHOLE_MASK = re.compile(r"(?<!\*)\*{3}(?!\*)")
_HIDING_SIGNS = frozenset("*•●")
# Masking anything shorter would garble the rest of the text.
_SHORTEST_PART = 3
_T = TypeVar("_T")
# These hold Surefoot's own words, which a short secret such as "ok" must not garble.
_FIXED_FIELDS = frozenset({"status", "reason", "run", "kind", "method", "file", "by", "state"})


def has_mask(text: str) -> bool:
    """A mask is always three stars, no more, so a page's own ****2200 is none."""
    return _WHOLE_MASK.search(text) is not None


class Secrets:
    def __init__(self, values: Iterable[str] = ()) -> None:
        self.values: list[str] = []
        self._owners: dict[str, tuple[str, ...] | None] = {}
        for value in values:
            self.add(value)

    @property
    def _pattern(self) -> re.Pattern[str] | None:
        return _compiled(tuple(self.values)) if self.values else None

    def add(self, value: str) -> None:
        if value.strip() and value not in self.values:
            self.values.append(value)

    def add_as_shown(self, typed: str, shown: str) -> None:
        """If `typed` holds a secret, so does what a field has made of it by cutting, filtering or grouping."""
        if shown == typed or not self.found_in(typed) or _HIDING_SIGNS & (set(shown) - set(typed)):
            return
        shorter, longer = sorted(map(_letters_and_digits, (typed, shown)), key=len)
        if len(shown.strip()) >= _SHORTEST_PART and shorter and _is_subsequence(shorter, longer):
            self.add(shown)

    def found_in(self, text: str) -> list[str]:
        """The secrets in it, as it spells them."""
        return list(dict.fromkeys(self._pattern.findall(text))) if self._pattern else []

    def bind(self, text: str, hosts: tuple[str, ...] | None) -> None:
        """Says which hosts may get this text; None is any. One password may serve several sites."""
        if text.strip():
            earlier = self._owners.get(text, ())
            self._owners[text] = None if hosts is None or earlier is None else tuple(dict.fromkeys(earlier + hosts))

    def is_secret(self, text: str) -> bool:
        return text in self._owners or text in self.values

    def hosts_for(self, texts: Iterable[str]) -> tuple[str, ...] | None:
        """The hosts that may get all of these texts; None is any."""
        lists = [hosts for text in texts if (hosts := self._owners.get(text)) is not None]
        return functools.reduce(allowed_by_both, lists) if lists else None

    def mask(self, data: _T) -> _T:
        """A copy of text, or of the containers and models that hold it, without the secrets."""
        return data if self._pattern is None else cast(_T, _masked(data, self._pattern))

    def mask_values(self, named: Mapping[str, _T]) -> dict[str, _T]:
        """For a mapping whose keys are the author's names, which a secret such as "password" must not garble."""
        return {name: self.mask(value) for name, value in named.items()}


@functools.lru_cache(256)
def _compiled(secrets: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = sorted(secrets, key=len, reverse=True)
    return re.compile("|".join(map(any_spelling, longest_first)), re.IGNORECASE)


def _masked(data: Any, pattern: re.Pattern[str]) -> Any:
    if isinstance(data, str):
        first, *rest = pattern.split(data)
        if not rest:
            return data
        # Stars and secrets that touch become one mask; see `has_mask`.
        between = filter(None, (part.strip("*") for part in rest[:-1]))
        return MASK.join([first.rstrip("*"), *between, rest[-1].lstrip("*")])
    if isinstance(data, BaseModel):
        return data.model_copy(update={key: _masked_field(key, item, pattern) for key, item in data})
    if isinstance(data, Mapping):
        return {_masked(key, pattern): _masked(item, pattern) for key, item in data.items()}
    if isinstance(data, list | tuple):
        return type(data)(_masked(item, pattern) for item in data)
    if isinstance(data, int | float) and pattern.fullmatch(str(data)):
        return MASK if not isinstance(data, bool) else data
    return data


def _masked_field(key: str, item: Any, pattern: re.Pattern[str]) -> Any:
    if key == "outputs":
        return {name: _masked(output, pattern) for name, output in item.items()}
    is_our_count = isinstance(item, int | float) and key != "output"
    return item if is_our_count or key in _FIXED_FIELDS else _masked(item, pattern)


def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _is_subsequence(part: str, whole: str) -> bool:
    rest = iter(whole)
    return all(character in rest for character in part)
