"""Whether a healed step did what the step did on good runs."""

from surefoot.flows.healing.meaning import compare, contradicts
from surefoot.flows.healing.spelling import overlap
from surefoot.text.outcome_words import says_failure
from surefoot.vocabulary.targets import quoted
from surefoot.vocabulary.traits import Effect


def _alike(old: str, new: str) -> bool:
    return compare(old, new).by is not None or (overlap(old, new) >= 0.75 and not contradicts(old, new))


def in_common(old: Effect, new: Effect) -> Effect:
    """What differs between two good runs is their data, and proves nothing."""
    return Effect(
        page=new.page if old.page == new.page else None,
        title=new.title if old.title == new.title else "",
        requests=tuple(each for each in new.requests if each in old.requests),
        has_written=old.has_written or new.has_written,
        has_failed_request=old.has_failed_request or new.has_failed_request,
        dialogs=new.dialogs if old.dialogs else (),
        opens_tab=old.opens_tab and new.opens_tab,
        downloads=old.downloads and new.downloads,
        changes_page=old.changes_page and new.changes_page,
        messages=tuple(each for each in new.messages if any(_alike(other, each) for other in old.messages)),
    )


def difference(old: Effect, new: Effect, *, with_messages: bool) -> str | None:
    """Messages can be told from data only if the inputs are the same, or if they came with different ones."""
    is_same_page = old.page in (None, new.page) or bool(old.page and new.page and old.title == new.title != "")
    writes = [each for each in old.requests if not each.startswith("GET ")]
    complaint = next((each for each in new.messages if says_failure(each)), None)
    if not is_same_page:
        return f"it {_led(new)}, and on good runs it {_led(old)}"
    if old.downloads > new.downloads or old.opens_tab > new.opens_tab:
        return "no file came" if old.downloads > new.downloads else "no tab opened"
    if new.has_failed_request > old.has_failed_request:
        return "a request was answered with an error"
    if complaint and not any(map(says_failure, old.messages)):
        return f"the page said {quoted(complaint)}"
    if (usual := writes or list(old.requests)) and not new.page and not set(usual) & set(new.requests):
        return f"it did not send {usual[0]}"
    if writes and new.page and all(each.startswith("GET ") for each in new.requests):
        return f"it did not send {writes[0]}"
    if old.changes_page > new.changes_page:
        return "nothing changed on the page"
    if with_messages and old.messages and not any(_alike(one, it) for one in old.messages for it in new.messages):
        return f"the page did not say {quoted(old.messages[0])}"
    return None


def _led(effect: Effect) -> str:
    return f"led to {effect.page}" if effect.page else "stayed on the page"
