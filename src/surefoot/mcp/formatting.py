"""Results as text for a model, with all that a page said marked as data."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from surefoot.agent.history import sent_and_said
from surefoot.session.trail import TrailEntry
from surefoot.vocabulary.results import Failure, RunResult, StepResult
from surefoot.vocabulary.steps import STEPS
from surefoot.vocabulary.targets import quoted

_LONGEST_OUTPUT = 12_000
_EXPECTED_TO_CHANGE = {"drag", *(verb for verb, kind in STEPS.items() if kind.activates or kind.only_moves)}


def as_data(text: str) -> str:
    """The page cannot end the block early."""
    return "<page>\n" + re.sub(r"(?i)<(?=\s*/?\s*page)", "‹", text) + "\n</page>"


def changes_of(steps: Sequence[TrailEntry]) -> list[str]:
    """The last new page, and what each step after that changed."""
    views: list[str] = []
    for step in steps:
        if step.result.changed and step.result.view:
            if step.seen.change and step.seen.change.is_new_document:
                views.clear()
            views.append(step.result.view)
    return views


def format_steps(
    results: Sequence[StepResult], verbs: Sequence[str], asked: int, views: list[str], folder: Path
) -> str:
    """`verbs` lacks that of a last step that could not be parsed."""
    lines = []
    for result, verb in zip_longest(results, verbs):
        had_no_effect = verb in _EXPECTED_TO_CHANGE and not result.error and bool(result.view) and not result.changed
        lines.append(f"{result.status}: {result.step}" + " (nothing changed on the page)" * had_no_effect)
        lines += (f"  {line}" for line in _remarks(result))
        if result.output is not None and not result.downloads:
            lines.append(_output(result.output, folder / f"output-{result.number}.json"))
        if result.error:
            lines.append(format_failure(result.error))
    if results and results[-1].status == "unknown":
        lines.append("Do not send it again. If new text shows that it went through, make the next step expect that.")
    if left := asked - len(results):
        lines.append(f"{left} later step{' was' if left == 1 else 's were'} not tried.")
    return "\n".join(lines + ([as_data("\n".join(views))] if views else []))


def format_failure(failure: Failure) -> str:
    unsaid = [candidate for candidate in failure.candidates if candidate not in failure.message]
    return f"{failure.reason}: {failure.message}" + (f"; candidates: {', '.join(unsaid)}" if unsaid else "")


def format_run(result: RunResult, home: Path) -> str:
    lines = [
        result.status + (f" (run {result.run})" if result.run else ""),
        *(f"note: {note}" for note in result.notes),
    ]
    if result.error:
        lines.append(format_failure(result.error) + (f" (at step {result.error.step})" if result.error.step else ""))
    if result.outputs:
        lines.append(_output(result.outputs, home / "runs" / str(result.run) / "outputs.json"))
    return "\n".join(lines)


def _remarks(result: StepResult) -> Iterator[str]:
    for dialog in result.dialogs:
        yield f"{dialog.kind} dialog {quoted(dialog.message)} was {'accepted' if dialog.accepted else 'dismissed'}"
    yield from (f"a tab opened at {url}" for url in result.tabs)
    yield from (f"downloaded {path}" for path in result.downloads)
    yield from sent_and_said(result)
    failed = [call for call in result.calls if (call.status or 0) >= 400 and not result.writes]
    yield from (f"{call.method} {call.url[:200]} answered with HTTP {call.status}" for call in failed[-3:])
    yield from (f"note: {note}" for note in result.notes)


def _output(output: object, overflow: Path) -> str:
    rows = output if isinstance(output, list) and output else [output]
    text = "\n".join(json.dumps(row, ensure_ascii=False, default=str) for row in rows)
    if len(text) <= _LONGEST_OUTPUT:
        return as_data(text)
    overflow.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    overflow.write_text(json.dumps(output, ensure_ascii=False, default=str), encoding="utf-8")
    count = f"all {len(rows)} rows are" if len(rows) > 1 else "all of it is"
    return f"{as_data(text[:_LONGEST_OUTPUT] + '…')}\nThis is cut short; {count} in {overflow}"
