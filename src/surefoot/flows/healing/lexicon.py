"""Which words can stand for one another, and which are opposed: lexicon.txt, and what a flow or site adds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from surefoot.flows.healing.spelling import Words, joined, words_of

_Links = defaultdict[str, set[str]]
LONGEST_PHRASE = 8


def _links() -> _Links:
    return defaultdict(set)


@dataclass
class Lexicon:
    """Its phrases are `joined` words."""

    whole: _Links = field(default_factory=_links)
    parts: _Links = field(default_factory=_links)
    opposites: _Links = field(default_factory=_links)
    actions: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, synonyms: Iterable[Sequence[str]], opposites: Iterable[Sequence[str]]) -> "Lexicon":
        lexicon = cls()
        for links, groups in ((lexicon.parts, synonyms), (lexicon.opposites, opposites)):
            for group in groups:
                _link(links, _phrases(group), _phrases(group))
        return lexicon

    def opposes(self, old: Words, new: Words) -> bool:
        """Whether something that only the one says is the opposite of something that only the other says."""
        ours, theirs = set(phrases_in(old)), set(phrases_in(new))
        return any(self.opposites.get(phrase, set()) & (theirs - ours) for phrase in ours - theirs)


def phrases_in(words: Words) -> Iterator[str]:
    for start in range(len(words)):
        for end in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1):
            yield joined(words[start:end])


def _phrases(names: Iterable[str]) -> set[str]:
    return {joined(words_of(name)) for name in names}


def _link(links: _Links, ours: set[str], theirs: set[str]) -> None:
    for one, others in ((ours, theirs), (theirs, ours)):
        for phrase in one:
            links[phrase] |= others - {phrase}


@cache
def packaged() -> Lexicon:
    lexicon, section = Lexicon(), ""
    for line in (files(__package__) / "lexicon.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif line and not line.startswith("# "):
            sides = [_phrases(side.split(", ")) for side in line.split(" / ")]
            if section == "opposites":
                ours, theirs = (side.union(*(lexicon.parts.get(one, ()) for one in side)) for side in sides)
                _link(lexicon.opposites, ours, theirs)
            else:
                _link(lexicon.whole if section == "whole" else lexicon.parts, sides[0], sides[0])
                lexicon.actions |= sides[0] if section == "actions" else set()
    return lexicon
