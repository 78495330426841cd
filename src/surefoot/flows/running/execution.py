"""Gives one page step to the executor, and handles its pauses."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from surefoot.flows.state.pass_state import PassState
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.signals import rehearsal_end
from surefoot.session.options import PerformOptions
from surefoot.session.pauses import Pause, PausePoint, PausingStep
from surefoot.vocabulary.errors import Rehearsed
from surefoot.vocabulary.results import StepResult
from surefoot.vocabulary.steps import Step

Pauses = dict[PausePoint, Callable[[Pause], Awaitable[None]]]


async def execute(
    state: PassState, step: Step, scope: Scope, options: PerformOptions | None = None, pauses: Pauses | None = None
) -> StepResult:
    """Also for a step that is not written in the flow."""
    listeners = state.run_state.watcher.listeners_for(step, state.record)
    options = replace(
        options or PerformOptions(),
        stage=scope.stage,
        listeners=(*(options.listeners if options else ()), *listeners),
        reports_change=state.plan.settings.snapshots or state.run_state.watcher.is_debugging,
    )
    if scope.timeout and not step.timeout:
        step = step.model_copy(update={"timeout": scope.timeout})
    state.log.start_step(scope, str(step))
    result = await (_with_pauses(state, step, options, pauses) if pauses else state.executor.perform(step, options))
    state.log.end_step(result)
    if isinstance(state.executor.last.seen.refusal, Rehearsed):
        raise rehearsal_end(result.step)
    return result


async def _with_pauses(state: PassState, step: Step, options: PerformOptions, pauses: Pauses) -> StepResult:
    paused = PausingStep(pauses)
    async with paused.running(state.executor.perform(step, replace(options, listeners=(*options.listeners, paused)))):
        while pause := await paused.next_pause():
            steps_before = state.log.page_steps
            with pause.resuming():
                await pauses[pause.point](pause)
                pause.has_taken_steps = state.log.page_steps != steps_before
    return paused.result
