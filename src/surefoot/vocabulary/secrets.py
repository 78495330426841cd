"""Keeps secret values out of text, in the spellings that a page or an address gives them."""

import functools
import html
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, cast
from urllib.parse import quote, quote_plus

from pydantic import BaseModel

from surefoot.vocabulary.hosts import allowed_by_both

MASK = "***"
_T = TypeVar("_T")
# These hold Surefoot's own words, which a short secret such as "ok" must not garble.
_FIXED_FIELDS = frozenset({"status", "reason", "run", "kind", "method", "file", "by", "state"})


class Secrets:
    def __init__(self, values: Iterable[str] = ()) -> None:
        self.values: list[str] = []
        self._pattern: re.Pattern[str] | None = None
        self._owners: dict[str, tuple[str, ...] | None] = {}
        for value in values:
            self.add(value)

    def add(self, value: str) -> None:
        if value.strip() and value not in self.values:
            self.values.append(value)
            longest_first = sorted(self.values, key=len, reverse=True)
            self._pattern = re.compile("|".join(map(_any_spelling, longest_first)), re.IGNORECASE)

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


def _masked(data: Any, pattern: re.Pattern[str]) -> Any:
    if isinstance(data, str):
        return pattern.sub(MASK, data)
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


def _any_spelling(value: str) -> str:
    """Character by character, since encoders disagree on which characters to escape."""
    parts = []
    for piece in re.findall(r"\s+|\S", value.strip()):
        if piece.isspace():
            parts.append(r"(?:\s|\+|%20|%0[9AD]|\\[nrt])+")
            continue
        spellings = {piece, piece.upper()}
        if not (piece.isascii() and piece.isalnum()):
            escaped = "".join(f"%{byte:02X}" for byte in piece.encode(errors="replace"))
            spellings |= {escaped, quote(escaped), html.escape(piece), json.dumps(piece)[1:-1], f"\\{piece}"}
            spellings.add(quote_plus(piece, encoding="gb18030", errors="replace"))
        parts.append(f"(?:{'|'.join(map(re.escape, sorted(spellings, key=len, reverse=True)))})")
    return "".join(parts)
