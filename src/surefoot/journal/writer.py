"""Writes a run's steps on a thread of its own, so that no step waits for the disk."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, insert, select, update

from surefoot.journal.database import Database, storable
from surefoot.journal.ownership import RunOwnership
from surefoot.journal.tables import intents, runs, steps
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import StepResult
from surefoot.vocabulary.secrets import Secrets


@dataclass(frozen=True)
class FinishedStep:
    arguments: dict[str, Any]
    result: StepResult
    view: str | None
    screenshot: str | None
    ended_at: datetime
    place: str | None
    position: int | None


class StepWriter:
    def __init__(self, database: Database, run: str, secrets: Secrets, ownership: RunOwnership) -> None:
        self._database, self._run, self._secrets, self._ownership = database, run, secrets, ownership
        self._secrets_seen = len(secrets.values)
        self._waiting: list[FinishedStep] = []
        self._wake = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._work, name="surefoot-journal", daemon=True)
        self._thread.start()

    def add(self, step: FinishedStep) -> None:
        self._waiting.append(step)
        self._wake.set()

    def close(self) -> None:
        """Raises `Invalid` if some steps cannot be written."""
        self._stopping = True
        self._wake.set()
        self._thread.join()
        self._write()

    def _work(self) -> None:
        while not self._stopping:
            self._wake.wait()
            self._wake.clear()
            # The steps stay waiting, and `close` reports the fault if it lasts.
            with suppress(Invalid):
                self._write()

    def _write(self) -> None:
        batch, secrets_now = list(self._waiting), len(self._secrets.values)
        if not batch and secrets_now == self._secrets_seen:
            return
        rows = [
            {"run": self._run, "number": step.result.number, "screenshot": step.screenshot, "ended_at": step.ended_at}
            | {"place": step.place, "position": step.position}
            | self._masked(step.arguments, step.result, step.view)
            for step in batch
        ]
        with self._database.writing(exclusive=False) as connection:
            self._ownership.check(connection)
            if secrets_now != self._secrets_seen:
                self._mask_earlier_rows(connection)
            if rows:
                connection.execute(insert(steps), rows)
        del self._waiting[: len(batch)]
        self._secrets_seen = secrets_now

    def _masked(self, arguments: Mapping[str, Any], result: StepResult, view: str | None) -> dict[str, Any]:
        return {
            "arguments": self._secrets.mask_values(arguments),
            "result": self._secrets.mask(result).model_dump(exclude_defaults=True),
            "view": view and storable(self._secrets.mask(view)),
        }

    def _mask_earlier_rows(self, connection: Connection) -> None:
        """Text becomes a secret when it is typed as a password, and may have been stored before that."""
        for row in connection.execute(select(steps).where(steps.c.run == self._run)).all():
            masked = self._masked(row.arguments, StepResult.model_validate(row.result), row.view)
            connection.execute(update(steps).where(steps.c.id == row.id).values(masked))
        for row in connection.execute(select(intents).where(intents.c.run == self._run)).all():
            connection.execute(update(intents).where(intents.c.id == row.id).values(step=self._secrets.mask(row.step)))
        inputs = connection.execute(select(runs.c.inputs).where(runs.c.id == self._run)).scalar_one()
        connection.execute(update(runs).where(runs.c.id == self._run).values(inputs=self._secrets.mask_values(inputs)))
