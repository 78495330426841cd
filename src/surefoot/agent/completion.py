"""Takes or refuses a model's "done"."""

from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from surefoot.agent.evidence import Answer, Reading, require_deed, was_fleeting
from surefoot.agent.guarded_executor import Workbench
from surefoot.agent.task import Task
from surefoot.vocabulary.base import first_problem
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import View

# The page has settled by now, so a false claim need not be waited out in full.
_EVIDENCE_SECONDS = 2


@dataclass(frozen=True)
class Verdict:
    evidence: Condition
    answer: Answer | None


async def judge(
    claim: dict[str, Any], task: Task, bench: Workbench, reading: Reading, now: View, *, is_deed: bool, used_tool: bool
) -> Verdict:
    """Raises `Refusal`, with a message for the model."""
    trail = bench.trail[reading.first_step :]
    try:
        evidence = task.until or Condition.model_validate(claim["evidence"])
        answer = reading.answer(task, claim, trail, now.url) if "answer" in claim else None
        if task.until is None:
            # Whatever the model has called its goal, a send that was refused is a deed left undone.
            require_deed(trail, is_needed=is_deed and not used_tool)
            if is_deed and not used_tool:
                reading.require_news(evidence, trail, now)
            elif not is_deed and answer is None:
                raise ValueError('the task asks for information, so "done" needs an "answer"')
    except ValueError as error:
        problem = first_problem(error)[1] if isinstance(error, ValidationError) else str(error)
        raise Refusal("unexpected", f'"done" was not accepted: {problem}') from None
    if not was_fleeting(evidence, trail, now):
        patience = {} if task.until else {"timeout": _EVIDENCE_SECONDS}
        if failure := (await bench.take({"expect": evidence.written(), **patience})).error:
            raise Refusal(failure.reason, f'"done" was not accepted: {failure.message}')
    return Verdict(evidence, answer)
