"""Running a flow with its progress and prompts at the terminal."""

import sys
from contextlib import redirect_stdout

from surefoot.api import delegate
from surefoot.cli.jobs import run_job
from surefoot.cli.output.prompts import TerminalWatcher
from surefoot.cli.output.terminal import say_aside
from surefoot.flows.language.flow_steps import CallFunction
from surefoot.flows.language.routines import UNNAMED
from surefoot.flows.starting import ReadyRun
from surefoot.vocabulary.results import RunResult


def _watcher(start: ReadyRun, as_json: bool) -> TerminalWatcher:
    if as_json and not sys.stderr.isatty():
        return TerminalWatcher()
    from surefoot.cli.output.progress import Progress, RowProgress

    if start.rows:
        return RowProgress(start.rows.count)
    flow = start.plan.flow
    plain = flow.routine.stages.get(UNNAMED)
    is_straight = plain is not None and plain.steps == flow.steps and not (flow.sites or start.resumes)
    return Progress(len(flow.steps) if is_straight else None)


def run_watched(start: ReadyRun, as_json: bool) -> RunResult:
    if start.plan.settings.trace:
        say_aside("warning: a trace holds secrets, such as passwords and cookies, in clear; do not share it")
    # What the user's own functions print must not spoil the result.
    with _watcher(start, as_json) as watcher, redirect_stdout(sys.stderr):
        calls_users_code = any(step.kind is CallFunction for step in start.plan.flow.steps)
        return run_job(start.job(watcher, delegate), calls_users_code=calls_users_code)
