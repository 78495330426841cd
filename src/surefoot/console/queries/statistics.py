"""How a flow has done over time. The rows of a batch count as its runs, and the batch itself does not."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import pairwise
from statistics import median
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, Float, case, cast, extract, func, null, select

from surefoot.console.queries.summaries import IS_DRY_RUN, IS_KEPT, WITH_BATCHES, batches
from surefoot.console.schemas import Figures, FlowActivity, Group, Statistics
from surefoot.journal.entries import in_utc
from surefoot.journal.tables import model_calls, runs
from surefoot.service.storage.names import name_of, stored_id

Grouping = Literal["version", "prompt", "model"]

_JULIAN_EPOCH = 2440587.5
_MOST_GROUPS = 20
_CALL_KEYS: dict[str, tuple[ColumnElement[Any], ...]] = {
    "prompt": (model_calls.c.prompt, model_calls.c.prompt_version),
    "model": (model_calls.c.model,),
}
_rows = runs.alias("rows")
_COUNTS = (
    IS_KEPT,
    # With `not in`, since SQLite would take the index of statuses for one that narrows the search.
    runs.c.status.not_in(("queued", "running", "waiting", "skipped")),
    ~IS_DRY_RUN,
    runs.c.cancelled_at.is_(None),
    ~select(_rows.c.id).where(_rows.c.batch == runs.c.id).exists(),
)


class _Sample(NamedTuple):
    began: float
    seconds: float | None
    """Only if it ended ok."""
    cost: float | None


def periods(now: datetime, days: int, zone: tzinfo) -> list[datetime]:
    """Their starts, on the hours of that zone's clocks. The last one holds `now`."""
    hours = 1 if days <= 2 else 6 if days <= 14 else 24
    local = now.astimezone(zone)
    last = local.replace(hour=local.hour - local.hour % hours, minute=0, second=0, microsecond=0)
    return sorted({(last - timedelta(hours=hours * back)).astimezone(UTC) for back in range(days * 24 // hours)})


def flow_statistics(connection: Connection, flow: str, starts: list[datetime], by: Grouping | None) -> Statistics:
    chosen = (runs.c.name == stored_id(flow), runs.c.started_at >= starts[0])
    began, ended = (_epoch(connection, column) for column in (runs.c.started_at, runs.c.ended_at))
    version = func.coalesce(runs.c.version, batches.c.version)
    query = select(runs.c.id, began, case((runs.c.status == "ok", ended - began)), version).select_from(WITH_BATCHES)
    found = connection.execute(query.where(*chosen, *_COUNTS).order_by(runs.c.started_at)).all()
    spent = _spending(connection, chosen, by)
    overall: list[_Sample] = []
    groups: dict[str | None, list[_Sample]] = defaultdict(list)
    versions: dict[int, float] = {}
    for run, start, seconds, number in found:
        costs = spent.get(run)
        overall.append(sample := _Sample(start, seconds, _sum(list(costs.values())) if costs else 0))
        if number is not None:
            versions.setdefault(number, start)
        if by == "version":
            groups[None if number is None else str(number)].append(sample)
        elif by:
            for key, cost in (costs or {None: 0}).items():
                groups[key].append(_Sample(start, seconds, cost))
    edges = [start.timestamp() for start in starts]
    latest = sorted(groups, key=lambda key: groups[key][-1].began, reverse=True)[:_MOST_GROUPS]
    old_versions = _first_runs_before(connection, flow, starts[0], "version")
    old = old_versions if by in (None, "version") else _first_runs_before(connection, flow, starts[0], by)
    return Statistics(
        periods=starts,
        overall=_group(None, overall, edges, min(old_versions.values(), default=None)),
        groups=[_group(key, groups[key], edges, old.get(key)) for key in latest],
        versions={
            number: datetime.fromtimestamp(start, UTC)
            for number, start in versions.items()
            if str(number) not in old_versions
        },
    )


def _first_runs_before(
    connection: Connection, flow: str, start: datetime, by: Grouping | None
) -> dict[str | None, datetime]:
    """When each version, prompt or model first ran, if that was before the range."""
    keys = _CALL_KEYS.get(by or "", (func.coalesce(runs.c.version, batches.c.version),))
    source = WITH_BATCHES.outerjoin(model_calls, model_calls.c.run == runs.c.id) if by in _CALL_KEYS else WITH_BATCHES
    query = select(func.min(runs.c.started_at), *keys).select_from(source).group_by(*keys)
    found = connection.execute(query.where(runs.c.name == stored_id(flow), runs.c.started_at < start, *_COUNTS))
    return {None if key[0] is None else " ".join(map(str, key)): in_utc(first) for first, *key in found}


def activity(connection: Connection, since: datetime) -> list[FlowActivity]:
    """Of every name that has run, published or not."""
    counting = select(runs.c.name, func.count(), func.count(case((runs.c.status == "ok", 1)))).select_from(WITH_BATCHES)
    recent = connection.execute(counting.where(runs.c.started_at >= since, *_COUNTS).group_by(runs.c.name))
    counts = {name: {"runs": total, "ok": ok} for name, total, ok in recent}
    latest = select(runs.c.name, func.max(runs.c.started_at)).where(runs.c.name.is_not(None)).group_by(runs.c.name)
    return [
        FlowActivity(flow=name_of(connection, name), last_started_at=last, **counts.get(name, {"runs": 0, "ok": 0}))
        for name, last in connection.execute(latest.order_by(runs.c.name)).all()
    ]


def _epoch(connection: Connection, column: ColumnElement[Any]) -> ColumnElement[float]:
    """Making two datetimes of each run would take longer than all the rest."""
    if connection.dialect.name == "sqlite":
        # To the millisecond, which is all that SQLite has, so that a run on the hour falls in that hour.
        return func.round((func.julianday(column) - _JULIAN_EPOCH) * 86400, 3, type_=Float)
    return cast(extract("epoch", column), Float)


def _spending(
    connection: Connection, chosen: Sequence[ColumnElement[bool]], by: Grouping | None
) -> dict[str, dict[str | None, float | None]]:
    """What each run spent on each prompt or model, or in all."""
    calls = model_calls.c
    keys = _CALL_KEYS.get(by or "", ())
    cost = case((func.count(calls.cost) == func.count(), func.sum(calls.cost)), else_=null())
    query = select(calls.run, cost, *keys).join(runs).where(*chosen).group_by(calls.run, *keys)
    spent: dict[str, dict[str | None, float | None]] = defaultdict(dict)
    for run, dollars, *key in connection.execute(query):
        spent[run][" ".join(key)] = dollars
    return spent


def _sum(costs: Sequence[float | None]) -> float | None:
    known = [cost for cost in costs if cost is not None]
    return sum(known) if len(known) == len(costs) else None


def _group(key: str | None, samples: list[_Sample], edges: list[float], first_at: datetime | None) -> Group:
    """`samples` are in the order of time."""
    cuts = [0, *(bisect_left(samples, edge, key=lambda it: it.began) for edge in edges[1:]), len(samples)]
    return Group(
        key=key,
        first_at=first_at or (datetime.fromtimestamp(samples[0].began, UTC) if samples else None),
        total=_figures(samples),
        series=[_figures(samples[start:end]) for start, end in pairwise(cuts)],
    )


def _figures(samples: list[_Sample]) -> Figures:
    seconds = sorted(sample.seconds for sample in samples if sample.seconds is not None)
    costs = [sample.cost for sample in samples if sample.cost is not None]
    return Figures(
        runs=len(samples),
        ok=len(seconds),
        success_rate=len(seconds) / len(samples) if samples else None,
        median_seconds=round(median(seconds), 3) if seconds else None,
        p95_seconds=round(seconds[math.ceil(len(seconds) * 0.95) - 1], 3) if seconds else None,
        cost=sum(costs) if costs else None,
        mean_cost=sum(costs) / len(costs) if costs else None,
    )
