"""Where a flow can go: every stage is reached and can end, and steps stand only where they are safe."""

from surefoot.flows.language.flow_steps import (
    END,
    Assert,
    Branch,
    CallFunction,
    Decide,
    Do,
    Extract,
    Fail,
    ForEach,
    Goto,
    Human,
    Notify,
)
from surefoot.flows.language.routines import UNNAMED
from surefoot.flows.language.written_step import Block, Routine, Stage, WrittenStep, steps_in
from surefoot.vocabulary.base import UnknownKey
from surefoot.vocabulary.steps import Open, Step


def check_routes(routine: Routine) -> None:
    """Raises `FlowError`."""
    for interruption in routine.interruptions:
        check_auxiliary(interruption.steps, "an interruption")
    for step in steps_in(routine.final_steps):
        if step.kind is Goto:
            raise step.document.error(step.place, 'the flow ends after "finally", so that has no "goto"')
    for block in routine.blocks:
        _check_block(routine, block)
    _check_stage_names(routine)
    if not routine.stages:
        return
    starts = [next(iter(routine.stages)), *filter(None, [routine.fallback])]
    reached = set(starts).union(*(after(routine, start) for start in starts))
    for stage in routine.stages.values():
        if stage.name not in reached:
            raise routine.document.error(stage.place, f'nothing leads to the stage "{stage.name}"')
    if END not in reached and routine.stages.keys() != {UNNAMED}:
        raise routine.document.error(("stages",), f'no stage leads to "{END}", so this flow could never end ok')


def check_auxiliary(block: Block, what: str) -> None:
    """For logins, interruptions and `verify`, which may run any number of times."""
    for step in steps_in(block, with_called=True):
        if step.is_irreversible or step.kind is Notify:
            raise step.document.error(step.place, f"{what} may run many times, so it cannot send anything")
    for step in steps_in(block):
        if step.kind is Goto:
            raise step.document.error(step.place, f'{what} goes back to where it came from, so it has no "goto"')


def after(routine: Routine, name: str) -> set[str]:
    """The stages that can come after this one, and `end`."""
    found: set[str] = set()
    waiting = [name]
    while waiting:
        if stage := routine.stages.get(waiting.pop()):
            fresh = _exits(stage) - found
            found |= fresh
            waiting += fresh
    return found


def opens_page(block: Block) -> bool:
    """Whether these steps surely open a page before they use one."""
    return _opens(block) is True


def _opens(block: Block) -> bool | None:
    """None if they use no page."""
    for step in block:
        if step.when and step.when.is_about_page:
            return False
        if step.routine:
            first = next(iter(step.routine.stages.values()))
            opens = False if first.entry else _opens(first.steps)
            opens = False if opens is None and len(step.routine.stages) > 1 else opens
        elif issubclass(step.kind, Step | Branch | Decide | Extract | Do | Human | ForEach | Goto):
            opens = step.kind is Open
        else:
            opens = None
        if opens is not None:
            return opens and not step.when
    return None


def _exits(stage: Stage) -> set[str]:
    jumps = {step.outline.goto for step in steps_in(stage.steps) if isinstance(step.outline, Goto)}
    return jumps if any(map(_never_goes_on, stage.steps)) else jumps | {stage.next}


def _never_goes_on(step: WrittenStep) -> bool:
    if step.when:
        return False
    if isinstance(step.outline, Decide) and ("options",) in step.own.templates:
        return False
    if isinstance(step.outline, Branch | Decide):
        count = len(step.outline.branch if isinstance(step.outline, Branch) else step.outline.options)
        has_all = len([place for place in step.blocks if len(place) == 2]) == count
        return has_all and all(any(map(_never_goes_on, block)) for block in step.blocks.values())
    return step.kind in (Goto, Fail)


def _check_block(routine: Routine, block: Block) -> None:
    for step, following in zip(block, (*block[1:], None), strict=False):
        if following and _never_goes_on(step):
            line = step.document.line(step.place)
            raise following.document.error(following.place, f"this step can never run, after the one on line {line}")
        if step.verify:
            _check_verify(step)
        for inner in (*step.blocks.values(), step.verify):
            _check_block(routine, inner)


def _check_verify(step: WrittenStep) -> None:
    check_auxiliary(step.verify, '"verify"')
    steps = list(steps_in(step.verify, with_called=True))
    if not any(map(_is_evidence, step.verify)):
        problem = 'needs evidence that the record is there: an "expect" that names it, or an "assert", with no "when"'
        raise step.own.error(("verify",), f'"verify" {problem}')
    uses_page = any(issubclass(each.kind, Step | Branch | Decide | Extract) for each in steps)
    if uses_page and not opens_page(step.verify):
        raise step.own.error(("verify",), '"verify" may run in a new browser, so it must start with "open"')


def _is_evidence(step: WrittenStep) -> bool:
    if step.when or step.kind is CallFunction:
        return False
    if step.routine:
        steps = next(iter(step.routine.stages.values())).steps
        return any(map(_is_evidence, steps)) and not any(each.kind is Goto for each in steps_in(steps))
    expect = getattr(step.outline, "expect", None)
    return step.kind is Assert or bool(expect and expect.shows_something)


def _check_stage_names(routine: Routine) -> None:
    known = [*(name for name in routine.stages if name != UNNAMED), END]
    named = [((*stage.place, "next"), stage.next) for stage in routine.stages.values()]
    named += [(("fallback",), routine.fallback)] if routine.fallback else []
    for step in steps_in(sum(routine.blocks, ())):
        if isinstance(step.outline, Goto):
            named.append(((*step.place, "goto"), step.outline.goto))
    for place, name in named:
        if name not in known or (place == ("fallback",) and name == END):
            raise routine.document.error(place, str(UnknownKey(name, known[: -1 if name == END else None], "stage")))
