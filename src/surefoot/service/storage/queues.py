"""The service's queues, which are DBOS's and share the journal's database, so that one transaction can change both."""

import math
from collections.abc import Callable
from typing import Any

from dbos import DBOS, DBOSClient, DBOSConfig, DBOSPortableJSONSerializer, EnqueueOptions
from sqlalchemy import Connection, Engine, create_engine, event

from surefoot.journal.database import WAIT_SECONDS, Database

# The names are stored.
RUNS, MAINTENANCE, ALERTS = "runs", "chores", "alerts"
PICK_UP, ADMIT, TICK, ADVANCE, ALERT = "pick_up", "admit", "tick", "advance", "alert"
"""The workflows. Their names and arguments are stored, so they are part of the format that `_VERSION` names."""

_APPLICATION, _VERSION = "surefoot", "1"
_URGENT, _USUAL = 1, 2
_POLL_SECONDS = 0.2
_ADMITTED_AHEAD = 4


class Queues:
    def __init__(self, database: Database) -> None:
        self.on_enqueue: Callable[[str], None] = lambda _: None
        """Lets a worker in this process look at that queue at once."""
        self._database = database
        with database.translating_errors():
            DBOS.migrate(database.engine.url.render_as_string(hide_password=False))
            self._engine = _engine_for(database)
            self.client = DBOSClient(
                system_database_engine=self._engine,
                serializer=DBOSPortableJSONSerializer(),
                application_name=_APPLICATION,
                retry_connection_errors=False,
            )
            # A pick-up lasts until its worker has room for another run, so each can have its own number of slots.
            self.client.register_queue(RUNS, worker_concurrency=1, polling_interval_sec=_POLL_SECONDS)
            self.client.register_queue(MAINTENANCE, worker_concurrency=4, polling_interval_sec=0.5)
            self.client.register_queue(ALERTS, worker_concurrency=4)

    def close(self) -> None:
        self.client.destroy()
        self._engine.dispose()

    def config(self, worker: str) -> DBOSConfig:
        return {
            "name": _APPLICATION,
            "application_version": _VERSION,
            "executor_id": worker,
            "system_database_engine": self._engine,
            "system_database_url": self._engine.url.render_as_string(hide_password=True),
            "serializer": DBOSPortableJSONSerializer(),
            "run_migrations": False,
            "use_listen_notify": False,
            "enable_otlp": False,
            "log_level": "ERROR",
            "scheduler_polling_interval_sec": 2,
        }

    def add(
        self, connection: Connection, queue: str, workflow: str, *arguments: Any, delay: float = 0, urgent: bool = False
    ) -> None:
        """It is queued if and when this transaction commits."""
        options: EnqueueOptions = {"queue_name": queue, "workflow_name": workflow, "app_version": _VERSION}
        options["priority"] = _URGENT if urgent else _USUAL
        if delay:
            options["delay_seconds"] = delay
        self.client.enqueue_in_transaction(connection, options, *arguments)
        self.on_enqueue(queue)

    def limit(self, host: str, concurrency: int | None, spacing: float | None) -> None:
        """Sets up the queue of a site. Not inside a transaction, for which SQLite would wait."""
        burst = math.ceil(1 / spacing) if spacing else 0
        with self._database.translating_errors():
            self.client.register_queue(
                queue_of(host),
                global_concurrency=concurrency or max(burst, _ADMITTED_AHEAD),
                limiter={"limit": burst, "period": burst * spacing} if spacing else None,
                polling_interval_sec=_POLL_SECONDS,
            )


def queue_of(host: str) -> str:
    return f"site {host}"


def _engine_for(database: Database) -> Engine:
    """Not the journal's own, whose transactions must say how they begin."""
    url = database.engine.url
    if url.get_backend_name() == "sqlite":
        connecting = {"timeout": WAIT_SECONDS, "isolation_level": "IMMEDIATE"}
        engine = create_engine(url, connect_args=connecting, max_overflow=-1)
        setting = "PRAGMA foreign_keys = ON"
    else:
        from surefoot.journal.postgres import FROZEN_SECONDS, connecting_to

        engine = create_engine(url, connect_args=connecting_to(url), pool_pre_ping=True, max_overflow=-1)
        setting = f"SET idle_in_transaction_session_timeout = '{FROZEN_SECONDS}s'"

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute(setting)
        connection.commit()

    return engine
