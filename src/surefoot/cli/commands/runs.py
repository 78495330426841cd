"""`surefoot runs`."""

from contextlib import closing
from typing import Annotated

from typer import Option

from surefoot.cli import options


def runs(
    limit: Annotated[int, Option("--limit", metavar="N", min=1, max=1_000_000, help="How many to list.")] = 20,
    as_json: options.Json = False,
) -> int:
    """List the latest runs."""
    from surefoot.cli.output.history import print_runs
    from surefoot.journal.journal import Journal
    from surefoot.vocabulary.settings import Settings

    with closing(Journal(Settings.load().home)) as journal:
        recent = journal.recent(limit)
    print_runs(recent, as_json=as_json)
    return 0
