"""The flags of `surefoot do`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from surefoot.cli import options, policy_options
from surefoot.cli.commands import app


@app.command()
@options.browser_flags()
def do(
    task: Annotated[str, Argument(metavar="TASK", help="What to do, in plain words.")],
    url: Annotated[str, Option("--url", metavar="URL", help="Where to start.")],
    save: Annotated[Path | None, Option("--save", metavar="FLOW", help="Keep what was done as a flow.")] = None,
    as_json: options.Json = False,
    then: Annotated[list[str] | None, Option("--then", metavar="TASK", help="A follow-up in the same browser.")] = None,
    schema: Annotated[str | None, Option("--schema", metavar="SHAPE", help="The answer's shape, or its file.")] = None,
    until: Annotated[str | None, Option("--until", metavar="TEXT", help="Your own evidence that it is done.")] = None,
    secrets: policy_options.SecretNames = None,
    files: policy_options.Files = None,
    sites: Annotated[list[str] | None, Option("--site", metavar="HOST", help="Also use this site, or '*'.")] = None,
    read_only: policy_options.ReadOnly = False,
    yes: policy_options.Yes = False,
    reuse: Annotated[
        bool | None, Option("--reuse/--no-reuse", help="Whether to run this task's saved flow; else you are asked.")
    ] = None,
    again: Annotated[bool, Option("--again", help="Go on although an earlier run of this task sent a step.")] = False,
    model: Annotated[str | None, Option("--model", metavar="PROVIDER:NAME", help="Instead of SUREFOOT_MODEL.")] = None,
    max_steps: Annotated[int, Option("--max-steps", metavar="N", help="For each task.")] = 50,
    max_tokens: Annotated[int | None, Option("--max-tokens", metavar="N", help="For the whole run.")] = None,
    max_cost: Annotated[float | None, Option("--max-cost", metavar="USD", help="For the whole run.")] = None,
    time_limit: Annotated[str | None, Option("--time-limit", metavar="TIME", help="15m a task unless set.")] = None,
    *,
    given: options.Given,
) -> int:
    """Have a model do a task that is given in words."""
    from surefoot.agent.task import Task
    from surefoot.agent.task_sequence import Errand, condition_of, starting_at
    from surefoot.cli.doing import run_errands, written_shape
    from surefoot.policy.flags import policy_of

    settings = given | {"model": model, "max_tokens": max_tokens, "max_cost": max_cost, "time_limit": time_limit}
    policy = policy_of(sites=sites or (), files=files or (), secrets=secrets or (), read_only=read_only, yes=yes)
    *leading, last = [task, *(then or [])]
    tasks = [Task(text, max_steps=max_steps) for text in leading]
    tasks.append(Task(last, written_shape(schema), condition_of(until), max_steps=max_steps))
    start = starting_at(url)
    errands = [
        Errand(each, policy, start if each is tasks[0] else None, save if each is tasks[-1] else None) for each in tasks
    ]
    return run_errands(errands, settings, reuse=reuse, again=again, as_json=as_json)
