"""The person on whose behalf the current code runs, and the log of what each person changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from sqlalchemy import Connection, insert

from surefoot.journal.database import Database, storable
from surefoot.journal.service_tables import audit_log


@dataclass
class _Acting:
    name: str | None
    action: str | None = None
    """Until it is recorded."""
    target: dict[str, str] = field(default_factory=dict)


_acting: ContextVar[_Acting | None] = ContextVar("acting", default=None)


def current_actor() -> str | None:
    """The token's name within an HTTP request; None for what the service does by itself."""
    return acting.name if (acting := _acting.get()) else None


@contextmanager
def acting_as(name: str | None, action: str | None = None) -> Iterator[None]:
    """`action` goes to the audit log, once."""
    token = _acting.set(_Acting(name, action))
    try:
        yield
    finally:
        _acting.reset(token)


def note_target(**names: object) -> None:
    """Says what the action is done to, for the audit log. The first value of each name counts."""
    if acting := _acting.get():
        for name, value in names.items():
            if value is not None:
                acting.target.setdefault(name, storable(str(value)))


def is_unrecorded() -> bool:
    return bool((acting := _acting.get()) and acting.action)


def record_action(database: Database, connection: Connection) -> None:
    """In the transaction that makes the change, so that neither is stored without the other."""
    if (acting := _acting.get()) and acting.action:
        entry = {"actor": acting.name, "action": acting.action, "target": acting.target, "at": database.now()}
        connection.execute(insert(audit_log).values(entry))
        acting.action = None


@contextmanager
def audited_change(database: Database) -> Iterator[Connection]:
    with database.writing() as connection:
        yield connection
        record_action(database, connection)
