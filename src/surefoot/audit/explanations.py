"""A model's guess at why an agent went wrong. It never changes a verdict."""

import asyncio
from typing import Any

from surefoot.audit.results import Audit, AuditedAction
from surefoot.models.asking import Asker, Question
from surefoot.models.budget import Budget
from surefoot.models.prompting import Data
from surefoot.models.shapes import check_schema, record_of
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.settings import Settings
from surefoot.vocabulary.targets import quoted

_SCHEMA = record_of({"lead": {"type": "string"}})
_LONGEST = 500
_AT_A_TIME = 4
_MOST_FAILURES = 3


async def add_leads(result: Audit, settings: Settings) -> None:
    """A model that fails, or a cap that is reached, costs leads and nothing else."""
    budget = Budget(settings)
    asker = Asker(settings, budget, Secrets(), lambda _: None)
    wanted = [each for each in result.judged if each.view and _is_failure(each)]
    waiting, failures = iter(wanted), list[Refusal]()

    async def work() -> None:
        for judged in waiting:
            if len(failures) >= _MOST_FAILURES:
                return
            try:
                judged.lead = await asker.ask(Question("explain", [Data(_describe(judged))], _SCHEMA, _accept))
            except Refusal as refusal:
                failures.append(refusal)

    try:
        await asyncio.gather(*(work() for _ in range(_AT_A_TIME)))
    finally:
        await asker.close()
    result.model_calls = budget.calls
    if failures:
        lacking = sum(each.lead is None for each in wanted)
        result.notes.append(f"{lacking} of {len(wanted)} failures have no lead: {failures[-1].message}")


def _is_failure(judged: AuditedAction) -> bool:
    return judged.finding not in ("absent", "unknown") if judged.is_claim else judged.verdict.verdict == "invisible"


def _describe(judged: AuditedAction) -> str:
    verdict = judged.verdict
    facts = {
        "The agent": "said that it could not find the target" if judged.is_claim else f"clicked at {verdict.point}",
        "Target": judged.target and quoted(judged.target),
        "Measured": judged.reason,
        "Viewport": "×".join(map(str, judged.viewport)),
        "The target's left, top, right and bottom": verdict.box and tuple(verdict.box),
        "The page": f"\n{judged.view}",
    }
    return "\n".join(f"{label}: {fact}" for label, fact in facts.items() if fact)


def _accept(answer: Any) -> str:
    check_schema(answer, _SCHEMA)
    if not (lead := " ".join(answer["lead"].split())):
        raise ValueError("the lead is empty")
    return lead if len(lead) <= _LONGEST else f"{lead[: _LONGEST - 1]}…"
