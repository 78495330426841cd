"""The person on whose behalf the current code runs, and the log of what each person changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from sqlalchemy import Connection, insert

from surefoot.journal.database import Database
from surefoot.journal.service_tables import audit_log

_actor: ContextVar[tuple[str | None, dict[str, str]] | None] = ContextVar("actor", default=None)


def current_actor() -> str | None:
    """The token's name within an HTTP request; None for what the service does by itself."""
    return acting[0] if (acting := _actor.get()) else None


@contextmanager
def acting_as(name: str | None) -> Iterator[None]:
    token = _actor.set((name, {}))
    try:
        yield
    finally:
        _actor.reset(token)


def note_target(**names: object) -> None:
    """Says what the action is done to, for the audit log. The first value of each name counts."""
    if acting := _actor.get():
        for name, value in names.items():
            acting[1].setdefault(name, str(value))


def record_action(database: Database, connection: Connection, action: str) -> None:
    if (acting := _actor.get()) and acting[0]:
        entry = {"actor": acting[0], "action": action, "target": acting[1], "at": database.now()}
        connection.execute(insert(audit_log).values(entry))
