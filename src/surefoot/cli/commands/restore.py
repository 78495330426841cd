"""`surefoot restore`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from surefoot.cli import options
from surefoot.cli.output.terminal import one_line, say, say_aside
from surefoot.vocabulary.errors import Invalid

_TO_CHECK = """\
The journal does not know what happened after {:%Y-%m-%d %H:%M:%S} UTC, so it sends no write for now.
- The runs listed above were unfinished, and may have gone on. Those that were queued or running wait in the inbox.
- A record that was entered later is not guarded by its `once` key or idempotency key, nor a file by its rows.
- Its named tokens are held, and SUREFOOT_TOKEN works. In `surefoot token list`, revoke those that were revoked later.
- Schedules that were paused or deleted later run again.
Check the sites and put that right, and then run `surefoot restore --confirm`."""


def restore(
    backup: Annotated[
        Path | None, Argument(metavar="[BACKUP]", help="A backup, or a copy of a home.", readable=False)
    ] = None,
    database: options.Database = None,
    nothing_ran_since: Annotated[
        bool,
        Option("--nothing-ran-since", help="Nothing has run since the backup, so block nothing."),
    ] = False,
    confirm: Annotated[
        bool, Option("--confirm", help="After a restore: the sites are checked, so allow writes.")
    ] = False,
    from_sqlite: Annotated[
        bool, Option("--from-sqlite", help="With no backup: move the home's SQLite journal to PostgreSQL.")
    ] = False,
) -> int:
    """Restore a backup into a new home or an empty database."""
    from surefoot.service.backups import restoring
    from surefoot.vocabulary.settings import Settings

    home = Settings.load().home
    if [backup is not None, confirm, from_sqlite].count(True) != 1:
        raise Invalid("give one of a backup to restore, --confirm and --from-sqlite")
    if from_sqlite:
        if not (url := database or os.environ.get("SUREFOOT_DATABASE")):
            raise Invalid("say where to, with --database or SUREFOOT_DATABASE")
        moved = restoring.move_to_postgres(home.absolute(), url)
        say_aside(f"Moved. Runs: {moved.runs:,}. Give every process SUREFOOT_DATABASE; one without it sends no write.")
        return 0
    if backup is None:
        restoring.confirm(home, database)
        say_aside("Writes are sent again, and the named tokens work.")
        return 0
    restored = restoring.restore(backup, home, database, nothing_ran_since=nothing_ran_since)
    for run, flow, status in restored.unfinished:
        say(f"{run}  {status:8}{one_line(flow or '')}")
    say_aside(f"Restored into {home}. Runs: {restored.runs:,}.")
    if restored.hold:
        say_aside(_TO_CHECK.format(restored.hold.since))
    return 0
