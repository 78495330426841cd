"""Running a flow from Python."""

import os
import signal
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from surefoot.flows.blocking import run_blocking
from surefoot.flows.early_results import invalid_result
from surefoot.flows.plan import plan_run
from surefoot.flows.runner import FlowRun
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import RunResult

_Inputs = Mapping[str, str | int | float | os.PathLike[str]]


def run(
    path: str | os.PathLike[str], inputs: _Inputs | None = None, *, again: bool = False, **settings: Any
) -> RunResult:
    """Runs the flow in this file. Every outcome is a result, also a wrong flow, input or setting: check `status`.

    `again` sends an irreversible step even though an earlier run did, or may have. Ctrl-C and SIGTERM take their
    usual effect once the browser is closed and the run is journalled.
    """
    try:
        plan = plan_run(Path(path), inputs or {}, settings)
    except Invalid as error:
        return invalid_result(error)
    result, stopped_by = run_blocking(FlowRun(plan, again=again))
    if stopped_by:
        signal.raise_signal(stopped_by)
    return result


async def run_async(
    path: str | os.PathLike[str], inputs: _Inputs | None = None, *, again: bool = False, **settings: Any
) -> RunResult:
    """The same as `run`. A cancellation goes on once the browser is closed and the run is journalled."""
    try:
        plan = plan_run(Path(path), inputs or {}, settings)
    except Invalid as error:
        return invalid_result(error)
    return await FlowRun(plan, again=again).run()
