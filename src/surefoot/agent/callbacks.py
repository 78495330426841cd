"""Calling a user's function, plain or async, without holding up the browser."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any


async def call(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    outcome: Future[Any] = Future()

    def work() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(function(*arguments, **keywords))
            except StopIteration as error:  # a future cannot carry it
                outcome.set_exception(RuntimeError(repr(error)))
            except BaseException as error:  # noqa: BLE001 (raised again by the await below)
                outcome.set_exception(error)

    # Not `to_thread`: its pool is joined at exit, so a function that waits for input would outlast Ctrl-C.
    threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
    result = await asyncio.wrap_future(outcome)
    return await result if inspect.isawaitable(result) else result
