"""`surefoot check`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from surefoot.cli import options
from surefoot.cli.output.terminal import say, say_json
from surefoot.vocabulary.errors import Invalid

if TYPE_CHECKING:
    from surefoot.flows.batch.rows import RowsPlan


@options.table_flags
def check(
    flow: Annotated[Path, Argument(metavar="FLOW", help="The flow's YAML file, or a folder of them.", readable=False)],
    inputs: options.Inputs = None,
    each: options.Each = None,
    group_by: options.GroupBy = None,
    as_json: options.Json = False,
    *,
    table: options.Given,
) -> int:
    """Check a flow and any rows for it, or a folder of flows, without a browser."""
    from surefoot.flows.batch.rows import plan_rows
    from surefoot.flows.planning import check_flow
    from surefoot.flows.preview import needs_model
    from surefoot.flows.starting import each_of

    values, batch = options.named_values(inputs), each_of(each, group_by=group_by, **table)
    if os.path.isdir(flow):  # noqa: PTH112 - pathlib's raises for a name that is too long
        if values or batch:
            raise Invalid("--input and --each are for one flow, not for a folder")
        return _check_folder(flow, as_json)
    rows = plan_rows(flow, batch, values, {}, is_check=True) if batch else None
    plan = rows.plan if rows else check_flow(flow, values, {})
    if rows:
        _check_each(rows)
    name, steps, asks = plan.flow.name, len(plan.flow.steps), any(map(needs_model, plan.flow.steps))
    missing = [name for name in plan.missing_inputs if not (rows and name in rows.columns)]
    if as_json:
        facts = {"name": name, "steps": steps, "missing_inputs": missing, "needs_model": asks}
        say_json(
            {
                "status": "ok",
                **facts,
                **({"rows": rows.count, "preview": rows.preview().model_dump()} if rows else {}),
                "error": None,
            }
        )
    else:
        needs = [*missing, *(["a model"] if asks else [])]
        for_rows = f", for each of {rows.count} row{'s' * (rows.count != 1)}" if rows else ""
        to_run = f"; to run, it needs {', '.join(needs)}" if needs else ""
        say(f'ok: "{name}" has {steps} step{"s" * (steps != 1)}{for_rows}{to_run}')
        if rows:
            say(str(rows.preview()))
    return 0


def _check_folder(folder: Path, as_json: bool) -> int:
    from surefoot.flows.early_results import invalid_result
    from surefoot.flows.folder_check import check_folder

    files: list[dict[str, Any]] = []
    for path, kind, error in check_folder(folder):
        status = "invalid" if error else "skipped" if kind == "other" else "ok"
        failure = invalid_result(error).model_dump(mode="json")["error"] if error else None
        files.append({"file": str(path), "kind": kind, "status": status, "error": failure})
        if not as_json:
            cause = f"\n  {error}" if error else ", which is no flow or site file" if kind == "other" else ""
            say(f"{status}: {path}{cause}")
    first = next((each["error"] for each in files if each["error"]), None)
    if as_json:
        say_json({"status": "invalid" if first else "ok", "files": files, "error": first})
    return 2 if first else 0


def _check_each(rows: "RowsPlan") -> None:
    for number, row in rows:
        try:
            rows.check(row)
        except Invalid as error:
            raise Invalid(f"row {number} (line {row.line}): {error}") from None
