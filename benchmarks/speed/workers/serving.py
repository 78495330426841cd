"""A worker's side of the pipe: one JSON line in, one out. Only the standard library, since peers' Pythons run it."""

import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any

LAUNCH: dict[str, Any] = json.loads(sys.argv[1])
Work = Callable[[], str]
"""What is timed. A method first does what is not, and then returns this."""

# Whatever a library prints goes to standard error.
_replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)


def serve(worker: object, errors: type[Exception] | tuple[type[Exception], ...]) -> None:
    for line in sys.stdin:
        method, arguments = json.loads(line)
        reply: dict[str, object]
        try:
            work: Work = getattr(worker, method)(**arguments)
            started = time.perf_counter()
            text = work()
            reply = {"text": text, "seconds": time.perf_counter() - started, "ended": time.time()}
        except errors as error:
            reply = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(reply), file=_replies, flush=True)
