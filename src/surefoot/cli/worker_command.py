"""`surefoot worker`, and the flags that it shares with `surefoot serve`."""

from typing import Annotated

from typer import Option

from surefoot.cli.commands import app

Database = Annotated[
    str | None,
    Option("--database", metavar="URL", help="A PostgreSQL URL; else SUREFOOT_DATABASE, and else SQLite in the home."),
]
Slots = Annotated[int | None, Option("--slots", metavar="N", help="How many runs at a time; 2 unless set.")]
KeepDays = Annotated[float | None, Option("--keep-days", metavar="N", help="Prune older runs; none unless set.")]
Drain = Annotated[
    str | None, Option("--drain", metavar="TIME", help="How long runs get to end at a shutdown; 60s unless set.")
]
Patience = Annotated[
    str | None, Option("--patience", metavar="TIME", help="How long a browser waits for an approval; 10m unless set.")
]
Lease = Annotated[
    str | None, Option("--lease", metavar="TIME", help="The silence after which its runs are taken; 15s unless set.")
]


@app.command()
def worker(
    database: Database = None,
    slots: Slots = None,
    keep_days: KeepDays = None,
    drain: Drain = None,
    patience: Patience = None,
    lease: Lease = None,
) -> int:
    """Take runs from the service's queue, until Ctrl-C or SIGTERM."""
    from surefoot.cli.working import work
    from surefoot.service.options import Options

    times = {"drain": drain, "patience": patience, "lease": lease}
    return work(Options.load(database=database, slots=slots, keep_days=keep_days, **times))
