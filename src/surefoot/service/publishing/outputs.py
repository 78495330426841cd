"""What a flow gives to the links after it in a chain."""

from sqlalchemy import select

from surefoot.flows.flow import Flow
from surefoot.flows.language.flow_steps import ForEach, Load, Save
from surefoot.journal.tables import runs
from surefoot.service.results import FlowOutput
from surefoot.service.storage.store import Store
from surefoot.vocabulary.steps import Download, Pdf, Screenshot, Table


def outputs_of(store: Store, flow: Flow) -> list[FlowOutput]:
    """A table's columns are the page's, so only a run can tell them."""
    latest = select(runs.c.result).where(runs.c.name == flow.name, runs.c.status == "ok", runs.c.batch.is_(None))
    with store.database.reading() as connection:
        seen = (connection.scalar(latest.order_by(runs.c.started_at.desc()).limit(1)) or {}).get("outputs", {})
    outputs = {}
    for step, name in ((each, name) for each in flow.steps for name in each.outputs):
        rows = seen[name] if isinstance(seen.get(name), list) else []
        columns = tuple(dict.fromkeys(key for row in rows if isinstance(row, dict) for key in row))
        is_rows, is_file = (
            columns or step.kind in (ForEach, Load, Table),
            step.kind in (Download, Pdf, Save, Screenshot),
        )
        outputs[name] = FlowOutput(
            name=name, kind="rows" if is_rows else "file" if is_file else "text", columns=columns
        )
    return list(outputs.values())
