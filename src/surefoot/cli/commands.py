"""The commands and their flags. Each returns its exit code."""

from typing import Annotated

import typer
from typer import Argument, Option

from surefoot.cli import options
from surefoot.cli.terminal import say

# Plain help, since loading rich would double the time that it takes.
app = typer.Typer(add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"surefoot {version('surefoot')}")
        raise typer.Exit


@app.callback()
def surefoot(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Dependable browser automation: every step is seen, checked and read back."""


@app.command()
@options.browser_flags()
def run(
    flow: options.FlowFile,
    inputs: options.Inputs = None,
    as_json: options.Json = False,
    again: Annotated[bool, Option("--again", help="Send irreversible steps although an earlier run did.")] = False,
    each: options.Each = None,
    sheet: options.Sheet = None,
    concurrency: Annotated[
        int | None, Option("--concurrency", metavar="N", help="Rows at a time; 1 unless set.")
    ] = None,
    rates: Annotated[list[str] | None, Option("--rate", metavar="[HOST=]N/m", help="Rows for each host.")] = None,
    results: Annotated[str | None, Option("--results", metavar="FILE", help="Where each row's result goes.")] = None,
    *,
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
) -> int:
    """Run a flow in a browser."""
    from surefoot.cli.reports import report
    from surefoot.cli.running import run_watched
    from surefoot.flows.starting import each_of, start_run

    settings = given | {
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
    batch = each_of(each, sheet=sheet, concurrency=concurrency, rates=rates, results=results)
    start = start_run(flow, options.named_values(inputs), settings, each=batch, again=again)
    return report(run_watched(start, as_json), as_json=as_json)


@app.command()
def check(
    flow: options.FlowFile,
    inputs: options.Inputs = None,
    each: options.Each = None,
    sheet: options.Sheet = None,
    as_json: options.Json = False,
) -> int:
    """Check a flow, and any rows for it, without a browser."""
    from surefoot.cli.checking import report_check
    from surefoot.flows.starting import each_of

    report_check(flow, options.named_values(inputs), each_of(each, sheet=sheet), as_json=as_json)
    return 0


@app.command()
@options.browser_flags()
def look(
    url: Annotated[str, Argument(metavar="URL", help="An address, or an HTML file.")],
    budget: Annotated[int, Option("--budget", metavar="TOKENS", min=100, help="About how much to print.")] = 2000,
    whole: Annotated[bool, Option("--all", help="Print the whole page, with no budget.")] = False,
    within: Annotated[str | None, Option("--within", metavar="TARGET", help="Only this part of the page.")] = None,
    page: Annotated[int, Option("--page", metavar="N", min=1, help="Go on with what the budget left out.")] = 1,
    query: Annotated[str | None, Option("--query", metavar="WORDS", help="Prefer what is about these words.")] = None,
    as_json: options.Json = False,
    *,
    given: options.Given,
) -> int:
    """Print a page as a model would get it."""
    from surefoot.cli.jobs import run_job
    from surefoot.cli.reports import report_view, show_view
    from surefoot.flows.look import Look
    from surefoot.vocabulary.settings import Settings

    job = Look(url, Settings.load(**given), budget=None if whole else budget, within=within, page=page, query=query)
    if not as_json:
        job.on_view = show_view
    return report_view(run_job(job), job.view, as_json=as_json)


@app.command()
def runs(
    limit: Annotated[int, Option("--limit", metavar="N", min=1, max=1_000_000, help="How many to list.")] = 20,
    as_json: options.Json = False,
) -> int:
    """List the latest runs."""
    from surefoot.cli.history import list_runs

    list_runs(limit, as_json=as_json)
    return 0


@app.command()
def show(
    run: options.RunId,
    as_json: options.Json = False,
) -> int:
    """Show a run, step by step."""
    from surefoot.cli.history import show_run

    show_run(run, as_json=as_json)
    return 0


@app.command()
def demo(
    as_json: options.Json = False,
    headed: options.Headed = False,
    serve: Annotated[bool, Option("--serve", help="Only keep the site up, for flows of your own.")] = False,
    port: Annotated[
        int | None, Option("--port", metavar="N", min=0, max=65535, help="Serve on this port instead of 8700.")
    ] = None,
) -> int:
    """Run a flow on a bundled practice site; needs no network."""
    if serve or port is not None:
        from surefoot.cli.practice import serve_office

        serve_office(port, as_json=as_json)
        return 0
    from surefoot.cli.reports import report
    from surefoot.cli.running import run_demo

    return report(run_demo(headed=headed, as_json=as_json), as_json=as_json)
