"""Where the journal is kept: opening it, bringing it up to date, and its transactions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, Engine, inspect

from surefoot.journal.tables import REVISION
from surefoot.vocabulary.errors import Invalid

WAIT_SECONDS = 30


class DatabaseUnavailable(Invalid):
    """The disk or the server failed, perhaps only for now."""


class Database(ABC):
    """Whatever cannot reach the disk or the server raises `Invalid`."""

    faults = 0
    """How often a server has failed this process."""

    def __init__(self, home: Path, engine: Engine, title: str) -> None:
        self.home, self.engine, self.title = home, engine, title

    def close(self) -> None:
        self.engine.dispose()

    def folder(self, run: str) -> Path:
        return self.home / "runs" / run

    @abstractmethod
    def lock_run(self, run: str) -> Callable[[], None]:
        """Marks the run as alive until what it gives is called, or its process dies."""

    @abstractmethod
    def is_alive(self, run: str) -> bool: ...

    @abstractmethod
    def forget_lock(self, run: str) -> bool:
        """Clears away what a dead process left, and says whether it could."""

    @abstractmethod
    def now(self) -> ColumnElement[datetime]:
        """By the one clock that all machines share."""

    @abstractmethod
    def _begin_reading(self, connection: Connection) -> None: ...

    @abstractmethod
    def _begin_writing(self, connection: Connection, *, exclusive: bool, may_pause: bool) -> None: ...

    @abstractmethod
    def _migrating(self) -> AbstractContextManager[Connection]: ...

    @abstractmethod
    def translating_errors(self) -> AbstractContextManager[None]:
        """Turns a fault of the disk or the database into `Invalid`."""

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.translating_errors(), self.engine.begin() as connection:
            self._begin_reading(connection)
            yield connection

    @contextmanager
    def writing(self, *, exclusive: bool = True, may_pause: bool = False) -> Iterator[Connection]:
        """On disk when it ends. With `exclusive`, no other such writer on any machine runs beside it.

        With `may_pause`, a silence is not taken for a frozen process.
        """
        with self.translating_errors(), self.engine.begin() as connection:
            self._begin_writing(connection, exclusive=exclusive, may_pause=may_pause)
            yield connection

    def prepare(self) -> None:
        """Makes the journal, or brings it up to date."""
        with self.translating_errors():
            for folder in (self.home, self.home / "runs"):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self.reading() as connection:
                if self.format(connection) == REVISION:
                    return
            from surefoot.journal.formats import create, upgrade

            with self._migrating() as connection:
                if (found := self.format(connection)) is None:
                    create(connection)
                elif found != REVISION:
                    upgrade(connection)

    def format(self, connection: Connection) -> str | None:
        if not inspect(connection).has_table("alembic_version"):
            return None
        found = connection.exec_driver_sql("SELECT max(version_num) FROM alembic_version").scalar() or ""
        if found > REVISION:
            raise Invalid(
                f"the journal {self.title} is from a newer Surefoot (format {found}; this one reads up to "
                f"{REVISION}); upgrade Surefoot, or set SUREFOOT_HOME to another folder"
            )
        return found


def storable(text: str) -> str:
    """A page's text can hold a lone surrogate or a NUL, which databases refuse."""
    return text.encode(errors="replace").decode().replace("\0", "?")
