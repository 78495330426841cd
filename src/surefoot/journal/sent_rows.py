"""The rows that a flow's batches have sent."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, case, func, select

from surefoot.journal.database import Database, storable
from surefoot.journal.reruns import IN_DOUBT, MAY_BE_SENT, latest_intent
from surefoot.journal.tables import intents, runs


@dataclass(frozen=True)
class SentRow:
    batch: str
    row: int
    status: str
    inputs: dict[str, str]
    job: str
    secret_cells: str | None
    intent: int
    """The latest of its writes."""
    is_in_doubt: bool


def sent_rows(database: Database, flow: str, *, but_batch: str, with_keyed: bool) -> tuple[list[SentRow], int]:
    """Those in doubt first, and the journal's latest intent. Writes with a `once` key count only `with_keyed`."""
    counts: ColumnElement[bool] = intents.c.job.is_not(None)
    if with_keyed:
        counts |= intents.c.once.is_not(None) & intents.c.freed_at.is_(None)
    of_flow = (runs.c.name == storable(flow)) & (runs.c.batch != but_batch) & runs.c.pruned_at.is_(None)
    doubt, latest = func.max(case((IN_DOUBT, 1), else_=0)), func.max(intents.c.id)
    query = select(
        runs.c.batch, runs.c.row, runs.c.status, runs.c.inputs, runs.c.job, runs.c.secret_cells, latest, doubt
    )
    query = query.join_from(runs, intents).where(of_flow, MAY_BE_SENT, counts).group_by(runs.c.id)
    with database.reading() as connection:
        known = latest_intent(connection)
        found = connection.execute(query.order_by(doubt.desc(), latest))
        return [SentRow(*row) for row in found], known
