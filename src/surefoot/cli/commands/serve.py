"""`surefoot serve`."""

import os
import signal
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from surefoot.cli import options
from surefoot.cli.output.terminal import say_aside, show_service_log
from surefoot.vocabulary.errors import Invalid

if TYPE_CHECKING:
    from surefoot.service.service import Service


@options.service_flags
def serve(
    port: Annotated[int, Option("--port", metavar="N", min=0, max=65535, help="The port; 0 picks a free one.")] = 8600,
    host: Annotated[
        str, Option("--host", metavar="ADDRESS", help="The address to listen on; 127.0.0.1 unless set.")
    ] = "127.0.0.1",
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="Where people reach it, if by another name or a proxy.")
    ] = None,
    flows: Annotated[
        list[Path] | None, Option("--flows", metavar="PATH", help="A flow, or a folder of them, to publish first.")
    ] = None,
    *,
    process: options.Given,
) -> int:
    """Serve the console and the HTTP API, with a worker, until Ctrl-C or SIGTERM."""
    from secrets import token_urlsafe

    from surefoot.console.access import Access
    from surefoot.console.server import ConsoleServer
    from surefoot.listening import listen
    from surefoot.service.options import Options
    from surefoot.service.service import Service

    service_options = Options.load(**process)
    chosen = os.environ.get("SUREFOOT_TOKEN", "").strip()
    access = Access(chosen or token_urlsafe(), host, url)
    # First, so that a port that is taken starts no worker.
    with listen(host, port) as listener, closing(Service(service_options)) as service:
        show_service_log()
        # Before the worker starts, so that a schedule that is due runs the new text.
        _publish(service, flows or ())
        server = ConsoleServer(service, access)
        with server.capture_signals(), service:
            address = access.address(listener.getsockname()[1])
            if chosen:
                say_aside(f"The console is at {address} (sign in with the value of SUREFOOT_TOKEN)")
            else:
                say_aside(f"The console is at {address}#token={access.token}")
                say_aside("That link signs you in until the server stops. Set SUREFOOT_TOKEN for a token that lasts.")
            server.run([listener])
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: service.hurry())
    return 0


def _publish(service: "Service", paths: Iterable[Path]) -> None:
    from surefoot.service.errors import Conflict

    for path in paths:
        try:
            for flow in service.flows.publish_folder(path) if path.is_dir() else [service.flows.publish_file(path)]:
                if isinstance(flow, Invalid):
                    say_aside(f"not published: {flow}")
                else:
                    say_aside(f'Published "{flow.name}", version {flow.version}')
        except Conflict as error:
            # It was edited or retired in the console, which must start for that to be put right.
            say_aside(f"not published: {error}")
