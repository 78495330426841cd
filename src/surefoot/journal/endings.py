"""Endings that a run did not write itself: its process died, or a person settled its doubt or closed it."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Select, delete, func, select, update

from surefoot.journal.database import Database
from surefoot.journal.ownership import write_ending
from surefoot.journal.reruns import IN_DOUBT, run_or_row
from surefoot.journal.tables import RUNNING, intents, is_run_or_its_row, kept_values, runs, steps
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import Failure, RunResult

_MOST_LISTED = 10


def end_dead_runs(database: Database) -> None:
    """Those of the service are left to its workers, which take them over."""
    batches = runs.alias()
    running = select(runs.c.id).outerjoin(batches, batches.c.id == runs.c.batch).where(runs.c.status == RUNNING)
    with database.reading() as connection:
        unfinished = connection.scalars(running.where(runs.c.turn.is_(None), batches.c.turn.is_(None))).all()
    for run in unfinished:
        if not database.is_alive(run):
            with database.writing() as connection:
                # It may have been resumed since.
                if not database.is_alive(run):
                    end_dead_run(database, connection, run)
                    database.forget_lock(run)


def doubts_of(run: str) -> Select[Any]:
    """Those of the run, or of its rows."""
    own = is_run_or_its_row(run)
    return select(intents, runs.c.row).join(runs).where(own, IN_DOUBT).order_by(runs.c.row.nulls_first(), intents.c.id)


def ending_of_dead(connection: Connection, run: str, message: str) -> dict[str, Any]:
    doubt = connection.execute(doubts_of(run)).first()
    is_own = doubt and doubt.run == run
    if doubt:
        of_row = "" if is_own else f" of row {doubt.row}"
        message += f"; step {doubt.number} ({doubt.step}){of_row} may have been sent"
    failure = Failure(reason="interrupted", message=message, step=doubt.number if doubt and is_own else None)
    result = RunResult(status="unknown" if doubt else "failed", run=run, error=failure)
    last_step = select(func.max(steps.c.ended_at)).where(steps.c.run == run).scalar_subquery()
    ended_at = func.coalesce(last_step, runs.c.started_at)
    return {"status": result.status, "result": result.model_dump(exclude_defaults=True), "ended_at": ended_at}


def end_dead_run(database: Database, connection: Connection, run: str) -> None:
    # It may have finished properly since it was seen running.
    if connection.scalar(select(runs.c.status).where(runs.c.id == run).with_for_update()) == RUNNING:
        ending = ending_of_dead(connection, run, "its process died before the run ended")
        write_ending(database, connection, run, ending)


def settle_by_person(
    database: Database, connection: Connection, run: str, row: int | None, outcome: str, step: int | None = None
) -> dict[str, Any]:
    doubts = connection.execute(doubts_of(run)).all()
    matching = [doubt for doubt in doubts if doubt.row == row and step in (None, doubt.number)]
    if not matching:
        rows = ", ".join(str(doubt.row) for doubt in doubts[:_MOST_LISTED] if doubt.row)
        others = f"; the rows in doubt are {rows}{', …' * (len(doubts) > _MOST_LISTED)}" if rows else ""
        if others and row is None:
            raise Invalid(f"run {run} is a batch, so say which row with --row{others}")
        raise Invalid(f"{run_or_row(run, row)} has no step {f'{step} ' if step else ''}in doubt{others}")
    # The agent's own intents, which have no place, follow that of their `do` step.
    if len(several := [doubt for doubt in matching if doubt.place]) > 1:
        listed = "; ".join(
            f"{doubt.number} ({doubt.step}{f', for {about}' if (about := doubt.once_text or doubt.item) else ''})"
            for doubt in several[:_MOST_LISTED]
        )
        raise Invalid(f"{run_or_row(run, row)} has several steps in doubt, so say which with --step: {listed}")
    doubt = matching[0]
    verdict = {"outcome": outcome, "settled_by": "person", "settled_at": datetime.now(UTC)}
    connection.execute(update(intents).where(intents.c.id == doubt.id).values(verdict))
    failure = Failure(reason="interrupted", message="its doubt is settled, and the rest has not run yet")
    for settled in connection.execute(select(runs).where(runs.c.id.in_({run, doubt.run}))).all():
        if settled.status == "unknown" and not connection.execute(doubts_of(settled.id)).first():
            result = (settled.result or {}) | {"status": "failed", "error": failure.model_dump(exclude_defaults=True)}
            write_ending(database, connection, settled.id, {"status": "failed", "result": result})
    return {**doubt._mapping, **verdict}


def close_by_person(database: Database, connection: Connection, run: str) -> None:
    """For a run or batch that has ended. It then holds no run back, and cannot be resumed. Its `once` keys stay."""
    found = connection.execute(select(runs).where(runs.c.id == run)).one()
    if found.status == "ok":
        raise Invalid(f"run {run} has ended ok; there is nothing to close")
    members = select(runs.c.id).where(is_run_or_its_row(run))
    held = update(intents).where(intents.c.run.in_(members), intents.c.cleared_by.is_(None))
    connection.execute(held.values(cleared_by=run))
    # The checkpoints stay, since they tell which cells an unfinished row had used.
    connection.execute(delete(kept_values).where(kept_values.c.run.in_(members)))
    status = "failed" if found.status == "waiting" else found.status
    ending = {"status": status, "result": (found.result or {}) | {"status": status}}
    write_ending(database, connection, run, ending | {"closed_at": found.closed_at or datetime.now(UTC)})
