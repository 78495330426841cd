"""Writes in a flow: the claim that goes with the intent, `verify`, and going on without resending."""

import contextlib
import itertools
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from surefoot.flows.language.flow_steps import AnyStep, Do, FlowStep
from surefoot.flows.language.written_step import steps_in
from surefoot.flows.running.execution import execute
from surefoot.flows.running.logins import Logins
from surefoot.flows.state import once_keys
from surefoot.flows.state.checkpoints import Checkpoint
from surefoot.flows.state.pass_state import StepRun
from surefoot.flows.state.signals import FlowStopped, doubt_about
from surefoot.journal.claims import Claim, KeyUsed
from surefoot.network.gate import Write
from surefoot.session import between_steps
from surefoot.text.digest import digest
from surefoot.text.secret_words import mentions_secret
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Failure, StepResult
from surefoot.vocabulary.steps import Open, Step

_LONGEST_ITEM = 500
_MOST_VERIFY_TRIES = 3


async def send(step_run: StepRun[AnyStep], logins: Logins, act: Callable[[], Awaitable[StepResult]]) -> None:
    """For any step that may turn out to be a write. Raises `FlowStopped` unless it ends ok."""
    state, scope, recovery = step_run.state, step_run.scope, step_run.state.recovery
    restore_point = recovery.restore_point.worked_on() if isinstance(step_run.step, Do) else recovery.restore_point
    if not isinstance(step_run.step, FlowStep):
        restore_point = replace(restore_point, is_exact=False, has_left=True)
    checkpoint = recovery.checkpoint

    async def claiming(write: Write | None) -> Claim:
        """The checkpoint is written with the intent, so no later try can come to the step again from an earlier one."""
        nonlocal checkpoint
        if write:
            await state.run_state.rate_limiter.wait(urlsplit(restore_point.origin).hostname or "", "send")
        if write or step_run.claim is None:
            checkpoint = Checkpoint(scope.cursor.snapshot(), restore_point, is_at_sent=True)
            stored = await (recovery.stored_while_held if write else recovery.stored)(checkpoint)
            step_run.claim = replace(_claim(step_run, write), checkpoint=stored)
        return step_run.claim

    def is_sent() -> bool:
        claim = step_run.claim
        return step_run.intent is not None and claim is not None and state.record.count_sent(claim.mark) > 0

    step_run.claiming = claiming
    if step_run.written.is_irreversible:
        await claiming(None)
    try:
        result = await act()
    except FlowStopped as stop:
        if is_sent():
            recovery.checkpoint, stop.is_final = checkpoint, stop.is_final or step_run.intent in state.record.in_doubt
        raise
    if step_run.intent in state.record.in_doubt:
        assert result.error
        recovery.restore_point = restore_point
        await _settle_by_verify(step_run, logins, state.log.stop_for(result))
    elif result.error:
        failed = state.log.stop_for(result)
        failed.is_final |= is_sent()
        # Only the flow's own `refused` says that trying the same again may help.
        failed.may_retry = not any(each.status for each in result.writes) or state.executor.last.seen.is_refused
        raise failed
    else:
        step_run.keep_output(result.output)
        if not (step_run.written.is_irreversible or is_sent()):
            return
        if step_run.written.verify:
            await _require_verified(step_run, logins)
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


async def was_sent_by_finally(step_run: StepRun[AnyStep], logins: Logins) -> bool:
    """For a step of `finally` that has sent before a resume. Under a new `once` key, it has something new to send."""
    state, scope = step_run.state, step_run.scope
    if scope.cursor.units:  # A pass of a loop is skipped whole, by its key.
        return False
    record, place = state.record, scope.cursor.innermost["step"]
    if scope.callers:  # The sub-flow may have sent for another call.
        return record.count_sent(_claim(step_run, None).mark) > 0
    if doubt := next((intent for intent, its_place in record.places_in_doubt().items() if its_place == place), None):
        step_run.intent = doubt
        await _settle_by_verify(step_run, logins, doubt_about(str(step_run.step), record.id))
        return True
    key = state.recovery.progress.sent_places[place] and step_run.written.once_key(scope.values, record.secrets)
    if not key:
        return True
    try:
        record.check_unclaimed(once_keys.once_key(state.plan, key, state.recovery.restore_point.url), place)
    except KeyUsed:
        return True
    return False


def _claim(step_run: StepRun[AnyStep], write: Write | None) -> Claim:
    """`write` is the request that showed an unmarked step to be one."""
    state, scope, secrets = step_run.state, step_run.scope, step_run.state.record.secrets
    key = step_run.written.once_key(scope.values, secrets)
    place = state.recovery.progress.ids.of(step_run.written, scope.routine)
    what = secrets.mask([scope.subjects, str(step_run.step), getattr(step_run.step, "arguments", None)])
    mark, item = digest(scope.callers, place, what, key), _described(secrets.mask(scope.item))
    if write:
        # A cycle may come to the step again for another record, which shows in the request. What may be only a read
        # is held to no more than its place in the run.
        is_sure = write.classification.kind == "write"
        sending = secrets.mask(list(write.request.identity)) if is_sure else scope.cursor.position()
        return Claim(place, digest(mark, sending), fell_back_at=state.recovery.fell_back_at, item=item)
    if key:
        return Claim(place, mark, once_keys.once_key(state.plan, key, state.recovery.restore_point.url))
    began = scope.cursor.revisit_began
    return Claim(place, mark, revisit_began=began, fell_back_at=state.recovery.fell_back_at, item=item)


def _described(item: object) -> str | None:
    """Without a group's rows, and without columns that are named like passwords."""
    if isinstance(item, dict):
        shown = {name: it for name, it in item.items() if not (isinstance(it, dict | list) or mentions_secret(name))}
        item = ", ".join(f"{name}: {it}" for name, it in shown.items())
    return None if item is None else str(item)[:_LONGEST_ITEM]


async def _pass(step_run: StepRun[AnyStep], *, keeps: bool) -> None:
    recovery, output = step_run.state.recovery, step_run.written.output
    recovery.has_acted_since_sent = False
    if keeps:
        await recovery.keep(step_run.scope, recovery.restore_point, is_at_sent=True)
    if output and output not in step_run.scope.values:
        message = f'{step_run.step} went through, but its output "{output}" was lost; let its "verify" give that name'
        raise FlowStopped("failed", Failure(reason="unexpected", message=message), is_final=True)


async def _require_verified(step_run: StepRun[AnyStep], logins: Logins) -> None:
    """For a step that the site has confirmed, which is not yet to say that it has stored the right thing."""
    try:
        step_run.scope.values.update(await _run_verify(step_run, logins))
    except FlowStopped as unseen:
        message = f"{step_run.step} went through, but its verify steps did not pass: {unseen}"
        raise FlowStopped(
            unseen.status, unseen.failure.model_copy(update={"message": message}), is_final=True
        ) from None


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
    # The agent's own intents come right after that of its `do` step. Those of other steps and passes stay in doubt.
    places = step_run.state.record.places_in_doubt()
    later = (each for each in places if each > step_run.intent)
    for intent in (step_run.intent, *itertools.takewhile(lambda each: places[each] is None, later)):
        step_run.state.record.settle_intent(intent, "confirmed", by="verify")
    step_run.state.log.note(f"{step_run.step} was in doubt, and its verify steps confirmed it")


async def _verify(step_run: StepRun[AnyStep], logins: Logins) -> None:
    """For a step whose own page is lost, so that what `verify` reads stands in for the reads that follow."""
    recovery = step_run.state.recovery
    outputs = await _run_verify(step_run, logins)
    recovery.leave(recovery.restore_point, getattr(step_run.step, "expect", None))
    step_run.scope.values.update(outputs)
    step_run.scope.cursor.innermost["verified"] = list(outputs)


async def _run_verify(step_run: StepRun[AnyStep], logins: Logins) -> dict[str, Any]:
    """In another tab, since this one may show what the page only believes. Gives the outputs."""
    state, recovery, steps = step_run.state, step_run.state.recovery, step_run.written.verify
    scope = replace(step_run.scope.auxiliary("verify", step_run.scope.values.new_child()), deadline=state.deadline)
    restore_point, on_page = recovery.restore_point, [step for step in steps_in(steps) if issubclass(step.kind, Step)]
    start = restore_point.address if on_page and on_page[0].kind is not Open else None
    state.executor.deadline = state.deadline
    try:
        async with between_steps.in_another_tab(state.executor):
            for retries_left in reversed(range(_MOST_VERIFY_TRIES)):
                try:
                    if start:
                        state.log.raise_unless_ok(await execute(state, Open(open=start), scope))
                    await state.run_block(steps, scope.auxiliary("verify"))
                    break
                except FlowStopped as stop:
                    # These steps only look, and an error page or a login page says nothing about the record.
                    is_unanswered = state.met_server_error and not stop.is_final
                    if not (retries_left and (await logins.logged_in_again(stop, scope) or is_unanswered)):
                        raise
    except Refusal as refusal:
        raise FlowStopped("failed", Failure(reason=refusal.reason, message=refusal.message)) from None
    finally:
        recovery.restore_point = restore_point
    return dict(scope.values.maps[0])
