"""`surefoot resume`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from surefoot.cli import options
from surefoot.session.head_start import early_driver


@options.browser_flags("cdp", "tab", "proxy", "client_certificates", "browser", "timeout")
@early_driver()
def resume(
    run: options.RunId,
    inputs: options.Inputs = None,
    as_json: options.Json = False,
    debug: options.Debug = False,
    headed: Annotated[
        bool | None, Option("--headed/--headless", help="By default, headed if the run waits for a person.")
    ] = None,
    each: Annotated[
        Path | None, Option("--each", metavar="FILE", help="A corrected file of rows.", readable=False)
    ] = None,
    skip_rows: Annotated[
        list[int] | None, Option("--skip-row", metavar="N", help="Give this row up; repeat for more.")
    ] = None,
    skip_sent: options.SkipSent = False,
    *,
    given: options.Given,
) -> int:
    """Go on with a run from its last checkpoint."""
    from surefoot.cli.output.results import report
    from surefoot.cli.running import run_watched
    from surefoot.flows.starting import start_resume

    settings = given | {"headed": headed}
    start = start_resume(
        run, options.named_values(inputs), settings, file=each, skip_rows=skip_rows or (), skip_sent=skip_sent
    )
    return report(run_watched(start, as_json, debug=debug), as_json=as_json)
