"""How many runs a site gets at a time, and how fast, from all workers together."""

import asyncio
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Literal

from sqlalchemy import or_, select

from surefoot.flows.language.rate_limits import RateLimiter, spacing
from surefoot.journal.entries import in_utc
from surefoot.journal.service_tables import site_limits
from surefoot.service.requests import SiteLimit
from surefoot.service.storage.store import Store, upsert
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.hosts import canonical, host_pattern, is_allowed

Hosts = Mapping[str, float | None]
"""Those of a run, each with the seconds between runs that its site file asks for."""


class Limits:
    def __init__(self, store: Store) -> None:
        self._store = store

    def put(self, limit: SiteLimit) -> SiteLimit:
        """With neither a concurrency nor a rate, it lifts the limit. A new limit binds the runs submitted after it."""
        try:
            host, seconds = host_pattern(limit.host), None if limit.rate is None else spacing(limit.rate)
        except ValueError as error:
            raise Invalid(str(error)) from None
        self._store.queues.limit(host, limit.concurrency, seconds)
        with self._store.database.writing() as connection:
            values = {"concurrency": limit.concurrency, "rate": limit.rate, "next_open": None, "next_send": None}
            upsert(connection, site_limits.c.host, host, values)
        return limit.model_copy(update={"host": host})

    def all(self) -> list[SiteLimit]:
        is_set = or_(site_limits.c.concurrency.is_not(None), site_limits.c.rate.is_not(None))
        with self._store.database.reading() as connection:
            rows = connection.execute(select(site_limits).where(is_set).order_by(site_limits.c.host))
            return [SiteLimit(host=row.host, concurrency=row.concurrency, rate=row.rate) for row in rows]

    def gates(self, hosts: Hosts) -> dict[str, int | None]:
        """The sites at which a run must queue, with the concurrency of each. Runs pass them in one order."""
        limits = self.all()
        spacings = _spacings(limits, hosts)
        met = {it.host: it.concurrency for it in limits if any(is_allowed(host, (it.host,)) for host in hosts)}
        for host in (host for host, own in hosts.items() if own and _governing(spacings, host) == host):
            self._store.queues.limit(host, met.setdefault(host, None), spacings[host])
        return dict(sorted(met.items()))

    def rate_limiter(self, hosts: Hosts) -> RateLimiter:
        return _FleetPace(self._store, _spacings(self.all(), hosts))


class _FleetPace(RateLimiter):
    def __init__(self, store: Store, spacings: Mapping[str, float]) -> None:
        super().__init__(spacings)
        self._store = store

    async def wait(self, host: str, purpose: Literal["open", "send"]) -> None:
        if pattern := _governing(self._spacings, host):
            await asyncio.sleep(await asyncio.to_thread(self._reserve, pattern, f"next_{purpose}"))

    def _reserve(self, host: str, column: str) -> float:
        """The seconds until this run's moment."""
        with self._store.database.writing() as connection:
            now = self._store.now(connection)
            free = connection.scalar(select(site_limits.c[column]).where(site_limits.c.host == host))
            own = max(now, in_utc(free)) if free else now
            upsert(connection, site_limits.c.host, host, {column: own + timedelta(seconds=self._spacings[host])})
        return (own - now).total_seconds()


def _spacings(limits: Sequence[SiteLimit], hosts: Hosts) -> dict[str, float]:
    given = {limit.host: spacing(limit.rate) for limit in limits if limit.rate}
    return given | {host: own for host, own in hosts.items() if own and not _governing(given, host)}


def _governing(spacings: Mapping[str, float], host: str) -> str | None:
    """The host's own entry, or else the narrowest pattern."""
    fitting = [pattern for pattern in spacings if is_allowed(host, (pattern,))]
    return max(fitting, key=lambda pattern: (pattern == canonical(host), len(pattern)), default=None)
