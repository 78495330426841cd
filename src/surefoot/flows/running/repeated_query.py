"""A search page repeats its query, so in `verify` that text alone does not show that the record exists."""

import re
from urllib.parse import parse_qsl, urlsplit

from surefoot.session import between_steps
from surefoot.session.executor import Executor
from surefoot.text.normalize import plain, quoted
from surefoot.text.words import any_of, word_pattern
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.observation import Observation

_SEARCH_FIELD = re.compile(any_of("search_field"), re.IGNORECASE)
_ABOUT_SEARCH = word_pattern("search_results", "search_outcome")
_NOTHING_FOUND = re.compile(rf"{any_of('no_data')}|.*(?<![\d,.])0 ?{any_of('counted_results')}.*", re.IGNORECASE)


async def refuse_repeated_query(executor: Executor, condition: Condition, seen: Observation) -> None:
    """For a condition that holds. Raises `Refusal` if only the query makes it so."""
    target, address = condition.target, urlsplit(seen.url)
    named = [target.name or target.contains or ""] if target and not (target.role or target.within) else []
    written = [*condition.all_texts, *named]
    wanted = [_folded(each) for each in written]
    parameters = parse_qsl(address.query) + parse_qsl(urlsplit(address.fragment).query)
    if not wanted or (target and not named) or condition.response:
        return
    lines, values = await between_steps.shown_text(executor)
    asked = [_folded(each) for each in (*seen.entered, *values, *(value for _, value in parameters))]
    if not all(any(text in query for query in asked) for text in wanted):
        return
    is_search = any(_SEARCH_FIELD.search(name) for name, _ in parameters) or any(
        text in _folded(value) for text in wanted for value in (*seen.entered, *values)
    )
    # The record's own words may be such words too.
    around = [re.sub("|".join(map(re.escape, wanted)), " ", line) for line in map(_folded, lines) if _has(line, wanted)]
    is_empty = is_search and any(_NOTHING_FOUND.fullmatch(line.rstrip(".。!！")) for line in lines)
    if is_empty or (around and all(map(_ABOUT_SEARCH.search, around))):
        raise Refusal("unexpected", f"the page shows {quoted(written[0])} only as what was searched for")


def _has(line: str, texts: list[str]) -> bool:
    return any(text in line for text in texts)


def _folded(text: str) -> str:
    return plain(text).casefold()
