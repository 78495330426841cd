"""Each name means one thing, and a template uses only what can be known by then."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from surefoot.flows.checks.routes import after
from surefoot.flows.language.flow_steps import Do, ForEach, Run, Set
from surefoot.flows.language.inputs import is_usable_name
from surefoot.flows.language.source import FlowError
from surefoot.flows.language.templates import Reference
from surefoot.flows.language.written import Written
from surefoot.flows.language.written_step import Block, Routine, WrittenStep
from surefoot.vocabulary.base import UnknownKey, did_you_mean

BUILT_IN = ("today", "now")
RUN = "run"
"""Under `finally`, the name for how the steps ended."""


@dataclass(frozen=True)
class Unknown:
    reference: Reference
    error: FlowError


def check_names(
    routine: Routine, outer: Iterable[str] = (), *, tests: Iterable[Written] = (), lenient: bool = False
) -> tuple[Unknown, ...]:
    """Raises `FlowError`. If `lenient`, a name that nothing gives is returned instead."""
    check = _NameCheck(routine)
    given = {*BUILT_IN, *outer, *routine.sites, *routine.inputs}
    check.fixed = dict.fromkeys(outer, "a site's input") | dict.fromkeys(routine.sites, "a site")
    for name in routine.inputs:
        check.fixed[name] = f"the input on line {routine.document.line((*routine.place, 'inputs', name))}"
    for test in tests:
        check.uses(test, given)
    for interruption in routine.interruptions:
        check.uses(interruption.test, given)
        check.block(interruption.steps, set(given))
    leads_to = {name: after(routine, name) for name in routine.stages}
    recovery = {routine.fallback, *leads_to.get(routine.fallback or "\0", ())}
    for stage in routine.stages.values():
        earlier = [it for it in routine.stages.values() if stage.name in leads_to[it.name] or stage.name in recovery]
        known = given | {name for it in earlier for name in outputs_of(it.steps)}
        if stage.entry:
            check.uses(stage.entry, known)
        check.block(stage.steps, known)
        if stage.exit:
            check.uses(stage.exit, known)
    outputs = {name for stage in routine.stages.values() for name in outputs_of(stage.steps)}
    check.block(routine.final_steps, given | outputs | {RUN})
    if check.unknown and not lenient:
        raise check.unknown[0].error
    return tuple(check.unknown)


def outputs_of(block: Block) -> Iterator[str]:
    for step in block:
        yield from step.outputs
        for inner in (*(() if step.kind is ForEach else step.blocks.values()), step.verify):
            yield from outputs_of(inner)


class _NameCheck:
    def __init__(self, routine: Routine) -> None:
        self.unknown: list[Unknown] = []
        self.fixed: dict[str, str] = {}
        """The names that no step may give, and what each is."""
        self._routine = routine
        self._later = {name for stage in routine.stages.values() for name in outputs_of(stage.steps)}

    def block(self, block: Block, known: set[str]) -> None:
        """Adds the block's outputs to `known`."""
        lines: dict[str, int] = {}
        for step in block:
            for part in filter(None, (step.when, step.own, step.once, *step.tests.values())):
                self.uses(part, known)
            self._check_arguments(step)
            if isinstance(step.outline, ForEach):
                self._loop(step, step.outline.item, known)
            for name in step.outputs:
                self._check_output(step, name, lines)
            before = set(known)
            known.update(step.outputs)
            for inner in (*(() if step.kind is ForEach else step.blocks.values()), step.verify):
                self.block(inner, inside := before | set(step.outputs))
                known |= inside

    def uses(self, written: Written, known: set[str]) -> None:
        for inner, template in written.templates.items():
            for reference in template.references:
                name, *keys = map(str, reference)
                site_inputs = self._routine.sites.get(name)
                if site_inputs and keys and keys[0] not in site_inputs:
                    raise written.error(inner, f"{name}: {UnknownKey(keys[0], site_inputs, 'input')}")
                if name in self._later and name not in known:
                    raise written.error(inner, f'"{name}" is not read until later')
                if name not in known:
                    advice = '; declare it under "inputs", or name an earlier output with "as"'
                    problem = f'unknown name "{name}"{did_you_mean(name, known) or advice}'
                    self.unknown.append(Unknown(reference, written.error(inner, problem)))

    def _loop(self, step: WrittenStep, item: str, known: set[str]) -> None:
        if item in known - set(BUILT_IN) or not is_usable_name(item):
            raise step.own.error(("item",), f'the items cannot be named "{item}" here; give "item" a name of its own')
        fixed, outside = self.fixed, "a value outside the loop, which a pass cannot change"
        self.fixed = dict.fromkeys(known - set(BUILT_IN), outside) | fixed | {item: "the loop's item"}
        if isinstance(step.outline, ForEach) and step.outline.on_error == "continue":
            self.fixed |= dict.fromkeys(("status", "error"), "how each pass ended")
        for body in step.blocks.values():
            self.block(body, known | {item})
        self.fixed = fixed

    def _check_output(self, step: WrittenStep, name: str, lines: dict[str, int]) -> None:
        """Alternatives may give the same name, and `set` may change one."""
        at = ("set", name) if step.kind is Set else ("as",)
        if name in self.fixed:
            raise step.own.error(at, f'"{name}" already names {self.fixed[name]}')
        if step.kind is not Set and not step.when:
            if name in lines:
                raise step.own.error(at, f'"{name}" already names the output on line {lines[name]}')
            lines[name] = step.document.line((*step.place, *at))

    def _check_arguments(self, step: WrittenStep) -> None:
        if isinstance(step.outline, Do):
            own = [name for name, spec in self._routine.inputs.items() if spec.secret]
            known = [*own, *(f"{site}.{name}" for site, names in self._routine.sites.items() for name in names)]
            for name in step.outline.secrets:
                if name not in known:
                    raise step.own.error(("secrets",), f'"{name}" is no secret input{did_you_mean(name, known)}')
        if isinstance(step.outline, Run) and step.routine:
            declared, given = step.routine.inputs, step.outline.inputs
            for name in given:
                if name not in declared:
                    problem = UnknownKey(name, declared, "input") if declared else "it has no inputs"
                    raise step.own.error(("with", name), f"{step.outline.run}: {problem}")
            for name, spec in declared.items():
                if name not in given and not spec.has_own_source:
                    raise step.own.error(("run",), f'{step.outline.run} needs "{name}" under "with"')
