"""Statuses and reasons, in words for a person who does not write flows, with what they can do about each."""

from typing import NamedTuple

from surefoot.text.messages import Translatable
from surefoot.vocabulary.reasons import Reason


class Explanation(NamedTuple):
    headline: Translatable
    advice: Translatable


EXPLANATIONS: dict[Reason, Explanation] = {
    "not_found": Explanation(
        Translatable("Nothing has that name"),
        Translatable("Check the inputs, and which page it came to. If the site has changed, the flow needs an update."),
    ),
    "ambiguous": Explanation(
        Translatable("Several things have that name"),
        Translatable("None was chosen. Give a more exact input, or have the flow say which one is meant."),
    ),
    "hidden": Explanation(
        Translatable("A person could not see it"),
        Translatable("It may be in a closed menu, tab or fold, which the flow must open first."),
    ),
    "covered": Explanation(
        Translatable("Something else would get the click"),
        Translatable("A banner or a dialog is in the way. Resume once it is gone, or have the flow close it."),
    ),
    "disabled": Explanation(
        Translatable("It is disabled or read-only"),
        Translatable("Check that the form is complete, and that the account may do this to that record."),
    ),
    "rejected": Explanation(
        Translatable("The site did not take it"),
        Translatable("Read what the site said, correct the input or the row, and resume."),
    ),
    "unexpected": Explanation(
        Translatable("The page was not as expected"),
        Translatable("Compare the page with the inputs. If the site was only slow, resume."),
    ),
    "navigation": Explanation(
        Translatable("The page did not load"),
        Translatable("Check that the site is up and that the workers can reach it, then resume."),
    ),
    "blocked": Explanation(
        Translatable("A rule forbids it"),
        Translatable("It would repeat what was sent, or go beyond what the flow is allowed. Check the site first."),
    ),
    "timeout": Explanation(
        Translatable("It did not finish in time"),
        Translatable("Resume when the site is less busy. If it keeps happening, the flow needs a longer timeout."),
    ),
    "crashed": Explanation(
        Translatable("The page or the browser broke"),
        Translatable("Resume it. If it keeps happening, have an admin look at the worker's log and memory."),
    ),
    "interrupted": Explanation(
        Translatable("The run was cut short"),
        Translatable("It was cancelled, or its worker stopped. A resume sends nothing twice."),
    ),
    "invalid": Explanation(
        Translatable("Something is written wrongly"),
        Translatable("Correct the input, the file or the line of the flow that is named."),
    ),
    "model": Explanation(
        Translatable("The model gave no usable answer"),
        Translatable("Resume it. If it keeps happening, have an admin check the model's key and budget."),
    ),
    "needs_person": Explanation(
        Translatable("Only a person can go on"),
        Translatable("Answer it in the inbox."),
    ),
    "stale": Explanation(
        Translatable("The page changed after its picture was taken"),
        Translatable("That step did not act. Resume it, so that it looks at the page again."),
    ),
}
"""For a run that is not `unknown`."""

_IN_DOUBT = Explanation(
    Translatable("A step may have been sent"),
    Translatable("Look at the site, then say whether it went through. Until then it is not sent again."),
)
HELD_BY_DOUBT = Explanation(
    Translatable("An earlier run may have sent the same"),
    Translatable("This run held its own step back. Settle the earlier run's doubt first."),
)


_STATUSES = {
    "queued": Translatable("status::queued"),
    "running": Translatable("status::running"),
    "ok": Translatable("status::ok"),
    "failed": Translatable("status::failed"),
    "invalid": Translatable("status::invalid"),
    "unknown": Translatable("status::unknown"),
    "waiting": Translatable("status::waiting"),
    "skipped": Translatable("status::skipped"),
}


def status_word(status: str) -> str:
    return _STATUSES.get(status, status)


def explanation(status: str, reason: Reason, *, has_own_doubt: bool) -> Explanation:
    if status == "unknown":
        return HELD_BY_DOUBT if reason == "blocked" and not has_own_doubt else _IN_DOUBT
    return EXPLANATIONS[reason]
