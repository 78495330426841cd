"""The rule on reruns: which earlier intents keep a run from sending."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, func, or_, select, update

from surefoot.journal.tables import RUNNING, intents, runs
from surefoot.vocabulary.results import Failure


class AlreadySent(Exception):
    """Another run of the same job sent an irreversible step, or may have."""

    def __init__(self, status: Literal["unknown", "failed"], failure: Failure) -> None:
        super().__init__(failure.message)
        self.status = status
        self.failure = failure


def job_key(name: str, inputs: Mapping[str, str]) -> str:
    """Stored with each intent, so the way that it is computed can never change."""
    return hashlib.sha256(json.dumps([name, sorted(inputs.items())]).encode()).hexdigest()


def latest_intent(connection: Connection, job: str) -> int:
    return connection.scalar(select(func.max(intents.c.id)).where(intents.c.job == job)) or 0


@dataclass(frozen=True)
class Guard:
    run: str
    job: str
    again: bool
    known: int
    """The job's latest intent when this run began. Any later one is from a run that overlaps this one."""

    def check(self, connection: Connection, is_alive: Callable[[str], bool]) -> None:
        in_doubt, overlaps = intents.c.outcome.is_(None), intents.c.id > self.known
        sent = (
            select(intents, runs.c.status)
            .join(runs)
            .where(intents.c.job == self.job, intents.c.run != self.run)
            .where(or_(in_doubt, intents.c.outcome == "confirmed"))
            .where(or_(overlaps, intents.c.cleared_by.is_(None) & or_(in_doubt, runs.c.status != "ok")))
            .order_by(in_doubt.desc(), intents.c.id.desc())
        )
        for other in connection.execute(sent).all():
            if other.status == RUNNING and is_alive(other.run):
                advice = "that run is still going; let it end, and if this must be sent anyway, use --again then"
            elif other.id > self.known:
                advice = "it did so after this run began; check the site, and use --again to send it anyway"
            elif self.again:
                continue
            elif other.outcome is None:
                advice = "nothing confirms or denies it; check the site, and use --again to send it anyway"
            else:
                advice = "it went through, but that run did not end ok; use --again to send it a second time"
            did = "sent" if other.outcome else "may have sent"
            message = f"run {other.run}, with the same name and inputs, {did} step {other.number} ({other.step})"
            failure = Failure(reason="blocked", message=f"{message}: {advice}")
            raise AlreadySent("failed" if other.outcome else "unknown", failure)

    def clear_the_way(self, connection: Connection) -> None:
        """For a run that ended ok: what it was told to disregard no longer holds later runs back."""
        if self.again:
            earlier = (intents.c.job == self.job) & (intents.c.id <= self.known) & intents.c.cleared_by.is_(None)
            connection.execute(update(intents).where(earlier).values(cleared_by=self.run))
