"""What one run writes to the journal."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from sqlalchemy import insert, update

from surefoot.journal.database import Database, storable
from surefoot.journal.locks import Lock
from surefoot.journal.reruns import AlreadySent, Guard
from surefoot.journal.tables import intents, runs
from surefoot.journal.writer import FinishedStep, StepWriter
from surefoot.vocabulary.results import RunResult, StepResult
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.steps import Step

__all__ = ["AlreadySent", "RunRecord"]


class RunRecord:
    """Made by `Journal.begin`. A method that cannot reach the disk raises `Invalid`; `add_step` never does."""

    def __init__(self, database: Database, run: str, secrets: Secrets, guard: Guard | None, alive: Lock) -> None:
        self.id = run
        self.secrets = secrets
        self.last_screenshot: Path | None = None
        """The picture that was kept with the latest step, if one was."""
        self.in_doubt: set[int] = set()
        """This run's unsettled intents."""
        self._finished = False
        self._database, self._guard, self._alive = database, guard, alive
        self._writer = StepWriter(database, run, secrets)

    @property
    def folder(self) -> Path:
        """For the run's downloads, screenshots and trace. Made on first use."""
        folder = self._database.folder(self.id)
        with self._database.explaining():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder

    def check_not_sent(self) -> None:
        """Raises `AlreadySent` if another run of the same name and inputs stands in the way."""
        if self._guard:
            with self._database.reading() as connection:
                self._guard.check(connection, self._database.is_alive)

    def add_step(
        self, step: Step, result: StepResult, *, view: str | None = None, screenshot: Path | None = None
    ) -> None:
        self.last_screenshot = screenshot
        folder = self._database.folder(self.id)
        if screenshot and screenshot.is_relative_to(folder):
            screenshot = screenshot.relative_to(folder)
        picture = screenshot.as_posix() if screenshot else None
        self._writer.add(FinishedStep(step.written(), result, view, picture, datetime.now(UTC)))

    def record_intent(self, number: int, step: str) -> int:
        """Call before an irreversible step is sent. On disk when it returns; raises `AlreadySent`."""
        intent = insert(intents).values(
            run=self.id,
            job=self._guard.job if self._guard else None,
            number=number,
            step=storable(self.secrets.mask(step)),
            recorded_at=datetime.now(UTC),
        )
        with self._database.writing() as connection:
            if self._guard:
                self._guard.check(connection, self._database.is_alive)
            recorded: int = connection.execute(intent.returning(intents.c.id)).scalar_one()
        self.in_doubt.add(recorded)
        return recorded

    def settle_intent(self, intent: int, outcome: Literal["confirmed", "refused", "not_sent"]) -> None:
        """On disk when it returns. Until then the step is in doubt."""
        settled = update(intents).where(intents.c.id == intent).values(outcome=outcome, settled_at=datetime.now(UTC))
        with self._database.writing() as connection:
            connection.execute(settled)
        self.in_doubt.discard(intent)

    def finish(self, result: RunResult) -> None:
        """Writes the remaining steps and the result. Only the first call counts."""
        if self._finished:
            return
        self._finished = True
        stored = self.secrets.mask(result).model_dump(exclude_defaults=True)
        ending = update(runs).where(runs.c.id == self.id).values(status=result.status, result=stored)
        try:
            self._writer.close()
            with self._database.writing() as connection:
                connection.execute(ending.values(ended_at=datetime.now(UTC)))
                if self._guard and result.status == "ok":
                    self._guard.clear_the_way(connection)
        finally:
            self._alive.close()
            self._database.forget_lock(self.id)
