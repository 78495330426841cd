"""`surefoot resume`."""

from typing import Annotated

from typer import Option

from surefoot.cli import options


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
    from surefoot.cli.output.results import report
    from surefoot.cli.running import run_watched
    from surefoot.flows.starting import start_resume

    settings = given | {"headed": headed}
    return report(run_watched(start_resume(run, options.named_values(inputs), settings), as_json), as_json=as_json)
