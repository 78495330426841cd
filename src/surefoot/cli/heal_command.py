"""`surefoot heal`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from surefoot.cli import options
from surefoot.cli.commands import app


@app.command()
def heal(
    flow: Annotated[
        Path | None,
        Argument(metavar="[FLOW]", help="The flow's YAML file; by default, the last run's.", readable=False),
    ] = None,
    apply: Annotated[bool, Option("--apply", help="Write the changes to the files.")] = False,
    approve: Annotated[bool, Option("--approve", help="Include the heals that need a person's approval.")] = False,
    as_json: options.Json = False,
) -> int:
    """Show a flow's heals as a diff, or apply them."""
    from surefoot.cli.healing import report_heals

    report_heals(flow, apply=apply, approve=approve, as_json=as_json)
    return 0
