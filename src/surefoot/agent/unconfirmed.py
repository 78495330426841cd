"""What may settle a step that was sent, and whose `expect` was a wrong guess."""

from collections.abc import Hashable
from dataclasses import dataclass

from surefoot.session.trail import TrailEntry
from surefoot.text.outcome_words import rules_out_success
from surefoot.text.page_text import PageText
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Unmet


@dataclass(frozen=True)
class UnconfirmedStep:
    intent: int
    keys: set[Hashable]
    """Of its control and its requests."""
    entry: TrailEntry

    def why_not_settled_by(self, condition: Condition, page: str) -> str | None:
        """`condition` holds, and `page` is the text now. As the step's own `expect` would have, it must be new."""
        result, before = self.entry.result, self.entry.before.text
        was_wrong_guess = self.entry.refused_as is Unmet
        has_failed = any(each.method != "WS" and not 0 < (each.status or 0) < 400 for each in result.writes)
        if has_failed or not (was_wrong_guess and before):
            return "more went wrong than its expectation, so only the user can settle it"
        new_texts = [text for text in condition.text if text.casefold() not in before.casefold()]
        new_texts = [text for text in new_texts if not PageText(before).has_text(text)]
        lines = [line.strip() for line in page.splitlines() if any(map(PageText(line).has_text, new_texts))]
        if not lines:
            return 'that takes a "text" that the page shows now, and did not show before the step'
        only_asks = all(each.method == "GET" for each in result.writes) and any(
            set(line) & set("?？") for line in lines
        )
        if not only_asks and any(map(rules_out_success, lines)):
            return "the page's words do not say that it went through"
        return None
