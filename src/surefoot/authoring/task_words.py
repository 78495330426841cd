"""Whether a value comes from the words of a task, and whether those words hold a rule."""

import calendar
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from surefoot.text.page_text import PageText
from surefoot.text.words import word_pattern

_TOKEN = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?|[^\W\d_\u3040-\u9fff]+|[\u3040-\u9fff]+")
_MONTHS = {
    name.casefold(): number for names in (calendar.month_name, calendar.month_abbr) for number, name in enumerate(names)
}
_STEM = 4
_QUOTED = re.compile(r"""(?<![a-z])'[^']*'(?![a-z])|"[^"]*"|“[^”]*”|‘[^’]*’|「[^」]*」""")
_CLAUSE_END = re.compile(r"[;!?。\n]|[,.](?!\d)")
_CONDITION, _LIMIT, _CHOICE = map(word_pattern, ("task_conditions", "task_limits", "task_choices"))
_NEAR = 12


class TaskWords:
    def __init__(self, task: str) -> None:
        self.is_known = bool(task.strip())
        self._text, self._plain = PageText(task), _folded(task)
        tokens = _TOKEN.findall(self._plain)
        self._words = {token for token in tokens if not token[0].isdigit()}
        self._numbers = _numbers_in(self._plain)
        self._numbers |= {Decimal(_MONTHS[word]) for word in self._words if word in _MONTHS}
        self._clauses = [clause.strip() for clause in _CLAUSE_END.split(_QUOTED.sub(" ", self._plain))]
        self.has_limit = any(map(_LIMIT.search, self._clauses))

    def condition(self, used: Sequence[str] = ()) -> str:
        """The first clause with an "if" that is not among the words which steps `used`."""
        return self._clause_with(_CONDITION, used)

    def choice(self, used: Sequence[str] = ()) -> str:
        """The same, for a word that picks records, such as "every" or "newest"."""
        return self._clause_with(_CHOICE, used)

    def limit(self, used: Sequence[str] = ()) -> str:
        """The first clause such as "over 400" whose number was not `used`, as it is in a site's own filter."""
        numbers = _numbers_in(" ".join(used))
        for clause in self._clauses:
            for word in _LIMIT.finditer(clause):
                after = _numbers_in(re.split(r"[^\W\d]", clause[word.end() :])[0])
                before = _numbers_in(clause[: word.start()][-_NEAR:]) if word[0].startswith("以") else set()
                if (own := after or before) and not own & numbers:
                    return clause
        return ""

    def _clause_with(self, words: re.Pattern[str], used: Sequence[str]) -> str:
        return "" if any(map(words.search, used)) else next(filter(words.search, self._clauses), "")

    def names(self, key: str) -> bool:
        """For a record: its key, or the long number in that, as "order 1017" for SO-1017."""
        numbers = re.findall(r"\d+", key)
        is_code = " " not in key and len(numbers) == 1 and len(numbers[0]) > 3
        return self.is_known and (self._text.has_text(key) or (is_code and Decimal(numbers[0]) in self._numbers))

    def gives(self, value: str, *, is_choice: bool = False) -> bool:
        """Also in a field's own spelling: 20.00 for 20, 2025-03-04 for 4 March 2025, the option Shipped for "ship"."""
        tokens = _TOKEN.findall(_folded(value))
        return self.names(value) or (self.is_known and all(self._has(token, is_choice) for token in tokens))

    def _has(self, token: str, is_choice: bool) -> bool:
        if token[0].isdigit():
            return _number(token) in self._numbers
        if "\u3040" <= token[0] <= "\u9fff":
            return (token.strip("已") if is_choice else token) in self._plain
        is_form = is_choice and len(token) >= _STEM and any(word[:_STEM] == token[:_STEM] for word in self._words)
        return token in self._words or is_form


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _numbers_in(text: str) -> set[Decimal]:
    return {_number(token) for token in _TOKEN.findall(text) if token[0].isdigit()}


def _number(token: str) -> Decimal:
    return Decimal(token.replace(",", ""))
