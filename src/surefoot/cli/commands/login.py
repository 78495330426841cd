"""`surefoot login`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from surefoot.cli import options


@options.browser_flags("cdp", "proxy", "browser", "insecure")
def login(
    site: Annotated[Path, Argument(metavar="SITE", help="The site's YAML file.", readable=False)],
    inputs: options.Inputs = None,
    as_json: options.Json = False,
    *,
    given: options.Given,
) -> int:
    """Open a browser to log in by hand, and save the login."""
    from surefoot.cli.output.results import report
    from surefoot.cli.running import run_watched
    from surefoot.flows.starting import start_login

    return report(run_watched(start_login(site, options.named_values(inputs), given), as_json), as_json=as_json)
