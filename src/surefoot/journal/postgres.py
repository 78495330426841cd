"""The journal on a PostgreSQL server, for processes on any number of machines."""

import hashlib
import json
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from sqlalchemy import URL, ColumnElement, Connection, DateTime, create_engine, func, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError

from surefoot.journal.database import WAIT_SECONDS, Database, DatabaseUnavailable
from surefoot.vocabulary.errors import Invalid

FROZEN_SECONDS = 5
"""The server ends a transaction that has been silent for this long, so that a frozen process holds nobody up."""

_PAUSE_SECONDS = 60
_CONNECTING = {"connect_timeout": 10, "keepalives_idle": 5, "keepalives_interval": 2, "tcp_user_timeout": 10_000}
_BOUNDED = (
    "SELECT set_config('idle_in_transaction_session_timeout', '{}s', true), "
    f"set_config('lock_timeout', '{WAIT_SECONDS}s', true)"
)
# The session that holds the locks is idle for as long as a run takes. Servers before 14 have no such timeout.
_HOLDING = (
    "SELECT set_config(name, wanted, false) FROM pg_settings JOIN (VALUES ('idle_session_timeout', '0'), "
    "('tcp_keepalives_idle', '10'), ('tcp_keepalives_interval', '5'), ('tcp_keepalives_count', '3')) "
    "AS own (name, wanted) USING (name)"
)
_IS_HELD = text(
    "SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1 AND granted "
    "AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) "
    "AND (classid::bigint << 32 | objid::bigint) = :key)"
)


class Postgres(Database):
    def __init__(self, home: Path, url: str) -> None:
        address = _address(url)
        self._mutex = threading.Lock()
        self._holder: Connection | None = None
        """Its session's advisory locks are this process's live runs."""
        self._held: set[str] = set()
        engine = create_engine(
            address,
            connect_args=connecting_to(address),
            json_serializer=partial(json.dumps, default=str),
            isolation_level="READ COMMITTED",
            pool_pre_ping=True,
            max_overflow=-1,
        )
        # Without the query, which can hold a password too.
        title = URL.create("postgresql", address.username, None, address.host, address.port, address.database)
        super().__init__(home, engine, str(title))

    def close(self) -> None:
        if self._holder:
            self._holder.invalidate()
            self._holder.close()
        super().close()

    def lock_run(self, run: str) -> Callable[[], None]:
        with self._mutex, self.translating_errors():
            if self._holder and self._holder.invalidated:
                self._holder.close()
                self._holder = None
            if self._holder is None:
                self._holder = self.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
                self._holder.exec_driver_sql(_HOLDING)
            # A session can take its own lock twice.
            if run in self._held or not self._holder.scalar(func.pg_try_advisory_lock(_key(run)).select()):
                raise Invalid(f"run {run} is still going in another process")
            self._held.add(run)
        return partial(self._release, run)

    def _release(self, run: str) -> None:
        # A session that has broken holds nothing.
        with self._mutex, suppress(DBAPIError):
            self._held.discard(run)
            if self._holder and not (self._holder.closed or self._holder.invalidated):
                self._holder.execute(func.pg_advisory_unlock(_key(run)).select())

    def is_alive(self, run: str) -> bool:
        with self.reading() as connection:
            return bool(connection.scalar(_IS_HELD, {"key": _key(run)}))

    def forget_lock(self, run: str) -> bool:
        return True

    def now(self) -> ColumnElement[datetime]:
        return func.clock_timestamp(type_=DateTime(timezone=True))

    def _begin_reading(self, connection: Connection) -> None:
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def _begin_writing(self, connection: Connection, *, exclusive: bool, may_pause: bool) -> None:
        bounded = _BOUNDED.format(_PAUSE_SECONDS if may_pause else FROZEN_SECONDS)
        connection.exec_driver_sql(bounded + (f", pg_advisory_xact_lock({_key('')})" if exclusive else ""))

    def _migrating(self) -> AbstractContextManager[Connection]:
        return self.writing(may_pause=True)

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            self.faults += 1
            cause = str(error.orig).strip().partition("\n")[0]
            raise DatabaseUnavailable(f"the journal {self.title} cannot be used ({cause})") from error
        except OSError as error:
            raise DatabaseUnavailable(
                f"{self.home} cannot be used ({error}); it must be a folder that you can write"
            ) from error


def connecting_to(address: URL) -> dict[str, int]:
    """So that a server that has vanished is noticed in seconds, unless the address says otherwise."""
    return {name: value for name, value in _CONNECTING.items() if name not in address.query}


def _address(url: str) -> URL:
    try:
        address = make_url(url.strip())
    except (ArgumentError, ValueError):
        address = None
    if address is None or address.get_backend_name() not in ("postgres", "postgresql") or not address.database:
        raise Invalid("write the database like postgresql://user:password@host:5432/name, or leave it out for SQLite")
    return address.set(drivername="postgresql+psycopg")


def _key(run: str) -> int:
    """Of an advisory lock. It is positive, so that the halves that `pg_locks` shows add up to it."""
    return int.from_bytes(hashlib.sha256(f"surefoot {run}".encode()).digest()[:8]) >> 1
