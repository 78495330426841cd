"""`surefoot migrate`."""

import os

from surefoot.cli import options
from surefoot.cli.output.terminal import say_aside
from surefoot.vocabulary.errors import Invalid


def migrate(database: options.Database = None) -> int:
    """Move the home's SQLite journal to an empty PostgreSQL database."""
    from surefoot.service.backups.restoring import move_to_postgres
    from surefoot.vocabulary.settings import Settings

    if not (url := database or os.environ.get("SUREFOOT_DATABASE")):
        raise Invalid("say where to, with --database or SUREFOOT_DATABASE")
    moved = move_to_postgres(Settings.load().home.absolute(), url)
    say_aside(f"Moved. Runs: {moved.runs:,}. Give every process SUREFOOT_DATABASE; one without it sends no write.")
    return 0
