"""Which steps of a trail a flow needs. A step is dropped only if the evidence says that it left nothing behind."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from surefoot.session.trail import TrailEntry
from surefoot.text.destructive import warns
from surefoot.vocabulary import steps

# A link that acts, although it is only a GET.
_ACTS = re.compile(
    r"(?i)\b(add|mark|set|switch|use|choose|select|start|stop|(un)?(watch|lock|follow|star)|like|vote|(en|dis)able)\b"
    r"|加入|添加|标记|设为|切换|选择|关注|收藏|启用|禁用"
)


def needed(trail: Sequence[TrailEntry], *, keeps_reads: bool = False) -> list[TrailEntry]:
    """A model reads to find its way, but a person reads only what they want: `keeps_reads`."""
    kept: list[TrailEntry] = []
    is_on_error_page = False
    for index, each in enumerate(trail):
        if each.result.error and each.result.error.reason == "navigation" and not _has_sent(each):
            is_on_error_page = each.result.url != each.url
        elif is_on_error_page and isinstance(each.step, steps.Back) and each.result.status == "ok":
            is_on_error_page = False
        elif _counts(each, trail[index + 1 :]) or (keeps_reads and isinstance(each.step, steps.Read | steps.Table)):
            is_on_error_page = False
            _add(kept, each)
    while kept and kept[-1].step.only_moves:
        kept.pop()
    return [_as_question(each) if _only_asks(each, later) else each for each, later in pairwise(kept)] + kept[-1:]


def _has_sent(each: TrailEntry) -> bool:
    """A login or a search that is posted is no write, but later pages may depend on it."""
    return each.has_written or each.seen.has_posted_page


def _only_asks(each: TrailEntry, following: TrailEntry) -> bool:
    """As a "Delete" that sends nothing and brings up "Are you sure?", whose answer is the step that counts."""
    are_marked = all(isinstance(one.step, steps.Action) and one.step.irreversible for one in (each, following))
    is_quiet = not (_has_sent(each) or each.seen.was_redirected or each.result.dialogs or each.result.calls)
    asks = any(line not in each.before.text and (warns(line) or line[-1] in "?？") for line in each.after.prose)
    return are_marked and is_quiet and asks


def _as_question(each: TrailEntry) -> TrailEntry:
    return replace(each, step=each.step.model_copy(update={"irreversible": False}))


def _counts(each: TrailEntry, later: Sequence[TrailEntry]) -> bool:
    step, result = each.step, each.result
    if result.status == "unknown":
        return each.seen.has_acted
    if result.error:
        # A click whose expectation was wrong has still happened.
        was_stopped = any(dialog.kind != "alert" and not dialog.accepted for dialog in result.dialogs)
        went_on = result.error.reason in ("unexpected", "timeout", "navigation") and not was_stopped
        return each.seen.has_acted and (went_on or each.has_written)
    if step.only_moves:
        return result.changed or bool(each.seen.calls)
    if isinstance(step, steps.Screenshot | steps.Pdf):
        return step.output is not None
    if isinstance(step, steps.Read | steps.Table) and step.output is None:
        acts = [one for one in later if isinstance(one.step, steps.Action) and one.result.status != "failed"]
        turns_pages = isinstance(step, steps.Table) and step.next not in (None, steps.NONE)
        return not acts or turns_pages or any(_enters(one, result.output) for one in acts)
    return True


def _enters(each: TrailEntry, output: object) -> bool:
    texts = [cell for row in output for cell in row.values() if len(cell) > 2] if isinstance(output, list) else [output]
    typed = [each.step.type] if isinstance(each.step, steps.Type) else getattr(each.step, "value", ())
    return any(text and str(text) in value for text in texts for value in typed)


def _add(kept: list[TrailEntry], new: TrailEntry) -> None:
    if isinstance(new.step, steps.Open):
        while kept and _only_navigates(kept[-1]) and not _differs_only_in_fragment(kept[-1].result.url, new.result.url):
            kept.pop()
    if isinstance(new.step, steps.Fill | steps.Select):
        _drop_overwritten(kept, new)
    kept.append(new)
    for start in range(len(kept) - 1, 0, -1):
        first = kept[start]
        if not _only_navigates(first):
            return
        is_back = (first.url, first.before.text) == (new.result.url, new.after.text) and first.before.text
        # Loading a page again also empties its form, which matters unless it had only just loaded.
        keeps_form = kept[start - 1].seen.pages or not any(each.seen.pages for each in kept[start:])
        if is_back and keeps_form and not isinstance(first.step, steps.Hover | steps.Reload):
            del kept[start:]
            return


def _differs_only_in_fragment(one: str, other: str) -> bool:
    return one != other and one.partition("#")[0] == other.partition("#")[0]


def _drop_overwritten(kept: list[TrailEntry], new: TrailEntry) -> None:
    for index in range(len(kept) - 1, -1, -1):
        earlier = kept[index]
        if not isinstance(earlier.step, steps.Fill | steps.Select) or earlier.has_written or earlier.seen.pages:
            return
        if earlier.step.verb == new.step.verb and _field_of(earlier) == _field_of(new) != []:
            if not earlier.step.irreversible:
                del kept[index]
            return
        # What was entered in between may have depended on it, as a city does on its province.
        if isinstance(earlier.step, steps.Select) or earlier.seen.calls:
            return


def _field_of(each: TrailEntry) -> list[object]:
    return [resolved.wordings[0] for resolved in each.resolved_targets.values() if resolved.wordings]


def _only_navigates(each: TrailEntry) -> bool:
    step, seen, result = each.step, each.seen, each.result
    if not isinstance(step, steps.Action) or step.irreversible or step.capture or each.by_hand:
        return False
    if (
        _has_sent(each)
        or seen.was_redirected
        or each.changed_cookies
        or result.downloads
        or result.tabs
        or result.dialogs
    ):
        return False
    if isinstance(step, steps.Click):
        (resolved,) = each.resolved_targets.values()
        is_passive = bool(seen.pages) if resolved.kind == "link" else resolved.kind == "opener" and not seen.calls
        return is_passive and not _ACTS.search(resolved.name)
    if isinstance(step, steps.Open):
        return not _ACTS.search(step.open)
    return step.only_moves or isinstance(step, steps.Back | steps.Reload)
