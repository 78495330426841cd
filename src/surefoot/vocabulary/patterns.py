"""Regular expressions that users write. They run through `regex`, since `re` cannot be stopped once it backtracks."""

import math
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import TYPE_CHECKING

from surefoot.vocabulary.errors import Invalid

if TYPE_CHECKING:
    import regex

SECONDS = 1
TOTAL_SECONDS = 10
MAX_LENGTH, MAX_REPEATS = 10_000, 100_000

_DEADLINE: ContextVar[float] = ContextVar("deadline", default=math.inf)
_COUNT = re.compile(r"(\)?)\s*\{\s*(\d+)[\d\s,]*\}")


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> "regex.Pattern[str]":
    """Raises `ValueError`."""
    import regex

    if len(pattern) > MAX_LENGTH:
        raise ValueError(f"a pattern may have at most {MAX_LENGTH:,} characters")
    # Compiling writes out each repeat, and no timeout applies to that. Those of groups may be nested.
    counts = [(bool(group), max(int(least[:20]), 1)) for group, least in _COUNT.findall(pattern)]
    of_groups = math.prod(count for is_group, count in counts if is_group)
    if of_groups * max((count for is_group, count in counts if not is_group), default=1) > MAX_REPEATS:
        raise ValueError(f"a pattern may repeat something at most {MAX_REPEATS:,} times")
    try:
        return regex.compile(pattern)
    except (regex.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a regular expression: {error}") from None


def search(pattern: str, text: str) -> "regex.Match[str] | None":
    """Raises `Invalid` if it takes too long, as the others here do."""
    with _timed(pattern) as compiled:
        return compiled.search(text, timeout=SECONDS, concurrent=True)


def find_all(pattern: str, text: str) -> "list[regex.Match[str]]":
    with _timed(pattern) as compiled:
        return list(compiled.finditer(text, timeout=SECONDS, concurrent=True))


def found_text(match: "regex.Match[str]") -> str:
    """The first group that took part, or else the whole match."""
    return next((group for group in match.groups() if group is not None), match[0])


@contextmanager
def time_budget() -> Iterator[None]:
    """Limits the processor time for which patterns, and whatever else calls `check_time`, may go on inside it."""
    token = _DEADLINE.set(time.thread_time() + TOTAL_SECONDS)
    try:
        yield
    finally:
        _DEADLINE.reset(token)


def check_time() -> None:
    if time.thread_time() > _DEADLINE.get():
        raise Invalid(f"its loops and patterns took over {TOTAL_SECONDS} s")


@contextmanager
def _timed(pattern: str) -> Iterator["regex.Pattern[str]"]:
    check_time()
    try:
        yield compile_pattern(pattern)
    except (TimeoutError, MemoryError):
        problem = f"the pattern {pattern[:60]} took over {SECONDS} s"
        raise Invalid(f"{problem}; avoid a repeat inside a repeat, such as (a+)+") from None
