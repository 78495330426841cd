"""Irreversible steps in a flow: the claim that goes with the intent, `verify`, and going on without resending."""

import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import replace

from surefoot.flows.language.flow_steps import AnyStep, Do, FlowStep
from surefoot.flows.language.written_step import steps_in
from surefoot.flows.running.logins import Logins
from surefoot.flows.state import once_keys
from surefoot.flows.state.checkpoints import Checkpoint
from surefoot.flows.state.pass_state import StepRun
from surefoot.flows.state.signals import FlowStopped, doubt_about
from surefoot.journal.claims import Claim, digest
from surefoot.vocabulary.results import Failure, StepResult

_MOST_VERIFY_TRIES = 3


async def send(step_run: StepRun[AnyStep], logins: Logins, act: Callable[[], Awaitable[StepResult]]) -> None:
    """Raises `FlowStopped` unless the step is known to have gone through."""
    state, scope, recovery = step_run.state, step_run.scope, step_run.state.recovery
    # The checkpoint is written with the intent, so no later try can come to the step again from an earlier one.
    restore_point = recovery.restore_point.worked_on() if isinstance(step_run.step, Do) else recovery.restore_point
    restore_point = (
        restore_point if isinstance(step_run.step, FlowStep) else replace(restore_point, is_exact=False, has_left=True)
    )
    checkpoint = Checkpoint(scope.cursor.snapshot(), restore_point, is_at_sent=True)
    step_run.claim = replace(_claim(step_run), checkpoint=await recovery.stored(checkpoint))
    try:
        result = await act()
    except FlowStopped as stop:
        if step_run.intent is None or not state.record.count_sent(step_run.claim.mark):
            raise
        recovery.checkpoint, stop.is_final = checkpoint, stop.is_final or step_run.intent in state.record.in_doubt
        raise
    if step_run.intent in state.record.in_doubt:
        assert result.error
        recovery.restore_point = restore_point
        await _settle_by_verify(step_run, logins, state.log.stop_for(result))
    elif result.error:
        failed = state.log.stop_for(result)
        failed.is_final |= step_run.intent is not None and state.record.count_sent(step_run.claim.mark) > 0
        raise failed
    else:
        step_run.keep_output(result.output)
    await _pass(step_run, keeps=True)


async def go_on_after(step_run: StepRun[AnyStep], logins: Logins) -> None:
    """For the step that the checkpoint points at, which was sent."""
    state, recovery = step_run.state, step_run.state.recovery
    recovery.must_pass_sent, step_run.intent = False, recovery.checkpoint.intent
    recovery.proof = getattr(step_run.step, "expect", None)
    reads = any(step.outputs for step in steps_in(step_run.written.verify))
    if step_run.intent in state.record.in_doubt:
        await _settle_by_verify(step_run, logins, doubt_about(str(step_run.step), state.record.id))
    elif reads and not (recovery.checkpoint.restore_point.is_exact or step_run.scope.cursor.innermost["verified"]):
        with contextlib.suppress(FlowStopped):  # the steps that follow may still find what they need
            await _verify(step_run, logins)
    state.log.note(f"{step_run.step} was sent earlier, and is not sent again")
    await _pass(step_run, keeps=recovery.checkpoint.intent is not None)


def _claim(step_run: StepRun[AnyStep]) -> Claim:
    state, scope, secrets = step_run.state, step_run.scope, step_run.state.record.secrets
    key = step_run.written.once_key(scope.values, secrets)
    place = state.recovery.progress.ids.of(step_run.written, scope.routine)
    what = secrets.mask([scope.subjects, str(step_run.step), getattr(step_run.step, "arguments", None)])
    mark = digest(scope.callers, place, what, key)
    if key:
        return Claim(place, mark, once_keys.once_key(state.plan, key, state.recovery.restore_point.url))
    return Claim(place, mark, revisit_began=scope.cursor.revisit_began, fell_back_at=state.recovery.fell_back_at)


async def _pass(step_run: StepRun[AnyStep], *, keeps: bool) -> None:
    recovery, output = step_run.state.recovery, step_run.written.output
    recovery.has_acted_since_sent = False
    if keeps:
        await recovery.keep(step_run.scope, recovery.restore_point, is_at_sent=True)
    if output and output not in step_run.scope.values:
        message = f'{step_run.step} went through, but its output "{output}" was lost; let its "verify" give that name'
        raise FlowStopped("failed", Failure(reason="unexpected", message=message), is_final=True)


async def _settle_by_verify(step_run: StepRun[AnyStep], logins: Logins, doubt: FlowStopped) -> None:
    """Finding the record confirms the step. Not finding it proves nothing, since the request may yet arrive."""
    assert step_run.intent is not None
    if not step_run.written.verify:
        raise doubt
    try:
        await _verify(step_run, logins)
    except FlowStopped as unseen:
        message = f"{doubt.failure.message}; its verify steps did not confirm it ({unseen})"
        raise FlowStopped("unknown", doubt.failure.model_copy(update={"message": message})) from None
    # The agent's own intents come after that of its `do` step.
    for intent in [each for each in step_run.state.record.in_doubt if each >= step_run.intent]:
        step_run.state.record.settle_intent(intent, "confirmed", by="verify")
    step_run.state.log.note(f"{step_run.step} was in doubt, and its verify steps confirmed it")


async def _verify(step_run: StepRun[AnyStep], logins: Logins) -> None:
    state, recovery = step_run.state, step_run.state.recovery
    scope = replace(step_run.scope.auxiliary("verify", step_run.scope.values.new_child()), deadline=state.deadline)
    steps_before, restore_point = state.log.page_steps, recovery.restore_point
    try:
        for retries_left in reversed(range(_MOST_VERIFY_TRIES)):
            try:
                await state.run_block(step_run.written.verify, scope.auxiliary("verify"))
                break
            except FlowStopped as stop:
                # These steps only look, and an error page or a login page says nothing about the record.
                is_unanswered = state.met_server_error and not stop.is_final
                if not (retries_left and (await logins.logged_in_again(stop, scope) or is_unanswered)):
                    raise
    finally:
        if state.log.page_steps != steps_before:
            recovery.leave(restore_point, getattr(step_run.step, "expect", None))
    step_run.scope.values.update(scope.values.maps[0])
    step_run.scope.cursor.innermost["verified"] = list(scope.values.maps[0])
