"""Running a flow in front of a person."""

import sys
from contextlib import redirect_stdout

from surefoot.api import delegate
from surefoot.cli.attendant import Attendant
from surefoot.cli.jobs import run_job
from surefoot.cli.terminal import say_aside
from surefoot.flows.language.flow_steps import Call
from surefoot.flows.language.routines import UNNAMED
from surefoot.flows.starting import Start, start_run
from surefoot.vocabulary.results import Failure, RunResult


def _watcher(start: Start, as_json: bool) -> Attendant:
    if as_json and not sys.stderr.isatty():
        return Attendant()
    from surefoot.cli.progress import Progress, RowProgress

    if start.rows:
        return RowProgress(start.rows.count)
    flow = start.plan.flow
    plain = flow.routine.stages.get(UNNAMED)
    is_straight = plain is not None and plain.steps == flow.steps and not (flow.sites or start.resumes)
    return Progress(len(flow.steps) if is_straight else None)


def run_watched(start: Start, as_json: bool) -> RunResult:
    if start.plan.settings.trace:
        say_aside("warning: a trace holds secrets, such as passwords and cookies, in clear; do not share it")
    # What the user's own functions print must not spoil the result.
    with _watcher(start, as_json) as watcher, redirect_stdout(sys.stderr):
        calls_users_code = any(step.kind is Call for step in start.plan.flow.steps)
        return run_job(start.job(watcher, delegate), calls_users_code=calls_users_code)


def run_demo(*, headed: bool, as_json: bool) -> RunResult:
    from surefoot.demo import FLOW, BackOffice

    with BackOffice() as office:
        if not as_json:
            say_aside(f"Running {FLOW}\non a practice back office at {office.url}")
        result = run_watched(start_run(FLOW, office.inputs, {"headed": headed}), as_json)
        if result.status != "ok":
            return result
        if disagreements := office.disagreements(result.outputs):
            failure = Failure(reason="unexpected", message=f"the back office disagrees: {'; '.join(disagreements)}")
            return result.model_copy(update={"status": "failed", "error": failure})
    return result.model_copy(update={"notes": (*result.notes, "the back office's own records agree with the outputs")})
