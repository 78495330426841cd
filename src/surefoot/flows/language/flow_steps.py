"""The verbs that only a flow has. They control it, or work with data, a model or a person instead of the page."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from surefoot.data.options import TableOptions
from surefoot.vocabulary.base import Duration, Model, Timeout, UnknownKey, Words, WordsList
from surefoot.vocabulary.conditions import ConditionLike
from surefoot.vocabulary.patterns import compile_pattern
from surefoot.vocabulary.steps import STEPS, Columns, Step, step_kind
from surefoot.vocabulary.targets import TargetLike, quoted
from surefoot.vocabulary.writes import Envelope

END = "end"
# These two are read apart from the step that holds them, since their templates wait for values of their own.
Steps = Annotated[Any, Field(json_schema_extra={"holds": "steps"})]
Test = Annotated[Any, Field(json_schema_extra={"holds": "test"})]


class FlowStep(Model):
    verb: ClassVar[str]

    def __str__(self) -> str:
        subject = getattr(self, type(self).subject_field())
        return f"{self.verb} {subject}" if isinstance(subject, str) else self.verb

    @classmethod
    def subject_field(cls) -> str:
        return next(name for name, field in cls.model_fields.items() if (field.alias or name) == cls.verb)


class _WithOutput(FlowStep):
    output: Words | None = Field(default=None, alias="as")
    """The name of the output."""


class Goto(FlowStep):
    verb = "goto"
    goto: Words
    """Continues with this stage; `end` ends the flow or sub-flow."""


class _Alternative(Model):
    steps: Steps = None
    """The steps to take if it is chosen."""
    goto: Words | None = None
    """The stage to continue with, after any steps."""


class Arm(_Alternative):
    test: Test = Field(alias="if")
    """A condition, or a template that gives true or false."""


class Branch(FlowStep):
    verb = "branch"
    arms_key: ClassVar[str] = "branch"
    branch: Annotated[tuple[Arm, ...], Field(min_length=1)]
    """Waits for whichever of these arms holds first."""
    otherwise: Steps = None
    """The steps to take if none holds in time."""
    timeout: Timeout | None = None
    """How long to wait; by default, the flow's timeout."""


class ForEach(_WithOutput):
    verb = "for_each"
    for_each: Any
    """Repeats steps for each item of this list. The output lists the outputs of each iteration."""
    item: Words = "item"
    """The name by which the steps refer to the item."""
    on_error: Literal["stop", "continue"] = "stop"
    """Whether a failed iteration stops the flow."""
    steps: Steps
    """The steps to repeat."""

    def __str__(self) -> str:
        return f"for_each {self.item}" + (f" of {len(self.for_each)}" if isinstance(self.for_each, list) else "")


class Run(_WithOutput):
    verb = "run"
    run: Words
    """Runs another flow's file, or a site's group as SITE.GROUP. The output holds its outputs."""
    inputs: dict[str, Any] = Field(default={}, alias="with")
    """Its inputs."""


class Set(FlowStep):
    verb = "set"
    set: Annotated[dict[str, Any], Field(min_length=1)]
    """Assigns values to names, which are outputs too."""

    def __str__(self) -> str:
        return f"set {', '.join(self.set)}"


class Assert(FlowStep):
    verb = "assert"
    holds: Any = Field(alias="assert")
    """Fails as `unexpected` unless this template gives true."""
    message: Words | None = None
    """The error message."""


class Fail(FlowStep):
    verb = "fail"
    fail: Words
    """Fails the run as `unexpected`, with this message."""


class Load(_WithOutput, TableOptions):
    verb = "load"
    load: Words
    """Reads a CSV file, a workbook or a PDF's table as a list of rows. It also takes the reading options."""
    text: bool = False
    """Give the whole text of a PDF instead."""
    columns: Columns = None
    """The headers that it must have, and the only ones kept: a list, or a mapping of header to new name."""
    min_rows: NonNegativeInt = 0
    """The step fails if the file has fewer rows."""
    limit: PositiveInt | None = None
    """Keep only this many rows."""

    @model_validator(mode="after")
    def _text_has_no_rows(self) -> Self:
        if self.text and (self.table_options() or self.columns or self.min_rows or self.limit):
            raise ValueError('"text" gives no rows, so it takes no keys about rows or columns')
        return self


class Save(_WithOutput):
    verb = "save"
    save: Words
    """Writes a .csv, .xlsx or .json file, relative to the flow; the output is its path."""
    data: Any
    """Rows, or for JSON any value."""
    overwrite: bool = False
    """Replace the file even if Surefoot did not write it, or it was changed since."""


class Notify(FlowStep):
    verb = "notify"
    notify: Annotated[WordsList, Field(min_length=1)]
    """Sends a message to these apprise addresses."""
    title: str = ""
    """The message's title, on one line."""
    body: str = ""
    """The message's text."""
    attach: WordsList = ()
    """Files, relative to the flow."""

    def __str__(self) -> str:
        return f"notify {quoted(self.title)}" if self.title else "notify"


def _mailbox_address(address: str) -> str:
    parts = urlsplit(address)
    if parts.scheme not in ("imaps", "imap") or not parts.hostname or parts.port == 0 or "@" in parts.netloc:
        raise ValueError("write it like imaps://imap.example.com, with the user and password under their own keys")
    return address


def _pattern(pattern: str) -> str:
    compile_pattern(pattern)
    return pattern


class MailCode(_WithOutput):
    verb = "mail_code"
    mail_code: Annotated[Words, AfterValidator(_mailbox_address)]
    """Waits for a login code in this mailbox, as imaps://HOST or imaps://HOST/FOLDER; the output is the code."""
    user: Words
    """The mailbox's user name."""
    password: Words
    """The mailbox's password."""
    sender: Words = Field(alias="from")
    """The address that the mail comes from, or @DOMAIN."""
    pattern: Annotated[Words, AfterValidator(_pattern)] = r"(?<![0-9A-Za-z])[0-9]{6}(?![0-9A-Za-z])"
    """A regular expression for the code; by default, six digits."""
    timeout: Duration = 120
    """How long to wait."""


class CallFunction(_WithOutput):
    verb = "call"
    call: Words
    """Calls a Python function, as FILE.py:NAME or MODULE:NAME; the output is what it returns."""
    arguments: dict[str, Any] = Field(default={}, alias="with")
    """Its keyword arguments."""
    irreversible: bool = False
    """Never call this twice."""
    timeout: Duration | None = None
    """How long to wait; by default, the flow's timeout."""


class Option(_Alternative):
    means: str = ""
    """What the model is told about it."""
    test: Test = Field(default=None, alias="if")
    """It is offered only while this holds."""
    required: bool = False
    """If it is offered, it is taken with no model call."""


def _named(options: object) -> object:
    if isinstance(options, list):
        if not all(isinstance(name, str | int | float) for name in options):
            raise ValueError("a list of options holds only their names")
        return {str(name): {} for name in options}
    if isinstance(options, Mapping):
        return {name: {"means": it} if isinstance(it, str) else it or {} for name, it in options.items()}
    return options


class _WithModel(_WithOutput):
    within: TargetLike | None = None
    """The only part of the page that the model sees."""


class Decide(_WithModel):
    verb = "decide"
    arms_key: ClassVar[str] = "options"
    decide: Words
    """A question that a model answers with one of the options; the output is that option's name."""
    options: Annotated[dict[str, Option], BeforeValidator(_named)]
    """A list of names, or a mapping of each name to its meaning or its keys."""
    otherwise: Steps = None
    """What to do if none of them fits."""
    budget: Annotated[int, Field(ge=100)] = 500
    """About how many tokens of the page the model sees."""


class Extract(_WithModel):
    verb = "extract"
    extract: Words
    """Has a model copy the data that this describes from the page; the output is that data."""
    shape: Any = Field(alias="schema")
    """The shape of the data."""
    budget: Annotated[int, Field(ge=100)] = 8000
    """The step fails if the page has more tokens than this."""


class Do(_WithOutput):
    verb = "do"
    do: Words
    """A task in plain words, which the agent does on the page that is open."""
    expect: ConditionLike | None = None
    """What must hold afterwards."""
    shape: Any = Field(default=None, alias="schema")
    """The shape of the answer, which is the output."""
    secrets: WordsList = ()
    """The secret inputs that it may type, by name."""
    irreversible: bool = False
    """Lets it send writes. Needs `expect`."""

    @model_validator(mode="after")
    def _has_evidence(self) -> Self:
        if self.irreversible and self.expect is None:
            raise ValueError('an irreversible step needs an "expect" that shows it went through')
        return self


class Human(FlowStep):
    verb = "human"
    human: Words
    """Asks a person to do this in the browser."""
    expect: ConditionLike | None = None
    """What shows that it is done. Without it, they say so at the terminal."""
    timeout: Duration = 600
    """How long to wait."""


class FlowKeys(Model):
    """What a flow can add to any step."""

    when: Test = None
    """The step runs only if this holds now: a condition, or a template that gives true or false."""
    once: Words | None = None
    """A key that no run of this flow may send twice to one site. It marks the step as a write."""
    verify: Steps = None
    """Steps that find the write's result in another tab, and must pass. They mark the step as a write."""


_Names = Annotated[list[Words], Field(min_length=2)]


class Wording(Model):
    """What a flow or a site file says of the site's own words: for healing, and for judging requests."""

    synonyms: tuple[_Names, ...] = ()
    """For healing: lists of names, or parts of names, that mean the same."""
    opposites: tuple[_Names, ...] = ()
    """For healing: lists of names that must never be taken for one another."""
    reads: WordsList = ()
    """Parts of the addresses, or names of the operations, that only read although they are posted."""
    envelope: Envelope | None = None
    """How the site's JSON responses report a failure: a `field`, its `ok` values, and the `message` field."""


class StageKeys(Model):
    description: str | None = None
    """What the stage does. It is the goal when a model heals the stage."""
    entry: Test = None
    """A condition that is awaited before the first step."""
    steps: Steps
    """The stage's steps."""
    exit: Test = None
    """A condition that is awaited after the last step."""
    time_limit: Duration | None = None
    """The time limit for each try."""
    retries: NonNegativeInt = 0
    """How often it starts again after a failure; by default, never."""
    max_visits: PositiveInt = 10
    """The run is `blocked` if it comes to the stage more often."""
    next: Words | None = None
    """The stage that follows, or `end`; by default, the one written next."""


class InterruptionKeys(Model):
    test: Test = Field(alias="if")
    """What shows that it has come."""
    steps: Steps


FLOW_STEPS: dict[str, type[FlowStep]] = {
    kind.verb: kind
    for kind in (
        Goto,
        Branch,
        ForEach,
        Run,
        Set,
        Assert,
        Fail,
        Load,
        Save,
        Notify,
        MailCode,
        CallFunction,
        Decide,
        Extract,
        Do,
        Human,
    )
}
AnyStep = Step | FlowStep


def kind_of(data: Mapping[str, Any]) -> type[AnyStep]:
    """Which verb a mapping holds. Raises `ValueError` unless there is exactly one."""
    verbs = [key for key in data if key in FLOW_STEPS or (key in STEPS and key != "expect")]
    if len(verbs) > 1 and "for_each" in verbs:
        raise ValueError('what "for_each" repeats goes under its "steps"')
    if len(verbs) > 1:
        raise ValueError(f'one step has both "{verbs[0]}" and "{verbs[1]}"; start each with its own dash')
    if verbs and verbs[0] in FLOW_STEPS:
        return FLOW_STEPS[verbs[0]]
    try:
        return step_kind({key: value for key, value in data.items() if key not in FlowKeys.model_fields})
    except UnknownKey as error:
        raise UnknownKey(error.key, STEPS | FLOW_STEPS, "step") from None
