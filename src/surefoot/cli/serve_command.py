"""`surefoot serve`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from surefoot.cli import worker_command as shared
from surefoot.cli.commands import app


@app.command()
def serve(
    port: Annotated[int, Option("--port", metavar="N", min=0, max=65535, help="8600 unless set.")] = 8600,
    host: Annotated[str, Option("--host", metavar="ADDRESS", help="To listen on; 127.0.0.1 unless set.")] = "127.0.0.1",
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="Where people reach it, if by another name or a proxy.")
    ] = None,
    flows: Annotated[
        list[Path] | None, Option("--flows", metavar="PATH", help="A flow, or a folder of them, to publish first.")
    ] = None,
    database: shared.Database = None,
    slots: shared.Slots = None,
    keep_days: shared.KeepDays = None,
    drain: shared.Drain = None,
    patience: shared.Patience = None,
    lease: shared.Lease = None,
) -> int:
    """Serve the console and the HTTP API, with a worker, until Ctrl-C or SIGTERM."""
    from surefoot.cli.serving_console import serve_console
    from surefoot.service.options import Options

    times = {"drain": drain, "patience": patience, "lease": lease}
    options = Options.load(database=database, slots=slots, keep_days=keep_days, **times)
    return serve_console(options, host, port, url, flows or [])
