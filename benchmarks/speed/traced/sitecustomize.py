"""On a process's PYTHONPATH, this logs its calls to Playwright and, under tracemalloc, what it holds at its end."""

import atexit
import functools
import inspect
import json
import os
import time
import tracemalloc
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from playwright import async_api

_TRACED = ("Browser", "BrowserContext", "BrowserType", "CDPSession", "Frame", "Keyboard", "Mouse", "Page")
_log = Path(os.environ["BENCH_TRACE"]).open("a", buffering=1)  # noqa: SIM115 - as long as the process lasts


def _protocol_label(method: str, params: dict[str, Any] | None = None) -> str:
    command = next(iter((params or {}).get("arguments", [])), {}).get("value")
    return f"in the page: {command}" if isinstance(command, str) else method


def _traced(label: str, method: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
    @functools.wraps(method)
    async def call(self: object, *args: Any, **keywords: Any) -> Any:
        began = time.time()
        try:
            return await method(self, *args, **keywords)
        finally:
            what = _protocol_label(*args, **keywords) if label == "CDPSession.send" else label
            _log.write(json.dumps({"call": [what, began, time.time()]}) + "\n")

    return call


@atexit.register
def _log_memory() -> None:
    if tracemalloc.is_tracing():
        files = tracemalloc.take_snapshot().statistics("filename")
        _log.write(json.dumps({"held": {each.traceback[0].filename: each.size for each in files}}) + "\n")


for _kind in (getattr(async_api, name) for name in _TRACED):
    for _name, _method in inspect.getmembers(_kind, inspect.iscoroutinefunction):
        if not _name.startswith("_"):
            setattr(_kind, _name, _traced(f"{_kind.__name__}.{_name}", _method))
