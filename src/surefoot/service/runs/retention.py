"""Deleting old runs, but nothing that keeps a step from being sent twice, or that still needs a person."""

import shutil
import threading
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Select, Text, cast, delete, or_, select, true, update

from surefoot.flows.batch.numbering import DONE
from surefoot.flows.batch.runner import EACH
from surefoot.flows.private_files import checkpoint_path, remove_state
from surefoot.journal.reruns import IN_DOUBT, MAY_BE_SENT
from surefoot.journal.service_tables import chain_runs, inbox, run_events, submissions, workers
from surefoot.journal.tables import checkpoints, intents, is_run_or_its_row, kept_values, model_calls, runs, steps
from surefoot.service.runs.holds import HOLDS_RERUNS
from surefoot.service.storage import inbox_items, uploads
from surefoot.service.storage.store import Store

_AT_A_TIME = 50
_A_DAY = timedelta(days=1)


def prune(store: Store, before: datetime, stop: threading.Event | None = None) -> int:
    """The runs that have not changed since then, with their files. Gives how many."""
    count = 0
    while not (stop and stop.is_set()):
        with store.database.writing() as connection:
            old = connection.scalars(_prunable(before).limit(_AT_A_TIME)).all()
            gone = [each for run in old for each in _prune(store, connection, run)]
        for run in gone:
            shutil.rmtree(store.database.folder(run), ignore_errors=True)
            remove_state(checkpoint_path(store.database.home, run))
        count += len(old)
        if not old:
            break
    with store.database.writing() as connection:
        links = select(runs.c.id).where(runs.c.chain_run == chain_runs.c.id, runs.c.pruned_at.is_(None))
        connection.execute(delete(chain_runs).where(~links.exists()))
    return count


def clean_up(store: Store) -> None:
    """What is of no use after a day, whatever the retention: gone workers, unused uploads and finished workflows."""
    before, client = datetime.now(UTC) - _A_DAY, store.queues.client
    with store.database.writing() as connection:
        connection.execute(delete(workers).where(workers.c.expires_at < before))
    uploads.remove_unused(store, before)
    with store.database.translating_errors():
        while finished := client.list_workflows(
            completed_before=before.isoformat(), limit=1000, load_input=False, load_output=False
        ):
            client.delete_workflows([workflow.workflow_id for workflow in finished])


def _prunable(before: datetime) -> Select[Any]:
    own, link = runs.alias(), runs.alias()
    sent = select(intents.c.id).join(own, own.c.id == intents.c.run)
    sent = sent.where(or_(own.c.id == runs.c.id, own.c.batch == runs.c.id))
    holds_reruns = HOLDS_RERUNS & (runs.c.status != "ok")
    # The links before it stay for as long as a chain's last one does, since they could yet feed another.
    is_later = (link.c.chain_run == runs.c.chain_run) & (link.c.queued_at > runs.c.queued_at)
    later_link = select(link.c.id).where(is_later, link.c.pruned_at.is_(None))
    advancing = select(chain_runs.c.id).where(chain_runs.c.id == runs.c.chain_run, chain_runs.c.sealed.is_not(None))
    stopped = select(link.c.id).where(link.c.chain_run == runs.c.chain_run, link.c.status.not_in(DONE))
    advancing = advancing.where(chain_runs.c.error.is_(None))
    # What it sent also holds back an older run of the same job, for as long as that can be resumed.
    older = runs.alias()
    is_alike = or_(
        older.c.job == intents.c.job, older.c.job.is_(None), cast(older.c.inputs, Text).contains(f'"{EACH}"')
    )
    held_back = select(older.c.id).where(older.c.name == own.c.name, older.c.known < intents.c.id, is_alike)
    held_back = held_back.where(older.c.status != "ok", older.c.batch.is_(None), older.c.pruned_at.is_(None))
    holds_older = MAY_BE_SENT & intents.c.job.is_not(None) & (runs.c.status == "ok") & held_back.exists()
    return select(runs.c.id).where(
        runs.c.batch.is_(None),
        runs.c.pruned_at.is_(None),
        runs.c.changed_at < before,
        runs.c.status.in_((*DONE, "failed", "invalid")),
        ~sent.where(or_(IN_DOUBT, holds_reruns, holds_older)).exists(),
        ~later_link.exists(),
        or_(stopped.exists(), ~advancing.exists()),
    )


def _prune(store: Store, connection: Connection, run: str) -> list[str]:
    """Gives the run and its rows. One that has used a `once` key stays as a stub, with those intents."""
    run_ids = select(runs.c.id).where(is_run_or_its_row(run))
    members = list(connection.scalars(run_ids))
    chain_run = select(runs.c.chain_run).where(runs.c.id == run).scalar_subquery()
    connection.execute(update(chain_runs).where(chain_runs.c.id == chain_run).values(sealed=None))
    inbox_items.close(connection, run, true())
    for table in (steps, model_calls, checkpoints, kept_values, run_events, inbox, submissions):
        connection.execute(delete(table).where(table.c.run.in_(run_ids)))
    is_key = intents.c.once.is_not(None) & MAY_BE_SENT
    connection.execute(delete(intents).where(intents.c.run.in_(run_ids), ~is_key))
    holders = select(intents.c.run).where(intents.c.run.in_(run_ids))
    has_keys = connection.scalar(holders.limit(1)) is not None
    needless = runs.c.id.not_in(holders) & (runs.c.id != run) if has_keys else true()
    connection.execute(delete(runs).where(runs.c.id.in_(run_ids), needless))
    stub: dict[str, Any] = {"inputs": {}, "result": None, "recipe": None, "pruned_at": store.database.now()}
    connection.execute(update(runs).where(runs.c.id.in_(run_ids)).values(stub))
    return members
