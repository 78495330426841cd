"""Which steps of a trail a flow needs. A step is dropped only if the evidence says that it left nothing behind."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from surefoot.authoring.flow_data import names_in
from surefoot.session.trail import StatedStep, TrailEntry
from surefoot.text.destructive import warns
from surefoot.vocabulary import steps
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import StepResult

# A link that acts, although it is only a GET.
_ACTS = re.compile(
    r"(?i)\b(add|mark|set|switch|use|choose|select|start|stop|(un)?(watch|lock|follow|star)|like|vote|(en|dis)able)\b"
    r"|加入|添加|标记|设为|切换|选择|关注|收藏|启用|禁用"
)


def needed(trail: Sequence[TrailEntry], *, keeps_reads: bool = False, is_final: bool = True) -> list[TrailEntry]:
    """A model reads to find its way, but a person reads only what they want: `keeps_reads`.

    If `is_final`, it raises `Invalid` for a loop that stopped after a write, with none to go on from it.
    """
    trail = _without_replaced([each for each in trail if each.place is None], is_final=is_final)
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


def names_given(each: TrailEntry) -> set[str]:
    output = each.stated.get("as") or getattr(each.step, "output", None)
    return {*each.stated.get("set", ()), *([output] if output else [])}


def _without_replaced(trail: list[TrailEntry], *, is_final: bool) -> list[TrailEntry]:
    """A loop takes the place of the items that were done one by one, and of its own tries that stopped."""
    kept: list[TrailEntry] = []
    stopped: TrailEntry | None = None
    tried_at: int | None = None
    for each in trail:
        if isinstance(each.step, StatedStep) and each.result.error:
            stopped = each if each.has_written or each.result.status == "unknown" else stopped
            tried_at = len(kept) if tried_at is None and "for_each" in each.stated and each.inner else tried_at
        elif "for_each" in each.stated:
            # The way back from where a try stopped.
            since = [] if tried_at is None or any(map(_has_sent, kept[tried_at:])) else kept[tried_at:]
            back = {
                one.result.number
                for one in since
                if isinstance(one.step, steps.Action | steps.Expect) and not names_given(one)
            }
            kept, stopped, tried_at = _with_loop(kept, replace(each, replaces=each.replaces | back)), None, None
        else:
            kept.append(each)
    if stopped and is_final:
        raise Invalid(f"{stopped.result.step} stopped after it had sent something; finish it with another for_each")
    return [each for at, each in enumerate(kept) if not _is_read_again(each, kept[at + 1 :])]


def _with_loop(kept: list[TrailEntry], loop: TrailEntry) -> list[TrailEntry]:
    first = next((at for at, each in enumerate(kept) if each.result.number in loop.replaces), len(kept))
    later = [each for each in kept[first:] if each.result.number not in loop.replaces]
    if any(_has_sent(each) and not isinstance(each.step, StatedStep) for each in later):
        # As the action on the rows that the loop ticks.
        sets = [each for each in later if "set" in each.stated]
        return [*kept[:first], *sets, loop, *(each for each in later if "set" not in each.stated)]
    table = next((each for each in later if isinstance(each.step, steps.Table)), None)
    if table and first and table.url != kept[first - 1].result.url:
        arrival = StepResult(status="ok", number=0, step="open", url=table.url)
        later.insert(0, TrailEntry(steps.Open.model_construct(open=table.url), arrival))
    return [*kept[:first], *later, loop]


def _is_read_again(each: TrailEntry, later: Sequence[TrailEntry]) -> bool:
    """Whether it only gives a name that is given anew before anything uses it."""
    names = names_given(each)
    only_reads = isinstance(each.step, steps.Read | steps.Table) or each.stated.keys() & {"set", "load"}
    has_moved = each.result.url != each.url and not (later and isinstance(later[0].step, steps.Open))
    for one in (one for one in later if not one.result.error) if only_reads and names and not has_moved else ():
        if names & names_in(one.stated):
            return False
        if "when" not in one.stated and not (names := names - names_given(one)):
            return True
    return False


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
        while kept and _leaves_nothing(kept[-1]) and not _differs_only_in_fragment(kept[-1].result.url, new.result.url):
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


def _leaves_nothing(each: TrailEntry) -> bool:
    """Once another page is opened. So it is with a search, and with a form that was never sent."""
    is_quiet = not (_has_sent(each) or each.changed_cookies or each.result.tabs or each.result.downloads)
    is_entry = isinstance(each.step, steps.Fill) and not (each.seen.calls or each.seen.pages or each.step.irreversible)
    return _only_navigates(each) or (is_quiet and not names_given(each) and (each.is_search or is_entry))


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
