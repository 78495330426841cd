"""Submitting, cancelling, resuming, closing and settling runs."""

import hashlib
from typing import Any

from sqlalchemy import Connection, Row, Table, select, true, update

from surefoot.flows.batch.numbering import DONE
from surefoot.flows.batch.rows import RowsPlan
from surefoot.flows.private_files import checkpoint_path, remove_state
from surefoot.journal.advice import worded_for_service
from surefoot.journal.database import storable
from surefoot.journal.endings import close_by_person, doubts_of, ending_of_dead, settle_by_person
from surefoot.journal.reruns import run_or_row
from surefoot.journal.service_tables import submissions
from surefoot.journal.tables import QUEUED, RUNNING, is_run_or_its_row, runs
from surefoot.service.errors import Conflict, KeyReused, NotFound
from surefoot.service.publishing.registry import FlowRegistry
from surefoot.service.requests import ResumeRequest, Rows, RunRequest
from surefoot.service.results import Submission
from surefoot.service.runs import attempts
from surefoot.service.runs.resumption import Resumer
from surefoot.service.runs.submission import Submitter
from surefoot.service.storage import inbox_items
from surefoot.service.storage.queues import ADVANCE, MAINTENANCE
from surefoot.service.storage.store import Store
from surefoot.text.messages import Translatable
from surefoot.text.reasons import status_word
from surefoot.vocabulary.errors import Invalid


class Runs:
    """Each method takes a run's whole id."""

    def __init__(self, store: Store, registry: FlowRegistry, submitter: Submitter) -> None:
        self._store, self._registry, self._submitter = store, registry, submitter
        self._resumer = Resumer(store, registry, submitter)

    def submit(self, request: RunRequest, *, key: str | None = None, is_admin: bool = True) -> Submission:
        """The same request with the same idempotency key gives the same run, for as long as that is kept."""
        request = request.model_copy(update={"flow": self._registry.id_of(request.flow)})
        key, fingerprint = stored_key(key), self._submitter.fingerprint(request)
        # First, since a later version of the flow might no longer take the request.
        with self._store.database.reading() as connection:
            if earlier := started_by_key(connection, submissions, key, fingerprint):
                return Submission(earlier, is_new=False)
        self._registry.require_in_use(request.flow)
        prepared = self._submitter.prepare(request, allowed_paths=None if is_admin else ())
        with self._store.database.writing() as connection:
            if earlier := started_by_key(connection, submissions, key, fingerprint):
                return Submission(earlier, is_new=False)
            return Submission(self._submitter.enqueue(connection, prepared, key=key), is_new=True)

    def read_rows(self, request: RunRequest) -> RowsPlan:
        """A batch's rows as they would be understood. Nothing is started."""
        return self._submitter.read_rows(request)

    def cancel(self, run: str) -> None:
        """From now on it begins no irreversible step. It ends `failed` as `interrupted`, with `cancelled_at` set."""
        with self._store.database.writing() as connection:
            state = _state(connection, run)
            if state.cancelled_at:
                return
            if state.status not in (QUEUED, RUNNING, "waiting"):
                raise Conflict(
                    Translatable(
                        "run {run} has ended {status}, so it cannot be cancelled",
                        run=run,
                        status=status_word(state.status),
                    )
                )
            connection.execute(update(runs).where(runs.c.id == run).values(cancelled_at=self._store.database.now()))
            self._store.log(connection, run, "cancelled", Translatable("it was cancelled"))
            if state.status != RUNNING:
                ending = ending_of_dead(connection, run, attempts.CANCELLED)
                ending["result"] = (state.result or {}) | ending["result"]
                attempts.finish_run(self._store, connection, run, ending)

    @worded_for_service()
    def resume(
        self, run: str, asked: ResumeRequest | None = None, file: Rows | None = None, *, is_admin: bool = True
    ) -> None:
        """Queues a run that did not end ok, to go on from its last checkpoint. `file` replaces a batch's rows."""
        asked = asked or ResumeRequest()
        with self._store.database.writing() as connection:
            state = _resumable(connection, run)
        changes = self._resumer.prepare(state, asked, file, is_admin=is_admin)
        with self._store.database.writing() as connection:
            if _resumable(connection, run).turn != state.turn:
                raise Conflict(Translatable("run {run} has been resumed meanwhile", run=run))
            self._resumer.apply(connection, run, changes, again=asked.again)
            attempts.enqueue_attempt(self._store, connection, run, "queued", changes.summary)

    def close(self, run: str) -> None:
        """Gives up a run that did not end ok, wherever it ran. It sends nothing more, and holds no other run back."""
        with self._store.database.writing() as connection:
            if (found := _find(connection, run)).turn or found.batch:
                return close_run(self._store, connection, run)
        for member in self._store.journal.close_run(run):
            remove_state(checkpoint_path(self._store.database.home, member))

    def settle(self, run: str, row: int | None, *, was_sent: bool, step: int | None = None) -> None:
        """Records a person's decision. With no doubt left, a run of the service goes on, unless cancelled."""
        with self._store.database.reading() as connection:
            found = _find(connection, run)
            is_ours = connection.scalar(select(runs.c.turn).where(runs.c.id == (found.batch or run)))
        if not is_ours:
            self._store.journal.settle(run, row, "confirmed" if was_sent else "not_sent", step)
            return
        with self._store.database.writing() as connection:
            settle(self._store, connection, found.batch or run, row or found.row, was_sent=was_sent)


def settle(store: Store, connection: Connection, run: str, row: int | None, *, was_sent: bool) -> None:
    state = _state(connection, run)
    if state.status in (QUEUED, RUNNING):
        raise Conflict(
            Translatable(
                "run {run} is {status}, and could yet confirm the step; wait until it has ended",
                run=run,
                status=status_word(state.status),
            )
        )
    # The passes of a loop can leave several, and they are asked about in order.
    if not (first := connection.execute(doubts_of(run).where(runs.c.row.is_not_distinct_from(row))).first()):
        raise Conflict(f"{run_or_row(run, row)} has no step in doubt")
    outcome = "confirmed" if was_sent else "not_sent"
    intent = settle_by_person(store.database, connection, run, row, outcome, first.number)
    sent = Translatable("a person says that {step} was sent", step=intent["step"])
    not_sent = Translatable("a person says that {step} was not sent", step=intent["step"])
    store.log(connection, run, "settled", sent if was_sent else not_sent)
    if state.closed_at:
        return
    if not connection.execute(doubts_of(run)).first() and not state.cancelled_at:
        attempts.enqueue_attempt(
            store, connection, run, "answered", Translatable("it goes on, since its doubt is settled")
        )
    else:
        inbox_items.after_settling(store, connection, run, row)


def close_run(store: Store, connection: Connection, run: str) -> None:
    state = _state(connection, run)
    if state.status in (QUEUED, RUNNING):
        raise Conflict(
            Translatable("run {run} is {status}; cancel it first", run=run, status=status_word(state.status))
        )
    if state.status in DONE:
        raise Conflict(
            Translatable(
                "run {run} has ended {status}, so there is nothing to close", run=run, status=status_word(state.status)
            )
        )
    if not state.closed_at:
        store.log(connection, run, "closed", Translatable("a person closed it"))
    close_by_person(store.database, connection, run)
    inbox_items.close(connection, run, true())
    connection.execute(update(submissions).where(submissions.c.run == run).values(sealed=None, sealed_rows=None))
    for member in connection.scalars(select(runs.c.id).where(is_run_or_its_row(run))).all():
        remove_state(checkpoint_path(store.database.home, member))
    if state.chain_run:
        store.queues.add(connection, MAINTENANCE, ADVANCE, state.chain_run)


def _resumable(connection: Connection, run: str) -> Row[Any]:
    state = _state(connection, run)
    if state.closed_at:
        raise Conflict(Translatable("run {run} was closed; start another", run=run))
    if state.status in (QUEUED, RUNNING, *DONE):
        raise Conflict(
            Translatable(
                "run {run} is {status}, so there is nothing to resume", run=run, status=status_word(state.status)
            )
        )
    return state


def stored_key(key: str | None) -> str | None:
    if key is not None and not key.strip():
        raise Invalid(Translatable("the idempotency key is empty"))
    return key and hashlib.sha256(storable(key).encode()).hexdigest()


def started_by_key(connection: Connection, table: Table, key: str | None, fingerprint: str) -> str | None:
    """The id of what this idempotency key has started."""
    query = select(*table.primary_key, table.c.fingerprint).where(table.c.key == key)
    earlier = connection.execute(query).first() if key else None
    if earlier and earlier.fingerprint != fingerprint:
        raise KeyReused(earlier[0])
    return earlier[0] if earlier else None


def _find(connection: Connection, run: str) -> Row[Any]:
    if found := connection.execute(select(runs).where(runs.c.id == storable(run))).first():
        return found
    raise NotFound(Translatable('there is no run "{run}"', run=run))


def _state(connection: Connection, run: str) -> Row[Any]:
    found = _find(connection, run)
    if found.batch:
        raise Conflict(Translatable("{run} is a row of the batch {batch}; use that", run=run, batch=found.batch))
    if found.turn is None or found.pruned_at:
        pruned = Translatable("run {run} has been pruned", run=run)
        not_ours = Translatable("run {run} was not started by the service; use the command line for it", run=run)
        raise Conflict(pruned if found.pruned_at else not_ours)
    return attempts.state_of(connection, run)
