"""Whether a value is the user's, or is data that the pages showed on one day."""

import re
from datetime import date

from surefoot.authoring.task_words import TaskWords
from surefoot.flows.language.document import leaves
from surefoot.text.dates import find_days
from surefoot.text.page_text import PageText

SHORTEST_DISTINCTIVE = 3
_FIGURE = re.compile(r"[\W\d年月日]*\d[\W\d年月日]*")
_STANDING_NUMBER = re.compile(r"(?<![A-Za-z0-9])(?<![A-Za-z][-_])\d")


class Provenance:
    def __init__(self, task: TaskWords) -> None:
        self.keys: set[str] = set()
        """Those of the rows that were read."""
        self.picked: set[str] = set()
        """The keys of the rows that any step acted on, which no rule may hold as constants."""
        self._task, self._has_read_figures = task, False
        self._shown: list[str] = []

    def was_shown(self, text: str, output: object = None) -> None:
        read = "\n".join(str(cell) for _, cell in leaves(output or ""))
        self._has_read_figures |= bool(_STANDING_NUMBER.search(read))
        self._shown += [each for each in (text, read) if each and each not in self._shown[-2:]]

    def is_users(self, value: str, is_choice: bool) -> bool:
        """With no task to go by, what was not copied from a page or worked out from one is taken to be."""
        if self._task.is_known:
            return self._task.gives(value, is_choice=is_choice)
        is_computed = (self._has_read_figures and _FIGURE.fullmatch(value)) or date.today() in find_days(value)
        return not (is_computed or value in self.keys or (not is_choice and self._was_on_page(value)))

    def is_data(self, value: str) -> bool:
        is_record = value in self.keys or value in self.picked or (re.search(r"\d", value) and self._was_on_page(value))
        return bool(is_record or self.is_date(value))

    def is_date(self, value: str) -> bool:
        days = find_days(value)
        return bool(days) and (self._task.is_known or date.today() in days)

    def _was_on_page(self, value: str) -> bool:
        return is_distinctive(value) and any(value in page and PageText(page).has_text(value) for page in self._shown)


def is_distinctive(value: str) -> bool:
    """Long enough not to turn up by chance. Two characters will do for Chinese, and for a code such as K1."""
    is_plain = value.isdigit() or (value.isascii() and value.isalpha())
    return len(value) >= SHORTEST_DISTINCTIVE - (not is_plain)
