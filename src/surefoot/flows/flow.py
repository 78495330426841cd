"""A flow, checked as far as its text alone allows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from surefoot.flows.document import Document, parse_document
from surefoot.flows.inputs import Input, is_usable_name, variable
from surefoot.flows.source import read_source
from surefoot.flows.written_step import WrittenStep, no_value
from surefoot.vocabulary.base import Duration, Model, Words, first_problem
from surefoot.vocabulary.hosts import AllowList
from surefoot.vocabulary.settings import Locale, Viewport

VERSION = "1"


class _Keys(Model):
    version: str = VERSION
    name: Words | None = None
    description: str | None = None
    allow: AllowList | None = None
    timeout: Duration | None = None
    time_limit: Duration | None = None
    viewport: Viewport | None = None
    locale: Locale | None = None
    inputs: dict[str, Input] | None = None
    steps: list[Any]


@dataclass(frozen=True)
class Flow:
    name: str
    folder: Path
    settings: dict[str, Any]
    """The settings that the flow itself makes."""
    inputs: dict[str, Input]
    steps: tuple[WrittenStep, ...]
    document: Document


def load_flow(path: Path) -> Flow:
    """Raises `FlowError`."""
    document = parse_document(read_source(path))
    keys = _read_keys(document)
    inputs = keys.inputs or {}
    steps = tuple(WrittenStep(document, ("steps", index), data) for index, data in enumerate(keys.steps))
    _check_input_names(document, inputs)
    _check_outputs(document, inputs, steps)
    settings = keys.model_dump(include={"allow", "timeout", "time_limit", "viewport", "locale"}, exclude_none=True)
    return Flow((keys.name or path.stem).strip(), path.absolute().parent, settings, inputs, steps, document)


def _read_keys(document: Document) -> _Keys:
    data = document.data
    if not isinstance(data, dict):
        found = "the file is empty" if data is None else "this is not a flow"
        raise document.misshapen((), f'{found}; a flow is a mapping with a list under "steps:"')
    # First, since the keys of a newer version would only be reported as unknown.
    if data.get("version", VERSION) != VERSION:
        raise document.error(
            ("version",), f"this Surefoot reads flows of version {VERSION}; a later one needs an upgrade"
        )
    if "steps" in data and not (isinstance(data["steps"], list) and data["steps"]):
        line, problem = document.line(("steps",)), '"steps" is a list of one or more steps, each starting with a dash'
        raise document.source.slip(line, line + 1) or document.error(("steps",), problem)
    try:
        keys = _Keys.model_validate(data)
    except ValidationError as error:
        raise document.misshapen(*first_problem(error)) from None
    for key, value in data.items():
        # An empty "allow:" in particular must not pass for no limit.
        if value is None and key not in ("description", "inputs"):
            raise document.error((key,), no_value((key,)))
    return keys


def _check_input_names(document: Document, inputs: dict[str, Input]) -> None:
    by_variable: dict[str, str] = {}
    for name in inputs:
        if not is_usable_name(name):
            problem = f'a template could not use the name "{name}"; use letters, digits and _, as in order_id'
            raise document.misshapen(("inputs", name), problem)
        if (other := by_variable.setdefault(variable(name), name)) != name:
            raise document.error(("inputs", name), f'the inputs "{other}" and "{name}" differ only in case')


def _check_outputs(document: Document, inputs: dict[str, Input], steps: tuple[WrittenStep, ...]) -> None:
    """Each name means one thing, and a template uses only what is known by then."""
    lines = {name: document.line(("inputs", name)) for name in inputs}
    outputs = {step.output for step in steps if step.output}
    for step in steps:
        step.check_names(set(lines), outputs)
        if step.output in lines:
            kind = "input" if step.output in inputs else "output"
            problem = f'"{step.output}" already names the {kind} on line {lines[step.output]}'
            raise document.error((*step.place, "as"), problem)
        if step.output:
            lines[step.output] = document.line((*step.place, "as"))
