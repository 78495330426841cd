"""All that the journal has of one run."""

from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, Table, func, select, union_all

from surefoot.console.queries.summaries import encodable, summary, with_relative_file
from surefoot.console.run_files import name_within, own_files
from surefoot.console.schemas import ResponseModel, RunDetails, RunResponse, StepModelCall, StepResponse
from surefoot.journal.endings import doubts_of
from surefoot.journal.service_tables import flow_versions, run_events, submissions
from surefoot.journal.tables import intents, model_calls, runs, steps
from surefoot.service.errors import NotFound
from surefoot.service.runs.attempts import SubmissionOptions
from surefoot.service.runs.holds import blocking_run
from surefoot.service.storage.names import stored_id
from surefoot.service.storage.stored_text import for_reader
from surefoot.text.messages import translate
from surefoot.text.reasons import explanation
from surefoot.vocabulary.results import StepResult
from surefoot.vocabulary.secrets import MASK


class StepPage(ResponseModel):
    steps: list[StepResponse]
    more: bool


class ModelCallPage(ResponseModel):
    model_calls: list[StepModelCall]
    more: bool


def details(connection: Connection, run: str, folder: Path) -> RunDetails:
    found = summary(connection, run)
    result = encodable(connection.scalar(select(runs.c.result).where(runs.c.id == run)) or {})
    by_status = select(runs.c.status, func.count().label("rows")).where(runs.c.batch == run).group_by(runs.c.status)
    own = union_all(select(runs.c.id).where(runs.c.id == run), select(runs.c.id).where(runs.c.batch == run))
    spending = select(func.count(), func.count(model_calls.c.cost), func.sum(model_calls.c.cost))
    calls, priced, cost = connection.execute(spending.where(model_calls.c.run.in_(own))).one()
    named = select(steps.c.screenshot).where(steps.c.run == run, steps.c.number == (found.error and found.error.step))
    version = (flow_versions.c.name == stored_id(found.flow or "")) & (flow_versions.c.version == found.version)
    parts = {
        "form": connection.scalar(select(flow_versions.c.inputs).where(version)) or [],
        "screenshot": connection.scalar(named.order_by(steps.c.id.desc()).limit(1)),
        "held_by": blocking_run(connection, connection.execute(select(runs).where(runs.c.id == run)).one()),
        "rows_sent_earlier": result.get("rows_sent_earlier", []),
        "outputs": result.get("outputs", {}),
        "notes": result.get("notes", []),
        "heals": result.get("heals", []),
        "intents": [{**it._mapping, "outcome": it.outcome or "in_doubt"} for it in _rows(connection, intents, run)],
        "events": [
            {**it._mapping, "text": for_reader(it.text, it.message)} for it in _rows(connection, run_events, run)
        ],
        "started_by": _started_by(connection, found),
        "files": own_files(folder),
        "rows": {it.status: it.rows for it in connection.execute(by_status)} or None,
        "steps": connection.scalar(select(func.count()).where(steps.c.run == run)),
        "model_calls": calls,
        "cost": (cost or 0) if priced == calls else None,
    }
    return RunDetails.model_validate(
        dict(found) | parts | _error_parts(connection, found) | _batch_parts(connection, found)
    )


def _started_by(connection: Connection, found: RunResponse) -> str | None:
    """The service queues a chain's later links by itself, so they go by its first."""
    started = runs.c.chain_run == found.chain_run if found.chain_run else runs.c.id == (found.batch or found.run)
    actor: str | None = connection.scalar(
        select(run_events.c.actor).join(runs).where(started).order_by(run_events.c.id).limit(1)
    )
    return actor


def _error_parts(connection: Connection, found: RunResponse) -> dict[str, Any]:
    if found.error is None:
        return dict.fromkeys(("headline", "advice", "failed_position"))
    has_own_doubt = connection.execute(doubts_of(found.run)).first() is not None
    headline, advice = explanation(found.status, found.error.reason, has_own_doubt=has_own_doubt)
    position = found.error.step
    if position:
        # The step itself has no entry if it never began.
        offsets = select(steps.c.number - steps.c.position).where(steps.c.run == found.run, steps.c.position > 0)
        position -= (
            connection.scalar(offsets.where(steps.c.number <= position).order_by(steps.c.number.desc()).limit(1)) or 0
        )
    return {"headline": translate(headline), "advice": translate(advice), "failed_position": position}


def output_of(connection: Connection, run: str, name: str) -> Any:
    summary(connection, run)
    outputs = (connection.scalar(select(runs.c.result).where(runs.c.id == run)) or {}).get("outputs", {})
    if name not in outputs:
        raise NotFound(f'run {run} has no output "{name}"')
    return outputs[name]


def _batch_parts(connection: Connection, found: RunResponse) -> dict[str, Any]:
    parts: dict[str, Any] = {"rows_not_run": 0, "cells": None, "reading_options": None}
    stored = connection.scalar(select(submissions.c.terms).where(submissions.c.run == (found.batch or found.run)))
    if not (stored and stored["rows_name"]):
        return parts
    terms = SubmissionOptions.model_validate(stored)
    if not found.batch:
        begun = set(connection.scalars(select(runs.c.row).where(runs.c.batch == found.run)))
        return parts | {"rows_not_run": len(terms.lines.keys() - begun), "reading_options": terms.table_options()}
    if found.row in terms.lines and not terms.group_by:
        declared = select(flow_versions.c.inputs).where(
            flow_versions.c.name == stored_id(found.flow or ""), flow_versions.c.version == found.version
        )
        secret = {each["name"] for each in connection.scalar(declared) or () if each["secret"]}
        parts["cells"] = {
            header: MASK if it in secret else found.inputs.get(it, "") for it, header in terms.columns.items()
        }
    return parts


def steps_of(connection: Connection, run: str, after: int, limit: int) -> StepPage:
    summary(connection, run)
    rows = _rows(connection, steps, run, after, limit + 1)
    return StepPage(steps=[_step(row) for row in rows[:limit]], more=len(rows) > limit)


def model_calls_of(connection: Connection, run: str, after: int, limit: int) -> ModelCallPage:
    summary(connection, run)
    rows = _rows(connection, model_calls, run, after, limit + 1)
    calls = [StepModelCall.model_validate(row._mapping) for row in rows[:limit]]
    return ModelCallPage(model_calls=calls, more=len(rows) > limit)


def _rows(connection: Connection, table: Table, run: str, after: int = 0, limit: int | None = None) -> list[Row[Any]]:
    query = select(table).where(table.c.run == run, table.c.id > after).order_by(table.c.id).limit(limit)
    return list(connection.execute(query))


def _step(row: Row[Any]) -> StepResponse:
    result = StepResult.model_validate(encodable(row.result))
    parts = {
        "arguments": encodable(row.arguments),
        "error": result.error and with_relative_file(row.run, result.error.model_dump()),
        "position": row.number if row.position is None else row.position,
        "change": result.view,
        "view": row.view,
        "requests": result.calls,
        "downloads": [name_within(row.run, path) for path in result.downloads],
    }
    return StepResponse.model_validate({**row._mapping, **result.model_dump(), **parts})
