"""`surefoot heal`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from surefoot.cli import options
from surefoot.vocabulary.errors import Invalid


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
    from surefoot.cli.output.heals import print_heals
    from surefoot.flows.flow import load_flow
    from surefoot.flows.healing.patches import Patches
    from surefoot.vocabulary.settings import Settings

    home = Settings.load().home
    patches = Patches(load_flow(flow or _last_flow(home)), home, with_approval=approve)
    if apply:
        patches.apply()
    print_heals(patches, applied=apply, as_json=as_json)
    return 0


def _last_flow(home: Path) -> Path:
    from surefoot.journal.journal import Journal

    with closing(Journal(home)) as journal:
        origin = journal.origin("last")
        origin = journal.origin(origin.batch) if origin.batch else origin
    if origin.recipe is None:
        raise Invalid(f"the last run, {origin.run}, was not of a flow file; name one")
    return Path(origin.recipe["flow"])
