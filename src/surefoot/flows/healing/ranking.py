"""Scores how likely an element is to be the remembered control, apart from its name."""

import math
from dataclasses import dataclass

from surefoot.flows.healing.meaning import compare, contradicts
from surefoot.flows.healing.spelling import overlap, without_data
from surefoot.text.destructive import grave_word, is_assent, warns
from surefoot.vocabulary.traits import Traits

ENOUGH = 4.5
"""The page, the heading and the role alone fall short of it."""
ENOUGH_FOR_MODEL = 6.5
CLEAR_LEAD = 1.5
SAME_MEANING = 3.0

_IDENTIFYING = {"id": 3.0, "test": 3.0, "name": 3.0, "href": 3.0, "handler": 1.5, "value": 1.0, "action": 0.5}
_MOST_FOR_ATTRIBUTES = 4.0
_CALLED = {"test": "test id", "name": "field name", "href": "address", "action": "form"}
_ALIKE_KINDS = ({"press", "toggle"}, {"field", "value"})
_FAR_PIXELS = 400


@dataclass(frozen=True)
class MatchScore:
    score: float
    shared: tuple[str, ...]
    """What it has in common with the remembered control, in words."""
    has_identity: bool
    """Whether an id or the like is the same."""
    objection: str | None = None
    """Why it cannot be taken for that control, whatever it is called."""


def identity(old: dict[str, str], new: dict[str, str]) -> list[str]:
    return [key for key in _IDENTIFYING if key in old and old[key] == new.get(key)]


def closeness(old: tuple[int, int], new: tuple[int, int]) -> float:
    return max(0.0, 1 - math.dist(old, new) / _FAR_PIXELS)


def _share(old: tuple[str, ...], new: tuple[str, ...]) -> float:
    ours, theirs = set(old), set(new)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours or theirs else 1.0


def _asks_the_same(old: str, new: str) -> bool:
    old, new = without_data(old), without_data(new)
    return old == new or bool(old and new and compare(old, new).by)


def _says_the_same(old: str, new: str) -> bool:
    """A heading may also name another person or thing of the same sort."""
    return _asks_the_same(old, new) or (overlap(old, new) >= 0.7 and not contradicts(old, new))


def match_score(old: Traits, new: Traits) -> MatchScore:
    same = identity(old.attributes, new.attributes)
    has_identity = any(_IDENTIFYING[key] >= 3 for key in same)
    neighbours = _share(old.neighbours, new.neighbours)
    signs = {
        "role": 0.5 * (old.role == new.role) + 0.5 * (old.tag == new.tag),
        "classes": _share(old.classes, new.classes) if old.classes else 0.5 * (not new.classes),
        "headers" if old.kind == "table" else "neighbours": (4 if old.kind == "table" else 2) * neighbours,
        "heading": 1.5 * _says_the_same(old.section, new.section),
        "place": closeness(old.place, new.place),
        "page": 1.0 * (old.address == new.address),
    }
    differing = [key for key in ("name", "href") if key in old.attributes and key in new.attributes and key not in same]
    score = min(_MOST_FOR_ATTRIBUTES, sum(_IDENTIFYING[key] for key in same)) + sum(signs.values()) - len(differing)
    shared = (*(_CALLED.get(key, key) for key in same), *(sign for sign, weight in signs.items() if weight >= 0.9))
    return MatchScore(score, shared, has_identity, _other_thing(old, new) or _other_setting(old, new, has_identity))


def was_there_before(old: Traits, new: Traits, *, has_identity: bool) -> bool:
    """A "Find" that stood beside "Search" is not what became of "Search"."""
    if new.attributes.get("id") in set(old.neighbour_ids) - {old.attributes.get("id")}:
        return True
    earlier = old.times_said(new.mark) - (new.mark == old.mark)
    is_one_more = new.times_said(new.mark) > earlier
    if new.mark in old.neighbours:
        return not (has_identity and is_one_more)
    return not (has_identity or is_one_more or earlier <= 0)


def _other_thing(old: Traits, new: Traits) -> str | None:
    if old.kind != new.kind and {old.kind, new.kind} not in _ALIKE_KINDS:
        return "it is another kind of control"
    if old.kind == "table" and _share(old.neighbours, new.neighbours) < 0.5:
        return "it has other columns"
    if old.kind == "toggle" and old.attributes.get("value") != new.attributes.get("value", old.attributes.get("value")):
        return "it stands for another value"
    if old.attributes.get("host", "") != new.attributes.get("host", old.attributes.get("host", "")) and (
        new.attributes["host"] != new.address.partition("/")[0]
    ):
        return "it leads to another site"
    return None


def _other_setting(old: Traits, new: Traits, has_identity: bool) -> str | None:
    if old.address != new.address and not (old.title and old.title == new.title and has_identity):
        return "it is on another page"
    if (old.dialog is None) != (new.dialog is None) or not _asks_the_same(old.dialog or "", new.dialog or ""):
        return "it is in another dialog" if new.dialog is not None else "it is not in the dialog"
    before, now = (" ".join(_context(traits)) for traits in (old, new))
    if (grave_word(now) and grave_word(now) != grave_word(before)) or (warns(now) and not warns(before)):
        return "the words around it now speak of something destructive"
    only_agrees = old.kind == "press" and any(map(is_assent, (*old.names, *new.names)))
    if only_agrees and not _asks_the_same(old.question, new.question):
        return "it answers another question"
    if _says_the_same(old.section, new.section):
        return None
    is_retitled = old.section_mark not in new.headings and not contradicts(old.section, new.section)
    # What a field is sent as, and where a link leads, survive a redesign; the next page of a wizard shares neither.
    is_anchored = ("href" if old.kind == "press" else "name") in identity(old.attributes, new.attributes)
    has_same_neighbours = has_identity and _share(old.neighbours, new.neighbours) >= 0.5
    if only_agrees or not (is_retitled and (is_anchored or has_same_neighbours)):
        return "it is under another heading"
    return None


def _context(traits: Traits) -> tuple[str, ...]:
    return (traits.section, traits.question, *traits.chosen, *destinations(traits))


def destinations(traits: Traits) -> list[str]:
    return [traits.attributes[key] for key in ("href", "action") if key in traits.attributes]
