"""How a message names a way on: as a command, or for the service, whose users have no command line."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_IS_FOR_SERVICE = ContextVar("is_for_service", default=False)


@contextmanager
def worded_for_service() -> Iterator[None]:
    token = _IS_FOR_SERVICE.set(True)
    try:
        yield
    finally:
        _IS_FOR_SERVICE.reset(token)


def worded(command_line: str, service: str) -> str:
    return service if _IS_FOR_SERVICE.get() else command_line


def to_settle(run: str, row: int | str | None) -> str:
    return worded(f"use `surefoot settle {run}{f' --row {row}' if row else ''}`", "say whether it was sent")


def to_close() -> str:
    return worded("end the run with `surefoot close`", "close the run")


def to_send_again() -> str:
    return worded("use --again", 'choose "send again"')
