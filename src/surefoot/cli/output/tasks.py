"""What `surefoot do` shows a person, and asks them."""

import contextlib
import os
import sys

from surefoot.agent import callbacks
from surefoot.agent.saved_tasks import SavedTask
from surefoot.agent.task import Person, TaskResult
from surefoot.agent.task_sequence import TaskRequest
from surefoot.cli.output.terminal import is_interactive, one_line, say_aside
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import StepResult
from surefoot.vocabulary.targets import quoted


def confirm_reuse(recalled: SavedTask, errand: TaskRequest, reuse: bool | None) -> bool:
    needs_approval = recalled.sends and not errand.policy.waive_approval
    if reuse and not (needs_approval or recalled.may_be_frozen):
        return True
    if not is_interactive():
        if reuse and recalled.may_be_frozen:
            raise Invalid(
                f"the saved flow {recalled.flow} is from an earlier release, and may hold that day's records; "
                "check it and use surefoot run, or save the task again"
            )
        if reuse:
            raise Invalid(f"the saved flow {recalled.flow} has an irreversible step; add --yes to run it unattended")
        return False
    lines = [f"The saved flow {recalled.flow} did this task before, and needs no model."]
    lines += [f"  {name}: {quoted(value)}" for name, value in (recalled.defaults | recalled.inputs).items()]
    lines += ["It has been edited since."] * recalled.is_edited + ["It has an irreversible step."] * recalled.sends
    lines += ["It is from an earlier release, and may hold that day's records."] * recalled.may_be_frozen
    return _agrees("\n".join([*lines, "Run it?"]))


def answer_notes(result: TaskResult) -> list[str]:
    remarks = [f"checked on the page: {quoted(result.evidence)}"] if result.evidence else []
    if result.by_model:
        remarks.append(f"the answer is the model's own, and was not checked; it cites {', '.join(result.sources)}")
    return remarks + ([f"saved {result.flow}"] if result.flow else [])


def person_at_terminal(*, quiet: bool) -> Person:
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

    if not is_interactive():
        return Person(None, None, on_plan, on_step)
    return Person(
        lambda question: callbacks.call(_reply, f"The model asks: {one_line(question)}"),
        lambda question: callbacks.call(_agrees, question),
        on_plan,
        on_step,
    )


def _agrees(question: str) -> bool:
    return _reply(f"{question} [y/N]").lower() in ("y", "yes", "是", "好")


def _reply(question: str) -> str:
    say_aside(question)
    # Past the buffer, whose lock a thread that still waits here would hold when Python exits.
    return os.read(sys.stdin.fileno(), 1 << 16).decode(sys.stdin.encoding, errors="replace").strip()
