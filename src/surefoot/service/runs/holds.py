"""Runs that keep a schedule from going on. Each goes to the inbox, until it is resumed or closed."""

from typing import Any

from sqlalchemy import Connection, Row, select

from surefoot.journal.endings import doubts_of
from surefoot.journal.reruns import MAY_BE_SENT, AlreadySent, RerunGuard
from surefoot.journal.service_tables import inbox
from surefoot.journal.tables import QUEUED, RUNNING, intents, is_run_or_its_row, runs
from surefoot.service.storage import inbox_items
from surefoot.service.storage.store import Store
from surefoot.text.messages import Translatable, joined

HOLDS_RERUNS = MAY_BE_SENT & intents.c.job.is_not(None) & intents.c.cleared_by.is_(None)
"""For an intent whose run has not ended ok."""


def holding_step(connection: Connection, run: str) -> str | None:
    """A write of the run, or of its rows, that no `once` key protects."""
    sent = select(intents.c.step).join(runs).where(is_run_or_its_row(run), HOLDS_RERUNS)
    step: str | None = connection.scalar(sent.limit(1))
    return step


def blocking_run(connection: Connection, state: Row[Any]) -> str | None:
    """The other run that holds this one back."""
    try:
        if state.job and state.reason == "blocked":
            guard = RerunGuard(state.id, state.job, state.again, state.known, state.started_at)
            guard.check(connection, is_alive=lambda _: False)
    except AlreadySent as refusal:
        return refusal.holder
    return None


def ask_to_release(store: Store, connection: Connection, run: str, schedule: str) -> None:
    """Unless the run is going, or waits in the inbox for something else."""
    is_asked = select(inbox.c.id).where(
        inbox.c.run == run, inbox.c.state == inbox_items.OPEN, inbox.c.kind != "unknown"
    )
    found = connection.execute(select(runs).where(runs.c.id == run)).one()
    is_in_doubt = found.turn and connection.execute(doubts_of(run)).first()
    if found.status in (QUEUED, RUNNING) or is_in_doubt or connection.scalar(is_asked.limit(1)):
        return
    lines = [
        Translatable('The schedule "{name}" is held, since starting afresh would repeat what was sent.', name=schedule),
        Translatable("Resume this run to finish its work, or close it to give up the rest."),
    ]
    if error := (found.result or {}).get("error"):
        lines.append(Translatable("Cause: {cause}", cause=" ".join(error["message"].split())))
    inbox_items.add(store, connection, run, None, "held", joined(lines, "\n"), None)


def release_overridden(connection: Connection, state: Row[Any]) -> None:
    """For a run that ended ok: the runs that it was told to disregard hold nothing now."""
    asking = select(runs.c.id).join(inbox).where(inbox.c.kind == "held", inbox.c.state == inbox_items.OPEN)
    for run in connection.scalars(asking.where(runs.c.job == state.job, runs.c.chain_run.is_(None))).all():
        if not holding_step(connection, run):
            inbox_items.close(connection, run, inbox.c.kind == "held")
