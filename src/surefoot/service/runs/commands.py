"""Submitting, cancelling, resuming and settling runs."""

import hashlib
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Row, Table, select, update

from surefoot.journal.database import storable
from surefoot.journal.endings import doubts_of, ending_of_dead, settle_by_person
from surefoot.journal.service_tables import submissions
from surefoot.journal.tables import QUEUED, RUNNING, runs
from surefoot.service.errors import Conflict, NotFound
from surefoot.service.publishing.registry import FlowRegistry
from surefoot.service.requests import RunRequest
from surefoot.service.results import Submission
from surefoot.service.runs import attempts
from surefoot.service.runs.submission import Submitter
from surefoot.service.storage import inbox_items
from surefoot.service.storage.store import Store
from surefoot.vocabulary.errors import Invalid


class Runs:
    """Each method takes a run's whole id."""

    def __init__(self, store: Store, registry: FlowRegistry, submitter: Submitter) -> None:
        self._store, self._registry, self._submitter = store, registry, submitter

    def submit(self, request: RunRequest, *, key: str | None = None) -> Submission:
        """The same request with the same idempotency key gives the same run, for as long as that is kept."""
        key, fingerprint = stored_key(key), self._submitter.fingerprint(request)
        # First, since a later version of the flow might no longer take the request.
        with self._store.database.reading() as connection:
            if earlier := started_by_key(connection, submissions, key, fingerprint):
                return Submission(earlier, is_new=False)
        prepared = self._submitter.prepare(request)
        with self._store.database.writing() as connection:
            if earlier := started_by_key(connection, submissions, key, fingerprint):
                return Submission(earlier, is_new=False)
            return Submission(self._submitter.enqueue(connection, prepared, key=key), is_new=True)

    def cancel(self, run: str) -> None:
        """From now on it begins no irreversible step. It ends `failed` as `interrupted`, with `cancelled_at` set."""
        with self._store.database.writing() as connection:
            state = _state(connection, run)
            if state.cancelled_at:
                return
            if state.status not in (QUEUED, RUNNING, "waiting"):
                raise Conflict(f"run {run} has ended {state.status}, so it cannot be cancelled")
            connection.execute(update(runs).where(runs.c.id == run).values(cancelled_at=self._store.database.now()))
            self._store.log(connection, run, "cancelled", attempts.CANCELLED)
            if state.status != RUNNING:
                ending = ending_of_dead(connection, run, attempts.CANCELLED)
                ending["result"] = (state.result or {}) | ending["result"]
                attempts.finish_run(self._store, connection, run, ending)

    def resume(self, run: str, secrets: Mapping[str, str] | None = None) -> None:
        """Queues a run that did not end ok, to go on from its last checkpoint, perhaps with other secret inputs."""
        with self._store.database.reading() as connection:
            found = _find(connection, run)
        if secrets and found.version:
            known = {each.name for each in self._registry.get(found.name, found.version).inputs if each.secret}
            if others := sorted(secrets.keys() - known):
                raise Invalid(f'"{others[0]}" is not a secret input of the flow, and only those can change')
        with self._store.database.writing() as connection:
            state = _state(connection, run)
            if state.status in (QUEUED, RUNNING, "ok"):
                raise Conflict(f"run {run} is {state.status}, so there is nothing to resume")
            if secrets:
                kept = self._store.vault.open(state.sealed)
                sealed = self._store.vault.seal(kept | {"inputs": kept["inputs"] | dict(secrets)})
                connection.execute(update(submissions).where(submissions.c.run == run).values(sealed=sealed))
            connection.execute(update(submissions).where(submissions.c.run == run).values(retried=0, lost=0))
            attempts.enqueue_attempt(self._store, connection, run, "queued", "it was resumed")

    def settle(self, run: str, row: int | None, *, was_sent: bool) -> None:
        """Records a person's decision. With no doubt left, a run of the service goes on, unless cancelled."""
        with self._store.database.reading() as connection:
            found = _find(connection, run)
            is_ours = connection.scalar(select(runs.c.turn).where(runs.c.id == (found.batch or run)))
        if not is_ours:
            self._store.journal.settle(run, row, "confirmed" if was_sent else "not_sent")
            return
        with self._store.database.writing() as connection:
            settle(self._store, connection, found.batch or run, row or found.row, was_sent=was_sent)


def settle(store: Store, connection: Connection, run: str, row: int | None, *, was_sent: bool) -> None:
    state = _state(connection, run)
    if state.status in (QUEUED, RUNNING):
        raise Conflict(f"run {run} is {state.status}, and could yet confirm the step; wait until it has ended")
    if not connection.execute(doubts_of(run)).first():
        raise Conflict(f"run {run} has no step in doubt")
    intent = settle_by_person(store.database, connection, run, row, "confirmed" if was_sent else "not_sent")
    store.log(connection, run, "settled", f"a person says that {intent['step']} was {'' if was_sent else 'not '}sent")
    if not connection.execute(doubts_of(run)).first() and not state.cancelled_at:
        attempts.enqueue_attempt(store, connection, run, "answered", "it goes on, since its doubt is settled")
    else:
        inbox_items.after_settling(store, connection, run, row)


def stored_key(key: str | None) -> str | None:
    if key is not None and not key.strip():
        raise Invalid("the idempotency key is empty")
    return key and hashlib.sha256(storable(key).encode()).hexdigest()


def started_by_key(connection: Connection, table: Table, key: str | None, fingerprint: str) -> str | None:
    """The id of what this idempotency key has started."""
    query = select(*table.primary_key, table.c.fingerprint).where(table.c.key == key)
    earlier = connection.execute(query).first() if key else None
    if earlier and earlier.fingerprint != fingerprint:
        raise Conflict(f"the idempotency key was used for {earlier[0]}, with another request")
    return earlier[0] if earlier else None


def _find(connection: Connection, run: str) -> Row[Any]:
    if found := connection.execute(select(runs).where(runs.c.id == storable(run))).first():
        return found
    raise NotFound(f'there is no run "{run}"')


def _state(connection: Connection, run: str) -> Row[Any]:
    found = _find(connection, run)
    if found.batch:
        raise Conflict(f"{run} is a row of the batch {found.batch}; use that")
    if found.turn is None or found.pruned_at:
        why = "has been pruned" if found.pruned_at else "was not started by the service; use the command line for it"
        raise Conflict(f"run {run} {why}")
    return attempts.state_of(connection, run)
