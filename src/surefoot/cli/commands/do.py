"""`surefoot do`."""

import contextlib
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from surefoot.cli import options
from surefoot.session.head_start import early_driver
from surefoot.vocabulary.errors import Invalid

if TYPE_CHECKING:
    from surefoot.agent.saved_tasks import SavedTask
    from surefoot.agent.task_sequence import TaskRequest
    from surefoot.models.shapes import Shape


@options.browser_flags()
@early_driver()
def do(
    task: Annotated[str, Argument(metavar="TASK", help="What to do, in plain words.")],
    url: Annotated[str, Option("--url", metavar="URL", help="Where to start.")],
    save: Annotated[Path | None, Option("--save", metavar="FLOW", help="Keep what was done as a flow.")] = None,
    as_json: options.Json = False,
    then: Annotated[list[str] | None, Option("--then", metavar="TASK", help="A follow-up in the same browser.")] = None,
    schema: Annotated[str | None, Option("--schema", metavar="SHAPE", help="The answer's shape, or its file.")] = None,
    until: Annotated[str | None, Option("--until", metavar="TEXT", help="Your own evidence that it is done.")] = None,
    secrets: options.SecretNames = None,
    files: options.Files = None,
    sites: Annotated[list[str] | None, Option("--site", metavar="HOST", help="Also use this site, or '*'.")] = None,
    read_only: options.ReadOnly = False,
    yes: options.Yes = False,
    reuse: Annotated[
        bool | None, Option("--reuse/--no-reuse", help="Whether to run this task's saved flow; else you are asked.")
    ] = None,
    again: Annotated[bool, Option("--again", help="Go on although an earlier run of this task sent a step.")] = False,
    model: Annotated[str | None, Option("--model", metavar="PROVIDER:NAME", help="The model to use.")] = None,
    max_steps: Annotated[int, Option("--max-steps", metavar="N", help="The most steps for each task.")] = 50,
    max_tokens: Annotated[int | None, Option("--max-tokens", metavar="N", help="For all model calls.")] = None,
    max_cost: Annotated[float | None, Option("--max-cost", metavar="USD", help="For all model calls.")] = None,
    time_limit: Annotated[
        str | None, Option("--time-limit", metavar="TIME", help="The time for each task; 15m unless set.")
    ] = None,
    *,
    given: options.Given,
) -> int:
    """Have a model do a task that is given in words."""
    from surefoot.agent.task import Task
    from surefoot.agent.task_sequence import TaskRequest, condition_of, starting_at
    from surefoot.policy.flags import policy_of

    settings = given | {"model": model, "max_tokens": max_tokens, "max_cost": max_cost, "time_limit": time_limit}
    policy = policy_of(sites=sites or (), files=files or (), secrets=secrets or (), read_only=read_only, yes=yes)
    *leading, last = [task, *(then or [])]
    tasks = [Task(text, max_steps=max_steps) for text in leading]
    tasks.append(Task(last, _parse_schema(schema), condition_of(until), max_steps=max_steps))
    start = starting_at(url)
    errands = [
        TaskRequest(each, policy, start if each is tasks[0] else None, save if each is tasks[-1] else None)
        for each in tasks
    ]
    return _run_tasks(errands, settings, reuse=reuse, again=again, as_json=as_json)


def _parse_schema(text: str | None) -> "Shape | None":
    """YAML or JSON, on the command line or in a file."""
    from surefoot.agent.task_sequence import shape_of
    from surefoot.flows.language.document import parse_document
    from surefoot.flows.language.source import Source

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


def _run_tasks(
    errands: "list[TaskRequest]", given: Mapping[str, Any], *, reuse: bool | None, again: bool, as_json: bool
) -> int:
    from surefoot.agent.task import TaskResult
    from surefoot.agent.task_run import TaskRun
    from surefoot.api import run
    from surefoot.cli.jobs import run_job
    from surefoot.cli.output.results import report
    from surefoot.cli.output.tasks import answer_notes, confirm_reuse, person_at_terminal
    from surefoot.models.checks import require_model
    from surefoot.vocabulary.settings import Settings

    settings, first = Settings.load(**given), errands[0]
    recalled = _saved_flow(errands, settings.home) if reuse is not False else None
    if recalled and confirm_reuse(recalled, first, reuse):
        secrets = {name: secret.value for name, secret in first.policy.secrets.items() if name in recalled.secrets}
        result = run(recalled.flow, recalled.inputs | secrets, again=again, **given)
        notes = (f"the saved flow {recalled.flow} was run", *result.notes)
        return report(TaskResult(**dict(result) | {"flow": recalled.flow, "notes": notes}), as_json=as_json)
    hint = (f"the saved flow {recalled.flow} does this task with no model; --reuse runs it",) if recalled else ()
    try:
        require_model(settings, "surefoot do")
    except Invalid as error:
        raise Invalid("; or else: ".join([str(error), *hint])) from None
    job = TaskRun(errands, settings, person_at_terminal(quiet=as_json and not sys.stderr.isatty()), again=again)
    done = job.completed(run_job(job))
    notes = (*done.notes, *hint, *(() if as_json else answer_notes(done)))
    return report(done.model_copy(update={"notes": notes}), as_json=as_json)


def _saved_flow(errands: "list[TaskRequest]", home: Path) -> "SavedTask | None":
    """A flow runs under no policy, and knows nothing of what only this command asks for."""
    from surefoot.agent.saved_tasks import recall

    first, *others = errands
    if others or first.start is None or first.save or first.task.shape or first.task.until or first.policy.read_only:
        return None
    return recall(home, first.task.text, first.start.open)
