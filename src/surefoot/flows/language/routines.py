"""Stages of steps with inputs of their own: a flow, or a site's group."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import Field, NonNegativeInt, PositiveInt, ValidationError

from surefoot.flows.language.document import Document, Place
from surefoot.flows.language.flow_steps import END, Steps, Test
from surefoot.flows.language.inputs import Input
from surefoot.flows.language.written import WrittenTest, no_value
from surefoot.flows.language.written_step import Block, Context, read_block, read_test
from surefoot.vocabulary.base import Duration, Model, Words, first_problem

_M = TypeVar("_M", bound=Model)
_Names = Annotated[list[Words], Field(min_length=2)]
UNNAMED = ""
"""The one stage of a plain list of steps."""


class Wording(Model):
    """What a flow or a site adds to the lexicon that healing goes by."""

    synonyms: tuple[_Names, ...] = ()
    """Lists of names, or parts of names, that mean the same."""
    opposites: tuple[_Names, ...] = ()
    """Lists of names that must never be taken for one another."""


class StageKeys(Model):
    description: str | None = None
    entry: Test = None
    """What the page must show before the stage starts."""
    steps: Steps
    exit: Test = None
    """What the page must show when the stage is done."""
    time_limit: Duration | None = None
    """For each try."""
    retries: NonNegativeInt = 0
    """How often it starts again after a failure."""
    max_visits: PositiveInt = 10
    """How often the flow may come to it."""
    next: Words | None = None
    """The stage that follows, or `end`; by default, the one written next."""


class InterruptionKeys(Model):
    test: Test = Field(alias="if")
    """What shows that it has come."""
    steps: Steps


@dataclass(frozen=True)
class Stage:
    name: str
    place: Place
    keys: StageKeys
    steps: Block
    next: str = END
    entry: WrittenTest | None = None
    exit: WrittenTest | None = None


@dataclass(frozen=True)
class Interruption:
    test: WrittenTest
    steps: Block


@dataclass(frozen=True)
class Routine:
    name: str
    document: Document
    place: Place
    inputs: dict[str, Input]
    stages: dict[str, Stage]
    fallback: str | None = None
    interruptions: tuple[Interruption, ...] = ()
    timeout: float | None = None
    sites: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The sites that it lists, and the inputs of each."""
    home_site: str | None = None
    """For a part of a site file, that site."""
    wording: Wording = field(default_factory=Wording)

    @cached_property
    def folder(self) -> Path:
        return Path(self.document.source.file).absolute().parent

    @property
    def blocks(self) -> list[Block]:
        return [part.steps for parts in (self.stages.values(), self.interruptions) for part in parts]


def read_keys(kind: type[_M], document: Document, place: Place, data: Any, what: str) -> _M:
    if not isinstance(data, dict):
        raise document.misshapen(place, what)
    try:
        keys = kind.model_validate(data)
    except ValidationError as error:
        inner, problem = first_problem(error)
        raise document.misshapen((*place, *inner), problem) from None
    for key, value in data.items():
        # An empty "allow:" in particular must not pass for no limit.
        if value is None and key not in ("description", "inputs", "steps"):
            raise document.error((*place, key), no_value((key,)))
    return keys


def only_stage(context: Context, place: Place, steps: object) -> dict[str, Stage]:
    return {UNNAMED: Stage(UNNAMED, place, StageKeys(steps=[]), read_block(context, place, steps))}


def read_stages(context: Context, written: dict[str, Any]) -> dict[str, Stage]:
    stages, document = {}, context.document
    for (name, data), following in zip(written.items(), [*list(written)[1:], END], strict=True):
        place: Place = ("stages", name)
        if name.strip() in (END, UNNAMED):
            raise document.error(place, f'a stage needs a name other than "{END}", which is where a flow ends')
        keys = read_keys(StageKeys, document, place, data, 'a stage is a mapping with a list under "steps:"')
        entry, leaving = (
            read_test(context, (*place, key), data[key], takes_truth=False) if key in data else None
            for key in ("entry", "exit")
        )
        steps = read_block(context, (*place, "steps"), keys.steps)
        stages[name] = Stage(name, place, keys, steps, keys.next or following, entry, leaving)
    return stages


def read_interruptions(context: Context, written: list[Any]) -> tuple[Interruption, ...]:
    interruptions = []
    for index, data in enumerate(written):
        place: Place = ("interruptions", index)
        keys = read_keys(InterruptionKeys, context.document, place, data, 'an interruption has "if" and "steps"')
        test = read_test(context, (*place, "if"), keys.test, takes_truth=False)
        interruptions.append(Interruption(test, read_block(context, (*place, "steps"), keys.steps)))
    return tuple(interruptions)
