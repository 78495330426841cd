"""What one run writes to the journal."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import Connection, func, insert, or_, select, update

from surefoot.journal.checkpoints import (
    StoredCheckpoint,
    drop_checkpoints,
    read_checkpoints,
    read_values,
    write_checkpoint,
    write_values,
)
from surefoot.journal.claims import Claim, OnceKey
from surefoot.journal.database import Database, storable
from surefoot.journal.ownership import RunOwnership
from surefoot.journal.positions import ResumedPositions
from surefoot.journal.reruns import IN_DOUBT, MAY_BE_SENT, AlreadySent, RerunGuard
from surefoot.journal.tables import intents, model_calls, steps
from surefoot.journal.write_hold import read_hold
from surefoot.journal.writer import FinishedStep, StepWriter
from surefoot.vocabulary.model_calls import ModelCall
from surefoot.vocabulary.results import RunResult, StepResult
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.steps import Step

__all__ = ["AlreadySent", "RunRecord"]

Outcome = Literal["confirmed", "refused", "not_sent"]

# Masking "yes" or "2" would garble the rest of the journal.
_SHORTEST_WITHHELD = 4


class RunRecord:
    """Made by the `Journal`. A method that cannot reach the disk raises `Invalid`; `add_step` never does."""

    def __init__(
        self, database: Database, run: str, secrets: Secrets, guard: RerunGuard | None, ownership: RunOwnership
    ) -> None:
        self.id = run
        self.secrets = secrets
        self.last_step = 0
        """The number of the latest step that has ended."""
        self.last_screenshot: Path | None = None
        """The picture that was kept with the latest step, if one was."""
        self.in_doubt: dict[int, str] = {}
        """This run's unsettled intents, and the step of each."""
        self.model_calls = 0
        self._finished = False
        self._answers = Secrets()
        self._latest_intent = 0
        self._staged: dict[str, Any] = {}
        self._positions: ResumedPositions | None = None
        self._written_values: set[str] = set()
        self._earlier_ending: dict[str, Any] | None = None
        self._database, self._guard, self._ownership = database, guard, ownership
        self._writer = StepWriter(database, run, secrets, ownership)

    def resume(self, connection: Connection, ending: dict[str, Any] | None) -> None:
        """For a run that goes on. It gets its `ending` back if nothing can be run."""
        self._earlier_ending = ending
        # A process that was killed may have written an intent and not its step.
        numbers = (select(func.max(table.c.number)).where(table.c.run == self.id) for table in (steps, intents))
        self.last_step = max(connection.scalar(query) or 0 for query in numbers)
        self._positions = ResumedPositions(connection, self.id)
        doubts = connection.execute(select(intents).where(intents.c.run == self.id, IN_DOUBT))
        self.in_doubt = {intent.id: intent.step for intent in doubts}

    @property
    def folder(self) -> Path:
        """For the run's downloads, screenshots and trace. Made on first use."""
        folder = self._database.folder(self.id)
        with self._database.translating_errors():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder

    def check_not_sent(self) -> None:
        """Raises `AlreadySent` if another run of the same name and inputs blocks this one."""
        if self._guard:
            with self._database.reading() as connection:
                self._guard.check(connection, self._database.is_alive)

    def check_unclaimed(self, once: OnceKey, place: str | None = None, step: str = "") -> None:
        """Raises `KeyUsed` if another run has used the key, or this one at that place or with those words."""
        with self._database.reading() as connection:
            once.check(connection, self.id, place, storable(self.secrets.mask(step)))

    def count_sent(self, mark: str | None = None) -> int:
        """How many steps this run has sent or may have; with a mark or a place, only of that."""
        sent = select(func.count()).where(intents.c.run == self.id, MAY_BE_SENT)
        queries = [sent.where(column == mark) for column in (intents.c.mark, intents.c.place)] if mark else [sent]
        with self._database.reading() as connection:
            return sum(connection.scalar(query) or 0 for query in queries)

    def sent_places(self) -> dict[str, bool]:
        """The steps that this run has written with or may have, and whether each always had a `once` key."""
        is_write = or_(intents.c.job.is_not(None), intents.c.once.is_not(None)) & intents.c.place.is_not(None)
        query = select(intents.c.place, func.count(intents.c.job)).where(
            intents.c.run == self.id, MAY_BE_SENT, is_write
        )
        with self._database.reading() as connection:
            return {place: not keyless for place, keyless in connection.execute(query.group_by(intents.c.place))}

    def places_in_doubt(self) -> dict[int, str | None]:
        """The step of the flow that each unsettled intent is for, in order. An agent's own have none."""
        doubts = select(intents.c.id, intents.c.place).where(intents.c.run == self.id, IN_DOUBT).order_by(intents.c.id)
        with self._database.reading() as connection:
            return {doubt.id: doubt.place for doubt in connection.execute(doubts)}

    def withhold(self, answer: str) -> None:
        """Keeps a person's answer out of the stored steps and model calls. Unlike a secret, a model may see it."""
        if len(answer.strip()) >= _SHORTEST_WITHHELD:
            self._answers.add(answer)

    def add_step(
        self,
        step: Step | dict[str, Any],
        result: StepResult,
        *,
        view: str | None = None,
        screenshot: Path | None = None,
        place: str | None = None,
    ) -> None:
        """`place` is the same whenever the run comes to this step of its flow again."""
        position = self._positions.of(result.number, place) if self._positions else None
        self.last_step, self.last_screenshot = max(self.last_step, result.number), screenshot
        folder = self._database.folder(self.id)
        if screenshot and screenshot.is_relative_to(folder):
            screenshot = screenshot.relative_to(folder)
        picture = screenshot.as_posix() if screenshot else None
        arguments = step if isinstance(step, dict) else step.written()
        arguments, (result, view) = self._answers.mask_values(arguments), self._answers.mask((result, view))
        self._writer.add(FinishedStep(arguments, result, view, picture, datetime.now(UTC), place, position))

    def add_model_call(self, call: ModelCall) -> None:
        """It is filed under the step that is running, or else the next."""
        self.model_calls += 1
        fields = {
            name: storable(value) if isinstance(value, str) else value
            for name, value in self._answers.mask(self.secrets.mask(call))
            if name in model_calls.c
        }
        row = insert(model_calls).values(run=self.id, step=self.last_step + 1, ended_at=datetime.now(UTC), **fields)
        with self._writing(exclusive=False) as connection:
            connection.execute(row)

    def record_intent(self, number: int, step: str, claim: Claim | None = None) -> int:
        """Call before an irreversible step is sent. On disk when it returns; raises `AlreadySent`."""
        guard = self._guard if claim is None or claim.guards_reruns else None
        step = storable(self.secrets.mask(step))
        intent = insert(intents).values(
            run=self.id,
            job=guard.job if guard and not (claim and claim.once) else None,
            number=number,
            step=step,
            recorded_at=datetime.now(UTC),
        )
        with self._writing() as connection:
            self._ownership.check_may_send(connection)
            if hold := read_hold(connection):
                raise AlreadySent(str(hold), is_in_doubt=False)
            if guard:
                guard.check(connection, self._database.is_alive, self._latest_intent)
            if claim:
                claim.check(connection, self.id, step)
                intent = intent.values(place=claim.place, mark=claim.mark, item=claim.item and storable(claim.item))
            if claim and (once := claim.once):
                text, site = self.secrets.mask(once.key), self.secrets.mask(once.site)
                intent = intent.values(
                    once=once.stored, once_text=storable(text), site=site if site == once.site else None
                )
            recorded: int = connection.execute(intent.returning(intents.c.id)).scalar_one()
            written = self._write_progress(connection, claim.checkpoint if claim else None, recorded)
        self._mark_written(written)
        self._latest_intent = recorded if guard else self._latest_intent
        self.in_doubt[recorded] = step
        return recorded

    def settle_intent(self, intent: int, outcome: Outcome, *, by: Literal["verify"] | None = None) -> None:
        """On disk when it returns. Until then the step is in doubt."""
        settled = update(intents).where(intents.c.id == intent)
        with self._writing(exclusive=False) as connection:
            connection.execute(settled.values(outcome=outcome, settled_by=by, settled_at=datetime.now(UTC)))
        self.in_doubt.pop(intent, None)

    def stage_values(self, values: Mapping[str, Any]) -> None:
        """They are written with the next intent or checkpoint, and replace those of the same keys."""
        self._staged.update(values)

    def keep_checkpoint(self, checkpoint: StoredCheckpoint | None) -> None:
        """With none, only the staged values are written."""
        with self._writing(exclusive=False) as connection:
            written = self._write_progress(connection, checkpoint, None)
        self._mark_written(written)

    def checkpoints(self) -> tuple[list[StoredCheckpoint], dict[str, Any]]:
        """The latest of each unit, oldest first, and all of the run's values."""
        with self._database.reading() as connection:
            return read_checkpoints(connection, self.id), read_values(connection, self.id)

    def _write_progress(
        self, connection: Connection, checkpoint: StoredCheckpoint | None, intent: int | None
    ) -> list[str]:
        named = checkpoint.values if checkpoint else {}
        values = {key: value for key, value in named.items() if key not in self._written_values} | self._staged
        write_values(connection, self.id, values)
        if checkpoint:
            write_checkpoint(connection, self.id, checkpoint, intent)
        return list(values)

    def _mark_written(self, keys: list[str]) -> None:
        """Only once the transaction has committed."""
        self._written_values.update(keys)
        self._staged = {}

    def finish(self, result: RunResult, *, is_skipped: bool = False, is_dry_run: bool = False) -> None:
        """Writes the remaining steps and the result. Only the first call counts."""
        if self._finished:
            return
        self._finished = True
        stored = self.secrets.mask(result).model_dump(exclude_defaults=True, exclude={"rows"})
        ending = {"status": "skipped" if is_skipped else result.status, "result": stored, "ended_at": datetime.now(UTC)}
        if result.status == "invalid" and self._earlier_ending:
            ending = self._earlier_ending
        try:
            self._writer.close()
            with self._writing() as connection:
                self._ownership.end(connection, self.id, ending)
                if result.status == "ok" and not is_skipped:
                    drop_checkpoints(connection, self.id)
                    if self._guard and not is_dry_run:
                        self._guard.clear_overridden(connection)
        finally:
            self._ownership.release()

    @contextmanager
    def _writing(self, *, exclusive: bool = True) -> Iterator[Connection]:
        with self._database.writing(exclusive=exclusive) as connection:
            self._ownership.check(connection)
            yield connection
