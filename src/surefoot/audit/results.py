"""The result of an audit, as `--json` prints it."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from surefoot.vocabulary.geometry import Size
from surefoot.vocabulary.verdicts import RULES, Verdict

ClaimFinding = Literal["absent", "below_fold", "covered", "hidden", "in_plain_sight", "unknown"]
_FINDING_OF_RULE: dict[str, ClaimFinding] = {
    **{"absent": "absent", "outside_viewport": "below_fold", "scrolled_out": "below_fold", "covered": "covered"},
    **{"hidden": "hidden", "hidden_ancestor": "hidden", "transparent": "hidden"},
    # It can be seen, if not clicked.
    **{"hit": "in_plain_sight", "transparent_layer": "in_plain_sight", "ignores_pointer": "in_plain_sight"},
}


class BadLine(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    line: int
    message: str


@dataclass
class AuditedAction:
    """One action or claim, with what the report shows of it."""

    id: str | int
    line: int
    page: str
    target: Any
    is_claim: bool
    verdict: Verdict
    viewport: Size = (1280, 720)
    screenshot: bytes = b""
    """The agent's own, made small."""
    rendering: bytes = b""
    """The page as the audit drew it, if there is no screenshot or that disagrees."""
    view: str = ""
    """The page as text, if a model is to explain it."""
    lead: str | None = None

    @property
    def finding(self) -> ClaimFinding:
        if self.verdict.verdict == "invisible" and self.verdict.is_out_of_reach:
            return "hidden"
        return _FINDING_OF_RULE.get(self.verdict.rule, "unknown")

    @property
    def reason(self) -> str:
        is_in_sight = self.is_claim and self.verdict.rule == "hit"
        return f"in plain sight: {self.verdict.detail}" if is_in_sight else self.verdict.reason

    def written(self) -> dict[str, Any]:
        outcome = {"finding": self.finding} if self.is_claim else {"verdict": self.verdict.verdict}
        places = self.verdict.model_dump(include={"box", "cover"} if self.is_claim else {"point", "box", "cover"})
        words = {"reason": self.reason, "rule": self.verdict.rule, "line": self.line, "target": self.target}
        return {"id": self.id, **outcome, **words, **places, "lead": self.lead}


@dataclass
class Audit:
    name: str
    judged: list[AuditedAction]
    bad_lines: list[BadLine]
    notes: list[str]
    model_calls: int = 0
    report: Path | None = None

    @property
    def actions(self) -> list[AuditedAction]:
        return [each for each in self.judged if not each.is_claim]

    @property
    def claims(self) -> list[AuditedAction]:
        return [each for each in self.judged if each.is_claim]

    @property
    def counts(self) -> dict[str, int]:
        tally = Counter[str](each.verdict.verdict for each in self.actions)
        return {outcome: tally[outcome] for outcome in ("visible", "invisible", "unknown")}

    @property
    def rules(self) -> dict[str, int]:
        """The commonest first."""
        return dict(Counter(each.verdict.rule for each in self.actions).most_common())

    @property
    def invisible_rate(self) -> float | None:
        counts = self.counts
        decided = counts["visible"] + counts["invisible"]
        return counts["invisible"] / decided if decided else None

    def rules_of(self, outcome: str) -> dict[str, int]:
        return {rule: count for rule, count in self.rules.items() if RULES[rule][0] == outcome}

    def written(self) -> dict[str, Any]:
        return {
            "invisible_rate": self.invisible_rate,
            "counts": self.counts,
            "rules": self.rules,
            "actions": [each.written() for each in self.actions],
            "claims": [each.written() for each in self.claims],
            "bad_lines": [each.model_dump() for each in self.bad_lines],
            "notes": self.notes,
            "model_calls": self.model_calls,
            "report": self.report,
        }
