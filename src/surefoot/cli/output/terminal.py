"""Printing, in a way that keeps a page's text from driving the terminal."""

import json
import re
import sys
from pathlib import Path

# Control characters, and the overrides that make text read in another order than it is stored.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def say(text: str = "") -> None:
    print(printable(text))


def say_aside(text: str) -> None:
    print(printable(text), file=sys.stderr)


def say_json(data: object) -> None:
    """In ASCII, which every console and pipe carries unchanged."""
    print(json.dumps(data, default=lambda value: str(value) if isinstance(value, Path) else value.isoformat()))


def show_service_log() -> None:
    """A line on standard error for each thing that the service does."""
    import logging

    class PrintableFormatter(logging.Formatter):
        def format(self, record: logging.LogRecord) -> str:
            return printable(super().format(record))

    handler = logging.StreamHandler()
    handler.setFormatter(PrintableFormatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log = logging.getLogger("surefoot.service")
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
