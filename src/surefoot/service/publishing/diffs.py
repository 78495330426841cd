"""What differs between two sets of files."""

import difflib
from collections.abc import Iterable, Mapping
from itertools import islice

from surefoot.service.results import FileDiff
from surefoot.text.encoding import decode

_MAX_COMPARED_BYTES = 200_000
_MAX_LINES = 2000


def compare(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> list[FileDiff]:
    diffs = []
    for name in sorted(it for it in old.keys() | new.keys() if old.get(it) != new.get(it)):
        before, after = _lines(old.get(name, b"")), _lines(new.get(name, b""))
        lines = () if before is None or after is None else difflib.unified_diff(before, after, lineterm="")
        change = "added" if name not in old else "removed" if name not in new else "changed"
        diffs.append(FileDiff(file=name, change=change, lines=tuple(islice(lines, 2, _MAX_LINES))))
    return diffs


def as_text(diffs: Iterable[FileDiff]) -> str:
    """The start of them, for a message."""
    lines = (line[:200] for each in diffs for line in (f"--- {each.file}", *each.lines))
    return "\n".join(islice(lines, 60))


def _lines(content: bytes) -> list[str] | None:
    try:
        text = decode(content) if len(content) <= _MAX_COMPARED_BYTES else "\0"
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else text.splitlines()
