"""Irreversible steps in a flow: the claim that goes with the intent, `verify`, and going on without resending."""

import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import replace

from surefoot.flows.flow_steps import AnyStep, Do, FlowStep
from surefoot.flows.running.checkpoints import Checkpoint
from surefoot.flows.running.scene import Turn
from surefoot.flows.running.signals import Stop, doubt_about
from surefoot.flows.written_step import steps_in
from surefoot.journal.claims import Claim, OnceKey, digest
from surefoot.vocabulary.results import Failure, StepResult

_MOST_VERIFY_TRIES = 3


async def send(turn: Turn[AnyStep], act: Callable[[], Awaitable[StepResult]]) -> None:
    """Raises `Stop` unless the step is known to have gone through."""
    walk, scene, way = turn.walk, turn.scene, turn.walk.way
    # The checkpoint is written with the intent, so no later try can come to the step again from an earlier one.
    bearings = way.bearings.worked_on() if isinstance(turn.step, Do) else way.bearings
    bearings = bearings if isinstance(turn.step, FlowStep) else replace(bearings, is_exact=False, has_left=True)
    checkpoint = Checkpoint(scene.cursor.snapshot(), bearings, is_at_sent=True)
    turn.claim = replace(_claim(turn), checkpoint=await way.stored(checkpoint))
    try:
        result = await act()
    except Stop as stop:
        if turn.intent is None or not walk.record.count_sent(turn.claim.mark):
            raise
        way.checkpoint, stop.is_final = checkpoint, stop.is_final or turn.intent in walk.record.in_doubt
        raise
    if turn.intent in walk.record.in_doubt:
        assert result.error
        way.bearings = bearings
        await _settle_by_verify(turn, walk.stop_for(result))
    elif result.error:
        failed = walk.stop_for(result)
        failed.is_final |= turn.intent is not None and walk.record.count_sent(turn.claim.mark) > 0
        raise failed
    else:
        walk.keep_output(turn, result.output)
    await _pass(turn, keeps=True)


async def go_on_after(turn: Turn[AnyStep]) -> None:
    """For the step that the checkpoint stands at, which was sent."""
    walk, way = turn.walk, turn.walk.way
    way.must_pass_sent, turn.intent = False, way.checkpoint.intent
    way.proof = getattr(turn.step, "expect", None)
    reads = any(step.outputs for step in steps_in(turn.written.verify))
    if turn.intent in walk.record.in_doubt:
        await _settle_by_verify(turn, doubt_about(str(turn.step), walk.record.id))
    elif reads and not (way.checkpoint.bearings.is_exact or turn.scene.cursor.innermost["verified"]):
        with contextlib.suppress(Stop):  # the steps that follow may still find what they need
            await _verify(turn)
    walk.note(f"{turn.step} was sent earlier, and is not sent again")
    await _pass(turn, keeps=way.checkpoint.intent is not None)


def _claim(turn: Turn[AnyStep]) -> Claim:
    walk, scene, secrets = turn.walk, turn.scene, turn.walk.record.secrets
    key = turn.written.once_key(scene.values, secrets)
    place = digest(scene.routine.name, turn.written.place)
    what = secrets.mask([scene.subjects, str(turn.step), getattr(turn.step, "arguments", None)])
    mark = digest(scene.callers, place, what, key)
    if key:
        return Claim(place, mark, OnceKey(walk.plan.flow.name, key))
    return Claim(place, mark, revisit_began=scene.cursor.revisit_began, fell_back_at=walk.way.fell_back_at)


async def _pass(turn: Turn[AnyStep], *, keeps: bool) -> None:
    way, output = turn.walk.way, turn.written.output
    way.has_acted_since_sent = False
    if keeps:
        await way.keep(turn.scene, way.bearings, is_at_sent=True)
    if output and output not in turn.scene.values:
        message = f'{turn.step} went through, but its output "{output}" was lost; let its "verify" give that name'
        raise Stop("failed", Failure(reason="unexpected", message=message), is_final=True)


async def _settle_by_verify(turn: Turn[AnyStep], doubt: Stop) -> None:
    """Finding the record confirms the step. Not finding it proves nothing, since the request may yet arrive."""
    assert turn.intent is not None
    if not turn.written.verify:
        raise doubt
    try:
        await _verify(turn)
    except Stop as unseen:
        message = f"{doubt.failure.message}; its verify steps did not confirm it ({unseen})"
        raise Stop("unknown", doubt.failure.model_copy(update={"message": message})) from None
    # The agent's own intents come after that of its `do` step.
    for intent in [each for each in turn.walk.record.in_doubt if each >= turn.intent]:
        turn.walk.record.settle_intent(intent, "confirmed", by="verify")
    turn.walk.note(f"{turn.step} was in doubt, and its verify steps confirmed it")


async def _verify(turn: Turn[AnyStep]) -> None:
    walk, way = turn.walk, turn.walk.way
    scene = replace(turn.scene.aside("verify", turn.scene.values.new_child()), deadline=walk.deadline)
    steps_before, bearings = walk.page_steps, way.bearings
    try:
        for retries_left in reversed(range(_MOST_VERIFY_TRIES)):
            try:
                await walk.block(turn.written.verify, scene.aside("verify"))
                break
            except Stop as stop:
                # These steps only look, and an error page or a login page says nothing about the record.
                is_unanswered = walk.met_server_error and not stop.is_final
                if not (retries_left and (await walk.stages.logged_in_again(stop, scene) or is_unanswered)):
                    raise
    finally:
        if walk.page_steps != steps_before:
            way.leave(bearings, getattr(turn.step, "expect", None))
    turn.scene.values.update(scene.values.maps[0])
    turn.scene.cursor.innermost["verified"] = list(scene.values.maps[0])
