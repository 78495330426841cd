"""The kinds of `Invalid` that a caller of the service may want to tell apart."""

from surefoot.journal.database import DatabaseUnavailable
from surefoot.text.messages import Translatable
from surefoot.vocabulary.errors import Invalid

__all__ = ["Conflict", "DatabaseUnavailable", "Held", "KeyReused", "NotFound", "Outdated"]


class NotFound(Invalid):
    """There is no such flow, run, schedule, chain or request."""


class Conflict(Invalid):
    """It is not in a state for that, or the idempotency key was used for something else."""


class Held(Conflict):
    """An earlier run must be resumed or closed first."""

    def __init__(self, message: str, run: str) -> None:
        super().__init__(message)
        self.run = run


class Outdated(Conflict):
    """Somebody has saved a newer version than the one that this change was made to."""

    def __init__(self, version: int, author: str | None, diff: str) -> None:
        said = {"version": version, "author": author or Translatable("the server"), "diff": diff}
        super().__init__(
            Translatable("{author} has saved version {version} meanwhile, with these changes:\n{diff}", **said)
        )


class KeyReused(Conflict):
    def __init__(self, run: str) -> None:
        super().__init__(f"the idempotency key was used for {run}, with another request")
        self.run = run
