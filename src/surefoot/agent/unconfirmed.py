"""What may settle a step that was sent, and whose `expect` was a wrong guess."""

import re
from dataclasses import dataclass

from surefoot.policy.risk import Risk
from surefoot.session.trail import TrailEntry
from surefoot.text.outcome_words import rules_out_success
from surefoot.text.page_text import PageText
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Unmet


@dataclass(frozen=True)
class UnconfirmedStep:
    intent: int
    risk: Risk
    url: str
    entry: TrailEntry

    def why_not_settled_by(self, condition: Condition, page: str) -> str | None:
        """`condition` holds, and `page` is the text now. As the step's own `expect` would have, it must be new."""
        result, before = self.entry.result, self.entry.before.text
        was_wrong_guess = self.entry.refused_as is Unmet
        posts_failed = any(call.method != "GET" and not 0 < (call.status or 0) < 400 for call in result.calls)
        if posts_failed or not (was_wrong_guess and before):
            return "more went wrong than its expectation, so only the user can settle it"
        new_texts = [text for text in condition.text if text.casefold() not in before.casefold()]
        new_texts = [text for text in new_texts if not PageText(before).has_text(text)]
        lines = [line.strip() for line in page.splitlines() if any(map(PageText(line).has_text, new_texts))]
        if not lines:
            return 'that takes a "text" that the page shows now, and did not show before the step'
        only_asks = not self.entry.seen.has_posted and any(re.search("[?？]", line) for line in lines)
        if not only_asks and any(map(rules_out_success, lines)):
            return "the page's words do not say that it went through"
        return None
