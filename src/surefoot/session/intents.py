"""The journal's record that a step is about to be sent, and its settlement."""

import contextlib

from surefoot.journal.claims import Claim
from surefoot.journal.record import RunRecord
from surefoot.outcome.judge import Outcome
from surefoot.vocabulary.errors import Invalid, Refusal


class Intent:
    """Making one raises `AlreadySent` if the journal forbids the step."""

    def __init__(self, record: RunRecord, number: int, caption: str, claim: Claim | None) -> None:
        self._record = record
        self.id = record.record_intent(number, caption, claim)

    def settle(self, outcome: Outcome) -> Outcome:
        """A journal that cannot be written leaves the step in doubt."""
        if outcome.settlement is None:
            return outcome
        with contextlib.suppress(Invalid):
            self._record.settle_intent(self.id, outcome.settlement)
            return outcome
        return Outcome("unknown", outcome.refusal or Refusal("invalid", "its confirmation could not be journalled"))
