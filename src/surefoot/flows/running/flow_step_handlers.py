"""Runs a step that only a flow has, and journals it among the others."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any

from surefoot.flows.language import flow_steps
from surefoot.flows.language.source import FlowError
from surefoot.flows.language.written_step import WrittenStep
from surefoot.flows.running import control_flow, data_steps, human_steps, model_steps
from surefoot.flows.running.page_steps import PageSteps
from surefoot.flows.state.pass_state import PassState, StepRun
from surefoot.flows.state.scope import Scope
from surefoot.journal.record import AlreadySent
from surefoot.session.views import KeptPage
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.results import Failure, StepResult

_HANDLERS: dict[type, Callable[[StepRun[Any]], Awaitable[Any]]] = {
    flow_steps.Goto: control_flow.nothing,
    flow_steps.Run: control_flow.nothing,
    flow_steps.ForEach: control_flow.for_each,
    flow_steps.Set: control_flow.set_values,
    flow_steps.Assert: control_flow.assert_true,
    flow_steps.Fail: control_flow.fail,
    flow_steps.Load: data_steps.load,
    flow_steps.Save: data_steps.save,
    flow_steps.Notify: data_steps.notify,
    flow_steps.MailCode: data_steps.mail_code,
    flow_steps.CallFunction: data_steps.call,
}
_PAGE_HANDLERS: dict[type, Callable[[StepRun[Any], PageSteps], Awaitable[Any]]] = {
    flow_steps.Branch: control_flow.branch,
    flow_steps.Decide: model_steps.decide,
    flow_steps.Extract: model_steps.extract,
    flow_steps.Do: model_steps.do,
    flow_steps.Human: human_steps.human,
}
# A page step has a watchdog of its own, and needs a moment to be journalled.
_GRACE_SECONDS = 5


async def perform(step_run: StepRun[Any], pages: PageSteps) -> StepResult:
    state, scope, started = step_run.state, step_run.scope, time.monotonic()
    record, doubts_before = state.record, set(state.record.in_doubt)
    state.log.start_step(scope, str(step_run.step))
    step_run.number = state.executor.next_number()
    output, refusal, status = None, None, "failed"
    try:
        output = await _in_time(step_run, pages)
    except Refusal as error:
        refusal = error
    except AlreadySent as earlier:
        refusal, status = Refusal("blocked", earlier.failure.message), earlier.status
    except Invalid as error:
        refusal = Refusal("invalid", error.problem if isinstance(error, FlowError) else str(error))
    except asyncio.CancelledError:
        failure = Failure(reason="interrupted", message="the run was interrupted", step=step_run.number)
        record.add_step(
            _arguments(step_run.written), _result(step_run, started, status="failed", error=failure), place=scope.place
        )
        raise
    if refusal is None:
        result = _result(step_run, started, status="ok", output=output)
        record.add_step(_arguments(step_run.written), result, place=scope.place)
    else:
        message, number = refusal.message, refusal.step or step_run.number
        if set(record.in_doubt) - doubts_before:
            status, message = "unknown", f"{step_run.step} was sent, and nothing confirms or denies it: {message}"
        failure = Failure(reason=refusal.reason, message=message, step=number, candidates=refusal.candidates)
        result = _result(step_run, started, status=status, error=failure)
        seen = await _page_at_failure(step_run)
        record.add_step(
            _arguments(step_run.written), result, view=seen.view, screenshot=seen.picture, place=scope.place
        )
    if type(step_run.step) in _PAGE_HANDLERS:
        state.log.unchanged_page = None
    state.log.end_step(result, is_on_page=False)
    return result


async def _page_at_failure(step_run: StepRun[Any]) -> KeptPage:
    state = step_run.state
    if type(step_run.step) in _PAGE_HANDLERS:
        return await state.executor.keep_page(step_run.number)
    if not (isinstance(step_run.step, flow_steps.Assert | flow_steps.Fail) and state.executor.last.seen.url):
        return KeptPage()
    # A loop may check thousands of rows while the page stays as it is.
    state.log.unchanged_page = state.log.unchanged_page or await state.executor.keep_page(step_run.number)
    return state.log.unchanged_page


def skip(state: PassState, scope: Scope, written: WrittenStep, why: str) -> None:
    """It takes a number all the same, so that those of a plain list of steps stay their places in it."""
    subject = written.own.data[written.kind.verb]
    step = f"skip {written.kind.verb}" + (
        f" {subject}" if isinstance(subject, str) and written.kind.verb not in ("type", "notify") else ""
    )
    result = StepResult(status="ok", number=state.executor.next_number(), step=step, stage=scope.stage, view=why)
    state.record.add_step(_arguments(written), result, place=scope.place)
    state.log.end_step(result, is_on_page=False)


async def _in_time(step_run: StepRun[Any], pages: PageSteps) -> Any:
    deadline = step_run.scope.deadline
    try:
        if deadline.has_passed:
            raise TimeoutError
        kind = type(step_run.step)
        grace = _GRACE_SECONDS * (kind in _PAGE_HANDLERS)
        async with asyncio.timeout(min(deadline.left + grace, 10**9)):
            return await (_HANDLERS[kind](step_run) if kind in _HANDLERS else _PAGE_HANDLERS[kind](step_run, pages))
    except TimeoutError:
        raise Refusal("timeout", deadline.message) from None


def _arguments(written: WrittenStep) -> dict[str, Any]:
    """As written, since the values may be whole tables. An address to notify holds credentials."""
    return written.own.data | {key: "***" for key in ("notify", "password") if key in written.own.data}


def _result(step_run: StepRun[Any], started: float, **ending: Any) -> StepResult:
    return StepResult(
        number=step_run.number,
        step=str(step_run.step),
        stage=step_run.scope.stage,
        url=step_run.state.executor.last.seen.url,
        notes=tuple(step_run.notes),
        seconds=round(time.monotonic() - started, 4),
        **ending,
    )
