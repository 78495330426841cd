"""Runs a job from ordinary code, and turns Ctrl-C and SIGTERM into its orderly end."""

import asyncio
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from surefoot.flows.early_results import interrupted_result
from surefoot.flows.job import JournaledJob
from surefoot.session.head_start import run_loop
from surefoot.vocabulary.results import RunResult

_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def run_blocking(job: JournaledJob) -> tuple[RunResult, int | None]:
    """The result, and the signal that cut the job short, if one did."""
    received: list[int] = []
    tasks: list[asyncio.Task[RunResult]] = []

    def stop(number: int, _frame: object) -> None:
        received.append(number)
        # Only once: a second Ctrl-C must not cut the clean-up short, which is bounded anyway.
        if len(received) == 1 and tasks and not tasks[0].done():
            tasks[0].get_loop().call_soon_threadsafe(tasks[0].cancel)

    async def main() -> None:
        tasks.append(asyncio.create_task(job.run()))
        if received:
            tasks[0].cancel()
        with suppress(asyncio.CancelledError):
            await tasks[0]

    with handling_signals(stop):
        if _loop_is_running():
            # As in a notebook, where this thread cannot start a second loop.
            with ThreadPoolExecutor(1) as pool:
                pool.submit(asyncio.run, main()).result()
        else:
            run_loop(main())
    return job.result or interrupted_result(), received[0] if received else None


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


@contextmanager
def handling_signals(handler: Callable[[int, object], None]) -> Iterator[None]:
    may_handle = threading.current_thread() is threading.main_thread()
    # An ignored signal stays ignored, as under nohup.
    numbers = [number for number in _STOP_SIGNALS if signal.getsignal(number) not in (signal.SIG_IGN, None)]
    before = {number: signal.signal(number, handler) for number in numbers if may_handle}
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)
