"""Reads the stages and interruptions of a flow, or of a site's group."""

from typing import Any, TypeVar

from pydantic import ValidationError

from surefoot.flows.language.document import Document, Place
from surefoot.flows.language.flow_steps import END, InterruptionKeys, StageKeys
from surefoot.flows.language.written import no_value
from surefoot.flows.language.written_step import Context, Interruption, Stage, read_block, read_test
from surefoot.vocabulary.base import Model, first_problem

_M = TypeVar("_M", bound=Model)
UNNAMED = ""
"""The one stage of a plain list of steps."""


def read_keys(kind: type[_M], document: Document, place: Place, data: Any, what: str) -> _M:
    if not isinstance(data, dict):
        raise document.syntax_error(place, what)
    try:
        keys = kind.model_validate(data)
    except ValidationError as error:
        inner, problem = first_problem(error)
        raise document.syntax_error((*place, *inner), problem) from None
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
