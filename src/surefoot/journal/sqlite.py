"""The journal as a file in the home, for the processes of one machine."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from sqlalchemy import URL, ColumnElement, Connection, DateTime, create_engine, event, literal
from sqlalchemy.exc import DBAPIError

from surefoot.journal.database import WAIT_SECONDS, Database, DatabaseUnavailable
from surefoot.locks import Lock, is_held
from surefoot.vocabulary.errors import Invalid

FILE_NAME = "journal.sqlite"


class Sqlite(Database):
    def __init__(self, home: Path) -> None:
        self._path, self._locks = home / FILE_NAME, home / "locks"
        with self.translating_errors():
            for folder in (home, self._locks):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Never opened if it exists: closing any handle on it would drop this process's SQLite locks.
            with suppress(FileExistsError):
                self._path.touch(mode=0o600, exist_ok=False)
        engine = create_engine(
            URL.create("sqlite", database=str(self._path)),
            # No implicit transactions: each one says whether it will write.
            connect_args={"timeout": WAIT_SECONDS, "isolation_level": None},
            json_serializer=partial(json.dumps, default=str),
            max_overflow=-1,
        )
        event.listen(engine, "connect", _configure)
        super().__init__(home, engine, str(self._path))

    def lock_run(self, run: str) -> Callable[[], None]:
        with self.translating_errors():
            try:
                # Another process may be probing the lock at this moment.
                return partial(self._release, run, Lock(self._locks / run, wait=0.5))
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                    raise Invalid(f"run {run} is still going in another process") from None
                raise

    def _release(self, run: str, alive: Lock) -> None:
        # First while it is held, so that no other process can take a file that is about to go.
        was_removed = self.forget_lock(run)
        alive.close()
        if not was_removed:
            self.forget_lock(run)

    def is_alive(self, run: str) -> bool:
        return is_held(self._locks / run)

    def forget_lock(self, run: str) -> bool:
        # Windows keeps a file that is open, and a lock that nobody holds does no harm.
        with suppress(OSError):
            (self._locks / run).unlink()
            return True
        return False

    def now(self) -> ColumnElement[datetime]:
        return literal(datetime.now(UTC), DateTime(timezone=True))

    def _begin_reading(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    def _begin_writing(self, connection: Connection, *, exclusive: bool, may_pause: bool) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    @contextmanager
    def _migrating(self) -> Iterator[Connection]:
        with closing(Lock(self._locks / "migration", wait=WAIT_SECONDS)):
            with self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            with self.writing() as connection:
                yield connection

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error, OSError) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            if getattr(cause, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise Invalid(
                    f"the journal {self._path} is damaged ({cause}); restore it from a backup, or move it away to "
                    "start a new one, which will not know what earlier runs sent"
                ) from error
            raise DatabaseUnavailable(
                f"the journal {self._path} cannot be used ({cause}); SUREFOOT_HOME must be a folder that you can write"
            ) from error


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # A commit must survive a power cut, and a row that is masked afterwards must leave no copy behind.
    for pragma in ("synchronous = FULL", "fullfsync = ON", "secure_delete = ON", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")
