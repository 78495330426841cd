"""The exceptions that change the order of steps."""

from typing import Literal

from surefoot.journal.advice import to_settle
from surefoot.vocabulary.results import Failure

_LOST = ("not_found", "ambiguous", "hidden", "covered", "disabled", "unexpected", "navigation", "timeout")
MOST_DOUBTS_IN_A_ROW = 10
"""So many rows or passes, and the site is not confirming any."""
Ended = Literal["failed", "unknown", "waiting"]


class FlowStopped(Exception):
    """A step did not end ok. Unless that is final, its stage may start again."""

    def __init__(self, status: Ended, failure: Failure, *, is_final: bool = False) -> None:
        super().__init__(failure.message)
        self.status, self.failure = status, failure
        self.is_final = is_final or status != "failed" or failure.reason not in (*_LOST, "rejected", "crashed", "model")
        self.may_retry = True
        """False for a write that the site refused, which only a new login gives reason to send again."""
        self.is_logged_out: bool | None = None
        """None until someone has looked."""
        self.is_skip = False
        """Whether a `once` key was used already, for which a pass or row is skipped."""
        self.is_rehearsal = False
        """Whether a dry run has come to a write, which ends a run, row or pass well."""

    @property
    def is_lost(self) -> bool:
        """Whether the page was not what the flow expects."""
        return not self.is_final and self.failure.reason in _LOST


class GotoStage(Exception):
    def __init__(self, stage: str) -> None:
        super().__init__(stage)
        self.stage = stage


class RestartFromCheckpoint(Exception):
    """The pass starts again from its last checkpoint."""


def rehearsal_end(step: object) -> FlowStopped:
    stop = FlowStopped("failed", Failure(reason="blocked", message=f"dry run: {step} was not sent"), is_final=True)
    stop.is_rehearsal = True
    return stop


def doubt_about(step: str, run: str) -> FlowStopped:
    whole, _, row = run.partition(".")
    message = f"{step} was sent, and nothing confirms or denies it; look at the site, then {to_settle(whole, row)}"
    return FlowStopped("unknown", Failure(reason="blocked", message=message))
