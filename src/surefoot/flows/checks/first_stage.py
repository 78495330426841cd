"""Starting a flow at a later stage."""

from dataclasses import replace

from surefoot.flows.checks.names import check_names, outputs_of
from surefoot.flows.checks.routes import after
from surefoot.flows.language.routines import UNNAMED
from surefoot.flows.language.written_step import Routine
from surefoot.vocabulary.base import UnknownKey
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.steps import Open, Step


def starting_at(routine: Routine, name: str, *, has_page: bool) -> Routine:
    """Raises `Invalid` if the rest needs an output or a page that only a skipped stage gives."""
    if UNNAMED in routine.stages:
        raise Invalid(f'the flow has no stages, so it cannot start at "{name}"')
    if name not in routine.stages:
        raise Invalid(str(UnknownKey(name, routine.stages, "stage")))
    stage, document = routine.stages[name], routine.document
    started = replace(routine, stages={name: stage} | routine.stages)
    taken = {key: each for key, each in started.stages.items() if key == name or key in after(routine, name)}
    givers = {output: each.name for each in routine.stages.values() for output in outputs_of(each.steps)}
    for unknown in check_names(replace(started, stages=taken, fallback=None), lenient=True):
        if giver := givers.get(output := str(unknown.reference[0])):
            problem = f'"{output}" comes from the stage "{giver}", which a start at "{name}" skips'
            raise Invalid(f'{unknown.error.file}:{unknown.error.line}: {problem}; start at "{giver}" or earlier')
    first = next((step for step in stage.steps if issubclass(step.kind, Step) or step.routine or step.blocks), None)
    if not has_page and (stage.entry or (first and issubclass(first.kind, Step) and first.kind is not Open)):
        problem = f'the stage "{name}" needs the page that an earlier one leaves'
        raise document.error(
            stage.place, f'{problem}; start at one that begins with "open", or in an open tab with --tab'
        )
    return started
