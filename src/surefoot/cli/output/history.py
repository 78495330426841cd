"""Printing what the journal holds."""

import textwrap
from collections.abc import Iterator

from surefoot.cli.output.results import ending_lines, heal_lines, note_lines, output_lines
from surefoot.cli.output.terminal import one_line, say, say_aside, say_json
from surefoot.journal.entries import RunHistory, RunSummary, StepEntry

_UNNAMED = "(unnamed)"


def print_runs(runs: list[RunSummary], *, as_json: bool) -> None:
    if as_json:
        say_json({"runs": [run.model_dump() for run in runs]})
    elif not runs:
        say_aside("Nothing has run yet. Try `surefoot demo`.")
    else:
        say(f"{'RUN':24}  {'STARTED':19}  {'TOOK':>8}  {'STATUS':21}  NAME")
        for run in runs:
            status = f"{run.status} ({run.error.reason})" if run.error and run.status != "invalid" else run.status
            status = f"{run.status} (closed)" if run.closed_at else status
            say(f"{run.run:24}  {_started(run)}  {_took(run):>8}  {status:21}  {one_line(run.name or _UNNAMED)}")


def print_run(details: RunHistory, *, as_json: bool) -> None:
    if as_json:
        say_json(details.model_dump())
    else:
        say("\n".join(_run_lines(details)))


def _started(run: RunSummary) -> str:
    return f"{run.started_at.astimezone():%Y-%m-%d %H:%M:%S}"


def _took(run: RunSummary) -> str:
    return f"{(run.ended_at - run.started_at).total_seconds():.1f}s" if run.ended_at else ""


def _run_lines(run: RunHistory) -> Iterator[str]:
    inputs = ", ".join(f"{name}={value}" for name, value in run.inputs.items())
    facts = {"run": run.run, "name": run.name, "flow": run.source, "inputs": inputs}
    facts |= {"started": _started(run), "took": _took(run), "files": str(run.folder or "")}
    yield from (f"{label:8}{fact}" for label, fact in facts.items() if fact)
    yield ""
    stage = None
    for step in run.steps:
        if step.result.stage != stage:
            yield f"{step.result.stage or 'steps'}:"
        stage = step.result.stage
        yield f"{step.result.number:>3} {step.result.status:8}{one_line(step.result.step)}  {step.result.seconds:.2f}s"
        yield from (textwrap.indent(detail, " " * 12) for detail in _step_details(step) if detail)
    for row in run.rows:
        yield f"{row.status:8}row {row.row}" + (f" (run {row.run}): {one_line(row.error.message)}" if row.error else "")
    yield ""
    for call in run.model_calls:
        cost = "" if call.cost is None else f", ${call.cost:.5f}"
        spent = f"{call.input_tokens} + {call.output_tokens} tokens{cost}"
        answer = one_line(call.error or call.output)[:200]
        yield f"model call at step {call.step} ({call.model}, {call.prompt} {call.prompt_version}, {spent}): {answer}"
    for intent in run.intents:
        cleared = f" by {intent.settled_by}" if intent.settled_by else ""
        cleared += f"; overridden by run {intent.cleared_by}" if intent.cleared_by else ""
        yield f"irreversible step {intent.number} ({intent.step}): {intent.outcome.replace('_', ' ')}{cleared}"
    yield from output_lines(run.outputs)
    yield from note_lines(run.notes)
    yield from ending_lines(run.status, run.error)


def _step_details(step: StepEntry) -> Iterator[str]:
    result = step.result
    yield result.url
    yield from heal_lines(result.heals)
    yield result.view
    if step.screenshot:
        yield f"screenshot: {step.screenshot}"
    if step.view and result.status != "ok":
        yield f"the page then:\n{textwrap.indent(step.view, '  ')}"
