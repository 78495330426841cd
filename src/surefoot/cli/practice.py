"""`surefoot demo --serve`: the practice back office, kept up for the user's own flows."""

import contextlib
import signal
import sys
import time

from surefoot.cli.terminal import say, say_aside, say_json
from surefoot.demo import BackOffice
from surefoot.vocabulary.errors import Invalid

PORT = 8700
# Fixed, so that the manual can give it. The office is on loopback, and all that it holds is made up.
PASSWORD = "practice-only"


def serve_office(port: int | None, *, as_json: bool) -> None:
    """Returns on Ctrl-C or SIGTERM."""
    port = PORT if port is None else port
    office = BackOffice(port=port)
    office.shop.password = PASSWORD
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.ExitStack() as stack, contextlib.suppress(KeyboardInterrupt):
        try:
            stack.enter_context(office)
        except OSError as error:
            raise Invalid(f"cannot listen on port {port}: {error.strerror}; name another with --port") from None
        if as_json:
            say_json({"status": "ok", "url": office.url, "user": office.shop.user, "password": PASSWORD, "error": None})
        else:
            say(f"The practice back office is at {office.url} (user {office.shop.user}, password {PASSWORD})")
            say_aside("Ctrl-C stops it.")
        sys.stdout.flush()
        # Of the ways to block, this is the one that Ctrl-C also ends on Windows.
        while True:
            time.sleep(3600)
