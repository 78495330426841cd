"""What tells one row of a list from the others."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from surefoot.session.trail import ResolvedTarget, TrailEntry
from surefoot.text.words import any_of
from surefoot.vocabulary.targets import quoted

_KEY_HEADER = re.compile(any_of("key_headers"), re.IGNORECASE)
_STATE_HEADER = re.compile(any_of("state_headers"), re.IGNORECASE)
_NUMBER_OR_DATE = re.compile(r"[\W\d年月日元]*")


def cells_of(item: object) -> dict[str, str]:
    """Its texts by header. An item that is no row has one, with an empty header."""
    named = item if isinstance(item, Mapping) else {"": item}
    return {
        str(header): str(cell) for header, cell in named.items() if isinstance(cell, str | int | float) and cell != ""
    }


def key_columns(items: Sequence[Any]) -> list[str]:
    """Those in which every item has a text of its own that is no amount, date or state."""
    rows = [cells_of(item) for item in items]

    def is_key(place: int, header: str) -> bool:
        cells = [row.get(header, "") for row in rows]
        may_be_numbers = bool(_KEY_HEADER.fullmatch(header)) or (place == 0 and all(map(str.isdigit, cells)))
        are_words = may_be_numbers or not any(map(_NUMBER_OR_DATE.fullmatch, cells))
        return are_words and all(cells) and len(set(cells)) == len(cells) and not _STATE_HEADER.fullmatch(header)

    return [header for place, header in enumerate(rows[0] if rows else ()) if is_key(place, header)]


def identities_of(items: Sequence[Any]) -> list[set[Hashable]]:
    """For each item, what it shares with itself in a later reading of the list, where other cells may have changed."""
    keys = [header for header in key_columns(items) if header == next(iter(cells_of(items[0])))]
    return [{quoted(item), *((header, cells_of(item)[header]) for header in keys)} for item in items]


def with_repeats_as_records(kept: Sequence[TrailEntry]) -> list[TrailEntry]:
    """Where the same write was reached by clicks that differ only in a name, those names are records, however drawn."""
    ends = [at for at, each in enumerate(kept) if each.has_written and each.step.activates]
    marked = list(kept)
    for first, second in pairwise(ends):
        if _name_of(kept[first]) != _name_of(kept[second]):
            continue
        for back in range(1, min(second - first, first + 1)):
            pair = first - back, second - back
            one, other = (kept[at] for at in pair)
            if one.step.verb != other.step.verb or one.has_written:
                break
            if one.step.verb == "click" and _name_of(one) != _name_of(other):
                for at in pair:
                    marked[at] = with_record(kept[at])
                break
    return marked


def _name_of(each: TrailEntry) -> list[str]:
    return [resolved.name for resolved in each.resolved_targets.values()]


def with_record(each: TrailEntry) -> TrailEntry:
    """With its target's name as a record's key."""
    return replace(each, resolved_targets={target: _as_record(it) for target, it in each.resolved_targets.items()})


def _as_record(resolved: ResolvedTarget) -> ResolvedTarget:
    name = resolved.wordings[0].name if resolved.wordings else None
    return resolved if resolved.record_keys or not name else replace(resolved, record_keys=(("", name),))


def describe_item(item: object, *, in_full: bool) -> str:
    """On one line."""
    cells = [cell for header, cell in cells_of(item).items() if not header.endswith(" link")]
    return quoted(" | ".join(cells if in_full else cells[:1])[:160])
