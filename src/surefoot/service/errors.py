"""The kinds of `Invalid` that a caller of the service may want to tell apart."""

from surefoot.journal.database import DatabaseUnavailable
from surefoot.vocabulary.errors import Invalid

__all__ = ["Conflict", "DatabaseUnavailable", "Held", "NotFound"]


class NotFound(Invalid):
    """There is no such flow, run, schedule, chain or request."""


class Conflict(Invalid):
    """It is not in a state for that, or the idempotency key was used for something else."""


class Held(Conflict):
    """An earlier run must be resumed or closed first."""

    def __init__(self, message: str, run: str) -> None:
        super().__init__(message)
        self.run = run
