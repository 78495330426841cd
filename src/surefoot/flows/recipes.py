"""What the journal keeps of how a run was started, so that it can be resumed. It is a stored format."""

from datetime import datetime
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field

from surefoot.data.options import TableOptions
from surefoot.flows.plan import Plan
from surefoot.vocabulary.base import WordsList

VERSION = 1
# They can hold credentials, so a resume must be given them again.
_WITHHELD = ("proxy", "cdp", "model_url", "client_certificates")


class Each(TableOptions):
    """How to run a batch."""

    file: Path
    concurrency: int = Field(default=1, ge=1, le=64)
    rates: tuple[str, ...] = ()
    """Each as RATE or HOST=RATE."""
    results: Path | None = None
    group_by: WordsList = ()
    """Rows that agree in these columns make one run."""
    skip_sent: bool = False
    """Leave out the rows that an earlier batch has sent."""


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    version: int = VERSION
    flow: Path
    started: datetime
    settings: dict[str, Any]
    withheld: tuple[str, ...] = ()
    each: Each | None = None

    @classmethod
    def of(cls, plan: Plan, each: Each | None = None) -> Self:
        given = plan.settings.model_dump(mode="json", include=set(plan.given_settings) - {"home", "allow"})
        given |= {"allow": plan.given_settings["allow"]} if "allow" in plan.given_settings else {}
        if each:
            paths = {"file": each.file.absolute(), "results": each.results and each.results.absolute()}
            each = each.model_copy(update=paths)
        return cls(
            flow=Path(plan.flow.document.source.file).absolute(),
            started=plan.started,
            settings={name: value for name, value in given.items() if name not in _WITHHELD},
            withheld=tuple(name for name in given if name in _WITHHELD),
            each=each,
        )
