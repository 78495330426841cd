"""What the service can be asked for. Schedules and chains are stored in this form, so a new field needs a default."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PositiveInt, model_validator

from surefoot.data.options import TableOptions
from surefoot.text.messages import Language
from surefoot.vocabulary.base import Duration, Model, UnknownKey, WordsList

RUN_SETTINGS = (
    *("allow", "capture", "dry_run", "heal", "heal_stages", "insecure", "locale", "max_cost", "max_tokens"),
    *("model", "model_timeout", "snapshots", "time_limit", "timeout", "trace", "viewport"),
)
"""The rest, such as the browser and the proxy, are each worker's own."""


def _name(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise ValueError("it must be one line of printable text")
    return text.strip()


def _run_settings(given: dict[str, Any]) -> dict[str, Any]:
    for name in given:
        if name not in RUN_SETTINGS:
            raise UnknownKey(name, RUN_SETTINGS, "setting")
    return {name: value for name, value in given.items() if value is not None}


Name = Annotated[str, Field(max_length=200), AfterValidator(_name)]
Version = Annotated[int, Field(ge=1, lt=2**31)]


class RunParameters(Model):
    """What runs, schedules and chains have in common."""

    inputs: dict[str, str] = Field(default={}, repr=False)
    """Also secret ones, which are stored encrypted. A secret that is left out is looked for on the worker."""
    settings: Annotated[dict[str, Any], AfterValidator(_run_settings)] = Field(default={})
    """Such as `snapshots`, `trace`, `timeout` or `model`."""
    retries: int = Field(default=0, ge=0, le=20)
    """How often a run that failed for a passing reason goes on from its last checkpoint."""
    backoff: Duration = Field(default=30, le=3600)
    """The wait before the first retry. It doubles each time, up to an hour."""
    notify: tuple[str, ...] = Field(default=(), max_length=10, repr=False)
    """Apprise addresses, which hear of failure, recovery and waiting. They are stored encrypted."""
    language: Language = "en"
    """That of the notifications."""


class Rows(TableOptions):
    """The file of a batch."""

    name: Name
    content: bytes = Field(repr=False)
    concurrency: int = Field(default=1, ge=1, le=16)
    group_by: WordsList = ()
    """Rows that agree in these columns make one run."""
    skip_sent: bool = False
    """Leave out the rows that an earlier batch has sent."""


class RunRequest(RunParameters):
    flow: Name
    version: Version | None = None
    """By default, the latest."""
    defaults: dict[str, str] = Field(default={}, repr=False)
    """For inputs that neither `inputs` nor a column gives. They come before a worker's environment."""
    rows: Rows | None = None
    again: bool = False
    """Send irreversible steps although an earlier run did."""


class ResumeRequest(Model):
    """What a person may change as a run goes on."""

    version: Version | Literal["latest"] | None = None
    """Of the flow; by default, the one that the run has."""
    secrets: dict[str, str] = Field(default={}, repr=False)
    """New values for secret inputs."""
    inputs: dict[str, str] = Field(default={}, repr=False)
    """New values for any inputs, but for those that a write of the run has depended on."""
    corrections: dict[int, dict[str, str]] = Field(default={}, repr=False)
    """For a batch: new cells, by the row's number and the column's name."""
    skip_rows: tuple[int, ...] = ()
    """For a batch: rows to give up."""
    skip_sent: bool = False
    """For a batch: leave out the rows that an earlier batch has sent."""
    again: bool = False
    """For a run that is blocked: send although an earlier run did."""


class ScheduleRequest(RunParameters):
    name: Name
    cron: Annotated[str, Field(max_length=200)]
    """Five fields, or six with the seconds first."""
    timezone: str = "UTC"
    """Such as Asia/Shanghai."""
    flow: Name | None = None
    version: Version | None = None
    """By default, the latest at each time."""
    chain: Name | None = None
    missed: Literal["skip", "run_once"] = "skip"
    """What becomes of times that passed with no worker: nothing, or one run for them all."""

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if (self.flow is None) == (self.chain is None) or (self.chain and self.version):
            raise ValueError('a schedule has either a "flow", perhaps with a "version", or a "chain"')
        return self


class ChainInput(Model):
    default: str | None = None
    secret: bool = False
    description: str | None = None


class ChainLink(Model):
    name: Name
    """Later links have its outputs as {{ NAME.OUTPUT }}."""
    flow: Name
    version: Version | None = None
    """By default, the latest when the chain starts."""
    inputs: dict[str, str] = Field(default={})
    """Templates, over the chain's inputs and earlier links."""
    each: str | None = None
    """A template that gives rows, or the path of a file of rows. The link is then a batch."""
    columns: dict[str, str] = Field(default={})
    """For a batch: by the name of an input, the column that gives it, if that has another name."""
    on_error: Literal["stop", "continue"] = "stop"
    """Whether the later links run if this one does not end ok."""
    always: bool = False
    """Run it however the earlier links ended, as for a report."""


class Chain(Model):
    name: Name
    description: str | None = None
    inputs: dict[str, ChainInput] = Field(default={})
    links: tuple[ChainLink, ...] = Field(min_length=1, max_length=50)


class SiteLimit(Model):
    host: str
    """Such as shop.example.com or *.example.com, on any port."""
    concurrency: PositiveInt | None = Field(default=None, le=200)
    """Runs at a time, on all workers together."""
    rate: str | None = None
    """Such as 30/m. It replaces a site file's `rate`."""


_Position = Annotated[float, Field(ge=-20_000, le=20_000)]


class Gesture(Model):
    """What a person does in a live browser. Positions are CSS pixels of the viewport."""

    kind: Literal["move", "down", "up", "wheel", "key", "text", "accept", "dismiss"]
    """The last two answer a native dialog, and `dismiss` also a file chooser."""
    x: _Position = 0
    y: _Position = 0
    button: Literal["left", "middle", "right"] = "left"
    clicks: int = Field(default=1, ge=1, le=3)
    dx: _Position = 0
    dy: _Position = 0
    text: str = Field(default="", max_length=10_000, repr=False)
    """A key or chord such as Control+A, the text to insert, or the answer to a prompt."""
