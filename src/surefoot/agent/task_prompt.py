"""The part of a prompt that says what the task is and what bounds it, and stays the same in every turn."""

from collections.abc import Sequence

from surefoot.agent.history import clipped
from surefoot.agent.task import Task, TaskResult
from surefoot.authoring.task_words import TaskWords
from surefoot.models.prompting import Data
from surefoot.policy.policy import Policy
from surefoot.vocabulary.targets import quoted

Earlier = Sequence[tuple[str, TaskResult]]
"""The tasks that were done in this browser before, and how each ended."""
_MOST_EARLIER, _MOST_FILES = 5, 30


def task_prompt(task: Task, policy: Policy, hosts: tuple[str, ...], earlier: Earlier) -> list[str | Data]:
    parts: list[str | Data] = []
    for text, result in earlier[-_MOST_EARLIER:]:
        outcome = result.error.message if result.error else quoted(result.model_dump(mode="json")["outputs"])
        parts += [f"An earlier task, which is over: {clipped(text, 600)}", Data(f"{result.status}: {outcome[:1500]}")]
    lines = [f"The task: {task.text}", f"Sites that may be opened: {', '.join(hosts) or 'the first that you open'}"]
    if clause := TaskWords(task.text).condition():
        lines.append(f'Do not decide {quoted(clause)} in your head: read what it depends on, and use "when".')
    if policy.read_only:
        lines.append("The mode is read-only: you may look around, search and log in, but not change anything.")
    if policy.secrets:
        lines.append(f"Secrets, by name: {', '.join(policy.secrets)}")
    if files := _files(policy):
        lines.append(f"Files that may be uploaded or opened: {', '.join(files)}")
    if task.until:
        lines.append(f'"done" needs no evidence of yours, and is accepted only if {quoted(task.until.written())} holds')
    if task.shape:
        lines.append(f'"done" needs an answer in this schema: {quoted(task.shape.schema)}')
    if not task.may_summarise:
        lines.append("An answer must be copied from a page, and cannot be in your own words.")
    for tool in task.tools.values():
        lines.append(f"The tool {tool.name} takes {quoted(tool.parameters.schema)}. {tool.description}".strip())
    return [*parts, "\n".join(lines)]


def _files(policy: Policy) -> list[str]:
    places = [sorted(place.glob("*")) if place.is_dir() else [place] for place in policy.files]
    return [quoted(str(file)) for files in places for file in files[:_MOST_FILES] if policy.offered_file(str(file))]
