"""What a link's templates are told of the links before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, select

from surefoot.flows.language.flow_steps import ForEach, Load
from surefoot.journal.service_tables import submissions
from surefoot.journal.tables import runs
from surefoot.service.publishing.registry import FlowRegistry
from surefoot.service.scheduling.chain_progress import LinkState, status_of
from surefoot.vocabulary.steps import Table

CHAIN = "chain"
"""The name for how the earlier links ended, taken together."""
ENDING_KEYS = ("status", "error")
_BATCH_ENDED = "the batch ended before this row"


@dataclass
class EarlierLinks:
    values: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By the link's name: its outputs, and how it ended."""
    masked: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Of those, the outputs that held a secret."""
    ending: dict[str, str] = field(default_factory=lambda: {"status": "ok", "error": ""})
    is_whole: bool = True
    """Whether each of them ran to its end, and so has its outputs."""


def earlier_links(
    connection: Connection, registry: FlowRegistry, links: Sequence[LinkState], *, for_report: bool
) -> EarlierLinks:
    """Only a report gets empty values for outputs that were never made; another link would enter them somewhere."""
    earlier = EarlierLinks(is_whole=all(each.run and each.run.status == "ok" for each in links))
    errors = []
    for each in links:
        result = connection.scalar(select(runs.c.result).where(runs.c.id == each.run_id)) or {}
        error = result.get("error", {}).get("message", "") if each.run else each.error or "it did not run"
        errors += [f"{each.link.name}: {error}"] if error else []
        values: dict[str, Any] = {"status": each.run.status if each.run else "failed", "error": error}
        if each.link.each:
            values["rows"] = _rows(connection, each.run_id) if each.run_id else []
        blanks = _blank_outputs(registry, each) if for_report else {}
        earlier.values[each.link.name] = blanks | values | result.get("outputs", {})
        earlier.masked[each.link.name] = {name: result["outputs"][name] for name in result.get("masked_outputs", ())}
        # A row does not say which of its values held one.
        earlier.masked[each.link.name] |= {"rows": values["rows"]} if each.link.each else {}
    earlier.ending = {"status": status_of(links), "error": next(iter(errors), "")}
    return earlier


def _blank_outputs(registry: FlowRegistry, state: LinkState) -> dict[str, Any]:
    if state.link.each:
        return {"results": ""}
    flow, _ = registry.read(state.link.flow, state.link.version or 0)
    return {name: [] if step.kind in (ForEach, Load, Table) else "" for step in flow.steps for name in step.outputs}


def _rows(connection: Connection, batch: str) -> list[dict[str, Any]]:
    """Like the passes of a loop, and with those that never began."""
    terms = connection.scalar(select(submissions.c.terms).where(submissions.c.run == batch)) or {}
    not_run = {"status": "failed", "error": {"reason": "interrupted", "message": _BATCH_ENDED}}
    rows: dict[int, Mapping[str, Any]] = dict.fromkeys(map(int, terms.get("lines", ())), not_run)
    for row in connection.execute(select(*runs.c["row", "status", "inputs", "result"]).where(runs.c.batch == batch)):
        result = row.result or {}
        error = {"error": {key: result["error"][key] for key in ("reason", "message")}} if "error" in result else {}
        rows[row.row] = row.inputs | result.get("outputs", {}) | {"status": row.status} | error
    return [{**rows[number], "row": number} for number in sorted(rows)]
