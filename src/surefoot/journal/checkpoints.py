"""Where a run can go on from. The flow runner decides what a checkpoint holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, insert, or_, select

from surefoot.journal.reruns import MAY_BE_SENT
from surefoot.journal.tables import checkpoints, intents, kept_values


@dataclass(frozen=True)
class StoredCheckpoint:
    state: dict[str, Any]
    values: Mapping[str, Any]
    """Those that the state names, by digest."""
    intent: int | None = None


def write_checkpoint(connection: Connection, run: str, checkpoint: StoredCheckpoint, intent: int | None = None) -> None:
    """One that comes with an intent leaves the earlier ones, in case its step is never sent."""
    held = set(connection.scalars(select(kept_values.c.digest).where(kept_values.c.run == run)))
    if intent is None:
        connection.execute(delete(checkpoints).where(checkpoints.c.run == run))
        for stale in held - checkpoint.values.keys():
            connection.execute(delete(kept_values).where(kept_values.c.run == run, kept_values.c.digest == stale))
    fresh = [{"run": run, "digest": key, "value": value} for key, value in checkpoint.values.items() if key not in held]
    if fresh:
        connection.execute(insert(kept_values), fresh)
    connection.execute(insert(checkpoints).values(run=run, intent=intent, state=checkpoint.state))


def read_checkpoint(connection: Connection, run: str) -> StoredCheckpoint | None:
    latest = connection.execute(
        select(checkpoints)
        .outerjoin(intents, intents.c.id == checkpoints.c.intent)
        .where(checkpoints.c.run == run, or_(checkpoints.c.intent.is_(None), MAY_BE_SENT))
        .order_by(checkpoints.c.id.desc())
    ).first()
    if latest is None:
        return None
    values = connection.execute(select(kept_values).where(kept_values.c.run == run))
    return StoredCheckpoint(latest.state, {row.digest: row.value for row in values}, latest.intent)


def drop_checkpoints(connection: Connection, run: str) -> None:
    for table in (checkpoints, kept_values):
        connection.execute(delete(table).where(table.c.run == run))
