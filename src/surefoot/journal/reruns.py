"""The rule on reruns: which earlier intents keep a run from sending."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, func, or_, select, update

from surefoot.journal.tables import QUEUED, RUNNING, intents, runs
from surefoot.vocabulary.results import Failure

IN_DOUBT = intents.c.outcome.is_(None)
MAY_BE_SENT = or_(IN_DOUBT, intents.c.outcome == "confirmed")


class AlreadySent(Exception):
    """An irreversible step was sent before, or may have been."""

    def __init__(self, message: str, *, is_in_doubt: bool) -> None:
        super().__init__(message)
        self.status: Literal["unknown", "failed"] = "unknown" if is_in_doubt else "failed"
        self.failure = Failure(reason="blocked", message=message)


def job_key(name: str, inputs: Mapping[str, str]) -> str:
    """Stored with each intent, so the way that it is computed can never change."""
    return hashlib.sha256(json.dumps([name, sorted(inputs.items())]).encode()).hexdigest()


def latest_intent(connection: Connection) -> int:
    return connection.scalar(select(func.max(intents.c.id))) or 0


@dataclass(frozen=True)
class RerunGuard:
    run: str
    job: str
    again: bool
    known: int
    """The latest intent when this run began. Any later one is from a run that overlaps this one."""
    began: datetime
    batch: str | None = None

    def check(self, connection: Connection, is_alive: Callable[[str], bool]) -> None:
        # A row is judged by its batch, or running a file again would repeat the rows that went well.
        batches = runs.alias()
        whole, status = func.coalesce(batches.c.id, runs.c.id), func.coalesce(batches.c.status, runs.c.status)
        # One that was resumed to a good end since is what held this run back when it began.
        is_open = or_(IN_DOUBT, status != "ok", func.coalesce(batches.c.ended_at, runs.c.ended_at) > self.began)
        sent = (
            select(intents, runs.c.row, whole.label("whole"), status.label("status"))
            .add_columns(func.coalesce(batches.c.turn, runs.c.turn).label("turn"))
            .select_from(intents.join(runs).outerjoin(batches, batches.c.id == runs.c.batch))
            .where(intents.c.job == self.job, whole != (self.batch or self.run), MAY_BE_SENT)
            .where(or_(intents.c.id > self.known, intents.c.cleared_by.is_(None) & is_open))
            .order_by(IN_DOUBT.desc(), intents.c.id.desc())
        )
        for other in connection.execute(sent).all():
            if other.status in (QUEUED, RUNNING) and (other.turn or is_alive(other.whole)):
                advice = "that run is still going; let it end, and if this must be sent anyway, use --again then"
            elif other.id > self.known:
                advice = "it did so after this run began; check the site, and use --again to send it anyway"
            elif self.again:
                continue
            elif other.status == "ok":
                advice = "that run has been finished since this one began; start a new run to send a second time"
            elif other.outcome is None:
                advice = "nothing confirms or denies it; check the site and settle it, or use --again to send it anyway"
            else:
                advice = "it went through, but that run did not end ok; resume it, or use --again to send a second time"
            did = "sent" if other.outcome else "may have sent"
            who = run_or_row(other.whole, other.row)
            message = f"{who}, with the same name and inputs, {did} step {other.number} ({other.step})"
            raise AlreadySent(f"{message}: {advice}", is_in_doubt=other.outcome is None)

    def clear_overridden(self, connection: Connection) -> None:
        """For a run that ended ok: what it was told to disregard no longer holds later runs back."""
        if self.again:
            earlier = (intents.c.job == self.job) & (intents.c.id <= self.known) & intents.c.cleared_by.is_(None)
            connection.execute(update(intents).where(earlier).values(cleared_by=self.run))


def run_or_row(run: str, row: int | None) -> str:
    return f"row {row} of run {run}" if row else f"run {run}"
