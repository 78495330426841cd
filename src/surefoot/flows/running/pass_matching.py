"""Finds the earlier pass of each item of a loop, also after its list has been corrected or reordered."""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from typing import Any

from surefoot.flows.state.loop_records import LoopRecord, PassRecord
from surefoot.flows.state.progress import RunProgress
from surefoot.flows.state.used_values import digest_of, value_at, value_digest
from surefoot.journal.advice import to_close
from surefoot.text.digest import digest
from surefoot.vocabulary.errors import Refusal


def match_passes(
    progress: RunProgress, loop: LoopRecord, name: str, items: Sequence[Any], *, has_keys: bool
) -> list[PassRecord | None]:
    """`items` are masked, and `has_keys` says that all of the loop's writes had a `once` key. Raises `Refusal`."""
    waiting: defaultdict[str, deque[PassRecord]] = defaultdict(deque)
    for record in sorted(loop.passes, key=lambda each: not progress.has_sent(each)):
        if record.status != "dropped":
            waiting[record.key].append(record)
    if not waiting:
        return [None] * len(items)
    matched = [queue.popleft() if (queue := waiting.get(value_digest(item))) else None for item in items]
    left = [record for queue in waiting.values() for record in queue]
    _match_corrected(progress, [each for each in left if progress.has_sent(each)], name, items, matched)
    for record in set(left) - set(matched):
        if not progress.has_sent(record):
            progress.drop(record)
        elif not (record.is_done and has_keys):
            problem = f"pass {record.number + 1} has sent something, and its item has changed or is gone"
            raise Refusal("invalid", f"{problem}; put it back, or {to_close()}")
    return matched


def _match_corrected(
    progress: RunProgress, sent: list[PassRecord], name: str, items: Sequence[Any], matched: list[PassRecord | None]
) -> None:
    """An item is still that of a pass if the parts which the pass has used are the same."""
    by_parts: defaultdict[tuple[str, ...], defaultdict[tuple[str, ...], deque[PassRecord]]]
    by_parts = defaultdict(lambda: defaultdict(deque))
    for record in sent:
        used = record.used if record.is_done else (progress.latest_frame(record.unit) or {}).get("used", {})
        if parts := tuple(sorted(key for key in used if json.loads(key)[0] == name)):
            by_parts[parts][tuple(digest_of(used[key]) for key in parts)].append(record)
    for parts, waiting in sorted(by_parts.items(), key=lambda entry: -len(entry[0])):
        references = [json.loads(key)[1:] for key in parts]
        for index, item in enumerate(items):
            if matched[index] is None:
                queue = waiting.get(tuple(value_digest(value_at(item, each)) for each in references))
                matched[index] = queue.popleft() if queue else None


def subjects_of(items: Sequence[Any]) -> list[list[Any]]:
    """For the marks of writes: each item's digest, and how often it has come so far."""
    seen: Counter[str] = Counter()
    subjects = []
    for item in items:
        seen[content := digest(json.dumps(item))] += 1
        subjects.append([content, seen[content]])
    return subjects
