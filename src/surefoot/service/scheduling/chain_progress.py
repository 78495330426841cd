"""Where a run of a chain stands, from its stored row and the runs of its links."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from sqlalchemy import Connection, Row, select

from surefoot.flows.batch.numbering import DONE
from surefoot.journal.service_tables import submissions
from surefoot.journal.tables import QUEUED, RUNNING, runs
from surefoot.service.requests import Chain, ChainLink
from surefoot.service.results import ChainRun, LinkRun, ServiceStatus
from surefoot.service.runs.holds import holding_step
from surefoot.service.storage.names import name_of
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import worst_status

_VERSION = 1


def stored_chain(chain: Chain) -> dict[str, Any]:
    return {"version": _VERSION, "chain": chain.written()}


def loaded_chain(definition: Mapping[str, Any]) -> Chain:
    if definition["version"] > _VERSION:
        raise Invalid("the chain was saved by a newer Surefoot; upgrade to use it")
    return Chain.model_validate(definition["chain"])


@dataclass
class LinkState:
    link: ChainLink
    run_id: str | None
    run: Row[*tuple[Any, ...]] | None
    """None also if it has been pruned."""
    error: str | None
    """Why it could not begin."""

    @property
    def is_done(self) -> bool:
        return self.run is not None and self.run.status in DONE

    @property
    def stops_chain(self) -> bool:
        if self.run and self.run.cancelled_at and not self.is_done:
            return True
        return not self.is_done and self.link.on_error == "stop"


def status_of(links: Sequence[LinkState]) -> ServiceStatus:
    """Of links that are not going. One that never ran has failed."""
    ran = [each.run.status for each in links if each.run and not each.is_done]
    return worst_status(ran or ["failed" for each in links if not each.is_done])


class ChainProgress:
    def __init__(self, connection: Connection, row: Row[Any]) -> None:
        """`row.runs` has a place for each link up to the last that began, and None where one did not."""
        own = runs.c["id", "status", "cancelled_at", "closed_at"]
        query = select(*own, submissions.c.fingerprint).outerjoin(submissions)
        found = {it.id: it for it in connection.execute(query.where(runs.c.id.in_(list(filter(None, row.runs)))))}
        self.row, errors = row, row.definition.get("errors", {})
        self.links = [
            LinkState(link, run, found.get(run), errors.get(link.name))
            for link, run in zip_longest(loaded_chain(row.definition).links, row.runs)
        ]

    @property
    def going(self) -> LinkState | None:
        return next((each for each in self.links if each.run and each.run.status in (QUEUED, RUNNING)), None)

    @property
    def is_closed(self) -> bool:
        """By itself, or by the closing of each link that did not end ok."""
        unfinished = [each.run for each in self.links if each.run and not each.is_done]
        by_links = unfinished and all(run.closed_at for run in unfinished) and not self.row.error
        return bool(self.row.definition.get("closed") or by_links)

    @property
    def current_run(self) -> str:
        """That of the link that is going, or else of the first that needs a person, or else of the last."""
        begun = [each for each in self.links if each.run_id]
        unfinished = (each for each in begun if each.run and not (each.is_done or each.run.closed_at))
        return str((self.going or next(unfinished, begun[-1])).run_id)

    def may_begin(self, index: int) -> bool:
        state = self.links[index]
        is_stopped = any(each.stops_chain for each in self.links[:index])
        return self.row.sealed is not None and not state.error and (state.link.always or not is_stopped)

    @property
    def status(self) -> ServiceStatus:
        if (going := self.going) and going.run:
            return "queued" if going.run.status == QUEUED else "running"
        if any(each.run_id is None and self.may_begin(index) for index, each in enumerate(self.links)):
            return "running"
        is_over = self.row.sealed is None and not self.row.error and not self.row.definition.get("closed")
        if is_over and all(each.is_done or (each.run_id and not each.run) for each in self.links):
            return "ok"
        status = status_of(self.links)
        # Its report may be about to run again.
        has_report = self.row.sealed is not None and any(each.link.always for each in self.links)
        return "running" if status == "ok" and has_report else status

    def holding_step(self, connection: Connection) -> str | None:
        """A write that starting the chain afresh would repeat. A report is meant to be made each time."""
        if self.is_closed or self.status == "ok":
            return None
        sent = (holding_step(connection, each.run.id) for each in self.links if each.run and not each.link.always)
        return next(filter(None, sent), None)

    def shown(self, connection: Connection) -> ChainRun:
        links = [
            LinkRun(
                name=each.link.name,
                flow=name_of(connection, each.link.flow),
                version=each.link.version or 0,
                run=each.run_id,
                status=each.run.status if each.run else None,
                error=each.error,
            )
            for each in self.links
        ]
        parts = {"status": self.status, "links": links, "is_closed": self.is_closed}
        name = name_of(connection, self.row.chain, "chain")
        return ChainRun.model_validate({**self.row._mapping, **parts, "chain": name})
