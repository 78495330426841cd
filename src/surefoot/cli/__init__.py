"""The `surefoot` command."""

import gc
import io
import os
import sys
from typing import NoReturn

from surefoot.cli.shell import flagless_call

# Python's usual 700 has the collector walk the code that is loading again and again, for a tenth of a short run.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main() -> NoReturn:
    # Full collections must not become as much rarer: only they free a long batch's closed browser contexts.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, 1, 1)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A GBK or ASCII console cannot show all that a page says.
            stream.reconfigure(errors="backslashreplace")
    try:
        code = _run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has left, as `head` does; Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 1
    sys.exit(code)


def _run(arguments: list[str]) -> int:
    try:
        if call := flagless_call(arguments):
            return call()
        from surefoot.cli.app import invoke

        return invoke(arguments)
    except BrokenPipeError:
        raise
    except (KeyboardInterrupt, Exception) as error:
        if os.environ.get("SUREFOOT_DEBUG"):
            raise
        from surefoot.cli.output.results import report_error

        return report_error(error, as_json="--json" in arguments)
