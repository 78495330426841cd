"""A hold on all writes, for a journal that may not know what was sent: a restored backup, or one that has moved."""

from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import Connection, delete, insert, select

from surefoot.journal.service_tables import service_facts

_NAME = "write hold"


class WriteHold(NamedTuple):
    cause: Literal["restored", "moved"]
    since: datetime

    def __str__(self) -> str:
        when = f"{self.since:%Y-%m-%d %H:%M:%S} UTC"
        if self.cause == "moved":
            return f"this journal was moved to PostgreSQL at {when}, and takes no more writes; set SUREFOOT_DATABASE"
        return (
            f"the journal was restored from a backup, and does not know what was sent after {when}; "
            "no write is sent until an admin has checked the sites and run `surefoot restore --confirm`"
        )


def read_hold(connection: Connection) -> WriteHold | None:
    stored = connection.scalar(select(service_facts.c.value).where(service_facts.c.name == _NAME))
    return WriteHold(stored["cause"], datetime.fromisoformat(stored["since"])) if stored else None


def set_hold(connection: Connection, hold: WriteHold | None) -> None:
    connection.execute(delete(service_facts).where(service_facts.c.name == _NAME))
    if hold:
        value = {"cause": hold.cause, "since": hold.since.isoformat()}
        connection.execute(insert(service_facts).values(name=_NAME, value=value))
