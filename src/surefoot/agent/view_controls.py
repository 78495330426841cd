"""The refs in a view, and what the view says of each."""

import re
from dataclasses import dataclass

from surefoot.vocabulary.refs import without_refs

_QUOTED = r'"(?:[^"\\\n]|\\.)*"'
_CONTROL = re.compile(
    rf"(?P<role>[a-z]+)(?: (?:icon )?{_QUOTED})? (?P<ref>@\d+)(?: shows {_QUOTED})?"
    rf"(?: = (?:{_QUOTED}|\*\*\*)| hint {_QUOTED})?(?: \[.*?\](?= \(|[ |]|$))?"
    rf"(?: \((?P<notes>(?:{_QUOTED}|[^()\n])*)\))?",
    re.MULTILINE,
)
_OBSTACLE = re.compile(r"\b(?:disabled|covered|inert)\b")


@dataclass(frozen=True)
class Shown:
    role: str
    is_usable: bool
    name: str
    """With its role, as in `button "Save"`."""
    text: str
    """With its value and state too."""
    identity: str
    """What stays the same when the page is loaded again and it gets another ref: its name, and its row's text."""


def shown_in(view: str) -> dict[str, Shown]:
    """A page can print what looks like a ref. That offers nothing, since the executor knows the real ones."""
    shown = {}
    for line in view.splitlines():
        row = without_refs(_CONTROL.sub(_name_only, line)).strip()
        for match in _CONTROL.finditer(line):
            is_usable = not _OBSTACLE.search(re.sub(_QUOTED, "", match["notes"] or ""))
            name = _name_only(match)
            shown[match["ref"]] = Shown(match["role"], is_usable, name, match[0], f"{name} in {row}")
    return shown


def _name_only(match: re.Match[str]) -> str:
    return match.string[match.start() : match.start("ref")].strip()
