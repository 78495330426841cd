"""`surefoot backup`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from surefoot.cli import options
from surefoot.cli.output.terminal import say_aside


def backup(
    file: Annotated[Path, Argument(metavar="FILE", help="The zip file to write.", readable=False)],
    database: options.Database = None,
) -> int:
    """Write the journal and the home's files to one file, also while the service runs."""
    from surefoot.journal.vault import KEY_FILE
    from surefoot.service.backups.archive import write_backup
    from surefoot.vocabulary.settings import Settings

    home = Settings.load().home
    write_backup(home, database, file)
    say_aside(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB).")
    if (home / KEY_FILE).exists():
        say_aside(f"It holds {KEY_FILE}, which opens the stored secrets: keep it as you would a password.")
    return 0
