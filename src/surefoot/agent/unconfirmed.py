"""What may settle a step that was sent, and whose `expect` was a wrong guess."""

import re
from dataclasses import dataclass

from surefoot.policy.risk import Risk
from surefoot.session.trail import Footprint
from surefoot.text.outcome_words import rules_out_success
from surefoot.text.page_text import PageText
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Unmet


@dataclass(frozen=True)
class Doubt:
    intent: int
    risk: Risk
    url: str
    footprint: Footprint

    def why_not_settled_by(self, condition: Condition, page: str) -> str | None:
        """`condition` holds, and `page` is the text now. As the step's own `expect` would have, it must be news."""
        result, before = self.footprint.result, self.footprint.before.text
        was_wrong_guess = self.footprint.refused_as is Unmet
        posts_failed = any(call.method != "GET" and not 0 < (call.status or 0) < 400 for call in result.calls)
        if posts_failed or not (was_wrong_guess and before):
            return "more went wrong than its expectation, so only the user can settle it"
        news = [text for text in condition.text if text.casefold() not in before.casefold()]
        news = [text for text in news if not PageText(before).has_text(text)]
        lines = [line.strip() for line in page.splitlines() if any(map(PageText(line).has_text, news))]
        if not lines:
            return 'that takes a "text" that the page shows now, and did not show before the step'
        only_asks = not self.footprint.seen.has_posted and any(re.search("[?？]", line) for line in lines)
        if not only_asks and any(map(rules_out_success, lines)):
            return "the page's words do not say that it went through"
        return None
