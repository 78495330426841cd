"""What the server's answers say of a step's requests."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from surefoot.outcome.envelope import failure_in, words_in
from surefoot.text.normalize import quoted
from surefoot.text.outcome_words import leaves_open
from surefoot.vocabulary.observation import WriteRecord
from surefoot.vocabulary.writes import Envelope


class AnswerVerdict(NamedTuple):
    state: Literal["accepted", "refused", "broken", "open", "unsent"]
    """`broken` is a 5xx, a timeout behind the server or no answer, and `unsent` a request that found no server."""
    why: str = ""
    said: str = ""
    """The site's own words."""


def verdict_on(
    what: str, status: int | None, body: str, failure: str | None, envelope: Envelope | None = None
) -> AnswerVerdict:
    """`what` is the request, for the message."""
    if status is None:
        return (
            AnswerVerdict("broken", f"{what} got no answer ({failure})")
            if failure
            else AnswerVerdict("open", f"{what} is not answered")
        )
    said = (words_in(body) if status >= 400 else failure_in(body, envelope)) or ""
    if status < 400 and not said:
        return AnswerVerdict("accepted")
    why = f"{what} was answered with " + (f"HTTP {status}" if status >= 400 else "a failure")
    is_broken = status >= 500 or status == 408 or (status < 400 and leaves_open(said))
    return AnswerVerdict("broken" if is_broken else "refused", why + (f": {quoted(said)}" if said else ""), said)


def verdicts_on(writes: Sequence[WriteRecord], envelope: Envelope | None) -> list[tuple[WriteRecord, AnswerVerdict]]:
    """Of those that count: not one that the page recovered from, nor a counter beside the real write."""
    sent = [each for each in writes if not each.is_stopped]
    verdicts = [(each, _verdict(each, envelope)) for each in sent]
    verdicts = [
        (write, verdict)
        for at, (write, verdict) in enumerate(verdicts)
        if not (verdict.state == "refused" and any(write.is_repeated_by(later) for later in sent[at + 1 :]))
    ]
    main = [each for each in verdicts if not each[0].classification.is_aside]
    if main:
        return main
    # Any of them may be the write, so those to the site itself count, or else all.
    return [each for each in verdicts if each[0].method == "GET"] or verdicts


def _verdict(write: WriteRecord, envelope: Envelope | None) -> AnswerVerdict:
    what = f"{write.method} {write.address}"
    if write.why_unreachable:
        return AnswerVerdict("unsent", f"{what} was not sent: {write.why_unreachable}")
    if write.method == "WS":
        return AnswerVerdict("accepted")
    return verdict_on(what, write.status, write.answer, write.failure, envelope)
