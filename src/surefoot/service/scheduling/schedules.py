"""Schedules. DBOS fires them; here a firing becomes a run, unless it overlaps the last one or comes too late."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, delete, select, update

from surefoot.journal.database import storable
from surefoot.journal.endings import doubts_of
from surefoot.journal.entries import in_utc
from surefoot.journal.service_tables import chain_runs, schedules
from surefoot.journal.tables import QUEUED, RUNNING, runs
from surefoot.service.errors import Conflict, DatabaseUnavailable, Held, NotFound
from surefoot.service.publishing.registry import FlowRegistry
from surefoot.service.requests import RunParameters, RunRequest, ScheduleRequest
from surefoot.service.results import Schedule, ServiceStatus
from surefoot.service.runs import alerts
from surefoot.service.runs.holds import HOLDS_RERUNS, ask_to_release
from surefoot.service.runs.submission import Submitter
from surefoot.service.scheduling.chain_progress import ChainProgress
from surefoot.service.scheduling.chains import Chains
from surefoot.service.scheduling.cron import Cron, time_zone
from surefoot.service.storage import names
from surefoot.service.storage.actor import audited_change
from surefoot.service.storage.queues import MAINTENANCE, TICK
from surefoot.service.storage.store import Store, upsert
from surefoot.service.storage.stored_text import for_reader, to_store
from surefoot.text.messages import Translatable, message_of
from surefoot.text.reasons import status_word
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.secrets import MASK

_VERSION = 1
_GRACE = timedelta(minutes=2)
_Enqueue = Callable[[Connection], str]


class Schedules:
    def __init__(self, store: Store, registry: FlowRegistry, submitter: Submitter, chains: Chains) -> None:
        self._store, self._registry, self._submitter, self._chains = store, registry, submitter, chains

    def put(self, request: ScheduleRequest) -> Schedule:
        """Adds or replaces it. An input or an address that is given as it was listed, with `***`, stays as it is."""
        Cron(request.cron, request.timezone)
        with self._store.database.reading() as connection:
            ids: dict[str, str] = {
                kind: names.id_of(connection, name, kind) for kind, name in _subject(request.model_dump())
            }
        request = self._unmasked(request).model_copy(update=ids)
        self._prepare(request, is_interactive=True)
        declared = self._registry.get(request.flow, request.version).inputs if request.flow else ()
        secrets = {each.name for each in declared if each.secret}
        if request.chain:
            secrets = {name for name, spec in self._chains.get(request.chain).inputs.items() if spec.secret}
        shown = {
            "inputs": {name: MASK if name in secrets else value for name, value in request.inputs.items()},
            "notify": [_masked(address, number) for number, address in enumerate(request.notify, 1)],
        }
        values = {
            "definition": {"version": _VERSION, "request": request.model_dump(mode="json") | shown},
            "sealed": self._store.vault.seal(
                {"inputs": request.inputs, "notify": request.notify, "language": request.language}
            ),
            "done_until": datetime.now(UTC),
        }
        with audited_change(self._store.database) as connection:
            upsert(connection, schedules.c.name, request.name, values, paused=False, skipped=0)
        self._register_with_dbos(request.name, request.cron, request.timezone)
        return self.get(request.name)

    def all(self) -> list[Schedule]:
        with self._store.database.reading() as connection:
            rows = connection.execute(select(schedules).order_by(schedules.c.name)).all()
            return [_entry(connection, row) for row in rows]

    def get(self, name: str) -> Schedule:
        with self._store.database.reading() as connection:
            return _entry(connection, _find(connection, name))

    def delete(self, name: str) -> None:
        with audited_change(self._store.database) as connection:
            connection.execute(delete(schedules).where(schedules.c.name == _find(connection, name).name))
        with self._store.database.translating_errors():
            self._store.queues.client.delete_schedule(name)

    def pause(self, name: str, *, paused: bool = True) -> Schedule:
        """Times that pass meanwhile are not made up for."""
        with audited_change(self._store.database) as connection:
            if (row := _find(connection, name)).paused != paused:
                for kind, id in () if paused else _subject(row.definition["request"]):
                    names.require_in_use(connection, id, kind)
                _set(connection, name, paused=paused, done_until=datetime.now(UTC))
        return self.get(name)

    def run_now(self, name: str) -> str:
        """Gives the run, or the chain's run. It may not overlap the last one either."""
        start = self._prepare(self.stored_request(name), is_interactive=True)
        with audited_change(self._store.database) as connection:
            _check_no_overlap(connection, _find(connection, name))
            _set(connection, name, last_run=(run := start(connection)))
        return run

    def catch_up(self) -> None:
        """For a worker that starts: times may have passed with none, or a `put` may have been cut short."""
        for schedule in self.all():
            self._register_with_dbos(schedule.name, schedule.cron, schedule.timezone)
            with self._store.database.writing(exclusive=False) as connection:
                self._store.queues.add(connection, MAINTENANCE, TICK, datetime.now(UTC).isoformat(), schedule.name)

    def tick(self, name: str, fired_at: datetime) -> None:
        """Runs or skips the latest time that is due. Calling it again does nothing."""
        with self._store.database.reading() as connection:
            row = connection.execute(select(schedules).where(schedules.c.name == name)).first()
        if row is None or row.paused:
            return
        written, now = row.definition["request"], max(fired_at, datetime.now(UTC))
        due = Cron(written["cron"], written["timezone"]).latest(now)
        if due <= in_utc(row.done_until):
            return
        start: _Enqueue | None = None
        note = fault = ""
        if now - due > _GRACE and written["missed"] == "skip":
            note = Translatable("no worker was running then")
        else:
            try:
                start = self._prepare(self.stored_request(name), is_interactive=False)
            except DatabaseUnavailable:
                raise
            except Invalid as error:
                note = fault = message_of(error)
        with self._store.database.writing() as connection:
            row = connection.execute(select(schedules).where(schedules.c.name == name)).first()
            if row is None or row.paused or due <= in_utc(row.done_until):
                return
            news = "skipped"
            if start:
                try:
                    _check_no_overlap(connection, row)
                    _set(connection, name, done_until=due, last_run=start(connection), note=None, note_message=None)
                    return
                except Held as error:
                    note = fault = message_of(error)
                    news = "held"
                    ask_to_release(self._store, connection, error.run, name)
                except Conflict as error:
                    note = message_of(error)
            # Once for each cause, and not at every time that it lasts.
            if fault and not (row.note or "").endswith(storable(fault)):
                ((kind, id),) = _subject(written)
                subject = alerts.AlertSubject("", id, name, row.sealed, kind)
                alerts.raise_alert(self._store, connection, subject, news, fault, None)
            time = f"{due.astimezone(time_zone(written['timezone'])):%Y-%m-%d %H:%M:%S} {written['timezone']}"
            note, message = to_store(Translatable("{time} was skipped: {cause}", time=time, cause=note))
            _set(connection, name, done_until=due, skipped=row.skipped + 1, note=note, note_message=message)

    def _register_with_dbos(self, name: str, cron: str, timezone: str) -> None:
        with self._store.database.translating_errors():
            self._store.queues.client.apply_schedules(
                [
                    {
                        "schedule_name": name,
                        "workflow_name": TICK,
                        "queue_name": MAINTENANCE,
                        "schedule": cron,
                        "cron_timezone": timezone,
                        "context": name,
                    }
                ]
            )

    def stored_request(self, name: str) -> ScheduleRequest:
        with self._store.database.reading() as connection:
            row = _find(connection, name)
        if row.definition["version"] > _VERSION:
            raise Invalid(Translatable("the schedule was saved by a newer Surefoot; upgrade to use it"))
        return ScheduleRequest.model_validate(row.definition["request"] | self._store.vault.open(row.sealed))

    def _unmasked(self, request: ScheduleRequest) -> ScheduleRequest:
        if not (MASK in request.inputs.values() or any(f"://{MASK}" in address for address in request.notify)):
            return request
        kept = self.stored_request(request.name)
        addresses = {_masked(address, number): address for number, address in enumerate(kept.notify, 1)}
        inputs = {name: kept.inputs.get(name, it) if it == MASK else it for name, it in request.inputs.items()}
        return request.model_copy(
            update={"inputs": inputs, "notify": tuple(addresses.get(it, it) for it in request.notify)}
        )

    def _prepare(self, request: ScheduleRequest, *, is_interactive: bool) -> _Enqueue:
        terms = request.model_dump(include=set(RunParameters.model_fields))
        if request.chain:
            chain = self._chains.prepare(request.chain, RunParameters(**terms), is_interactive=is_interactive)
            return lambda connection: self._chains.enqueue(connection, chain, request.name)
        run = RunRequest.model_validate(terms | {"flow": request.flow, "version": request.version})
        self._registry.require_in_use(run.flow)
        prepared = self._submitter.prepare(run, is_interactive=is_interactive)
        return lambda connection: self._submitter.enqueue(connection, prepared, schedule=request.name)


def _subject(written: Mapping[str, Any]) -> list[tuple[names.Kind, str]]:
    return [("chain", written["chain"])] if written["chain"] else [("flow", written["flow"])]


def _masked(address: str, number: int) -> str:
    return f"{address.strip().partition(':')[0]}://{MASK}{number}"


def _find(connection: Connection, name: str) -> Row[Any]:
    if found := connection.execute(select(schedules).where(schedules.c.name == storable(name))).first():
        return found
    raise NotFound(Translatable('there is no schedule "{name}"', name=name))


def _set(connection: Connection, name: str, **values: object) -> None:
    connection.execute(update(schedules).where(schedules.c.name == name).values(values))


def _last(connection: Connection, row: Row[Any]) -> tuple[ServiceStatus | None, str]:
    """The status of its last run or chain, and the run that this has come to."""
    if chain := connection.execute(select(chain_runs).where(chain_runs.c.id == row.last_run)).first():
        progress = ChainProgress(connection, chain)
        return progress.status, progress.current_run
    return connection.scalar(select(runs.c.status).where(runs.c.id == row.last_run)), row.last_run


def _check_no_overlap(connection: Connection, row: Row[Any]) -> None:
    """Raises `Held` if only a person can end it."""
    status, run = _last(connection, row)
    if status in (QUEUED, RUNNING):
        raise Conflict(Translatable("run {run} is still {status}", run=run, status=status_word(status)))
    if status == "waiting":
        raise Held(Translatable("run {run} is still waiting; answer it in the inbox, or close it", run=run), run)
    if status == "unknown" and connection.execute(doubts_of(run).where(HOLDS_RERUNS)).first():
        raise Held(
            Translatable("run {run} has a step in doubt; settle it in the inbox, or close the run", run=run), run
        )
    # An earlier one may have been resumed.
    going = select(runs.c.id).where(runs.c.schedule == row.name, runs.c.status.in_((QUEUED, RUNNING)))
    if other := connection.scalar(going.limit(1)):
        raise Conflict(Translatable("run {run} is still going", run=other))


def _entry(connection: Connection, row: Row[Any]) -> Schedule:
    written = row.definition["request"]
    times = () if row.paused else Cron(written["cron"], written["timezone"]).next_times()
    parts = {
        "next_times": times,
        "last_status": _last(connection, row)[0],
        "note": for_reader(row.note, row.note_message),
    }
    shown: dict[str, str] = {kind: names.name_of(connection, id, kind) for kind, id in _subject(written)}
    return Schedule.model_validate({**written, **row._mapping, **parts, **shown})
