"""How fast a batch may work on each host."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal

from aiolimiter import AsyncLimiter
from pydantic import BeforeValidator

from surefoot.vocabulary.hosts import is_allowed

ANY_HOST = ""
_RATE = re.compile(r"(\d+(?:\.\d+)?)\s*/\s*(s|m|min|h)")
_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600}


def spacing(rate: object) -> float:
    """The seconds between two. Raises `ValueError`."""
    match = _RATE.fullmatch(str(rate).strip().lower())
    if not (match and float(match[1])):
        raise ValueError(f'"{rate}" is not a rate; write it like 2/s, 30/m or 500/h')
    return _SECONDS[match[2]] / float(match[1])


Rate = Annotated[float, BeforeValidator(spacing)]


class RateLimiter:
    """Rows are spaced twice on a host: as they first open a page there, and as they send."""

    def __init__(self, spacings: Mapping[str, float]) -> None:
        self._spacings = spacings
        self._limiters: dict[tuple[str, str], AsyncLimiter] = {}

    async def wait(self, host: str, purpose: Literal["open", "send"]) -> None:
        own = (seconds for pattern, seconds in self._spacings.items() if pattern and is_allowed(host, (pattern,)))
        if seconds := next(own, self._spacings.get(ANY_HOST)):
            if (host, purpose) not in self._limiters:
                self._limiters[host, purpose] = AsyncLimiter(1, seconds)
            await self._limiters[host, purpose].acquire()
