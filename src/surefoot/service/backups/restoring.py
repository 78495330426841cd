"""Filling an empty database from another journal, and queuing its work again."""

import shutil
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, func, literal, select, update

from surefoot.flows.batch.numbering import DONE
from surefoot.journal.copying import copy_tables
from surefoot.journal.database import Database
from surefoot.journal.endings import end_dead_run, end_dead_runs, ending_of_dead
from surefoot.journal.entries import in_utc
from surefoot.journal.journal import open_database
from surefoot.journal.ownership import write_ending
from surefoot.journal.service_tables import (
    chain_runs,
    schedules,
    service_facts,
    site_limits,
    submissions,
    tokens,
    workers,
)
from surefoot.journal.sqlite import FILE_NAME, Sqlite
from surefoot.journal.tables import QUEUED, RUNNING, metadata, runs
from surefoot.journal.vault import KEY_FILE, Vault
from surefoot.journal.write_hold import WriteHold, read_hold, set_hold
from surefoot.service.backups.archive import data_files, unpack, working_folder
from surefoot.service.fleet import IS_ACTIVE
from surefoot.service.options import Options
from surefoot.service.runs import attempts
from surefoot.service.service import Service
from surefoot.service.storage import inbox_items
from surefoot.service.storage.queues import ADVANCE, MAINTENANCE
from surefoot.service.storage.store import get_fact
from surefoot.text.messages import Translatable
from surefoot.vocabulary.errors import Invalid

_UNFINISHED_CHAINS = select(chain_runs.c.id).where(chain_runs.c.sealed.is_not(None))


class Restored(NamedTuple):
    runs: int
    hold: WriteHold | None
    unfinished: list[tuple[str, str | None, str]]
    """The id, flow and status of each run that may have gone on after the backup."""


def restore(backup: Path, home: Path, url: str | None, *, nothing_ran_since: bool) -> Restored:
    """Unless `nothing_ran_since`, no write is sent until `confirm`, and nothing that was going goes on by itself."""
    if not backup.exists():
        raise Invalid(f"there is no {backup}")
    with closing(open_database(home, url)) as target:
        _require_empty(target)
    with working_folder(home) as folder:
        unpack(backup, folder)
        with closing(Sqlite(folder)) as source:
            source.prepare()
            with source.reading() as connection:
                _check_key(connection, folder, home)
                hold = WriteHold("restored", _known_until(connection))
            _move_files(folder, home)
            return _fill(source, home, url, None if nothing_ran_since else hold)


def confirm(home: Path, url: str | None) -> None:
    with closing(open_database(home, url)) as database, database.writing() as connection:
        if not read_hold(connection):
            raise Invalid(f"the journal {database.title} has no restore to confirm")
        set_hold(connection, None)


def move_to_postgres(home: Path, url: str) -> Restored:
    """The SQLite journal stays, and refuses writes from then on: a process without the address would not know more."""
    if not (home / FILE_NAME).is_file():
        raise Invalid(f"there is no journal in {home}; set SUREFOOT_HOME")
    with closing(Sqlite(home)) as source:
        with closing(open_database(home, url)) as target:
            _require_empty(target)
        source.prepare()
        end_dead_runs(source)
        with source.writing() as connection:
            _check_key(connection, home, home)
            _require_idle(source, connection)
            set_hold(connection, WriteHold("moved", datetime.now(UTC)))
        try:
            return _fill(source, home, url, None)
        except BaseException:
            with source.writing() as connection:
                set_hold(connection, None)
            raise


def _known_until(connection: Connection) -> datetime:
    """A plain copy of a home does not say when it was made."""
    if hold := read_hold(connection):
        return hold.since
    latest = (connection.scalar(select(func.max(column))) for column in (runs.c.changed_at, tokens.c.created_at))
    return max(map(in_utc, filter(None, latest)), default=datetime.now(UTC))


def _require_empty(target: Database) -> None:
    with target.reading() as connection:
        for table in metadata.sorted_tables:
            if table is not service_facts and connection.scalar(select(literal(1)).select_from(table).limit(1)):
                raise Invalid(
                    f"the journal {target.title} is in use, and would forget what it has sent; "
                    "give a new home or an empty database, which no worker has been started on"
                )


def _require_idle(source: Database, connection: Connection) -> None:
    if hold := read_hold(connection):
        raise Invalid(str(hold))
    if worker := connection.scalar(select(workers.c.id).where(IS_ACTIVE, workers.c.expires_at > source.now())):
        raise Invalid(f"worker {worker} is running; stop every process of Surefoot first")
    own = select(runs.c.id).where(runs.c.status == RUNNING, runs.c.turn.is_(None), runs.c.batch.is_(None))
    if run := connection.scalar(own):
        raise Invalid(f"run {run} is going; stop every process of Surefoot first")


def _check_key(connection: Connection, folder: Path, home: Path) -> None:
    keys = [each / KEY_FILE for each in (folder, home)]
    if all(key.exists() for key in keys) and keys[0].read_bytes() != keys[1].read_bytes():
        raise Invalid(f"{keys[1]} is not the backup's key; restore into a new home")
    known = get_fact(connection, "key")
    if known and known != Vault(folder).fingerprint("key"):
        raise Invalid("that journal was used with another key; set SUREFOOT_KEY as it was for that service")


def _move_files(folder: Path, home: Path) -> None:
    for file in list(data_files(folder)):
        name = file.relative_to(folder)
        for parent in reversed(name.parents):
            (home / parent).mkdir(mode=0o700, exist_ok=True)
        file.chmod(0o600)
        shutil.move(file, home / name)


def _fill(source: Database, home: Path, url: str | None, hold: WriteHold | None) -> Restored:
    with closing(Service(Options(home=home, database=url, slots=0))) as service:
        store = service.store
        with source.reading() as origin:
            _set_up_site_queues(service, origin)
            # One transaction, so that a restore that is cut short can be run again.
            with store.database.writing(may_pause=True) as connection:
                copy_tables(origin, connection, metadata.tables)
                set_hold(connection, hold)
                connection.execute(update(workers).values(state="stopped"))
                _queue_again(service, connection)
                count = connection.execute(select(func.count(runs.c.id)).where(runs.c.batch.is_(None))).scalar_one()
        return Restored(count, hold, _stop_unfinished(service, hold) if hold else [])


def _set_up_site_queues(service: Service, origin: Connection) -> None:
    """Also those of limits that have been lifted, at which a run may still queue."""
    stored = origin.scalars(select(submissions.c.terms).where(submissions.c.sealed.is_not(None)))
    for host in {host for terms in stored for host in terms["gates"]}:
        service.limits.set_up_queue(host, None, None)
    for limit in origin.execute(select(site_limits)).all():
        service.limits.set_up_queue(limit.host, limit.concurrency, limit.rate)


def _queue_again(service: Service, connection: Connection) -> None:
    """DBOS's own tables are not copied. The workers take over what was running, and register the schedules."""
    queued = select(runs.c.id, runs.c.turn, submissions.c.admitted, submissions.c.terms).join(submissions)
    for run in connection.execute(queued.where(runs.c.status == QUEUED).order_by(runs.c.queued_at)).all():
        gates = run.terms["gates"] if run.admitted == run.turn else []
        attempts.enqueue_stage(service.store, connection, run.id, run.turn, gates, urgent=False)
    for chain_run in connection.scalars(_UNFINISHED_CHAINS).all():
        service.store.queues.add(connection, MAINTENANCE, ADVANCE, chain_run)


def _stop_unfinished(service: Service, hold: WriteHold) -> list[tuple[str, str | None, str]]:
    database = service.database
    with database.reading() as connection:
        chains = connection.scalars(_UNFINISHED_CHAINS).all()
    # Now, so that a link that was about to begin is stopped with the rest.
    for chain_run in chains:
        service.chains.advance(chain_run)
    end_dead_runs(database)
    warning = Translatable(
        "it was restored from a backup of {time} UTC, and may have gone on after that, with any later links of its "
        "chain; check the site before you resume it, and close it if its work is done",
        time=f"{hold.since:%Y-%m-%d %H:%M:%S}",
    )
    is_unfinished = runs.c.batch.is_(None) & runs.c.status.not_in(DONE) & runs.c.closed_at.is_(None)
    unfinished = select(runs).where(is_unfinished, runs.c.pruned_at.is_(None)).order_by(runs.c.started_at)
    with database.writing(may_pause=True) as connection:
        connection.execute(update(schedules).values(done_until=datetime.now(UTC)))
        found = connection.execute(unfinished).all()
        for run in found:
            if run.status in (QUEUED, RUNNING):
                _stop(service, connection, run.id, warning)
            elif run.result:
                noted = run.result | {"notes": [*run.result.get("notes", ()), warning]}
                connection.execute(update(runs).where(runs.c.id == run.id).values(result=noted))
    return [(run.id, run.name, run.status) for run in found]


def _stop(service: Service, connection: Connection, run: str, warning: str) -> None:
    """Not as a run usually ends, which would set off the rest of its chain."""
    store = service.store
    for row in connection.scalars(select(runs.c.id).where(runs.c.batch == run, runs.c.status == RUNNING)).all():
        end_dead_run(store.database, connection, row)
    ending = ending_of_dead(connection, run, warning)
    write_ending(store.database, connection, run, ending)
    inbox_items.after_ending(store, connection, run, ending["status"])
    if ending["status"] != "unknown":
        inbox_items.add(store, connection, run, None, "held", warning, None)
