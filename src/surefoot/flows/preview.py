"""What can be known of each step from the inputs, the files beside the flow and the settings."""

import os
from collections.abc import Iterator
from pathlib import Path

from surefoot.flows.functions import check_function
from surefoot.flows.language.flow_steps import AnyStep, CallFunction, Decide, Do, Extract, Goto, Load, Notify, Save
from surefoot.flows.language.written import Values
from surefoot.flows.language.written_step import Block, WrittenStep, steps_in
from surefoot.flows.plan import Plan
from surefoot.models.checks import require_model
from surefoot.models.shapes import parse_shape
from surefoot.text.messages import Translatable
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.steps import Examine, Open, Upload
from surefoot.vocabulary.targets import Target

SAVED_KINDS = (".csv", ".xlsx", ".json")


def certain_steps(plan: Plan) -> Iterator[WrittenStep]:
    """Those that every run takes unless it fails. Others may not suit these inputs, and need not."""
    return (step for step in leading_steps(plan) if not step.when)


def leading_steps(plan: Plan) -> Iterator[WrittenStep]:
    """Those that every run comes to, in order."""
    routine = plan.flow.routine
    stage, seen = next(iter(routine.stages.values())), set()
    while stage.name not in seen:
        seen.add(stage.name)
        yield from until_goto(stage.steps)
        if any(step.kind is Goto for step in steps_in(stage.steps)):
            return
        stage = routine.stages.get(stage.next, stage)


def until_goto(block: Block) -> Iterator[WrittenStep]:
    for step in block:
        yield step
        if any(inner.kind is Goto for inner in steps_in((step,))):
            return


def known_values(plan: Plan) -> Values:
    """Without a site that lacks an input, and without `today` if a step gives that name."""
    outputs = {name for step in plan.flow.steps for name in step.outputs}
    lacking = {name.partition(".")[0] for name in plan.missing_inputs}
    given = plan.given_values(plan.flow.routine)
    return {name: value for name, value in given.items() if name not in outputs | lacking} | plan.own_values


def preview_steps(plan: Plan) -> None:
    """Raises `Invalid`."""
    values, flow = known_values(plan), plan.flow
    for name, path in plan.files.items():
        if not _is_file(path):
            said = {"input": flow.inputs[name].label or name, "path": plan.secrets.mask(str(path))}
            raise Invalid(Translatable('"{input}" takes a file, and there is none at {path}', **said))
    makes_files = any(step.kind in (Save, CallFunction) for step in flow.steps)
    site_is_open = len(flow.routine.sites) == 1 or plan.settings.tab
    for written in certain_steps(plan):
        step = written.resolve(values, plan.secrets, is_preview=True)
        pending = written.own.pending(values)
        if written.once and not written.once.pending(values):
            written.once_key(values, plan.secrets)
        for key, index, name in () if makes_files else files_read(step):
            if not pending & {(key,), (key, index)} and not _is_file(flow.folder / os.path.expanduser(name)):
                problem = f'there is no file "{name}" to {key if key != "file" else "upload"}'
                raise written.own.error((key, index), plan.secrets.mask(f"{problem}; paths are relative to the flow"))
        if isinstance(step, Notify) and not any(place[0] == "notify" for place in pending):
            _check_addresses(written, step)
        if isinstance(step, Open) and step.open.startswith("/") and not written.site and not site_is_open:
            first_open = next(each for each in flow.steps if each.kind is Open)
            if first_open is written:
                problem = "no site is open yet for this path to be relative to; start with a whole address"
                raise written.own.error(("open",), problem)
    for written in flow.steps:
        _check_alone(written)


def check_needs(plan: Plan) -> None:
    """Raises `Invalid` if a step is sure to ask a model, and none is set."""
    for written in filter(needs_model, plan.flow.steps):
        try:
            require_model(plan.settings, f'"{written.kind.verb}"')
        except Invalid as error:
            raise written.own.error((), str(error)) from None


def needs_model(written: WrittenStep) -> bool:
    """A decision whose options have preconditions may never need one."""
    step = written.outline
    if not isinstance(step, Decide):
        is_described = any(isinstance(each, Target) and each.looks_like and not each.screenshot for _, each in step)
        return is_described or isinstance(step, Extract | Do | Examine)
    always = [name for name in step.options if ("options", name) not in written.tests]
    is_open = len(always) > 1 and not any(option.required for option in step.options.values())
    return is_open or ("options",) in written.own.templates


def files_read(step: AnyStep) -> list[tuple[str, int, str]]:
    if isinstance(step, Upload):
        return [("file", index, name) for index, name in enumerate(step.file)]
    if isinstance(step, Notify):
        return [("attach", index, name) for index, name in enumerate(step.attach)]
    return [("load", 0, step.load)] if isinstance(step, Load) else []


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False


def _check_addresses(written: WrittenStep, step: Notify) -> None:
    from surefoot.data.notifying import check_address

    try:
        for address in step.notify:
            check_address(address)
    except Invalid as error:
        raise written.own.error(("notify",), str(error)) from None


def _check_alone(written: WrittenStep) -> None:
    step, key = written.outline, written.kind.verb
    try:
        if isinstance(step, Extract | Do) and step.shape is not None:
            key = "schema"
            parse_shape(step.shape)
        elif isinstance(step, CallFunction):
            check_function(step.call, Path(written.document.source.file).parent)
        elif isinstance(step, Save) and not written.own.data["save"].lower().endswith((*SAVED_KINDS, "}")):
            raise ValueError(f"the name must end in {', '.join(SAVED_KINDS)}")
    except ValueError as error:
        raise written.own.error((key,), f"{key}: {error}") from None
