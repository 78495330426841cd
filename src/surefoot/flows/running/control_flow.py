"""Control-flow steps. Each is journalled when it has chosen; `enter` then runs the steps that it holds."""

from dataclasses import replace
from typing import Any, cast

from surefoot.flows.language.document import Place
from surefoot.flows.language.flow_steps import AnyStep, Assert, Branch, Decide, Fail, ForEach, Goto, Run, Set
from surefoot.flows.language.written_step import OTHERWISE
from surefoot.flows.running import interruptions
from surefoot.flows.running.logins import Logins
from surefoot.flows.running.loops import LoopRunner
from surefoot.flows.running.page_steps import PageSteps
from surefoot.flows.state.pass_state import StepRun
from surefoot.flows.state.signals import GotoStage
from surefoot.session import between_steps
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import plain
from surefoot.vocabulary.targets import quoted

_MOST_INTERRUPTIONS = 5


async def nothing(step_run: StepRun[Goto | Run]) -> None:
    """All of its work is in `enter`."""


async def for_each(step_run: StepRun[ForEach]) -> None:
    if not isinstance(step_run.step.for_each, list):
        raise Refusal("invalid", '"for_each" needs a list, such as "{{ rows }}" or [a, b]')


async def set_values(step_run: StepRun[Set]) -> None:
    step_run.scope.values.update(step_run.step.set)


async def assert_true(step_run: StepRun[Assert]) -> None:
    if not isinstance(step_run.step.holds, bool):
        raise Refusal("invalid", '"assert" needs a template that gives true or false; for the page, use "expect"')
    if not step_run.step.holds:
        raise Refusal("unexpected", step_run.step.message or f"this is not true: {step_run.written.own.data['assert']}")


async def fail(step_run: StepRun[Fail]) -> None:
    raise Refusal("unexpected", step_run.step.fail)


async def branch(step_run: StepRun[Branch], pages: PageSteps) -> int | None:
    """The arm's index. Of several that hold at the same moment, the one written first."""
    state, scope = step_run.state, step_run.scope
    awaited: dict[int, Condition] = {}
    true_arm = None
    for index, test in enumerate(step_run.written.tests.values()):
        condition = test.resolve(scope.values, state.record.secrets)
        if condition is True:
            true_arm = index
            break
        if condition:
            awaited[index] = condition
    if awaited:
        await pages.prepare_to_observe(scope)
        signs, wait = interruptions.conditions(state, scope), step_run.timeout * (true_arm is None)
        logged_out = pages.logins.logged_out_condition() if scope.purpose in ("flow", "verify") else None
        for _ in range(_MOST_INTERRUPTIONS):
            conditions = [*signs, *awaited.values(), *([logged_out] if logged_out else [])]
            found = await between_steps.first_holding(state.executor, conditions, wait=wait, with_past=True)
            if found is None:
                break
            if found == len(signs) + len(awaited):
                logged_out = None
                await pages.logins.refuse_if_expired(scope)
            elif found >= len(signs):
                return list(awaited)[found - len(signs)]
            elif not await interruptions.clear(state, scope):
                signs = []
        else:
            raise Refusal("unexpected", "interruptions kept coming while the branch waited")
    if true_arm is None and OTHERWISE not in step_run.written.blocks:
        described = "; ".join(quoted(condition.written()) for condition in awaited.values())
        waited = f" within {step_run.timeout:g} s: {described}" if awaited else ""
        raise Refusal("unexpected", f"no arm of the branch came to hold{waited}")
    return true_arm


async def enter(step_run: StepRun[AnyStep], choice: Any, logins: Logins) -> None:
    """Also to go on from a checkpoint inside the step, whose frame then has the choice."""
    step = step_run.step
    if isinstance(step, Goto):
        raise GotoStage(step.goto)
    if isinstance(step, ForEach):
        await LoopRunner(cast(StepRun[ForEach], step_run), logins).run()
    elif isinstance(step, Run):
        step_run.keep_output(await _call(step_run, step))
    elif isinstance(step, Branch | Decide):
        with step_run.scope.cursor.frame(arm=choice) as frame:
            arm: Place = OTHERWISE if frame["arm"] is None else (type(step).arms_key, frame["arm"])
            await step_run.state.run_block(step_run.written.blocks.get(arm, ()), step_run.scope)


async def _call(step_run: StepRun[AnyStep], step: Run) -> dict[str, Any]:
    assert step_run.written.routine
    scope, place = step_run.scope, step_run.state.recovery.progress.ids.place(step_run.written)
    inner = replace(scope, callers=(*scope.callers, place), subjects=(*scope.subjects, step.inputs))
    return _as_data(await step_run.state.run_routine(step_run.written.routine, inner, step.inputs))


def _as_data(outputs: dict[str, Any]) -> dict[str, Any]:
    return {name: plain(value) for name, value in outputs.items()}
