"""The rule on reruns: which earlier intents keep a run from sending."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, func, or_, select, update

from surefoot.journal.advice import to_send_again, to_settle, worded
from surefoot.journal.tables import QUEUED, RUNNING, intents, runs
from surefoot.text.uploads import without_upload_name
from surefoot.vocabulary.results import Failure

IN_DOUBT = intents.c.outcome.is_(None)
MAY_BE_SENT = or_(IN_DOUBT, intents.c.outcome == "confirmed")


class AlreadySent(Exception):
    """A write was sent before, or may have been."""

    def __init__(self, message: str, *, is_in_doubt: bool, holder: str | None = None) -> None:
        super().__init__(message)
        self.holder = holder
        """The run or batch that holds this one back, under the rule on reruns."""
        self.status: Literal["unknown", "failed"] = "unknown" if is_in_doubt else "failed"
        self.failure = Failure(reason="blocked", message=message)


def job_key(name: str, inputs: Mapping[str, str]) -> str:
    """Stored with each intent, so the way that it is computed can never change."""
    compared = sorted((key, without_upload_name(value)) for key, value in inputs.items())
    return hashlib.sha256(json.dumps([name, compared]).encode()).hexdigest()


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
    compared: int = 0
    """For a row: its batch has compared it with what other batches sent, up to this intent."""

    def check(self, connection: Connection, is_alive: Callable[[str], bool], after: int = 0) -> None:
        """The intents up to `after` are known to be no obstacle."""
        # A row is judged by its batch, or running a file again would repeat the rows that went well.
        batches = runs.alias()
        whole, status = func.coalesce(batches.c.id, runs.c.id), func.coalesce(batches.c.status, runs.c.status)
        # One that was resumed to a good end since is what held this run back when it began.
        is_open = or_(IN_DOUBT, status != "ok", func.coalesce(batches.c.ended_at, runs.c.ended_at) > self.began)
        # A resume may have corrected a run's inputs, and it then holds both jobs back.
        corrected = select(runs.c.id).where(runs.c.job == self.job, runs.c.id != self.run).correlate(None)
        is_of_job = or_(intents.c.job == self.job, intents.c.job.is_not(None) & intents.c.run.in_(corrected))
        sent = (
            select(intents, runs.c.row, whole.label("whole"), status.label("status"))
            .add_columns(func.coalesce(batches.c.turn, runs.c.turn).label("turn"))
            .select_from(intents.join(runs).outerjoin(batches, batches.c.id == runs.c.batch))
            .where(is_of_job, intents.c.id > after, whole != (self.batch or self.run), MAY_BE_SENT)
            .where(or_(intents.c.id > self.known, intents.c.cleared_by.is_(None) & is_open))
            .order_by(IN_DOUBT.desc(), intents.c.id.desc())
        )
        for other in connection.execute(sent).all():
            if other.status in (QUEUED, RUNNING) and (other.turn or is_alive(other.whole)):
                advice = f"that run is still going; let it end, and if this must be sent anyway, {to_send_again()} then"
            elif other.row and other.id <= self.compared:
                continue
            elif other.id > self.known:
                advice = "it did so after this run began; check the site, then close this run"
                advice += worded(" with `surefoot close`", "")
            elif self.again:
                continue
            elif other.status == "ok":
                advice = "that run has been finished since this one began; start a new run to send a second time"
            elif other.outcome is None:
                again = worded("--again", to_send_again())
                advice = f"check the site and {to_settle(other.whole, other.row)}, or {again} to send anyway"
            else:
                advice = f"that run did not end ok; resume or close it, or {to_send_again()} to send a second time"
                advice += (
                    '; to let reruns go on, give the step a "once" key, or "repeatable: true" if a repeat is harmless'
                )
            did = "sent" if other.outcome else "may have sent"
            who = run_or_row(other.whole, other.row)
            message = f"{who}, with the same name and inputs, {did} step {other.number} ({other.step})"
            raise AlreadySent(f"{message}: {advice}", is_in_doubt=other.outcome is None, holder=other.whole)

    def clear_overridden(self, connection: Connection) -> None:
        """For a run that ended ok: what it was told to disregard no longer holds later runs back."""
        if self.again:
            of_job = (intents.c.job == self.job) | intents.c.run.in_(select(runs.c.id).where(runs.c.job == self.job))
            earlier = of_job & (intents.c.id <= self.known) & intents.c.cleared_by.is_(None)
            connection.execute(update(intents).where(earlier).values(cleared_by=self.run))


def run_or_row(run: str, row: int | None) -> str:
    return f"row {row} of run {run}" if row else f"run {run}"
