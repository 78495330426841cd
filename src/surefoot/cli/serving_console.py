"""The process of `surefoot serve`: the link that it prints, and its orderly end."""

import os
import signal
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from secrets import token_urlsafe

from surefoot.cli.terminal import say_aside
from surefoot.cli.working import show_log
from surefoot.console.guard import Access
from surefoot.console.server import ConsoleServer
from surefoot.listening import listen
from surefoot.service.options import Options
from surefoot.service.service import Service
from surefoot.vocabulary.errors import Invalid


def serve_console(options: Options, host: str, port: int, url: str | None, flows: Iterable[Path]) -> int:
    chosen = os.environ.get("SUREFOOT_TOKEN", "").strip()
    access = Access(chosen or token_urlsafe(), host, url)
    # First, so that a port that is taken starts no worker.
    with listen(host, port) as listener, closing(Service(options)) as service:
        show_log()
        # Before the worker starts, so that a schedule that is due runs the new text.
        _publish(service, flows)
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


def _publish(service: Service, paths: Iterable[Path]) -> None:
    for path in paths:
        for flow in service.flows.publish_folder(path) if path.is_dir() else [service.flows.publish_file(path)]:
            if isinstance(flow, Invalid):
                say_aside(f"not published: {flow}")
            else:
                say_aside(f'Published "{flow.name}", version {flow.version}')
