"""Holds a run, or one row of a batch, to the limits of each host as it first reaches that host.

A run that must wait gives up the places that it has, and then takes them all at once, so two never wait for each other.
A place needs no release: it counts only while its run is going.
"""

import asyncio
import contextlib
from collections.abc import Callable
from contextvars import ContextVar
from typing import Literal, TypeVar

from sqlalchemy import Connection, delete, func, insert, select, update

from surefoot.flows.language.rate_limits import RateLimiter
from surefoot.journal.ownership import RunLease
from surefoot.journal.service_tables import site_limits, site_places
from surefoot.journal.tables import RUNNING, runs
from surefoot.page.core.window import Window
from surefoot.service.runs.limits import Hosts, Limits, rate_at
from surefoot.service.storage.store import Store
from surefoot.text.messages import Translatable
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.hosts import is_allowed

CURRENT_ACCESS: ContextVar["SiteAccess"] = ContextVar("current_access")
_T = TypeVar("_T")
_POLL_SECONDS = 0.2
_batches = runs.alias()
_IS_IN_USE = (
    select(runs.c.id)
    .outerjoin(_batches, _batches.c.id == runs.c.batch)
    .where(runs.c.id == site_places.c.run, runs.c.status == RUNNING)
    .where(func.coalesce(_batches.c.turn, runs.c.turn) == site_places.c.turn)
    .exists()
)


class SiteLimiter(RateLimiter):
    """For one attempt. An `open` waits here, before its step's time begins."""

    def __init__(self, store: Store, limits: Limits, hosts: Hosts, lease: RunLease) -> None:
        super().__init__({})
        self.store, self.limits, self.hosts, self.lease = store, limits, hosts, lease
        self.reported: set[str] = set()
        """The sites at which the run's history says that it has waited."""

    async def wait(self, host: str, purpose: Literal["open", "send"]) -> None:
        if purpose == "open":
            await CURRENT_ACCESS.get().enter(host)
        elif rate := rate_at(await asyncio.to_thread(self.limits.all), self.hosts, host):
            await asyncio.sleep(await asyncio.to_thread(self.limits.reserve, rate, purpose))


class SiteAccess:
    def __init__(self, limiter: SiteLimiter, run: str, window: Window) -> None:
        self._limiter, self._run, self._window = limiter, run, window
        self._store, self._lease = limiter.store, limiter.lease
        self._entering: dict[str, asyncio.Task[None]] = {}
        self._one_at_a_time = asyncio.Lock()
        self._places: set[str] = set()
        self._paced: set[str] = set()
        self._is_closed = False

    async def enter(self, host: str) -> None:
        """The page's own requests wait here too, and their step's time stands still."""
        if self._is_closed:
            return
        if host not in self._entering:
            self._entering[host] = asyncio.create_task(self._enter(host))
        await asyncio.shield(self._entering[host])
        # While it waits for another host, its place at this one is not its own.
        async with self._one_at_a_time:
            pass

    def close(self) -> None:
        self._is_closed = True
        for task in self._entering.values():
            task.cancel()

    async def _enter(self, host: str) -> None:
        limits = await _patiently(self._limiter.limits.all)
        sites = {limit.host for limit in limits if limit.concurrency and is_allowed(host, (limit.host,))}
        if sites - self._places:
            async with self._one_at_a_time:
                await self._take_places(sites)
        if (rate := rate_at(limits, self._limiter.hosts, host)) and rate.site not in self._paced:
            self._paced.add(rate.site)
            seconds = await _patiently(lambda: self._limiter.limits.reserve(rate, "open"))
            with self._window.clocks_stopped():
                await asyncio.sleep(seconds)

    async def _take_places(self, sites: set[str]) -> None:
        if await _patiently(lambda: self._ask(sites)):
            return
        with self._window.clocks_stopped():
            while await _patiently(self._must_wait) or not await _patiently(lambda: self._ask(set())):  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)

    def _must_wait(self) -> bool:
        with self._store.database.reading() as connection:
            return self._full_site(connection) is not None

    def _ask(self, sites: set[str]) -> bool:
        """Joins the line at these sites too. Says whether it now has all of its places."""
        own, whole = site_places.c.run == self._run, self._lease.run
        with self._store.database.writing() as connection:
            self._lease.check(connection)
            # A row can have a second turn.
            connection.execute(delete(site_places).where(~_IS_IN_USE if self._places else ~_IS_IN_USE | own))
            for site in sites - self._places:
                place = {"host": site, "run": self._run, "turn": self._lease.attempt_number, "is_held": False}
                connection.execute(insert(site_places).values(place))
            full = self._full_site(connection)
            connection.execute(update(site_places).where(own).values(is_held=full is None))
            if full and full[0] not in self._limiter.reported:
                why = Translatable(
                    "it waits for {host}, which takes {count} run or row at a time|"
                    "it waits for {host}, which takes {count} runs or rows at a time",
                    host=full[0],
                    count=full[1],
                )
                self._store.log(connection, whole, "limited", why)
                self._limiter.reported.add(full[0])
            elif not (full or sites) and self._run == whole:
                self._store.log(connection, whole, "admitted", Translatable("its turn at the site has come"))
                self._limiter.reported.clear()
        self._places |= sites
        return full is None

    def _full_site(self, connection: Connection) -> tuple[str, int] | None:
        """With its concurrency. Ahead are those that have a place, and those that asked for their first one earlier."""
        query = select(site_places, site_limits.c.concurrency).join(
            site_limits, site_limits.c.host == site_places.c.host
        )
        places = connection.execute(query.where(_IS_IN_USE).order_by(site_places.c.id)).all()
        line = list(dict.fromkeys(place.run for place in places))
        for own in (place for place in places if place.run == self._run and place.concurrency and not place.is_held):
            earlier = line[: line.index(self._run)]
            others = (place for place in places if place.host == own.host and place.run != self._run)
            if sum(place.is_held or place.run in earlier for place in others) >= own.concurrency:
                return own.host, own.concurrency
        return None


async def _patiently(work: Callable[[], _T]) -> _T:
    """Through an outage of the database. If the run has been taken away, its worker cancels this."""
    while True:
        with contextlib.suppress(Invalid):
            return await asyncio.to_thread(work)
        await asyncio.sleep(1)
