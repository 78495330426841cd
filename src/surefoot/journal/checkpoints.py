"""Where a run can go on from. The flow runner decides what a checkpoint holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, String, bindparam, delete, insert, or_, select

from surefoot.journal.reruns import MAY_BE_SENT
from surefoot.journal.tables import checkpoints, intents, kept_values


@dataclass(frozen=True)
class StoredCheckpoint:
    state: dict[str, Any]
    values: Mapping[str, Any]
    """Those that the state names, by digest."""
    intent: int | None = None
    unit: str | None = None
    """The pass of a loop that it is in. Each pass has a checkpoint of its own, and so has the flow around them."""


def write_checkpoint(connection: Connection, run: str, checkpoint: StoredCheckpoint, intent: int | None = None) -> None:
    """One that comes with an intent leaves its unit's earlier ones, in case its step is never sent."""
    if intent is None:
        connection.execute(delete(checkpoints).where(checkpoints.c.run == run, checkpoints.c.unit == checkpoint.unit))
    connection.execute(insert(checkpoints).values(run=run, intent=intent, state=checkpoint.state, unit=checkpoint.unit))


def write_values(connection: Connection, run: str, values: Mapping[str, Any]) -> None:
    if rows := [{"owner": run, "key": key, "kept": value} for key, value in values.items()]:
        owner, key = bindparam("owner", type_=String), bindparam("key", type_=String)
        connection.execute(delete(kept_values).where(kept_values.c.run == owner, kept_values.c.digest == key), rows)
        connection.execute(insert(kept_values).values(run=owner, digest=key, value=bindparam("kept")), rows)


def read_values(connection: Connection, run: str) -> dict[str, Any]:
    return {row.digest: row.value for row in connection.execute(select(kept_values).where(kept_values.c.run == run))}


def read_checkpoints(connection: Connection, run: str) -> list[StoredCheckpoint]:
    """The latest of each unit, oldest first, without their values."""
    latest: dict[str | None, StoredCheckpoint] = {}
    for row in connection.execute(
        select(checkpoints)
        .outerjoin(intents, intents.c.id == checkpoints.c.intent)
        .where(checkpoints.c.run == run, or_(checkpoints.c.intent.is_(None), MAY_BE_SENT))
        .order_by(checkpoints.c.id)
    ):
        latest.pop(row.unit, None)
        latest[row.unit] = StoredCheckpoint(row.state, {}, row.intent, row.unit)
    return list(latest.values())


def drop_checkpoints(connection: Connection, run: str) -> None:
    for table in (checkpoints, kept_values):
        connection.execute(delete(table).where(table.c.run == run))
