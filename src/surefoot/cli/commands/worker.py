"""`surefoot worker`."""

import signal
import threading

from surefoot.cli import options
from surefoot.cli.output.terminal import show_service_log
from surefoot.vocabulary.errors import Invalid


@options.service_flags
def worker(*, process: options.Given) -> int:
    """Take runs from the service's queue, until Ctrl-C or SIGTERM."""
    from surefoot.service.options import Options
    from surefoot.service.service import Service

    service_options = Options.load(**process)
    if not service_options.slots:
        raise Invalid("a worker needs at least one slot")
    show_service_log()
    service, stopping = Service(service_options), threading.Event()

    def stop(*_: object) -> None:
        if stopping.is_set():
            service.hurry()
        stopping.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    with service:
        # Windows delivers no signal during a wait that has no end.
        while not stopping.wait(1):
            pass
    return 0
