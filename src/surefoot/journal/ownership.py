"""The right to write a run. Each write checks it, so a process that was given up for dead changes nothing more."""

from collections.abc import Callable, Mapping
from typing import Any

from sqlalchemy import ColumnElement, Connection, select, update

from surefoot.journal.database import Database
from surefoot.journal.tables import RUNNING, runs
from surefoot.vocabulary.errors import Invalid


class Superseded(Invalid):
    """The run is no longer this process's."""


class RunOwnership:
    """That of a run whose process shows that it lives by a lock."""

    def __init__(self, database: Database, run: str, release: Callable[[], None] = lambda: None) -> None:
        self.run, self.release = run, release
        self._database = database

    def _is_owned(self) -> ColumnElement[bool]:
        return (runs.c.id == self.run) & (runs.c.status == RUNNING)

    def check(self, connection: Connection) -> None:
        """Nobody can take the run away before this transaction ends."""
        if not connection.execute(
            update(runs).where(self._is_owned()).values(changed_at=self._database.now())
        ).rowcount:
            raise Superseded(f"run {self.run} was given up for lost, and this process may not go on with it")

    def check_may_send(self, connection: Connection) -> None:
        """Raises `Invalid` if an intent is not to be recorded."""

    def end(self, connection: Connection, run: str, ending: Mapping[str, Any]) -> None:
        write_ending(self._database, connection, run, ending)


class RunLease(RunOwnership):
    """A worker's ownership of a run and its rows, for one attempt. The run's row is there before it begins."""

    def __init__(self, database: Database, run: str, attempt_number: int) -> None:
        super().__init__(database, run)
        self.attempt_number = attempt_number
        self.counts_from_submission = False
        """Whether what other runs have sent since it was submitted holds it back, and not only since it began."""

    def _is_owned(self) -> ColumnElement[bool]:
        return super()._is_owned() & (runs.c.turn == self.attempt_number)

    def check_may_send(self, connection: Connection) -> None:
        if connection.scalar(select(runs.c.cancelled_at).where(runs.c.id == self.run)):
            raise Invalid(f"run {self.run} was cancelled")


def write_ending(database: Database, connection: Connection, run: str, ending: Mapping[str, Any]) -> None:
    """`ending` has the status and the result, and perhaps other columns."""
    reason = ((ending["result"] or {}).get("error") or {}).get("reason")
    connection.execute(update(runs).where(runs.c.id == run).values(**ending, reason=reason, changed_at=database.now()))
