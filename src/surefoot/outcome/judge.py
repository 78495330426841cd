"""The one place that gives a step on the page its status."""

from dataclasses import dataclass
from typing import Literal

from surefoot.outcome.answers import AnswerVerdict, verdicts_on
from surefoot.outcome.envelope import affirms
from surefoot.outcome.messages import complaints, confirmations, quote, remarks
from surefoot.text.destructive import is_assent
from surefoot.text.normalize import plain, quoted
from surefoot.text.outcome_words import leaves_open, mentions_success, says_failure, says_plain_failure, says_success
from surefoot.text.words import word_pattern
from surefoot.vocabulary.errors import Refusal, Rehearsed, StillInDoubt, Unmet
from surefoot.vocabulary.observation import Message, Observation
from surefoot.vocabulary.steps import Action, Click, Step
from surefoot.vocabulary.targets import spell
from surefoot.vocabulary.traits import page_of

_NEXT = word_pattern("next", "next_step")
Settlement = Literal["confirmed", "refused", "not_sent"]


@dataclass(frozen=True)
class Outcome:
    status: Literal["ok", "failed", "unknown"]
    refusal: Refusal | None = None
    settlement: Settlement | None = None
    """What became of the step's intent. With none, an intent stays in doubt."""


@dataclass(frozen=True)
class _Finding:
    refusal: Refusal | None
    """None if the step has named this very complaint."""
    settlement: Settlement | None


def judge(step: Step, seen: Observation) -> Outcome:
    if isinstance(seen.refusal, Rehearsed):
        return Outcome("ok")
    finding = _evidence_against(step, seen) or _missing_evidence(step, seen)
    refusal = seen.objection or (finding.refusal if finding else None)
    if not seen.has_intent:
        return Outcome("unknown" if isinstance(refusal, StillInDoubt) else "failed" if refusal else "ok", refusal)
    settlement = finding.settlement if finding else "not_sent" if _was_no_write(seen) else "confirmed"
    return Outcome("unknown" if settlement is None else "failed" if refusal else "ok", refusal, settlement)


def is_decided(step: Step, seen: Observation) -> bool:
    """Whether something speaks against the step that no further waiting could change."""
    finding = _evidence_against(step, seen)
    return finding is not None and finding.refusal is not None


def _evidence_against(step: Step, seen: Observation) -> _Finding | None:
    if finding := _own_refused(step, seen):
        return finding
    if seen.refusal:
        return _Finding(seen.refusal, _settlement_of_stopped(step, seen))
    verdicts = [verdict for _, verdict in verdicts_on(seen.writes, seen.envelope)]
    said = complaints(seen, is_submission=_is_submission(seen)) if isinstance(step, Action) else []
    shown = said or (remarks(seen) if any(each.state in ("broken", "refused") for each in verdicts) else [])
    words = f"; the page says {quote(shown)}" if shown else ""
    if broken := _first(verdicts, "broken"):
        refusal = Refusal("navigation" if seen.error_page else "unexpected", broken.why + words)
        return _Finding(None, "refused") if _names_status(step, seen) else _Finding(refusal, None)
    if unsent := _first(verdicts, "unsent"):
        return _Finding(Refusal("navigation", unsent.why), None if _first(verdicts, "accepted") else "not_sent")
    if refused := _first(verdicts, "refused"):
        return _site_said_no(
            step,
            seen,
            refused.why + words,
            [refused.said, *(each.text for each in shown if said or each.kind == "alert")],
            verdicts,
        )
    if seen.error_page and not (
        seen.error_page.status < 500 and seen.has_posted_page and _names(step, seen, [], any_text=True)
    ):
        message = f"{seen.error_page.url} answered with HTTP {seen.error_page.status}{words}"
        return _Finding(Refusal("navigation", message), None)
    if seen.page.invalid_fields and not _has_sent(seen):
        why = f"the browser did not send the form: {quote(seen.page.invalid_fields)}"
        is_named = _names(step, seen, [each.text for each in seen.page.invalid_fields], any_text=True)
        return _Finding(None if is_named else Refusal("rejected", why), "not_sent")
    if said and not _first(verdicts, "open") and not _is_about_next_page(said, seen):
        texts = [each.text for each in said]
        # With nothing sent, an unmet expectation is a surer cause than a message's colour.
        is_only_red = all(each.kind != "field" and not says_failure(each.text) for each in said)
        if is_only_red and seen.expectation and seen.expectation.why_unmet and not (seen.has_intent or _has_sent(seen)):
            return None
        for_it = verdicts if _may_have_worked(seen, texts) else []
        return _site_said_no(step, seen, f"the page says {quote(said)}", texts, for_it)
    if said and verdicts and not (confirmations(seen) or _expectation_outweighs(step, seen, said)):
        return _Finding(Refusal("unexpected", f"it led to a page that says {quote(said)}"), None)
    # A login page may itself confirm a form, as after a new password. A script that gets one has only been fooled.
    to_login = [each for each in seen.writes if each.led_to_login]
    is_fooled = any(not each.is_navigation for each in to_login)
    if verdicts and (is_fooled or ((to_login or seen.is_logged_out) and not confirmations(seen))):
        return _Finding(Refusal("navigation", "it led to a page that is logged out"), None)
    if seen.page.undone and verdicts and all(each.text in seen.page.undone for each in confirmations(seen)):
        return _Finding(
            Refusal("unexpected", f"the page showed {quoted(seen.page.undone)}, and then put that back"), None
        )
    return None


def _may_have_worked(seen: Observation, complaints_said: list[str]) -> bool:
    """A complaint after an accepted write may be about a part of it, or about the request that came next."""
    if any(each.status in (201, 202, 204) or affirms(each.answer) for each in seen.writes):
        return True
    has_other_failure = any(each.status >= 400 if each.status else each.failure for each in seen.calls)
    return has_other_failure or any(mentions_success(text) or leaves_open(text) for text in complaints_said)


def _expectation_outweighs(step: Step, seen: Observation, said: list[Message]) -> bool:
    """A refusal often leads to the same page as a success, so only words of success outweigh a plain failure."""
    is_about_success = step.expect is not None and any(map(says_success, step.expect.all_texts))
    return _holds(seen) and (is_about_success or not any(says_plain_failure(each.text) for each in said))


def _is_about_next_page(said: list[Message], seen: Observation) -> bool:
    """The page that a write leads to may have a warning of its own, such as an overdue payment.

    After a login, only its unmarked text is excused, since an alert there tells that the login failed.
    """
    has_gone_on = page_of(seen.url) != page_of(seen.url_before) and not seen.shows_answer_to_post
    return has_gone_on and all(
        each.came_with_page and (each.kind != "field" if seen.writes and _has_sent(seen) else each.kind == "text")
        for each in said
    )


def _own_refused(step: Step, seen: Observation) -> _Finding | None:
    if not (seen.is_refused and isinstance(step, Action) and step.refused):
        return None
    said = quoted(step.refused.text[0]) if step.refused.text else spell(step.refused.written())
    if step.expect and _holds(seen) and seen.has_intent:
        return _Finding(Refusal("unexpected", f"the page both confirmed the step and refused it with {said}"), None)
    details = complaints(seen, is_submission=True)
    return _Finding(
        Refusal("rejected", f"the site refused {step}: {said}" + (f" ({quote(details)})" if details else "")), "refused"
    )


def _site_said_no(step: Step, seen: Observation, why: str, texts: list[str], verdicts: list[AnswerVerdict]) -> _Finding:
    """It counts as not sent, unless something says yes too."""
    has_passed_too = _first(verdicts, "accepted") is not None or _first(verdicts, "open") is not None
    if _names(step, seen, texts, any_text=seen.has_posted_page and bool(verdicts)):
        return _Finding(None, "confirmed" if has_passed_too or confirmations(seen) else "refused")
    expected = step.expect.all_texts if step.expect else []
    # The words that were to confirm it count even inside the complaint, since those may tell of a part that worked.
    says_yes = confirmations(seen) or (seen.appeared & set(expected)) or _any_within(expected, texts)
    if seen.has_intent and (has_passed_too or says_yes):
        other = "the server accepted a request of it" if has_passed_too else "it also shows words of success"
        return _Finding(Refusal("unexpected", f"{why}, but {other}"), None)
    return _Finding(Refusal("rejected", f"the site refused it: {why}"), "refused")


def _missing_evidence(step: Step, seen: Observation) -> _Finding | None:
    verdicts = [verdict for _, verdict in verdicts_on(seen.writes, seen.envelope)]
    if waiting := _first(verdicts, "open"):
        return _Finding(Refusal("timeout", waiting.why), None)
    is_declared = isinstance(step, Action) and step.irreversible
    if (expectation := seen.expectation) and (why := expectation.why_unmet):
        shown = [each for each in seen.page.messages if each.is_new and not each.came_with_page]
        when = "once the page was idle" if expectation.waited is None else f"within {expectation.waited:g} s"
        message = f"the expectation did not hold {when}: {why}"
        unmet = Unmet("unexpected", message + (f"; the page said {quote(shown)}" if shown else ""))
        return _Finding(unmet, None if is_declared else _settlement_of_stopped(step, seen))
    if step.expect:
        return None
    if is_declared and not (_has_sent(seen) or confirmations(seen)):
        return _Finding(
            Refusal("unexpected", "no request was answered and no message of success came; add an expect"), None
        )
    if isinstance(step, Click) and seen.change and seen.change.looks_the_same:
        if seen.came_to_nothing:
            cause = f"the page drew {step.click} anew between the press and the release"
            return _Finding(Refusal("covered", f"{cause}, and nothing shows that it was clicked"), "not_sent")
        if (
            seen.has_thrown
            and seen.means_to_write
            and not (seen.requests or seen.dialogs or seen.tabs or seen.has_downloads)
        ):
            return _Finding(Refusal("unexpected", "the page's script failed, and nothing was sent"), "not_sent")
    return None


def _settlement_of_stopped(step: Step, seen: Observation) -> Settlement | None:
    """For a step that did not reach its end, though nothing says that the site refused it."""
    states = {verdict.state for _, verdict in verdicts_on(seen.writes, seen.envelope)}
    if isinstance(step, Action) and step.irreversible and not any(each.is_stopped for each in seen.writes):
        if step.expect and _holds(seen) and states <= {"accepted"} and not seen.error_page:
            return "confirmed"
        is_unsent = not seen.has_acted or (seen.is_stopped_by_dialog and not states) or states == {"unsent"}
        return "not_sent" if is_unsent else None
    if states <= {"unsent"} or _was_no_write(seen):
        return "not_sent"
    return (
        "refused"
        if states == {"refused"}
        else "confirmed"
        if states == {"accepted"} and not seen.is_logged_out
        else None
    )


def _was_no_write(seen: Observation) -> bool:
    """Whether what was taken for a write only brought a file, or the page that asks for it to be confirmed."""
    sent = [each for each in seen.writes if not each.is_stopped]
    if seen.trigger.is_declared or (seen.means_to_write and seen.has_downloads) or confirmations(seen):
        return False
    is_plain = bool(sent) and all(each.is_navigation and each.status == 200 for each in sent)
    has_form = seen.page.asks == "question" or (seen.page.asks == "form" and all(each.method == "GET" for each in sent))
    return (is_plain and has_form) or (
        seen.has_downloads and all(each.classification.kind == "unsure" for each in sent)
    )


def _is_submission(seen: Observation) -> bool:
    """Whether the step tried to send a form."""
    trigger = seen.trigger
    if seen.writes or seen.means_to_write:
        return True
    if trigger.mode != "presses" or (seen.has_loaded and not seen.has_posted_page):
        return False
    if any((each.status or 0) >= 400 for each in seen.calls):
        return True
    # The words of a button in another language say nothing, but a field error in answer to it does.
    is_foreign = any(each.is_foreign and each.is_new and not each.came_with_page for each in seen.page.messages)
    goes_on = trigger.kind == "button" and (
        is_foreign or any(is_assent(each) or _NEXT.search(each) for each in trigger.words[:1])
    )
    return trigger.use != "search" and (trigger.submits or trigger.use == "login" or goes_on)


def _has_sent(seen: Observation) -> bool:
    return any(not each.is_stopped for each in seen.writes) or seen.has_posted_page


def _first(verdicts: list[AnswerVerdict], state: str) -> AnswerVerdict | None:
    return next((each for each in verdicts if each.state == state), None)


def _holds(seen: Observation) -> bool:
    return seen.expectation is not None and seen.expectation.why_unmet is None


def _names(step: Step, seen: Observation, complaints_said: list[str], *, any_text: bool = False) -> bool:
    """Whether the flow awaits this very complaint: in its `expect`, or in a branch that follows."""
    expected = step.expect.all_texts if step.expect and _holds(seen) else []
    awaited = [text for text in (*expected, *seen.watched) if not says_success(text)]
    if _names_status(step, seen) or _any_within(awaited, complaints_said):
        return True
    return any(any_text or says_failure(text) for text in expected if text in awaited and text in seen.appeared)


def _names_status(step: Step, seen: Observation) -> bool:
    return _holds(seen) and step.expect is not None and (step.expect.status or 0) >= 400


def _any_within(parts: list[str], texts: list[str]) -> bool:
    return any(plain(part).casefold() in plain(text).casefold() for part in parts for text in texts)
