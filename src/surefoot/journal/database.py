"""The journal's place on disk: opening it, bringing it up to date, and its transactions."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event, inspect
from sqlalchemy.exc import DBAPIError

from surefoot.journal.locks import Lock, is_held
from surefoot.journal.tables import REVISION
from surefoot.vocabulary.errors import Invalid

_WAIT_SECONDS = 30
# Alembic keeps its state in module globals.
_MIGRATING = threading.Lock()


class Database:
    def __init__(self, home: Path) -> None:
        self._home = home.absolute()
        self._path = self._home / "journal.sqlite"
        self._engine = create_engine(
            URL.create("sqlite", database=str(self._path)),
            # No implicit transactions: each one below says whether it will write.
            connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None},
            json_serializer=partial(json.dumps, default=str),
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure)
        try:
            self._prepare()
        except Invalid:
            self.close()
            raise

    def close(self) -> None:
        self._engine.dispose()

    def folder(self, run: str) -> Path:
        return self._home / "runs" / run

    def hold(self, run: str) -> Lock:
        """Marks the run as alive until the lock is released or its process dies."""
        with self.explaining():
            try:
                # Another process may be probing the lock at this moment.
                return Lock(self._home / "locks" / run, wait=0.5)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                    raise Invalid(f"run {run} is still going in another process") from None
                raise

    def release(self, run: str, alive: Lock) -> None:
        # First while it is held, so that no other process can take a file that is about to go.
        was_removed = self.forget_lock(run)
        alive.close()
        if not was_removed:
            self.forget_lock(run)

    def is_alive(self, run: str) -> bool:
        return is_held(self._home / "locks" / run)

    def forget_lock(self, run: str) -> bool:
        # Windows keeps a file that is open, and a lock that nobody holds does no harm.
        with suppress(OSError):
            (self._home / "locks" / run).unlink()
            return True
        return False

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.explaining(), self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """The only writer among all processes, from its first read on; on disk when it ends."""
        with self.explaining(), self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turns a fault of the disk or the database into `Invalid`."""
        try:
            yield
        except (DBAPIError, sqlite3.Error, OSError) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            if getattr(cause, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise Invalid(
                    f"the journal {self._path} is damaged ({cause}); restore it from a backup, or move it away to "
                    "start a new one, which will not know what earlier runs sent"
                ) from error
            raise Invalid(
                f"the journal {self._path} cannot be used ({cause}); SUREFOOT_HOME must be a folder that you can write"
            ) from error

    def _prepare(self) -> None:
        with self.explaining():
            for folder in (self._home, self._home / "runs", self._home / "locks"):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Never opened if it exists: closing any handle on it would drop this process's SQLite locks.
            with suppress(FileExistsError):
                self._path.touch(mode=0o600, exist_ok=False)
            if not self._is_current():
                with _MIGRATING, closing(Lock(self._home / "locks" / "migration", wait=_WAIT_SECONDS)):
                    if not self._is_current():
                        self._migrate()

    def _is_current(self) -> bool:
        with self.reading() as connection:
            if not inspect(connection).has_table("alembic_version"):
                return False
            found = connection.exec_driver_sql("SELECT max(version_num) FROM alembic_version").scalar() or ""
        if found > REVISION:
            raise Invalid(
                f"the journal {self._path} is from a newer Surefoot (format {found}; this one reads up to {REVISION}); "
                "upgrade Surefoot, or set SUREFOOT_HOME to another folder"
            )
        return found == REVISION

    def _migrate(self) -> None:
        from alembic import command, config

        with self._engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        with self.writing() as connection:
            setup = config.Config(attributes={"connection": connection})
            setup.set_main_option("script_location", "surefoot.journal:migrations")
            command.upgrade(setup, REVISION)


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # A commit must survive a power cut, and a row that is masked afterwards must leave no copy behind.
    for pragma in ("synchronous = FULL", "fullfsync = ON", "secure_delete = ON", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def storable(text: str) -> str:
    """A page's text can hold a lone surrogate or a NUL, which databases refuse."""
    return text.encode(errors="replace").decode().replace("\0", "?")
