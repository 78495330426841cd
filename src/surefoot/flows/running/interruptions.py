"""Handles the interruptions that a flow or site declares, such as a cookie banner."""

from collections import ChainMap
from dataclasses import replace
from typing import Any

from surefoot.flows.language.written_step import Interruption
from surefoot.flows.state.pass_state import PassState
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.signals import FlowStopped
from surefoot.session import between_steps
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal

_MOST_IN_A_ROW = 3


def applicable(state: PassState, scope: Scope) -> list[tuple[Interruption, dict[str, Any]]]:
    if scope.purpose == "interruption":
        return []
    site = scope.routine.home_site or state.recovery.restore_point.site
    of_site = state.plan.flow.sites[site].interruptions if site else ()
    return [*scope.interruptions, *((each, state.plan.given_values(site=site)) for each in of_site)]


def conditions(state: PassState, scope: Scope) -> list[Condition]:
    return [each.test.condition(values, state.record.secrets) for each, values in applicable(state, scope)]


async def clear(state: PassState, scope: Scope, *, is_work_submitted: bool = False) -> bool:
    """Whether there was one. Raises `FlowStopped` or `Refusal`."""
    loads, has_unsaved_work = (
        state.page_loads,
        state.recovery.restore_point.has_unsaved_work and not is_work_submitted,
    )
    signs, handled = conditions(state, scope), list[int]()
    while signs and (index := await between_steps.first_holding(state.executor, signs)) is not None:
        interruption, values = applicable(state, scope)[index]
        if handled.count(index) == _MOST_IN_A_ROW:
            place = (
                f"{interruption.test.document.source.file}:{interruption.test.document.line(interruption.test.place)}"
            )
            raise Refusal("unexpected", f"the interruption at {place} is still there after its steps")
        handled.append(index)
        auxiliary = replace(scope.auxiliary("interruption", ChainMap({}, values)), timeout=None)
        try:
            await state.run_block(interruption.steps, auxiliary)
        except FlowStopped as stop:
            # It may have gone by itself, between being seen and being clicked.
            if stop.is_final or await between_steps.first_holding(state.executor, [signs[index]]) is not None:
                raise
    if state.page_loads != loads and has_unsaved_work and scope.purpose == "flow":
        state.recovery.hand_over()
        raise Refusal(
            "unexpected", "an interruption loaded another page, and what the steps had done in this one is lost"
        )
    return bool(handled)


async def clear_in_step(state: PassState, scope: Scope, *, has_acted: bool) -> None:
    """While a step waits. Only a refusal may end that step, so that it is journalled and its intent settled."""
    try:
        await clear(state, scope, is_work_submitted=has_acted)
    except FlowStopped as stop:
        raise Refusal(stop.failure.reason, f"an interruption came, and its steps failed: {stop}") from None
