"""Takes or refuses a model's "done"."""

from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from surefoot.agent.evidence import Answer, PagesRead, require_action, was_transient
from surefoot.agent.guarded_executor import GuardedExecutor
from surefoot.agent.task import Task
from surefoot.vocabulary.base import first_problem
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import View

# The page has settled by now, so a false claim need not be waited out in full.
_EVIDENCE_SECONDS = 2


@dataclass(frozen=True)
class Completion:
    evidence: Condition
    answer: Answer | None


async def check_completion(
    claim: dict[str, Any],
    task: Task,
    guarded: GuardedExecutor,
    pages_read: PagesRead,
    now: View,
    *,
    is_action: bool,
    used_tool: bool,
) -> Completion:
    """Raises `Refusal`, with a message for the model."""
    trail = guarded.trail[pages_read.first_step :]
    try:
        evidence = task.until or Condition.model_validate(claim["evidence"])
        answer = pages_read.answer(task, claim, trail, now.url) if "answer" in claim else None
        if task.until is None:
            # Whatever the model has called its goal, a refused send means that the action was not done.
            require_action(trail, is_needed=is_action and not used_tool)
            if is_action and not used_tool:
                pages_read.require_new_evidence(evidence, trail, now)
            elif not is_action and answer is None:
                raise ValueError('the task asks for information, so "done" needs an "answer"')
    except ValueError as error:
        problem = first_problem(error)[1] if isinstance(error, ValidationError) else str(error)
        raise Refusal("unexpected", f'"done" was not accepted: {problem}') from None
    if not was_transient(evidence, trail, now):
        timeout = {} if task.until else {"timeout": _EVIDENCE_SECONDS}
        if failure := (await guarded.take({"expect": evidence.written(), **timeout})).error:
            raise Refusal(failure.reason, f'"done" was not accepted: {failure.message}')
    return Completion(evidence, answer)
