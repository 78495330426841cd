"""Running a flow in front of a person."""

import os
import sys
from contextlib import nullcontext

from surefoot.cli.progress import Progress
from surefoot.cli.reports import own_fault
from surefoot.cli.terminal import say_aside
from surefoot.flows.blocking import run_blocking
from surefoot.flows.plan import Plan, plan_run
from surefoot.flows.runner import FlowRun
from surefoot.vocabulary.results import Failure, RunResult


def run_watched(plan: Plan, *, again: bool, as_json: bool) -> RunResult:
    if plan.settings.trace:
        say_aside("warning: a trace holds secrets, such as passwords and cookies, in clear; do not share it")
    quiet = as_json and not sys.stderr.isatty()
    with nullcontext() if quiet else Progress(len(plan.flow.steps)) as progress:
        job = FlowRun(plan, again=again, watcher=progress)
        try:
            return run_blocking(job)[0]
        except Exception as error:
            if job.result is None or os.environ.get("SUREFOOT_DEBUG"):
                raise
            # Even a fault of our own must not hide the run's id, or that a step is in doubt.
            return job.result.model_copy(update={"error": job.result.error and own_fault(error)})


def run_demo(*, headed: bool, as_json: bool) -> RunResult:
    from surefoot.demo import FLOW, BackOffice

    with BackOffice() as office:
        if not as_json:
            say_aside(f"Running {FLOW}\non a practice back office at {office.url}")
        result = run_watched(plan_run(FLOW, office.inputs, {"headed": headed}), again=False, as_json=as_json)
        if result.status != "ok":
            return result
        if disagreements := office.disagreements(result.outputs):
            failure = Failure(reason="unexpected", message=f"the back office disagrees: {'; '.join(disagreements)}")
            return result.model_copy(update={"status": "failed", "error": failure})
    return result.model_copy(update={"notes": (*result.notes, "the back office's own records agree with the outputs")})
