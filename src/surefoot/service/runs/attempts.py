"""The life of a run in the service. Each time that it is queued is an attempt, whose number is `runs.turn`.

DBOS may deliver an attempt twice, or to a worker that then freezes; a delivery of any but the latest does nothing.
All of these functions need a transaction that is exclusive.
"""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from pydantic import Field
from sqlalchemy import Connection, Row, select, update

from surefoot.data.options import TableOptions
from surefoot.flows.batch.numbering import DONE
from surefoot.journal.endings import doubts_of, end_dead_run, ending_of_dead
from surefoot.journal.ownership import write_ending
from surefoot.journal.service_tables import inbox, submissions
from surefoot.journal.tables import QUEUED, RUNNING, runs
from surefoot.service.runs import alerts, holds
from surefoot.service.storage import inbox_items
from surefoot.service.storage.queues import ADMIT, ADVANCE, MAINTENANCE, PICK_UP, RUNS, queue_of
from surefoot.service.storage.store import Event, Store
from surefoot.text.messages import Translatable

CANCELLED = "it was cancelled"
_MOST_WORKERS_LOST = 3
_LONGEST_BACKOFF = 3600
# Another try cannot fix a wrong input, a refusal by the site or the policy, or the need for a person.
_TRANSIENT = ("not_found", "hidden", "covered", "disabled", "unexpected", "navigation", "timeout", "crashed", "model")


class SubmissionOptions(TableOptions):
    """What is stored in clear of a request."""

    version: int = 1
    settings: dict[str, Any]
    retries: int
    backoff: float
    notifies: bool
    hosts: dict[str, float | None]
    gates: tuple[str, ...]
    rows_name: str | None
    concurrency: int
    group_by: tuple[str, ...] = ()
    skip_sent: bool = False
    skip_rows: tuple[int, ...] = ()
    columns: dict[str, str] = Field(default={})
    """For each input that the rows give, its header."""
    lines: dict[int, int] = Field(default={})
    """Where each row is in the file, by its number. It has those that never began too."""
    given: tuple[str, ...] | None = None
    """The inputs that the request gave, as opposed to defaults."""
    uploads: tuple[str, ...] = ()
    allowed_paths: tuple[str, ...] | None = None
    """For a run with an operator's inputs: what they may name on a worker's disk, beside what the flow names."""


def state_of(connection: Connection, run: str) -> Row[Any]:
    """Locked, so that no worker takes it or writes to it meanwhile."""
    counts = (submissions.c[name] for name in ("terms", "sealed", "admitted", "retried", "lost"))
    query = select(runs, *counts).join(submissions).where(runs.c.id == run).with_for_update(of=runs, key_share=True)
    return connection.execute(query).one()


def enqueue_attempt(store: Store, connection: Connection, run: str, kind: Event, why: str, *, delay: float = 0) -> None:
    """A new attempt, which queues at the run's sites first."""
    state = state_of(connection, run)
    attempt_number = _next_attempt(store, connection, state, kind, why)
    connection.execute(update(submissions).where(submissions.c.run == run).values(admitted=attempt_number))
    # A person who has answered may be waiting for the browser.
    enqueue_stage(store, connection, run, attempt_number, state.terms["gates"], delay=delay, urgent=kind == "answered")


def enqueue_stage(
    store: Store,
    connection: Connection,
    run: str,
    attempt_number: int,
    gates: list[str],
    *,
    delay: float = 0,
    urgent: bool,
) -> None:
    """To the first of these sites' queues, or with none to the workers'."""
    if gates:
        store.log(connection, run, "limited", Translatable("it queues for {host}, which has a limit", host=gates[0]))
        store.queues.add(connection, queue_of(gates[0]), ADMIT, run, attempt_number, gates, delay=delay)
    else:
        store.queues.add(connection, RUNS, PICK_UP, run, attempt_number, delay=delay, urgent=urgent)


def requeue(store: Store, connection: Connection, run: str, why: str, *, is_lost: bool) -> None:
    """For a run whose worker will not finish it. It keeps its places at its sites, and goes to the front."""
    state = state_of(connection, run)
    for row in connection.scalars(select(runs.c.id).where(runs.c.batch == run, runs.c.status == RUNNING)).all():
        end_dead_run(store.database, connection, row)
    inbox_items.close(connection, run, inbox.c.is_live & (inbox.c.state == inbox_items.OPEN))
    connection.execute(update(submissions).where(submissions.c.run == run).values(lost=state.lost + is_lost))
    if state.cancelled_at:
        store.log(connection, run, "lost", why)
        finish_run(store, connection, run, ending_of_dead(connection, run, CANCELLED))
    elif is_lost and state.lost + 1 >= _MOST_WORKERS_LOST:
        store.log(connection, run, "lost", why)
        message = f"{_MOST_WORKERS_LOST} workers were lost while they had it, so it is not handed to another"
        finish_run(store, connection, run, ending_of_dead(connection, run, message))
    else:
        attempt_number = _next_attempt(store, connection, state, "lost" if is_lost else "queued", why)
        enqueue_stage(store, connection, run, attempt_number, [], urgent=True)


def end_attempt(
    store: Store, connection: Connection, run: str, ending: Mapping[str, Any], *, was_declined: bool
) -> None:
    """The run ends as its worker says, unless it is to go on."""
    state, error = state_of(connection, run), ending["result"].get("error", {})
    terms, is_in_doubt = (
        SubmissionOptions.model_validate(state.terms),
        connection.execute(doubts_of(run)).first() is not None,
    )
    if ending["status"] == "invalid" and state.job and state.turn > 1:
        # That would say that nothing ran.
        ending = _with(ending, "unknown" if is_in_doubt else "failed", error)
    if state.cancelled_at and ending["status"] not in (*DONE, "unknown"):
        ending = _with(ending, "failed", error | {"reason": "interrupted", "message": CANCELLED})
    # A retry takes up every row that did not end ok.
    reasons = {error.get("reason"), *connection.scalars(select(runs.c.reason).where(runs.c.batch == run))} - {None}
    may_retry = ending["status"] == "failed" and reasons <= set(_TRANSIENT) and not (is_in_doubt or was_declined)
    if state.cancelled_at:
        finish_run(store, connection, run, ending)
    elif ending["status"] not in DONE and inbox_items.has_unused_answer(connection, run):
        enqueue_attempt(
            store, connection, run, "answered", Translatable("it goes on, since an answer came as it ended")
        )
    elif may_retry and state.retried < terms.retries and not terms.settings.get("dry_run"):
        delay = min(terms.backoff * 2**state.retried, _LONGEST_BACKOFF)
        connection.execute(update(submissions).where(submissions.c.run == run).values(retried=state.retried + 1))
        why = Translatable(
            "retry {number} of {most} in {seconds} s, after: {cause}",
            number=state.retried + 1,
            most=terms.retries,
            seconds=f"{delay:g}",
            cause=error["message"],
        )
        enqueue_attempt(store, connection, run, "retry", why, delay=delay)
    else:
        finish_run(store, connection, run, ending)


def finish_run(store: Store, connection: Connection, run: str, ending: Mapping[str, Any]) -> None:
    """Writes the ending, and in the same transaction sets off all that follows from it."""
    state, status = state_of(connection, run), ending["status"]
    write_ending(store.database, connection, run, {**ending, "ended_at": datetime.now(UTC)})
    was_asked_before = inbox_items.after_ending(store, connection, run, status)
    is_dry_run, news = state.terms["settings"].get("dry_run"), "ok" if status in DONE else status
    if state.schedule and status not in DONE and not is_dry_run:
        if holder := holds.blocking_run(connection, state_of(connection, run)):
            news = "held"
        elif not state.chain_run and holds.holding_step(connection, run):
            holder = run
        if holder:
            holds.ask_to_release(store, connection, holder, state.schedule)
    if state.terms["notifies"] and not (state.cancelled_at and status == "failed") and not was_asked_before:
        alerts.after_ending(store, connection, alerts.AlertSubject.of(state), news)
    if status in DONE:
        connection.execute(update(submissions).where(submissions.c.run == run).values(sealed=None, sealed_rows=None))
    if status == "ok" and state.again:
        holds.release_overridden(connection, state)
    if state.chain_run:
        store.queues.add(connection, MAINTENANCE, ADVANCE, state.chain_run)


def _next_attempt(store: Store, connection: Connection, state: Row[Any], kind: Event, why: str) -> int:
    attempt_number: int = state.turn + 1
    queued = {
        "status": QUEUED,
        "result": None,
        "ended_at": None,
        "cancelled_at": None,
        "worker": None,
        "turn": attempt_number,
    }
    write_ending(store.database, connection, state.id, queued)
    inbox_items.close(connection, state.id, inbox.c.state == inbox_items.OPEN)
    store.log(connection, state.id, kind, why)
    return attempt_number


def _with(ending: Mapping[str, Any], status: str, error: Mapping[str, Any]) -> dict[str, Any]:
    return {**ending, "status": status, "result": ending["result"] | {"status": status, "error": error}}
