"""Finds a rule that the task has and the steps lack, since whoever took them applied it in their head."""

import re
from collections.abc import Sequence
from urllib.parse import unquote_plus, urlsplit

from surefoot.authoring.records import with_record
from surefoot.authoring.task_words import TaskWords
from surefoot.flows.language.document import leaves
from surefoot.session.trail import TrailEntry
from surefoot.text.words import word_pattern
from surefoot.vocabulary import steps

_COMPUTES = re.compile(r"\{[{%].*(?:\||\bif\b|\w\[-?\d)")
_OPENS_FORM = word_pattern("form_operations", "edit_icon")


def unchecked_condition(kept: Sequence[TrailEntry], task: TaskWords, *, asks_for_records: bool) -> str:
    """The task's clause that a write depends on and no step checks. A limit is applied by whoever gives the records."""
    if not _writes_by_no_rule(kept):
        return ""
    used = _words_used(kept)
    return task.condition(used) or ("" if asks_for_records else task.limit(used))


def with_choice_as_record(kept: Sequence[TrailEntry], task: TaskWords) -> list[TrailEntry]:
    """For a task such as "approve the newest", the last thing picked before the write is a record, however drawn."""
    marked = list(kept)
    targets = [it for each in kept for it in each.resolved_targets.values()]
    is_settled = any(it.record_keys or any(wording.row for wording in it.wordings[:1]) for it in targets)
    if is_settled or not _writes_by_no_rule(kept) or not task.choice(_words_used(kept)):
        return marked
    for at in reversed(range(next(at for at, each in enumerate(kept) if _writes(each)))):
        for it in kept[at].resolved_targets.values() if isinstance(kept[at].step, steps.Click | steps.Check) else ():
            is_explained = task.gives(it.name, is_choice=True) or _OPENS_FORM.match(it.name)
            if it.kind in ("link", "toggle", "text") and not is_explained:
                marked[at] = with_record(kept[at])
                return marked
    return marked


def _writes(each: TrailEntry) -> bool:
    return each.has_written or getattr(each.step, "irreversible", False)


def _writes_by_no_rule(kept: Sequence[TrailEntry]) -> bool:
    has_rule = any(
        each.stated.keys() & {"when", "for_each", "set"}
        or any(_COMPUTES.search(str(text)) for _, text in leaves(each.stated))
        for each in kept
    )
    return not has_rule and any(map(_writes, kept))


def _words_used(kept: Sequence[TrailEntry]) -> list[str]:
    """The site applies a rule that is typed into its filter, or that names a control such as "Mark all as read"."""
    used = [it.name for each in kept for it in each.resolved_targets.values() if not it.record_keys]
    used += [value for each in kept for value in getattr(each.step, "value", ())]
    used += [each.step.type for each in kept if isinstance(each.step, steps.Type)]
    return used + [unquote_plus(urlsplit(each.step.open).query) for each in kept if isinstance(each.step, steps.Open)]
