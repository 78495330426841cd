"""The commands for runs that outlast one process or need a person."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from surefoot.cli import options
from surefoot.cli.commands import app
from surefoot.cli.terminal import say, say_json
from surefoot.vocabulary.errors import Invalid


@app.command()
@options.browser_flags("cdp", "proxy", "browser", "timeout")
def resume(
    run: options.RunId,
    inputs: options.Inputs = None,
    as_json: options.Json = False,
    headed: Annotated[bool | None, Option("--headed/--headless", help="Headed if it waits for a person.")] = None,
    *,
    given: options.Given,
) -> int:
    """Go on with a run from its last checkpoint."""
    from surefoot.cli.reports import report
    from surefoot.cli.running import run_watched
    from surefoot.flows.starting import start_resume

    settings = given | {"headed": headed}
    return report(run_watched(start_resume(run, options.named_values(inputs), settings), as_json), as_json=as_json)


@app.command()
def settle(
    run: options.RunId,
    sent: Annotated[bool, Option("--sent", help="It went through.")] = False,
    not_sent: Annotated[bool, Option("--not-sent", help="It did not, and can no longer arrive.")] = False,
    row: Annotated[int | None, Option("--row", metavar="N", min=1, max=2**31, help="The row of a batch.")] = None,
    as_json: options.Json = False,
) -> int:
    """Say what became of a step that is in doubt."""
    from contextlib import closing

    from surefoot.journal.journal import Journal
    from surefoot.vocabulary.settings import Settings

    if sent == not_sent:
        raise Invalid("look at the site, then give either --sent or --not-sent")
    with closing(Journal(Settings.load().home)) as journal:
        whole, intent = journal.settle(run, row, "confirmed" if sent else "not_sent")
    if as_json:
        say_json({"status": "ok", "run": whole, "step": intent.step, "outcome": intent.outcome, "error": None})
    else:
        say(f"{intent.step} counts as {'sent' if sent else 'not sent'}; to go on, use `surefoot resume {whole}`")
    return 0


@app.command()
@options.browser_flags("cdp", "proxy", "browser", "insecure")
def login(
    site: Annotated[Path, Argument(metavar="SITE", help="The site's YAML file.", readable=False)],
    inputs: options.Inputs = None,
    as_json: options.Json = False,
    *,
    given: options.Given,
) -> int:
    """Open a browser to log in by hand, and save the login."""
    from surefoot.cli.reports import report
    from surefoot.cli.running import run_watched
    from surefoot.flows.starting import start_login

    return report(run_watched(start_login(site, options.named_values(inputs), given), as_json), as_json=as_json)


@app.command()
def schema(site: Annotated[bool, Option("--site", help="That of site files instead.")] = False) -> int:
    """Print the JSON Schema of flows, for an editor."""
    from surefoot.flows.schema import json_schema

    say_json(json_schema("site" if site else "flow"))
    return 0
