"""Running and resuming a flow from Python."""

import os
import signal
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from surefoot.data.options import TableOptions
from surefoot.flows.blocking import run_blocking
from surefoot.flows.early_results import invalid_result
from surefoot.flows.starting import ReadyRun, close_run, each_of, start_resume, start_run
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import RunResult

_Path = str | os.PathLike[str]
_Inputs = Mapping[str, str | int | float | os.PathLike[str]]


async def delegate(task: str, **terms: Any) -> Any:
    """For a `do` step. Late, since most flows have none."""
    from surefoot.agent.delegate import do_step

    return await do_step(task, **terms)


def run(path: _Path, inputs: _Inputs | None = None, *, again: bool = False, **options: Any) -> RunResult:
    """Runs the flow in this file. Every outcome is a result, also a wrong flow, input or setting: check `status`.

    `again` sends an irreversible step even though an earlier run did, or may have. `options` are the settings, and
    for a batch `each`, `group_by`, `skip_sent`, `concurrency`, `rate`, `results` and the options for reading a table,
    such as `sheet`. Ctrl-C and SIGTERM take their usual effect once the browser is closed and the run is journalled.
    """
    return _blocking(lambda: _start(path, inputs, again, **options))


async def run_async(path: _Path, inputs: _Inputs | None = None, *, again: bool = False, **options: Any) -> RunResult:
    """The same as `run`. A cancellation goes on once the browser is closed and the run is journalled."""
    return await _awaited(lambda: _start(path, inputs, again, **options))


def resume(run: str, inputs: _Inputs | None = None, **options: Any) -> RunResult:
    """Goes on with a run from its last checkpoint. Secret inputs must be given again.

    `options` are the settings, and for a batch `each` (a corrected file), `skip_rows` and `skip_sent`.
    """
    return _blocking(lambda: _start_resume(run, inputs, **options))


async def resume_async(run: str, inputs: _Inputs | None = None, **options: Any) -> RunResult:
    """The same as `resume`."""
    return await _awaited(lambda: _start_resume(run, inputs, **options))


def close(run: str, **settings: Any) -> str:
    """Gives a run up, so that it holds no other back. It sends nothing. Gives the run's id; raises `Invalid`."""
    return close_run(run, settings)


def _start_resume(
    run: str,
    inputs: _Inputs | None,
    *,
    each: _Path | None = None,
    skip_rows: Sequence[int] = (),
    skip_sent: bool = False,
    **settings: Any,
) -> ReadyRun:
    file = None if each is None else Path(each)
    return start_resume(run, inputs or {}, settings, file=file, skip_rows=skip_rows, skip_sent=skip_sent)


def _start(
    path: _Path,
    inputs: _Inputs | None,
    again: bool,
    *,
    each: _Path | None = None,
    concurrency: int | None = None,
    rate: str | Sequence[str] = (),
    results: _Path | None = None,
    group_by: str | Sequence[str] = (),
    skip_sent: bool = False,
    **settings: Any,
) -> ReadyRun:
    rates = [rate] if isinstance(rate, str) else rate
    table = {name: settings.pop(name, None) for name in TableOptions.model_fields}
    batch = each_of(
        each, concurrency=concurrency, rates=rates, results=results, group_by=group_by, skip_sent=skip_sent, **table
    )
    return start_run(Path(path), inputs or {}, settings, each=batch, again=again)


def _blocking(starting: Callable[[], ReadyRun]) -> RunResult:
    try:
        job = starting().job(delegate=delegate)
    except Invalid as error:
        return invalid_result(error)
    result, stopped_by = run_blocking(job)
    if stopped_by:
        signal.raise_signal(stopped_by)
    return result


async def _awaited(starting: Callable[[], ReadyRun]) -> RunResult:
    try:
        job = starting().job(delegate=delegate)
    except Invalid as error:
        return invalid_result(error)
    return await job.run()
