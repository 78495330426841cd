"""Logging our own bugs, in work that must go on."""

import logging
import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from surefoot.vocabulary.errors import Invalid

_LOG = logging.getLogger("surefoot.service")


def report(doing: str, error: Exception) -> None:
    """With where it arose but not its message, which may hold a secret, unless SUREFOOT_DEBUG is set."""
    where = "".join(traceback.format_tb(error.__traceback__)).rstrip()
    message = f": {error}" if os.environ.get("SUREFOOT_DEBUG") else "; SUREFOOT_DEBUG=1 shows its message"
    _LOG.error("a fault in Surefoot while %s (%s)%s\n%s", doing, type(error).__name__, message, where)


@contextmanager
def logging_errors(doing: str) -> Iterator[None]:
    """For one round of a worker's own loops. Were one to end, the worker would seem healthy and not be."""
    try:
        yield
    except Invalid as error:
        _LOG.warning("%s failed: %s", doing, error)
    except Exception as error:  # noqa: BLE001
        report(doing, error)
