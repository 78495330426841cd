"""One request to a model and its outcome, as plain data."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any, Literal

from surefoot.models.providers import Way
from surefoot.models.shapes import Schema
from surefoot.vocabulary.pictures import Picture

TAKES_NO_PICTURES = re.compile(r"(?is)answered HTTP [45].*\b(image|vision|multi-?modal)")
_THOUGHT = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_CODE_BLOCK = re.compile(r"```(?:json)?(.*?)```", re.DOTALL)


@dataclass(frozen=True)
class Request:
    instructions: str
    parts: tuple[str | Picture, ...]
    schema: Schema
    way: Way
    estimated_tokens: int
    longest_reply: int | None
    """None leaves it to the server."""
    lasting: int
    """How many of the parts the next request is likely to start with."""


@dataclass(frozen=True)
class Reply:
    text: str
    cut_short: bool
    input_tokens: int
    output_tokens: int
    cached: tuple[int, int]
    """Of the input, how much was read from the provider's cache, and put in it."""
    refusal: str | None = None
    """Why the model or its provider's filter declined to answer."""

    def data(self) -> Any:
        """The one JSON value in the reply. Raises `ValueError`."""
        if self.cut_short:
            raise ValueError("it was cut off at the limit of its length")
        text = _THOUGHT.sub("", self.text).strip()
        if not text.startswith("{") and len(blocks := _CODE_BLOCK.findall(text)) == 1:
            text = blocks[0]
        try:
            data = json.loads(text, parse_constant=_finite, parse_float=_finite)
            json.dumps(data, ensure_ascii=False).encode()
        except (ValueError, RecursionError):
            raise ValueError("it is not one JSON object") from None
        return data


FaultKind = Literal["busy", "rate_limit", "slow", "form", "reply_limit", "final"]
"""The first three may be sent again as they are, "form" in another way, and "reply_limit" without that limit."""


class RequestError(Exception):
    """A request got no reply."""

    def __init__(self, kind: FaultKind, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.kind, self.message, self.wait = kind, message, wait


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number
