"""The name of the person on whose behalf the current code runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_actor: ContextVar[str | None] = ContextVar("actor", default=None)


def current_actor() -> str | None:
    """The token's name within an HTTP request; None for what the service does by itself."""
    return _actor.get()


@contextmanager
def acting_as(name: str | None) -> Iterator[None]:
    token = _actor.set(name)
    try:
        yield
    finally:
        _actor.reset(token)
