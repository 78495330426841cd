"""`surefoot check`."""

from typing import TYPE_CHECKING

from surefoot.cli import options
from surefoot.cli.output.terminal import say, say_json
from surefoot.vocabulary.errors import Invalid

if TYPE_CHECKING:
    from surefoot.flows.batch.rows import RowsPlan


@options.table_flags
def check(
    flow: options.FlowFile,
    inputs: options.Inputs = None,
    each: options.Each = None,
    group_by: options.GroupBy = None,
    as_json: options.Json = False,
    *,
    table: options.Given,
) -> int:
    """Check a flow, and any rows for it, without a browser."""
    from surefoot.flows.batch.rows import plan_rows
    from surefoot.flows.planning import check_flow
    from surefoot.flows.preview import needs_model
    from surefoot.flows.starting import each_of

    values, batch = options.named_values(inputs), each_of(each, group_by=group_by, **table)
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


def _check_each(rows: "RowsPlan") -> None:
    for number, row in rows:
        try:
            rows.check(row)
        except Invalid as error:
            raise Invalid(f"row {number} (line {row.line}): {error}") from None
