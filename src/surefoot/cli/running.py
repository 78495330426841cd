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
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import RunResult


def _watcher(start: ReadyRun, as_json: bool, debug: bool) -> TerminalWatcher:
    if as_json and not sys.stderr.isatty():
        return TerminalWatcher()
    from surefoot.cli.output.progress import Progress, RowProgress

    if start.rows:
        return RowProgress(start.rows.count)
    flow = start.plan.flow
    plain = flow.routine.stages.get(UNNAMED)
    is_straight = plain is not None and plain.steps == flow.steps and not (flow.sites or start.resumes or debug)
    return Progress(len(flow.steps) if is_straight else None)


def run_watched(start: ReadyRun, as_json: bool, *, debug: bool = False) -> RunResult:
    if debug and start.rows:
        raise Invalid("--debug is for one run; leave out --each, and give one row's values with --input")
    if start.plan.settings.trace:
        say_aside("warning: a trace holds secrets, such as passwords and cookies, in clear; do not share it")
    # What the user's own functions print must not spoil the result.
    with _watcher(start, as_json, debug) as watcher, redirect_stdout(sys.stderr):
        watcher.is_debugging = debug
        calls_users_code = any(step.kind is CallFunction for step in start.plan.flow.steps)
        return run_job(start.job(watcher, delegate), calls_users_code=calls_users_code)
