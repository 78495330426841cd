"""The one place that gives a step on the page its status."""

from dataclasses import dataclass
from typing import Literal

from surefoot.vocabulary.errors import Refusal, StillInDoubt, Unmet
from surefoot.vocabulary.observation import Observation
from surefoot.vocabulary.steps import Action, Click, Step
from surefoot.vocabulary.targets import quoted

Settlement = Literal["confirmed", "refused", "not_sent"]


@dataclass(frozen=True)
class Outcome:
    status: Literal["ok", "failed", "unknown"]
    refusal: Refusal | None = None
    settlement: Settlement | None = None
    """What became of the step's intent. With none, an intent stays in doubt."""


def judge(step: Step, seen: Observation) -> Outcome:
    refusal = seen.objection or complaint(step, seen) or _unmet(seen) or _lost_click(step, seen)
    settlement = _settlement(step, seen) if seen.has_intent else None
    if seen.has_intent and settlement is None:
        assert refusal
        return Outcome("unknown", refusal)
    return Outcome(
        "unknown" if isinstance(refusal, StillInDoubt) else "failed" if refusal else "ok", refusal, settlement
    )


def complaint(step: Step, seen: Observation) -> Refusal | None:
    """What speaks against the step so that no further waiting can help."""
    expectation = seen.expectation
    if expectation and expectation.is_refused and isinstance(step, Action) and step.refused:
        said = quoted(step.refused.text[0] if step.refused.text else step.refused.written())
        if expectation.why_unmet is None and step.irreversible:
            return Refusal("unexpected", f"the page both confirmed the step and refused it with {said}")
        return Refusal("rejected", f"the site refused {step}: {said}")
    return seen.refusal or _error_page(step, seen)


def _error_page(step: Step, seen: Observation) -> Refusal | None:
    """A form may come back under a 4xx status with the very complaint that the step expects."""
    if seen.error_page is None:
        return None
    url, status = seen.error_page
    was_form = any(each.is_navigation and each.method == "POST" for each in seen.requests)
    # Not `no_text`, which holds on any error page.
    names_complaint = was_form and step.expect and (step.expect.text or step.expect.status) and _holds(seen)
    return None if names_complaint and status < 500 else Refusal("navigation", f"{url} answered with HTTP {status}")


def _holds(seen: Observation) -> bool:
    return seen.expectation is not None and seen.expectation.why_unmet is None


def _unmet(seen: Observation) -> Refusal | None:
    if (expectation := seen.expectation) is None or expectation.why_unmet is None:
        return None
    return Unmet("unexpected", f"the expectation did not hold within {expectation.waited:g} s: {expectation.why_unmet}")


def _lost_click(step: Step, seen: Observation) -> Refusal | None:
    if (
        isinstance(step, Click)
        and not step.expect
        and seen.came_to_nothing
        and seen.change
        and seen.change.looks_the_same
    ):
        cause = f"the page drew {step.click} anew between the press and the release"
        return Refusal("covered", f"{cause}, and nothing shows that it was clicked")
    return None


def _settlement(step: Step, seen: Observation) -> Settlement | None:
    if seen.expectation and seen.expectation.is_refused:
        return None if _holds(seen) else "refused"
    if _holds(seen) and not _error_page(step, seen):
        return "confirmed"
    has_sent = any(each.method != "GET" or each.is_navigation for each in seen.requests)
    return "not_sent" if not seen.has_acted or (seen.is_stopped_by_dialog and not has_sent) else None
