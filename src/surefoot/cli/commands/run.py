"""`surefoot run`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from surefoot.cli import options
from surefoot.session.head_start import early_driver


@options.browser_flags()
@options.table_flags
@early_driver()
def run(
    flow: options.FlowFile,
    inputs: options.Inputs = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
    again: Annotated[bool, Option("--again", help="Send its writes although an earlier run did.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Stop at the first write, and show what it would send.")] = False,
    stage: Annotated[str | None, Option("--stage", metavar="NAME", help="Start at this stage.")] = None,
    each: options.Each = None,
    group_by: options.GroupBy = None,
    skip_sent: options.SkipSent = False,
    concurrency: Annotated[
        int | None, Option("--concurrency", metavar="N", help="Rows at a time; 1 unless set.")
    ] = None,
    rates: Annotated[
        list[str] | None, Option("--rate", metavar="[HOST=]N/m", help="The most rows a minute for each host.")
    ] = None,
    results: Annotated[str | None, Option("--results", metavar="FILE", help="Where each row's result goes.")] = None,
    *,
    table: options.Given,
    given: options.Given,
    time_limit: Annotated[str | None, Option("--time-limit", metavar="TIME", help="For the whole run.")] = None,
    snapshots: Annotated[bool, Option("--snapshots", help="Keep a screenshot and the view at every step.")] = False,
    capture: Annotated[bool, Option("--capture", help="Keep what `surefoot audit` needs at every step.")] = False,
    no_heal: Annotated[bool, Option("--no-heal", help="Fail at a renamed control instead of healing.")] = False,
    heal_stages: Annotated[
        bool, Option("--heal-stages", help="Let the model redo a stage that no longer fits.")
    ] = False,
    trace: Annotated[bool, Option("--trace", help="Keep a Playwright trace. It holds secrets in clear.")] = False,
    model: Annotated[str | None, Option("--model", metavar="PROVIDER:NAME", help="For steps that ask one.")] = None,
    max_tokens: Annotated[str | None, Option("--max-tokens", metavar="N", help="For all model calls.")] = None,
    max_cost: Annotated[str | None, Option("--max-cost", metavar="USD", help="For all model calls.")] = None,
    junit: Annotated[Path | None, Option("--junit", metavar="FILE", help="Also write the result as JUnit XML.")] = None,
) -> int:
    """Run a flow in a browser."""
    from surefoot.cli.output.junit import junit_report
    from surefoot.cli.output.results import report
    from surefoot.cli.running import run_watched
    from surefoot.flows.starting import each_of, start_run

    settings = given | {
        "dry_run": dry_run or None,
        "stage": stage,
        "time_limit": time_limit,
        "snapshots": snapshots,
        "capture": capture or None,
        "heal": False if no_heal else None,
        "heal_stages": heal_stages or None,
        "trace": trace,
        "model": model,
        "max_tokens": max_tokens,
        "max_cost": max_cost,
    }
    batch = each_of(
        each, concurrency=concurrency, rates=rates, results=results, group_by=group_by, skip_sent=skip_sent, **table
    )
    with junit_report(junit, flow.stem) as recorded:
        start = start_run(flow, options.named_values(inputs), settings, each=batch, again=again)
        return report(recorded(start.plan.flow.name, run_watched(start, as_json, debug=debug)), as_json=as_json)
