"""Following the runs of all workers."""

from datetime import datetime, timedelta

from sqlalchemy import select

from surefoot.journal.tables import runs
from surefoot.service.results import RunChange
from surefoot.service.storage.store import Store

# A change is stamped before it commits, and no transaction of the journal is silent for longer.
_OVERLAP = timedelta(seconds=10)


class ChangeFeed:
    """For one follower, and one thread at a time."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._reported: dict[str, RunChange] = {}
        with store.database.reading() as connection:
            self._since: datetime = store.now(connection)
        self.poll()

    def poll(self) -> list[RunChange]:
        """The runs that have changed since the last call, each once, in the order of their changes."""
        query = select(runs.c.id.label("run"), runs.c.status, runs.c.changed_at).where(runs.c.batch.is_(None))
        with self._store.database.reading() as connection:
            now = self._store.now(connection)
            rows = connection.execute(
                query.where(runs.c.changed_at > self._since - _OVERLAP).order_by(runs.c.changed_at)
            )
            recent = {row.run: RunChange.model_validate(row._mapping) for row in rows}
        reported, self._reported, self._since = self._reported, recent, now
        return [change for run, change in recent.items() if reported.get(run) != change]
