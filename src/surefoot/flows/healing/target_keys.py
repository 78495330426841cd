"""The key of each target of a flow in page memory. It survives edits to the flow's other steps."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from surefoot.flows.flow import Flow
from surefoot.flows.language.document import Document
from surefoot.flows.language.written_step import Block, Routine, Stage, WrittenStep, steps_in
from surefoot.text.digest import digest
from surefoot.vocabulary.steps import AUTO, NONE, Action, Download, Expect, Step
from surefoot.vocabulary.targets import Target


@dataclass(frozen=True)
class TargetKey:
    owner: str
    """The flow or site whose file has the step."""
    key: str
    step: WrittenStep
    field: str


def owner_of(routine: Routine) -> str:
    return f"site {routine.home_site}" if routine.home_site else f"flow {routine.name}"


def routines_of(flow: Flow) -> list[Routine]:
    called = [step.routine for step in flow.steps if step.routine and not step.routine.home_site]
    groups = [group for site in flow.sites.values() for group in (*site.names.groups.values(), site.login) if group]
    return list({id(routine): routine for routine in (flow.routine, *called, *groups)}.values())


def documents_of(flow: Flow) -> dict[str, Document]:
    """By owner."""
    of_sites = {f"site {name}": site.document for name, site in flow.sites.items()}
    return {owner_of(routine): routine.document for routine in routines_of(flow)} | of_sites


def target_keys_of(flow: Flow) -> list[TargetKey]:
    blocks: list[tuple[str, Block]] = [(owner_of(each), block) for each in routines_of(flow) for block in each.blocks]
    blocks += [(f"site {name}", each.steps) for name, site in flow.sites.items() for each in site.interruptions]
    found = [
        (owner, step, field, digest(owner, step.kind.verb, field, step.own.data[field]))
        for owner, block in blocks
        for step in steps_in(block)
        for field in _healable_fields(step)
    ]
    # Like steps are told apart by their order, which holds only while there are as many of them.
    totals, so_far, target_keys = Counter(wording for *_, wording in found), Counter[str](), []
    for owner, step, field, wording in found:
        so_far[wording] += 1
        target_keys.append(TargetKey(owner, f"{wording[:16]} {so_far[wording]}/{totals[wording]}", step, field))
    return target_keys


def _healable_fields(step: WrittenStep) -> Iterator[str]:
    for field, target in step.outline if isinstance(step.outline, Step) else ():
        is_templated = any(place[0] == field and place[1:2] != ("within",) for place in step.own.templates)
        if isinstance(target, Target) and not (is_templated or target.is_in_pixels or target in (AUTO, NONE)):
            yield field


def acting_part(stage: Stage) -> Block:
    """Its steps up to the first that reads, or that is no step on the page. The rest stay the flow's own."""

    def only_acts(step: WrittenStep) -> bool:
        is_plain = issubclass(step.kind, Action | Expect) and not issubclass(step.kind, Download)
        return is_plain and not (step.output or step.when)

    return tuple(takewhile(only_acts, stage.steps))


def stage_key(routine: Routine, stage: Stage) -> str:
    """Any edit to the stage makes it another."""
    return digest(routine.name, stage.name, [step.own.data for step in stage.steps], stage.keys.exit)[:16]
