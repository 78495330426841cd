"""Which workers are alive, by the database's clock, and queuing again the runs of those that are not."""

import os
import socket
from datetime import timedelta
from typing import Literal

from sqlalchemy import ColumnElement, select, update

from surefoot.journal.entries import in_utc
from surefoot.journal.service_tables import workers
from surefoot.journal.tables import RUNNING, runs
from surefoot.service.results import WorkerEntry
from surefoot.service.runs import attempts
from surefoot.service.storage.store import Store, upsert
from surefoot.text.messages import Translatable

State = Literal["running", "draining", "stopped", "lost"]
IS_ACTIVE: ColumnElement[bool] = workers.c.state.in_(("running", "draining"))


class Fleet:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> list[WorkerEntry]:
        """The newest first. Those that have gone are listed for a day."""
        with self._store.database.reading() as connection:
            now = self._store.now(connection)
            going = connection.execute(select(runs.c.id, runs.c.worker).where(runs.c.status == RUNNING)).all()
            rows = connection.execute(select(workers).order_by(workers.c.started_at.desc())).all()
        return [
            WorkerEntry.model_validate(
                {
                    **row._mapping,
                    "state": "lost" if row.state != "stopped" and in_utc(row.expires_at) < now else row.state,
                    "runs": [run.id for run in going if run.worker == row.id],
                }
            )
            for row in rows
        ]

    def join(self, worker: str, slots: int, lease: float) -> None:
        """Also for one that was lost, and has dropped all that it had."""
        with self._store.database.writing() as connection:
            now = self._store.now(connection)
            alive = {"state": "running", "seen_at": now, "expires_at": now + timedelta(seconds=lease)}
            who = {"host": socket.gethostname(), "pid": os.getpid(), "slots": slots}
            upsert(connection, workers.c.id, worker, alive, **who, started_at=now)

    def renew(
        self, worker: str, state: State, lease: float, browser_megabytes: int | None, problem: str | None
    ) -> bool:
        """Renews the lease. False if the others have given the worker up."""
        with self._store.database.writing(exclusive=False) as connection:
            now = self._store.now(connection)
            alive = {"state": state, "seen_at": now, "expires_at": now + timedelta(seconds=lease)}
            renewal = update(workers).where(workers.c.id == worker, IS_ACTIVE)
            return (
                connection.execute(
                    renewal.values(**alive, browser_megabytes=browser_megabytes, problem=problem)
                ).rowcount
                > 0
            )

    def take_over(self) -> set[str]:
        """Gives up the workers whose leases have run out, and queues their runs again. Gives those that take work."""
        database = self._store.database
        is_silent = IS_ACTIVE & (workers.c.expires_at < database.now())
        active = select(workers.c.id).where(IS_ACTIVE)
        orphans = select(runs.c.id, runs.c.worker).where(runs.c.status == RUNNING, runs.c.worker.not_in(active))
        orphans = orphans.where(runs.c.worker.is_not(None))
        with database.reading() as connection:
            is_needed = connection.scalar(select(workers.c.id).where(is_silent)) or connection.execute(orphans).first()
        if is_needed:
            with database.writing() as connection:
                connection.execute(update(workers).where(is_silent).values(state="lost"))
                for run in connection.execute(orphans).all():
                    attempts.requeue(
                        self._store,
                        connection,
                        run.id,
                        Translatable("worker {worker} was lost", worker=run.worker),
                        is_lost=True,
                    )
        with database.reading() as connection:
            return set(connection.scalars(select(workers.c.id).where(workers.c.state == "running")))
