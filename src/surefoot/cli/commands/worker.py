"""`surefoot worker`."""

import signal
import threading

from surefoot.cli import options
from surefoot.cli.output.terminal import show_service_log
from surefoot.vocabulary.errors import Invalid


def worker(
    database: options.Database = None,
    slots: options.Slots = None,
    keep_days: options.KeepDays = None,
    drain: options.Drain = None,
    patience: options.Patience = None,
    lease: options.Lease = None,
) -> int:
    """Take runs from the service's queue, until Ctrl-C or SIGTERM."""
    from surefoot.service.options import Options
    from surefoot.service.service import Service

    times = {"drain": drain, "patience": patience, "lease": lease}
    service_options = Options.load(database=database, slots=slots, keep_days=keep_days, **times)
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
