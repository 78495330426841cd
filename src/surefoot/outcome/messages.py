"""What the page's own messages say of a step."""

import re
from collections.abc import Iterable

from surefoot.text.destructive import warns
from surefoot.text.normalize import quoted
from surefoot.text.outcome_words import rules_out_success, says_failure, says_plain_failure, says_success
from surefoot.vocabulary.observation import Message, Observation

_MOST_QUOTED = 4
_MARKED = ("alert", "toast", "native")


def complaints(seen: Observation, *, is_submission: bool) -> list[Message]:
    """A submission is one that tried to send a form. Any other step may just have brought a record's own words up."""
    has_sent = any(not each.classification.is_aside for each in seen.writes) or seen.has_posted_page
    found = [each for each in seen.page.messages if _is_complaint(each, seen, is_submission, has_sent)]
    natives = [Message(each.message, "native") for each in seen.dialogs if each.kind == "alert" and each.accepted]
    return [*found, *(each for each in natives if _says_no(each, seen))]


def confirmations(seen: Observation) -> list[Message]:
    texts = [*seen.page.messages, *(Message(each.message, "native") for each in seen.dialogs if each.kind == "alert")]
    return [each for each in texts if each.is_new and each.kind != "field" and _says_yes(each, seen)]


def remarks(seen: Observation) -> list[Message]:
    """New messages that say neither yes nor no by themselves, and may explain a failure."""
    return [each for each in seen.page.messages if each.is_new and not _says_yes(each, seen)]


def quote(messages: Iterable[Message]) -> str:
    said = [f"{quoted(each.field)}: {quoted(each.text)}" if each.field else quoted(each.text) for each in messages]
    said = list(dict.fromkeys(text.removesuffix(': ""') for text in said))
    return "; ".join(said[:_MOST_QUOTED]) + (f"; and {len(said) - _MOST_QUOTED} more" if said[_MOST_QUOTED:] else "")


def _is_complaint(message: Message, seen: Observation, is_submission: bool, has_sent: bool) -> bool:
    if message.kind == "field":
        # One that was there already explains why nothing was sent. One that has gone again was only a passing state.
        stopped_it = (seen.trigger.submits or seen.means_to_write) and not (
            has_sent or seen.requests or seen.has_moved or confirmations(seen)
        )
        return is_submission and message.is_shown and (message.is_new or stopped_it) and not _is_reset(seen)
    if not message.is_new or (not is_submission and (message.came_with_page or message.kind not in _MARKED)):
        return False
    # A form that checks as it is filled in complains until it is complete.
    if seen.trigger.mode == "sets" and message.kind == "alert" and not (seen.requests or seen.writes):
        return False
    if message.kind == "text" and any(each.kind != "text" for each in confirmations(seen)):
        return False
    # In a language that the lexicon lacks, an alert in place of any request can only be a refusal.
    is_bare = message.kind == "alert" and seen.trigger.submits and not (seen.requests or seen.has_moved)
    return _says_no(message, seen) or (is_bare and message.is_foreign and message.tone != "good")


def _is_reset(seen: Observation) -> bool:
    """A form that is emptied after it was saved may mark its required fields again."""
    return bool(confirmations(seen)) and not seen.has_loaded


def _says_no(message: Message, seen: Observation) -> bool:
    words = _without_echoes(message.text, seen)
    is_red_toast = message.kind == "toast" and message.tone == "bad"
    is_question = words.rstrip().endswith(("?", "？"))
    if (warns(words) and not is_red_toast) or (is_question and not _reports_before_asking(message, words)):
        return False
    if message.tone == "bad":
        # Red is also the colour of "Deleted".
        return not says_success(words) or rules_out_success(words)
    if message.kind == "dialog":
        # It may be the next form, with its hints.
        return len(words) < 160 and says_plain_failure(words) and message.tone != "good"
    is_hint = message.kind == "text" and any(each.status for each in seen.writes if each.method != "GET")
    return (says_plain_failure if is_hint else says_failure)(words) and message.tone != "good"


def _reports_before_asking(message: Message, words: str) -> bool:
    """Unlike a dialog, whose question the next step may answer."""
    return message.kind not in ("dialog", "native") and says_plain_failure(words)


def _says_yes(message: Message, seen: Observation) -> bool:
    words = _without_echoes(message.text, seen)
    if message.tone == "bad" and rules_out_success(words):
        return False
    return says_success(words) or (message.tone == "good" and message.kind in _MARKED and not warns(words))


def _without_echoes(text: str, seen: Observation) -> str:
    """A comment that was just posted may say "failed", and after a click on "Reject" so may "Rejected"."""
    for value in seen.entered:
        text = text.replace(value, " ") if len(value) > 3 else text
    for word in (
        word for words in seen.trigger.words for word in re.findall(r"[a-z]{4,}|[^\W\da-z]{2,}", words.lower())
    ):
        if says_failure(word) or says_failure(f"{word.rstrip('ey')}ed") or says_failure(f"{word[:-1]}ied"):
            text = re.sub(rf"{re.escape(word.rstrip('ey'))}[a-z]*", " ", text, flags=re.IGNORECASE)
    return text
