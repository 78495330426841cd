"""Doing tasks in front of a person, who can be asked."""

import contextlib
import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from surefoot.agent import callbacks
from surefoot.agent.saved_tasks import Recalled, recall
from surefoot.agent.task import Person, TaskResult
from surefoot.agent.task_run import TaskRun
from surefoot.agent.task_sequence import Errand, shape_of
from surefoot.api import run
from surefoot.cli.jobs import run_job
from surefoot.cli.reports import report
from surefoot.cli.terminal import one_line, say_aside
from surefoot.flows.language.document import parse_document
from surefoot.flows.language.source import Source
from surefoot.models.checks import require_model
from surefoot.models.shapes import Shape
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import StepResult
from surefoot.vocabulary.settings import Settings
from surefoot.vocabulary.targets import quoted


def written_shape(text: str | None) -> Shape | None:
    """YAML or JSON, on the command line or in a file."""
    if text is None:
        return None
    origin = "--schema"
    if text.endswith((".json", ".yaml", ".yml")):
        try:
            origin, text = text, Path(text).read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError):
            raise Invalid(f"--schema: {text} is not a file of UTF-8 text that can be read") from None
    with contextlib.suppress(ValueError):
        return shape_of(json.loads(text))
    return shape_of(parse_document(Source(origin, text)).data)


def run_errands(
    errands: list[Errand], given: Mapping[str, Any], *, reuse: bool | None, again: bool, as_json: bool
) -> int:
    settings, first = Settings.load(**given), errands[0]
    recalled = _recalled(errands, settings) if reuse is not False else None
    if recalled and _takes(recalled, first, reuse):
        secrets = {name: secret.value for name, secret in first.policy.secrets.items() if name in recalled.secrets}
        result = run(recalled.flow, recalled.inputs | secrets, again=again, **given)
        notes = (f"the saved flow {recalled.flow} was run", *result.notes)
        return report(TaskResult(**dict(result) | {"flow": recalled.flow, "notes": notes}), as_json=as_json)
    hint = (f"the saved flow {recalled.flow} does this task with no model; --reuse runs it",) if recalled else ()
    try:
        require_model(settings, "surefoot do")
    except Invalid as error:
        raise Invalid("; or else: ".join([str(error), *hint])) from None
    job = TaskRun(errands, settings, _person(quiet=as_json and not sys.stderr.isatty()), again=again)
    done = job.completed(run_job(job))
    notes = (*done.notes, *hint, *(() if as_json else _remarks(done)))
    return report(done.model_copy(update={"notes": notes}), as_json=as_json)


def _recalled(errands: list[Errand], settings: Settings) -> Recalled | None:
    """A flow runs under no policy, and knows nothing of what only this command asks for."""
    first, *others = errands
    if others or first.start is None or first.save or first.task.shape or first.task.until or first.policy.read_only:
        return None
    return recall(settings.home, first.task.text, first.start.open)


def _takes(recalled: Recalled, errand: Errand, reuse: bool | None) -> bool:
    needs_approval = recalled.sends and not errand.policy.waive_approval
    if reuse and not needs_approval:
        return True
    if not _is_attended():
        if reuse:
            raise Invalid(f"the saved flow {recalled.flow} has an irreversible step; add --yes to run it unattended")
        return False
    lines = [f"The saved flow {recalled.flow} did this task before, and needs no model."]
    lines += [f"  {name}: {quoted(value)}" for name, value in (recalled.defaults | recalled.inputs).items()]
    lines += ["It has been edited since."] * recalled.is_edited + ["It has an irreversible step."] * recalled.sends
    return _agrees("\n".join([*lines, "Run it?"]))


def _remarks(result: TaskResult) -> list[str]:
    remarks = [f"checked on the page: {quoted(result.evidence)}"] if result.evidence else []
    if result.by_model:
        remarks.append(f"the answer is the model's own, and was not checked; it cites {', '.join(result.sources)}")
    return remarks + ([f"saved {result.flow}"] if result.flow else [])


def _person(*, quiet: bool) -> Person:
    def show(text: str) -> None:
        # A terminal that has gone away is no reason to stop between two steps.
        with contextlib.suppress(OSError):
            if not quiet:
                say_aside(text)

    def on_step(result: StepResult) -> None:
        why = f": {result.error.message}" if result.error else ""
        show(f"{result.status:8}{one_line(result.step + why)}")

    def on_plan(plan: str) -> None:
        show(f"plan    {one_line(plan)}")

    if not _is_attended():
        return Person(None, None, on_plan, on_step)
    return Person(
        lambda question: callbacks.call(_reply, f"The model asks: {one_line(question)}"),
        lambda question: callbacks.call(_agrees, question),
        on_plan,
        on_step,
    )


def _is_attended() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def _agrees(question: str) -> bool:
    return _reply(f"{question} [y/N]").lower() in ("y", "yes", "是", "好")


def _reply(question: str) -> str:
    say_aside(question)
    # Past the buffer, whose lock a thread that still waits here would hold when Python exits.
    return os.read(sys.stdin.fileno(), 1 << 16).decode(sys.stdin.encoding, errors="replace").strip()
