"""A run in one line."""

import json
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Row, case, func, select, type_coerce

from surefoot.console.schemas import RunResponse
from surefoot.journal.entries import in_utc
from surefoot.journal.tables import runs
from surefoot.service.errors import NotFound
from surefoot.service.inbox import open_items
from surefoot.service.storage.names import shown_name
from surefoot.text.messages import Translatable

batches = runs.alias("batches")
IS_KEPT = runs.c.pruned_at.is_(None)
WITH_BATCHES = runs.outerjoin(batches, batches.c.id == runs.c.batch)
IS_DRY_RUN = func.coalesce(*(each.c.recipe[("settings", "dry_run")].as_boolean() for each in (runs, batches)), False)

SUMMARIES = (
    select(
        runs.c.id.label("run"),
        shown_name(runs.c.name).label("flow"),
        *runs.c["status", "inputs", "batch", "row", "queued_at", "started_at", "ended_at", "cancelled_at"],
        IS_DRY_RUN.label("dry_run"),
        *(
            func.coalesce(runs.c[it], batches.c[it]).label(it)
            for it in ("version", "worker", "schedule", "chain_run", "closed_at")
        ),
        runs.c.id.in_(select(open_items().subquery().c.run)).label("needs_person"),
        # Outputs can be large. The error is not picked out in SQL, where PostgreSQL would refuse a page's NUL.
        type_coerce(case(((runs.c.status != "ok") | IS_DRY_RUN, runs.c.result)), runs.c.result.type).label("failure"),
    )
    .select_from(WITH_BATCHES)
    .where(IS_KEPT)
)


def encodable(value: Any) -> Any:
    """A page's text can hold half of a surrogate pair, which UTF-8 cannot."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def with_relative_file(run: str, error: dict[str, Any] | None) -> dict[str, Any] | None:
    """Its file as the author named it, and not by where a worker kept its copy."""
    if error and error.get("file"):
        return error | {"file": error["file"].replace("\\", "/").rpartition(f"/{run.partition('.')[0]}/flow/")[2]}
    return error


def summary_of(row: Row[*tuple[Any, ...]]) -> RunResponse:
    seconds = row.ended_at and max(0, (in_utc(row.ended_at) - in_utc(row.started_at)).total_seconds())
    texts = encodable({"inputs": row.inputs, "error": with_relative_file(row.run, (row.failure or {}).get("error"))})
    would_send = encodable((row.failure or {}).get("would_send", []))
    return RunResponse.model_validate({**row._mapping, **texts, "seconds": seconds, "would_send": would_send})


def summaries(connection: Connection, ids: Collection[str]) -> list[RunResponse]:
    return [summary_of(row) for row in connection.execute(SUMMARIES.where(runs.c.id.in_(ids)))]


def summary(connection: Connection, run: str) -> RunResponse:
    if found := summaries(connection, [run]):
        return found[0]
    raise NotFound(Translatable('there is no run "{run}"; it may have been pruned', run=run))
