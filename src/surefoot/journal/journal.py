"""The journal of runs: beginning one, going on with one, and reading them back."""

import copy
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex
from typing import Any, Literal, Self

from sqlalchemy import Connection, RowMapping, insert, select, update

from surefoot.journal.advice import to_close
from surefoot.journal.checkpoints import StoredCheckpoint, read_checkpoints
from surefoot.journal.database import Database, storable
from surefoot.journal.endings import close_by_person, end_dead_runs, settle_by_person
from surefoot.journal.entries import IntentEntry, Origin, RowEntry, RunHistory, RunSummary
from surefoot.journal.ownership import RunLease, RunOwnership, write_ending
from surefoot.journal.record import RunRecord
from surefoot.journal.reruns import IN_DOUBT, MAY_BE_SENT, RerunGuard, job_key, latest_intent
from surefoot.journal.tables import QUEUED, RUNNING, intents, is_run_or_its_row, model_calls, runs, steps
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.secrets import Secrets

_NEWEST_FIRST = select(runs).order_by(runs.c.started_at.desc(), runs.c.id.desc())
_WHOLE_RUNS = _NEWEST_FIRST.where(runs.c.batch.is_(None))


@dataclass(frozen=True)
class RowOf:
    """Makes a run a row of a batch."""

    batch: str
    row: int
    secret_cells: str | None = None
    compared: int = 0
    """The batch has compared the row with what other batches sent, up to this intent."""


class Journal:
    """Any number of threads and processes may share one home. A journal that cannot be used raises `Invalid`."""

    def __init__(self, home: Path, url: str | None = None) -> None:
        self.database = open_database(home, url)
        self._lease: RunLease | None = None

    def for_lease(self, lease: RunLease) -> Self:
        """For a worker: what begins or goes on here is the leased run, or one of its rows."""
        leased = copy.copy(self)
        leased._lease = lease
        return leased

    def close(self) -> None:
        self.database.close()

    def begin(
        self,
        *,
        name: str | None,
        inputs: Mapping[str, str],
        secrets: Secrets,
        source: str | None = None,
        again: bool = False,
        recipe: Mapping[str, Any] | None = None,
        row_of: RowOf | None = None,
    ) -> RunRecord:
        """`inputs` are the non-secret ones, and `source` is the flow's path. No name means no guard across runs."""
        now = datetime.now(UTC)
        batch, row = (row_of.batch, row_of.row) if row_of else (None, None)
        run = f"{batch}.{row}" if batch else self._lease.run if self._lease else new_id()
        is_queued = self._lease is not None and not batch
        beginning = (update(runs).where(runs.c.id == run) if is_queued else insert(runs)).values(
            id=run,
            source=source and storable(secrets.mask(source)),
            again=again,
            status=RUNNING,
            started_at=now,
            changed_at=self.database.now(),
            batch=batch,
            row=row,
            recipe=recipe,
            secret_cells=row_of and row_of.secret_cells,
            **_identity(name, inputs, secrets),
        )

        def write(connection: Connection) -> None:
            is_fixed = batch or (self._lease and self._lease.counts_from_submission)
            known = connection.scalar(select(runs.c.known).where(runs.c.id == (batch or run))) if is_fixed else None
            connection.execute(beginning.values(known=latest_intent(connection) if known is None else known))

        return self._open(run, secrets, write, row_of)

    def reopen(
        self,
        run: str,
        *,
        name: str,
        inputs: Mapping[str, str],
        secrets: Secrets,
        recipe: Mapping[str, Any] | None = None,
        row_of: RowOf | None = None,
        is_correction: bool = False,
    ) -> RunRecord:
        """Goes on with a run that has ended. One that has sent something may have other inputs only if `is_correction`.

        That says that nothing which it sent depended on them.
        """
        ending: dict[str, Any] = {}
        identity = _identity(name, inputs, secrets)

        def write(connection: Connection) -> None:
            found = _find(connection, run)
            if found["status"] == "ok" and not (found["recipe"] or {}).get("each"):
                raise Invalid(f"run {run} has ended ok; there is nothing to resume")
            if found["closed_at"]:
                raise Invalid(f"run {run} was closed; start a new run")
            is_same = found["job"] == identity["job"] or (is_correction and found["name"] == identity["name"])
            if not is_same and _has_sent(connection, run):
                advice = f"give the earlier ones, or {to_close()}"
                raise Invalid(f"run {run} sent a write under another name or other inputs than it has now; {advice}")
            ending.update({key: found[key] for key in ("status", "result", "ended_at")})
            going = {"status": RUNNING, "result": None, "ended_at": None, **identity}
            going |= {"recipe": recipe} if recipe else {}
            going |= {"secret_cells": row_of.secret_cells} if row_of else {}
            write_ending(self.database, connection, run, going)

        record = self._open(run, secrets, write, row_of)
        with self.database.reading() as connection:
            record.resume(connection, None if ending["status"] == RUNNING and self._lease else ending)
        return record

    def _open(self, run: str, secrets: Secrets, write: Callable[[Connection], None], row_of: RowOf | None) -> RunRecord:
        # Held before the row says "running", so that nobody takes the run for a dead one.
        ownership = self._lease or RunOwnership(self.database, run, self.database.lock_run(run))
        try:
            with self.database.writing() as connection:
                if self._lease:
                    self._lease.check(connection)
                write(connection)
                found = connection.execute(select(runs).where(runs.c.id == run)).one()
                began = connection.execute(
                    select(runs.c.started_at).where(runs.c.id == (found.batch or run))
                ).scalar_one()
        except Invalid:
            ownership.release()
            raise
        compared = row_of.compared if row_of else 0
        guard = (
            RerunGuard(run, found.job, found.again, found.known, began, found.batch, compared) if found.job else None
        )
        return RunRecord(self.database, run, secrets, guard, ownership)

    def recent(self, limit: int) -> list[RunSummary]:
        """The newest first, without the rows of batches."""
        end_dead_runs(self.database)
        with self.database.reading() as connection:
            rows = connection.execute(_WHOLE_RUNS.limit(limit)).mappings()
            return [RunSummary.model_validate(_flat(row)) for row in rows]

    def origin(self, run: str) -> Origin:
        """How a run was started. `run` is as for `details`."""
        end_dead_runs(self.database)
        with self.database.reading() as connection:
            return Origin.model_validate(_flat(_find_started(connection, run)))

    def rows(self, batch: str) -> Iterator[RowEntry]:
        """Those that have begun, in order."""
        with self.database.reading() as connection:
            yield from _rows(connection, batch)

    def details(self, run: str) -> RunHistory:
        """`run` is an id, a part that only one id has, or "last"."""
        end_dead_runs(self.database)
        with self.database.reading() as connection:
            found = _find(connection, run)
            folder = self.database.folder(found["id"])
            step_rows, intent_rows, call_rows = (
                connection.execute(select(table).where(table.c.run == found["id"]).order_by(table.c.id))
                .mappings()
                .all()
                for table in (steps, intents, model_calls)
            )
            rows = list(_rows(connection, found["id"]))
        parts = {
            "folder": folder if folder.is_dir() else None,
            "steps": [dict(row, screenshot=row["screenshot"] and folder / row["screenshot"]) for row in step_rows],
            "intents": [dict(row, outcome=row["outcome"] or "in_doubt") for row in intent_rows],
            "model_calls": call_rows,
            "rows": rows,
        }
        return RunHistory.model_validate(_flat(found) | parts)

    def inputs_of(self, run: str) -> dict[str, str]:
        with self.database.reading() as connection:
            return dict(_find(connection, run)["inputs"])

    def checkpoints(self, run: str) -> list[StoredCheckpoint]:
        """Without their values."""
        with self.database.reading() as connection:
            return read_checkpoints(connection, run)

    def settle(
        self, run: str, row: int | None, outcome: Literal["confirmed", "not_sent"], step: int | None = None
    ) -> tuple[str, IntentEntry]:
        """A person's word on a step that is in doubt. Gives the run to resume, and that step."""
        end_dead_runs(self.database)
        with self.database.writing() as connection:
            whole, own_row = self._ended(connection, run)
            intent = settle_by_person(self.database, connection, whole, row or own_row, outcome, step)
        return whole, IntentEntry.model_validate(intent)

    def close_run(self, run: str) -> list[str]:
        """Gives the run up, so that it holds no other back. Gives its id, and then those of its rows."""
        end_dead_runs(self.database)
        with self.database.writing() as connection:
            whole, row = self._ended(connection, run)
            if row:
                raise Invalid(f"that is a row; close its batch {whole}, or resume that with --skip-row {row}")
            close_by_person(self.database, connection, whole)
            return [whole, *connection.scalars(select(runs.c.id).where(runs.c.batch == whole))]

    def _ended(self, connection: Connection, run: str) -> tuple[str, int | None]:
        """The run or batch that is meant, and the row if one is."""
        found = _find_started(connection, run)
        whole = found["batch"] or found["id"]
        is_going = select(runs.c.turn).where(runs.c.id == whole, runs.c.status.in_((QUEUED, RUNNING)))
        if connection.scalar(is_going) or self.database.is_alive(whole):
            raise Invalid(f"run {whole} is still going, and could yet deliver a step; end its process first")
        return whole, found["row"]


def open_database(home: Path, url: str | None = None, *, as_found: bool = False) -> Database:
    """PostgreSQL if `url` or else SUREFOOT_DATABASE names one, and otherwise SQLite in the home.

    `as_found` leaves it empty, or in an older format.
    """
    database: Database
    if url := url or os.environ.get("SUREFOOT_DATABASE"):
        from surefoot.journal.postgres import Postgres

        database = Postgres(home.absolute(), url)
    else:
        from surefoot.journal.sqlite import Sqlite

        database = Sqlite(home.absolute())
    try:
        if not as_found:
            database.prepare()
    except Invalid:
        database.close()
        raise
    return database


def new_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{token_hex(4)}"


def _identity(name: str | None, inputs: Mapping[str, str], secrets: Secrets) -> dict[str, Any]:
    return {
        "name": name and storable(secrets.mask(name)),
        "inputs": secrets.mask_values(inputs),
        "job": None if name is None else job_key(name, inputs),
    }


def _has_sent(connection: Connection, run: str) -> bool:
    return connection.scalar(select(intents.c.id).where(intents.c.run == run, MAY_BE_SENT)) is not None


def _flat(row: RowMapping) -> dict[str, Any]:
    return {**(row["result"] or {}), **row, "run": row["id"]}


def _rows(connection: Connection, batch: str) -> Iterator[RowEntry]:
    sent = select(intents.c.id).where(intents.c.run == runs.c.id, MAY_BE_SENT)
    keyless = sent.where(intents.c.job.is_not(None))
    query = select(runs, sent.exists().label("has_sent"), keyless.exists().label("has_sent_without_key"))
    query = query.add_columns(sent.where(IN_DOUBT).exists().label("is_in_doubt"))
    for row in connection.execute(query.where(runs.c.batch == batch).order_by(runs.c.row)).mappings():
        yield RowEntry.model_validate(_flat(row) | ({} if row["status"] == "skipped" else {"notes": ()}))


def _find_started(connection: Connection, run: str) -> RowMapping:
    """Here "last" passes over runs that were held back at their start, for the one that held them."""
    for found in connection.execute(_WHOLE_RUNS.limit(50)).mappings().all() if run == "last" else ():
        error = (found["result"] or {}).get("error") or {}
        own = select(runs.c.id).where(is_run_or_its_row(found["id"]))
        traces = (select(table.c.id).where(table.c.run.in_(own)).limit(1) for table in (steps, intents))
        if error.get("reason") != "blocked" or any(connection.scalar(trace) for trace in traces):
            return found
    return _find(connection, run)


def _find(connection: Connection, run: str) -> RowMapping:
    if run == "last":
        found = connection.execute(_WHOLE_RUNS.limit(1)).mappings().all()
    else:
        part, dot, row = storable(run).partition(".")
        query = _WHOLE_RUNS.where(runs.c.id.contains(part, autoescape=True)).limit(2)
        found = connection.execute(select(runs).where(runs.c.id == storable(run))).mappings().all()
        if not found and len(found := connection.execute(query).mappings().all()) == 1 and dot:
            found = connection.execute(select(runs).where(runs.c.id == f"{found[0]['id']}.{row}")).mappings().all()
    if not found:
        raise Invalid(
            "nothing has run yet" if run == "last" else f'there is no run "{run}"; `surefoot runs` lists them'
        )
    if len(found) > 1:
        raise Invalid(f'"{run}" is part of several runs, such as {found[0]["id"]} and {found[1]["id"]}')
    return found[0]
