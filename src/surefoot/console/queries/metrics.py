"""Prometheus metrics. They are read from the journal, so any one server gives those of the whole fleet."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

from prometheus_client.core import GaugeMetricFamily, Metric
from sqlalchemy import Connection, func, select

from surefoot.journal.entries import in_utc
from surefoot.journal.reruns import IN_DOUBT
from surefoot.journal.service_tables import flow_versions, schedules
from surefoot.journal.tables import QUEUED, RUNNING, intents, runs
from surefoot.journal.write_hold import read_hold
from surefoot.service.inbox import open_items
from surefoot.service.service import Service
from surefoot.service.storage.names import shown_name

# Only those of the service, since a session on the command line may have any name.
_IS_OURS = runs.c.turn.is_not(None)


class JournalCollector:
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        health, workers = self._service.health(), self._service.workers()
        yield _gauge("runs_queued", "Runs in the queue.", [(health.queued,)])
        yield _gauge("runs_running", "Runs under way.", [(health.running,)])
        states = Counter(dict.fromkeys(("running", "unhealthy", "draining", "lost"), 0))
        states.update("unhealthy" if it.state == RUNNING and it.problem else it.state for it in workers)
        yield _gauge("workers", "Workers, with those that have gone within a day.", states.items(), "state")
        yield _gauge("slots", "Of the workers that take runs.", [(sum(it.slots for it in workers if it.takes_runs),)])
        with self._service.database.reading() as connection:
            now = self._service.store.now(connection)
            yield from _backlog(connection, now)
            yield from _outcomes(connection, now)


def _backlog(connection: Connection, now: datetime) -> Iterator[Metric]:
    def age(moment: datetime | None) -> list[tuple[float]]:
        return [((now - in_utc(moment)).total_seconds() if moment else 0,)]

    oldest = connection.scalar(select(func.min(runs.c.changed_at)).where(runs.c.status == QUEUED))
    yield _gauge("queue_oldest_seconds", "How long the oldest queued run has waited.", age(oldest))
    items = open_items().subquery()
    count, oldest = connection.execute(select(func.count(), func.min(items.c.asked_at))).one()
    yield _gauge("inbox_items", "What needs a person.", [(count,)])
    yield _gauge("inbox_oldest_seconds", "How long the oldest item has waited.", age(oldest))
    doubts = select(func.count()).select_from(intents.join(runs))
    doubts = doubts.where(IN_DOUBT, runs.c.status == "unknown", runs.c.closed_at.is_(None))
    yield _gauge("writes_in_doubt", "Writes that may or may not have arrived.", connection.execute(doubts))
    is_held = read_hold(connection) is not None
    yield _gauge("writes_held", "1 from a restore until it is confirmed.", [(is_held,)])
    skipped = connection.execute(select(schedules.c.name, schedules.c.skipped))
    yield _gauge("schedule_times_skipped", "Times at which a schedule did not run.", skipped, "schedule")


def _outcomes(connection: Connection, now: datetime) -> Iterator[Metric]:
    hour_ago = now - timedelta(hours=1)
    labels = (runs.c.name, runs.c.status, runs.c.reason)
    # A run changes as it ends, and only that time has an index.
    recent = select(*labels, func.count()).where(_IS_OURS, runs.c.changed_at > hour_ago, runs.c.ended_at > hour_ago)
    counts = recent.group_by(*labels).subquery()
    ended = connection.execute(select(shown_name(counts.c.name), *list(counts.c)[1:]))
    yield _gauge("runs_ended_last_hour", "Runs that ended within an hour.", ended, "flow", "status", "reason")
    flows = select(flow_versions.c.name).distinct().subquery()
    good = runs.alias()
    is_real = func.coalesce(good.c.recipe[("settings", "dry_run")].as_boolean(), False).is_(False)
    latest = select(good.c.id).where(
        good.c.name == flows.c.name, good.c.status == "ok", good.c.batch.is_(None), is_real
    )
    latest = latest.order_by(good.c.started_at.desc()).limit(1)
    query = select(shown_name(runs.c.name).label("name"), runs.c.started_at, runs.c.ended_at).where(
        runs.c.id.in_(select(latest.scalar_subquery()).select_from(flows))
    )
    found = connection.execute(query).all()
    times = [(run.name, in_utc(run.ended_at).timestamp()) for run in found]
    yield _gauge("last_success_timestamp_seconds", "When a flow's latest ok run ended.", times, "flow")
    durations = [(run.name, (run.ended_at - run.started_at).total_seconds()) for run in found]
    yield _gauge("last_success_duration_seconds", "How long that run took.", durations, "flow")


def _gauge(name: str, description: str, samples: Iterable[Sequence[Any]], *labels: str) -> Metric:
    """Each sample has its labels, and then its value."""
    family = GaugeMetricFamily(f"surefoot_{name}", description, labels=labels)
    for *names, value in samples:
        family.add_metric([each or "" for each in names], value)
    return family
