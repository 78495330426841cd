"""The journal of runs: beginning one, and reading them back."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex
from typing import Any

from sqlalchemy import Connection, RowMapping, func, insert, select, update

from surefoot.journal.database import Database, storable
from surefoot.journal.entries import RunDetails, RunSummary
from surefoot.journal.record import RunRecord
from surefoot.journal.reruns import Guard, job_key, latest_intent
from surefoot.journal.tables import RUNNING, intents, runs, steps
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import Failure, RunResult
from surefoot.vocabulary.secrets import Secrets

_NEWEST_FIRST = select(runs).order_by(runs.c.started_at.desc(), runs.c.id.desc())


class Journal:
    """Any number of threads and processes may share one home. A journal that cannot be used raises `Invalid`."""

    def __init__(self, home: Path) -> None:
        self._database = Database(home)

    def close(self) -> None:
        self._database.close()

    def begin(
        self,
        *,
        name: str | None,
        inputs: Mapping[str, str],
        secrets: Secrets,
        source: str | None = None,
        again: bool = False,
    ) -> RunRecord:
        """`inputs` are the non-secret ones, and `source` is the flow's path. No name means no guard across runs."""
        now = datetime.now(UTC)
        run = f"{now:%Y%m%d-%H%M%S}-{token_hex(4)}"
        beginning = insert(runs).values(
            id=run,
            name=name and storable(secrets.mask(name)),
            source=source and storable(secrets.mask(source)),
            inputs=secrets.mask_values(inputs),
            again=again,
            status=RUNNING,
            started_at=now,
        )
        # Held before the row exists, so that nobody takes the new run for a dead one.
        with self._database.explaining():
            alive = self._database.hold(run)
        try:
            with self._database.writing() as connection:
                connection.execute(beginning)
                job = None if name is None else job_key(name, inputs)
                guard = Guard(run, job, again, latest_intent(connection, job)) if job else None
        except Invalid:
            alive.close()
            self._database.forget_lock(run)
            raise
        return RunRecord(self._database, run, secrets, guard, alive)

    def recent(self, limit: int) -> list[RunSummary]:
        """The newest first."""
        self._end_dead_runs()
        with self._database.reading() as connection:
            rows = connection.execute(_NEWEST_FIRST.limit(limit)).mappings()
            return [RunSummary.model_validate(_flat(row)) for row in rows]

    def details(self, run: str) -> RunDetails:
        """`run` is an id, a part that only one id has, or "last"."""
        self._end_dead_runs()
        with self._database.reading() as connection:
            found = _find(connection, run)
            folder = self._database.folder(found["id"])
            taken, meant = (
                connection.execute(select(table).where(table.c.run == found["id"]).order_by(table.c.id))
                .mappings()
                .all()
                for table in (steps, intents)
            )
        parts = {
            "folder": folder if folder.is_dir() else None,
            "steps": [dict(row, screenshot=row["screenshot"] and folder / row["screenshot"]) for row in taken],
            "intents": [dict(row, outcome=row["outcome"] or "in_doubt") for row in meant],
        }
        return RunDetails.model_validate(_flat(found) | parts)

    def _end_dead_runs(self) -> None:
        with self._database.reading() as connection:
            unfinished = connection.scalars(select(runs.c.id).where(runs.c.status == RUNNING)).all()
        for run in unfinished:
            if not self._database.is_alive(run):
                with self._database.writing() as connection:
                    _end_dead_run(connection, run)
                self._database.forget_lock(run)


def _flat(row: RowMapping) -> dict[str, Any]:
    return {**(row["result"] or {}), **row, "run": row["id"]}


def _find(connection: Connection, run: str) -> RowMapping:
    if run == "last":
        query = _NEWEST_FIRST.limit(1)
    else:
        query = _NEWEST_FIRST.where(runs.c.id.contains(storable(run), autoescape=True)).limit(2)
    found = connection.execute(query).mappings().all()
    if not found:
        raise Invalid(
            "nothing has run yet" if run == "last" else f'there is no run "{run}"; `surefoot runs` lists them'
        )
    if len(found) > 1:
        raise Invalid(f'"{run}" is part of several runs, such as {found[0]["id"]} and {found[1]["id"]}')
    return found[0]


def _end_dead_run(connection: Connection, run: str) -> None:
    doubt = connection.execute(select(intents).where(intents.c.run == run, intents.c.outcome.is_(None))).first()
    message = "its process died before the run ended"
    if doubt:
        message += f"; step {doubt.number} ({doubt.step}) may have been sent"
    failure = Failure(reason="interrupted", message=message, step=doubt.number if doubt else None)
    result = RunResult(status="unknown" if doubt else "failed", run=run, error=failure)
    last_step = select(func.max(steps.c.ended_at)).where(steps.c.run == run).scalar_subquery()
    connection.execute(
        update(runs)
        # It may have finished properly since it was seen running.
        .where(runs.c.id == run, runs.c.status == RUNNING)
        .values(
            status=result.status,
            result=result.model_dump(exclude_defaults=True),
            ended_at=func.coalesce(last_step, runs.c.started_at),
        )
    )
