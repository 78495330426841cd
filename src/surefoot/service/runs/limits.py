"""How many runs a site gets at a time, and how fast, from all workers together."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Literal, NamedTuple

from sqlalchemy import or_, select

from surefoot.flows.language.rate_limits import spacing
from surefoot.journal.entries import in_utc
from surefoot.journal.service_tables import site_limits
from surefoot.service.requests import SiteLimit
from surefoot.service.storage.actor import audited_change, note_target
from surefoot.service.storage.store import Store, upsert
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.hosts import canonical, host_pattern, is_allowed

Hosts = Mapping[str, float | None]
"""Those of a run, each with the seconds between runs that its site file asks for."""


class SiteRate(NamedTuple):
    site: str
    spacing: float


class Limits:
    def __init__(self, store: Store) -> None:
        self._store = store

    def put(self, limit: SiteLimit) -> SiteLimit:
        """With neither a concurrency nor a rate, it lifts the limit."""
        try:
            host = host_pattern(limit.host)
            self.set_up_queue(host, limit.concurrency, limit.rate)
        except ValueError as error:
            raise Invalid(str(error)) from None
        note_target(concurrency=limit.concurrency, rate=limit.rate)
        with audited_change(self._store.database) as connection:
            values = {"concurrency": limit.concurrency, "rate": limit.rate, "next_open": None, "next_send": None}
            upsert(connection, site_limits.c.host, host, values)
        return limit.model_copy(update={"host": host})

    def set_up_queue(self, host: str, concurrency: int | None, rate: str | None) -> None:
        self._store.queues.limit(host, concurrency, None if rate is None else spacing(rate))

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

    def reserve(self, rate: SiteRate, purpose: Literal["open", "send"]) -> float:
        """Takes the site's next free moment, and gives the seconds until then."""
        column = site_limits.c[f"next_{purpose}"]
        with self._store.database.writing() as connection:
            now = self._store.now(connection)
            free = connection.scalar(select(column).where(site_limits.c.host == rate.site))
            own = max(now, in_utc(free)) if free else now
            upsert(connection, site_limits.c.host, rate.site, {column.name: own + timedelta(seconds=rate.spacing)})
        return (own - now).total_seconds()


def rate_at(limits: Sequence[SiteLimit], hosts: Hosts, host: str) -> SiteRate | None:
    spacings = _spacings(limits, hosts)
    return SiteRate(site, spacings[site]) if (site := _governing(spacings, host)) else None


def _spacings(limits: Sequence[SiteLimit], hosts: Hosts) -> dict[str, float]:
    given = {limit.host: spacing(limit.rate) for limit in limits if limit.rate}
    return given | {host: own for host, own in hosts.items() if own and not _governing(given, host)}


def _governing(spacings: Mapping[str, float], host: str) -> str | None:
    """The host's own entry, or else the narrowest pattern."""
    fitting = [pattern for pattern in spacings if is_allowed(host, (pattern,))]
    return max(fitting, key=lambda pattern: (pattern == canonical(host), len(pattern)), default=None)
