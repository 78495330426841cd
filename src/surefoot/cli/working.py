"""A worker's process: its log, and its orderly end."""

import logging
import signal
import threading

from surefoot.service.options import Options
from surefoot.service.service import Service
from surefoot.vocabulary.errors import Invalid


def show_log() -> None:
    """A line on standard error for each thing that the service does."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log = logging.getLogger("surefoot.service")
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False


def work(options: Options) -> int:
    if not options.slots:
        raise Invalid("a worker needs at least one slot")
    show_log()
    service, stopping = Service(options), threading.Event()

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
