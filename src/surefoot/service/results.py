"""What the service gives back."""

from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field

from surefoot.flows.language.input_types import TypeName
from surefoot.journal.entries import ReadModel, UtcDatetime
from surefoot.text.messages import Language
from surefoot.vocabulary.results import Dialog, RowStatus

ServiceStatus = RowStatus | Literal["queued", "running"]
ItemKind = Literal["approve_step", "approve_heal", "question", "unknown", "takeover", "held"]


class Submission(NamedTuple):
    id: str
    is_new: bool
    """False if the idempotency key had started it already."""


class FlowInput(ReadModel):
    name: str
    """A site's is SITE.NAME."""
    default: str | None
    """Never that of a secret."""
    secret: bool
    description: str | None
    required: bool
    """Whether it has no source of its own. A secret may still come from a worker's environment."""
    label: str | None = None
    type: TypeName = "text"
    """A `file` takes what `POST /api/uploads` gives."""
    choices: tuple[tuple[str, str], ...] = ()
    """Each value with its label."""
    min: str | None = None
    max: str | None = None
    accept: tuple[str, ...] = ()
    """The endings that a file's name may have."""


class FlowOutput(ReadModel):
    name: str
    kind: Literal["text", "rows", "file"]
    columns: tuple[str, ...]
    """For rows: those that they had in the flow's latest run that ended ok."""


class FileDiff(ReadModel):
    file: str
    change: Literal["added", "removed", "changed"]
    lines: tuple[str, ...]
    """A unified diff without its two header lines; none for a file that is not text."""


class FlowVersion(ReadModel):
    name: str
    id: str
    """The name in its text, which a rename does not change. Either name finds it."""
    is_retired: bool
    version: int
    digest: str
    entry: str
    """Which of the files is the flow."""
    files: tuple[str, ...]
    description: str | None
    inputs: tuple[FlowInput, ...]
    published_at: UtcDatetime
    published_by: str | None
    """Null for one that the server read from its disk."""


class Schedule(ReadModel):
    """With `***` for secret inputs and in the addresses. Putting it back like that keeps them."""

    name: str
    cron: str
    timezone: str
    flow: str | None
    version: int | None
    chain: str | None
    missed: Literal["skip", "run_once"]
    inputs: dict[str, str]
    settings: dict[str, Any]
    retries: int
    backoff: float
    notify: tuple[str, ...]
    language: Language = "en"
    paused: bool
    next_times: tuple[datetime, ...]
    """The next three, in its time zone; none while it is paused."""
    last_run: str | None
    """A chain's run, if it has a chain."""
    last_status: ServiceStatus | None
    skipped: int
    note: str | None
    """Why its latest time did not run."""


class LinkRun(ReadModel):
    name: str
    flow: str
    version: int
    run: str | None
    status: ServiceStatus | None
    error: str | None
    """Why it could not begin."""


class ChainRun(ReadModel):
    id: str
    chain: str
    status: ServiceStatus
    """That of the link that is going, or else the worst. Resuming a link's run takes the chain on."""
    is_closed: bool
    """Whether a person has given it up."""
    error: str | None
    """Why a link could not begin."""
    schedule: str | None
    started_at: UtcDatetime
    links: tuple[LinkRun, ...]


class OpenItem(ReadModel):
    """Something that needs a person."""

    id: int
    kind: ItemKind
    run: str
    row: int | None
    flow: str
    text: str
    """It can quote a page."""
    options: tuple[str, ...]
    """The replies that it takes; a question has none, and takes any text."""
    screenshot: Path | None
    is_live: bool
    """Whether a browser is waiting. If none is, a reply queues the run again."""
    asked_at: UtcDatetime
    seconds_left: float | None
    """For how long the browser still waits."""


class Frame(ReadModel):
    number: int
    jpeg: bytes = Field(repr=False)
    width: int
    height: int
    url: str
    dialog: Dialog | None = None
    """A native one, which the picture does not show. The page stands still until it is answered."""
    default_text: str = ""
    """What a prompt has filled in."""
    wants_files: Literal["one", "several"] | None = None
    """Whether the page has opened a file chooser."""
    early_returns: int = 0
    """How often it was handed back before the page was as the flow expects."""


class WorkerEntry(ReadModel):
    id: str
    host: str
    pid: int
    slots: int
    state: Literal["running", "draining", "stopped", "lost"]
    runs: tuple[str, ...]
    browser_megabytes: int | None
    """Of the processes that outlast a run."""
    started_at: UtcDatetime
    seen_at: UtcDatetime
    problem: str | None
    """Why it takes no runs, although it is alive."""

    @property
    def takes_runs(self) -> bool:
        return self.state == "running" and not self.problem


class Health(ReadModel):
    queued: int
    running: int
    inbox: int
    workers: int
    """Those that are alive and take runs."""


class RunChange(ReadModel):
    """A run's status, steps, rows or inbox have changed."""

    run: str
    status: ServiceStatus
    changed_at: UtcDatetime
