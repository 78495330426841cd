"""Takes a step that only a flow has, and journals it among the others."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from surefoot.flows import flow_steps
from surefoot.flows.running import data_steps, model_steps, person, steering
from surefoot.flows.running.scene import Scene, Turn
from surefoot.flows.source import FlowError
from surefoot.flows.written_step import WrittenStep
from surefoot.journal.record import AlreadySent
from surefoot.session.desk import EarlierFault
from surefoot.session.evidence import Evidence
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.results import Failure, StepResult

if TYPE_CHECKING:
    from surefoot.flows.running.walk import Walk

HANDLERS: dict[type, Callable[[Turn[Any]], Awaitable[Any]]] = {
    flow_steps.Goto: steering.nothing,
    flow_steps.Run: steering.nothing,
    flow_steps.Branch: steering.branch,
    flow_steps.ForEach: steering.for_each,
    flow_steps.Set: steering.set_values,
    flow_steps.Assert: steering.assert_true,
    flow_steps.Fail: steering.fail,
    flow_steps.Load: data_steps.load,
    flow_steps.Save: data_steps.save,
    flow_steps.Notify: data_steps.notify,
    flow_steps.Call: data_steps.call,
    flow_steps.Decide: model_steps.decide,
    flow_steps.Extract: model_steps.extract,
    flow_steps.Do: model_steps.do,
    flow_steps.Human: person.human,
}
_USE_PAGE = (flow_steps.Branch, flow_steps.Decide, flow_steps.Extract, flow_steps.Do, flow_steps.Human)
# A page step has a watchdog of its own, and needs a moment to be journalled.
_GRACE_SECONDS = 5


async def perform(turn: Turn[Any]) -> StepResult:
    walk, scene, started = turn.walk, turn.scene, time.monotonic()
    record, doubts_before = walk.record, set(walk.record.in_doubt)
    walk.start_step(scene, str(turn.step))
    turn.number = walk.executor.next_number()
    output, refusal, status = None, None, "failed"
    try:
        output = await _in_time(turn)
    except Refusal as error:
        refusal = error
    except AlreadySent as earlier:
        refusal, status = Refusal("blocked", earlier.failure.message), earlier.status
    except Invalid as error:
        refusal = Refusal("invalid", error.problem if isinstance(error, FlowError) else str(error))
    except asyncio.CancelledError:
        failure = Failure(reason="interrupted", message="the run was interrupted", step=turn.number)
        record.add_step(_arguments(turn.written), _result(turn, started, status="failed", error=failure))
        raise
    if refusal is None:
        result = _result(turn, started, status="ok", output=output)
        record.add_step(_arguments(turn.written), result)
    else:
        message, number = refusal.message, refusal.number if isinstance(refusal, EarlierFault) else turn.number
        if set(record.in_doubt) - doubts_before:
            status, message = "unknown", f"{turn.step} was sent, and nothing confirms or denies it: {message}"
        failure = Failure(reason=refusal.reason, message=message, step=number, candidates=refusal.candidates)
        result = _result(turn, started, status=status, error=failure)
        seen = await walk.executor.evidence(turn.number) if isinstance(turn.step, _USE_PAGE) else Evidence()
        record.add_step(_arguments(turn.written), result, view=seen.view, screenshot=seen.picture)
    walk.end_step(result, is_on_page=False)
    return result


def skip(walk: "Walk", scene: Scene, written: WrittenStep, why: str) -> None:
    """It takes a number all the same, so that those of a plain list of steps stay their places in it."""
    subject = written.own.data[written.kind.verb]
    step = f"skip {written.kind.verb}" + (
        f" {subject}" if isinstance(subject, str) and written.kind.verb not in ("type", "notify") else ""
    )
    result = StepResult(status="ok", number=walk.executor.next_number(), step=step, stage=scene.stage, view=why)
    walk.record.add_step(_arguments(written), result)
    walk.end_step(result, is_on_page=False)


async def _in_time(turn: Turn[Any]) -> Any:
    deadline = turn.scene.deadline
    try:
        if deadline.has_passed:
            raise TimeoutError
        grace = _GRACE_SECONDS * isinstance(turn.step, _USE_PAGE)
        async with asyncio.timeout(min(deadline.left + grace, 10**9)):
            return await HANDLERS[type(turn.step)](turn)
    except TimeoutError:
        raise Refusal("timeout", deadline.message) from None


def _arguments(written: WrittenStep) -> dict[str, Any]:
    """As written, since the values may be whole tables. An address to notify holds credentials."""
    return written.own.data | ({"notify": "***"} if written.kind is flow_steps.Notify else {})


def _result(turn: Turn[Any], started: float, **ending: Any) -> StepResult:
    return StepResult(
        number=turn.number,
        step=str(turn.step),
        stage=turn.scene.stage,
        url=turn.walk.executor.footing.url,
        notes=tuple(turn.notes),
        seconds=round(time.monotonic() - started, 4),
        **ending,
    )
