"""How one process takes part in the service."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError

from surefoot.vocabulary.base import Duration, Model, first_problem
from surefoot.vocabulary.errors import Invalid


class Options(Model):
    database: str | None = Field(default=None, repr=False)
    """A PostgreSQL URL; else SUREFOOT_DATABASE, and else SQLite in the home."""
    home: Path | None = None
    """The folder that all processes share; else SUREFOOT_HOME."""
    slots: int = Field(default=2, ge=0, le=64)
    """How many runs this process takes at a time. With 0 it starts no browser, and fires no schedule."""
    keep_days: float | None = Field(default=None, gt=0, le=36_500)
    """Older runs are pruned. Without it, none is."""
    drain: Duration = 60
    """How long runs get to end at a shutdown, before they are queued again."""
    patience: Duration = 600
    """How long a browser is kept open for a person's approval or answer."""
    lease: Duration = Field(default=15, ge=1)
    """A worker that is silent for this long has lost its runs."""
    browser_growth: int = Field(default=400, gt=0)
    """The megabytes by which a browser may grow before it is replaced."""

    @classmethod
    def load(cls, **given: Any) -> Self:
        """`None` counts as not given. Raises `Invalid`."""
        try:
            return cls.model_validate({name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            raise Invalid(f"wrong option: {first_problem(error)[1]}") from None
