"""The steps under `finally`, which run however the others ended."""

import contextlib
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from surefoot.flows.checks.names import RUN
from surefoot.flows.language.flow_steps import ForEach, Load
from surefoot.flows.language.source import FlowError
from surefoot.flows.language.written_step import Block, WrittenStep
from surefoot.flows.running.loops import NOT_RUN, failure_of
from surefoot.flows.state.cursor import Cursor
from surefoot.flows.state.pass_state import PassState
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.signals import FlowStopped, doubt_about
from surefoot.session.options import Deadline
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.steps import Table


async def run_final_steps(state: PassState, scope: Scope, stop: FlowStopped | None, seconds: float | None) -> None:
    """`scope` is that of the flow, and `stop` says why its steps did not end ok. Only if they did can this raise."""
    state.recovery.is_finishing, state.recovery.must_pass_sent = True, False
    state.recovery.progress.sent_places = state.record.sent_places()
    state.deadline = state.executor.deadline = Deadline.after(seconds, '"finally"')
    with contextlib.suppress(Refusal):
        await state.executor.leave_field()
    status = "unknown" if state.recovery.doubts_before_finally() else stop.status if stop else "ok"
    ending = {"id": state.record.id, "status": status, "error": str(stop or "")}
    values = ChainMap(*scope.values.maps, _unreached(state, scope), {RUN: ending})
    inner = replace(scope, values=values, cursor=Cursor(), deadline=state.deadline, stage="finally")
    try:
        await state.run_block(scope.routine.final_steps, inner)
        if failure := await state.executor.finish():
            raise FlowStopped("failed", state.log.placed(failure))
        if failed := failure_of(state.recovery.progress.loops_in("finally")):
            raise failed
        if stop is None and state.record.in_doubt:
            raise doubt_about(next(iter(state.record.in_doubt.values())), state.record.id)
    except FlowStopped as own:
        if stop is None:
            raise
        state.log.note(f'"finally" did not end ok either: {own}')


def _unreached(state: PassState, scope: Scope) -> dict[str, Any]:
    """The lists of steps that never ran, so that a summary can still count."""
    lists: dict[str, Any] = {}
    for written in (step for stage in scope.routine.stages.values() for step in _outside_loops(stage.steps)):
        if written.output and written.output not in scope.values and written.kind in (ForEach, Load, Table):
            lists[written.output] = []
            with contextlib.suppress(FlowError):
                step = written.resolve(scope.values, state.record.secrets)
                if isinstance(step, ForEach) and isinstance(step.for_each, list):
                    lists[written.output] = [NOT_RUN] * len(step.for_each)
    return lists


def _outside_loops(block: Block) -> Iterator[WrittenStep]:
    for step in block:
        yield step
        for inner in () if step.kind is ForEach else step.blocks.values():
            yield from _outside_loops(inner)
