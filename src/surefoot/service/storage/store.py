"""What every part of the service works on: the journal's database, the queues in it, and the key."""

import logging
from collections.abc import Mapping
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import Column, Connection, delete, insert, select, update

from surefoot.journal.entries import in_utc
from surefoot.journal.journal import Journal
from surefoot.journal.service_tables import run_events, service_facts
from surefoot.journal.tables import runs
from surefoot.journal.vault import Vault
from surefoot.service.storage.actor import current_actor, note_target, record_action
from surefoot.service.storage.queues import Queues
from surefoot.service.storage.stored_text import to_store
from surefoot.vocabulary.errors import Invalid

Event = Literal[
    "queued",
    "picked_up",
    "lost",
    "retry",
    "cancelled",
    "asked",
    "took_over",
    "answered",
    "settled",
    "closed",
    "notified",
    "chain",
    "limited",
    "admitted",
]

_LOG = logging.getLogger("surefoot.service")
_LOGGED = ("lost", "retry")


class Store:
    def __init__(self, home: Path, url: str | None) -> None:
        with ExitStack() as opening:
            self.journal = Journal(home, url)
            opening.callback(self.journal.close)
            self.database = self.journal.database
            with self.database.translating_errors():
                self.vault = Vault(self.database.home)
            self._check_key()
            self.queues = Queues(self.database)
            opening.pop_all()

    def close(self) -> None:
        self.queues.close()
        self.journal.close()

    def now(self, connection: Connection) -> datetime:
        return in_utc(connection.execute(select(self.database.now())).scalar_one())

    def log(self, connection: Connection, run: str, kind: Event, text: str) -> None:
        """Adds to the run's own history, and tells those who follow it."""
        if kind in _LOGGED:
            _LOG.warning("run %s: %s", run, " ".join(text.split()))
        connection.execute(update(runs).where(runs.c.id == run).values(changed_at=self.database.now()))
        note_target(run=run)
        text, message = to_store(text)
        event = {"run": run, "kind": kind, "text": text, "message": message, "actor": current_actor()}
        connection.execute(insert(run_events).values(**event, at=self.database.now()))
        record_action(self.database, connection)

    def _check_key(self) -> None:
        own = self.vault.fingerprint("key")
        with self.database.writing() as connection:
            if (known := get_fact(connection, "key")) is None:
                set_fact(connection, "key", own)
            elif known != own:
                raise Invalid(
                    "this database is used with another key; every process needs the same SUREFOOT_HOME, which "
                    "holds service.key, or the same SUREFOOT_KEY"
                )


def get_fact(connection: Connection, name: str) -> Any:
    return connection.scalar(select(service_facts.c.value).where(service_facts.c.name == name))


def set_fact(connection: Connection, name: str, value: Any) -> None:
    """`None` forgets it."""
    connection.execute(delete(service_facts).where(service_facts.c.name == name))
    if value is not None:
        connection.execute(insert(service_facts).values(name=name, value=value))


def upsert(connection: Connection, key: Column[Any], name: str, values: Mapping[str, Any], **if_new: Any) -> None:
    """Updates the row whose `key` is `name`, or else inserts it. It needs an exclusive transaction."""
    if not connection.execute(update(key.table).where(key == name).values(**values)).rowcount:
        connection.execute(insert(key.table).values({key.name: name, **values, **if_new}))
