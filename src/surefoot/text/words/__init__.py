"""Word lists, one JSON file for each language. The in-page code imports the same files.

A file maps a list's name to its entries. An entry is a regular expression in lower case, in the syntax that Python and
JavaScript share. A list may be missing from a language. other.json has the few words of other languages that the
in-page code knows.
"""

import json
import re
from pathlib import Path
from typing import Literal, get_args

Language = Literal["en", "zh"]

_LISTS: dict[Language, dict[str, list[str]]] = {
    language: json.loads(Path(__file__).with_name(f"{language}.json").read_bytes()) for language in get_args(Language)
}


def words(name: str, language: Language | None = None) -> list[str]:
    """The entries of a list, in one language or in all."""
    if not any(name in lists for lists in _LISTS.values()):
        raise KeyError(name)
    return [word for each, lists in _LISTS.items() if language in (None, each) for word in lists.get(name, ())]


def any_of(name: str, language: Language | None = None) -> str:
    """A group that matches any entry of a list, to build a pattern from."""
    return f"(?:{'|'.join(words(name, language)) or '(?!)'})"


def word_pattern(*names: str) -> re.Pattern[str]:
    """Finds an entry of these lists: in English as whole words, and in Chinese, which has no word breaks, anywhere."""
    parts = (f"(?<![a-z]){any_of(name, 'en')}(?![a-z])|{any_of(name, 'zh')}" for name in names)
    return re.compile("|".join(parts), re.IGNORECASE)
