"""Loose matching with no model, for the scripted model and for the plain script alike."""

from collections.abc import Mapping
from difflib import SequenceMatcher


def closest(request: str, descriptions: Mapping[str, str]) -> str:
    """The key whose description has the words that come nearest to the request's."""
    return max(descriptions, key=lambda key: sum(_trace(word, request) for word in descriptions[key].split()))


def _trace(word: str, request: str) -> float:
    """How much of the word the request holds in one place. A long word counts for more, and half of one for little."""
    word, request = word.casefold(), request.casefold()
    stretches = (request[start : start + len(word)] for start in range(len(request)))
    return max(SequenceMatcher(None, word, stretch).ratio() for stretch in stretches) ** 6 * len(word.encode())
