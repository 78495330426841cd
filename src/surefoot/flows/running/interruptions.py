"""Getting rid of what a flow or site has declared may come at any time."""

from collections import ChainMap
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from surefoot.flows.language.routines import Interruption
from surefoot.flows.running.scope import Scope
from surefoot.flows.running.signals import Stop
from surefoot.session import between_steps
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal

if TYPE_CHECKING:
    from surefoot.flows.running.interpreter import Interpreter

_MOST_IN_A_ROW = 3


def at_hand(interpreter: "Interpreter", scope: Scope) -> list[tuple[Interruption, dict[str, Any]]]:
    if scope.purpose == "interruption":
        return []
    site = scope.routine.home_site or interpreter.recovery.restore_point.site
    of_site = interpreter.plan.flow.sites[site].interruptions if site else ()
    return [*scope.interruptions, *((each, interpreter.plan.given_values(site=site)) for each in of_site)]


def conditions(interpreter: "Interpreter", scope: Scope) -> list[Condition]:
    return [each.test.condition(values, interpreter.record.secrets) for each, values in at_hand(interpreter, scope)]


async def clear(interpreter: "Interpreter", scope: Scope, *, is_work_handed_in: bool = False) -> bool:
    """Whether there was one. Raises `Stop` or `Refusal`."""
    loads, is_work_at_stake = (
        interpreter.pages.loads,
        interpreter.recovery.restore_point.holds_work and not is_work_handed_in,
    )
    signs, handled = conditions(interpreter, scope), list[int]()
    while signs and (index := await between_steps.first_holding(interpreter.executor, signs)) is not None:
        interruption, values = at_hand(interpreter, scope)[index]
        if handled.count(index) == _MOST_IN_A_ROW:
            place = (
                f"{interruption.test.document.source.file}:{interruption.test.document.line(interruption.test.place)}"
            )
            raise Refusal("unexpected", f"the interruption at {place} is still there after its steps")
        handled.append(index)
        aside = replace(scope.aside("interruption", ChainMap({}, values)), timeout=None)
        try:
            await interpreter.block(interruption.steps, aside)
        except Stop as stop:
            # It may have gone by itself, between being seen and being clicked.
            if stop.is_final or await between_steps.first_holding(interpreter.executor, [signs[index]]) is not None:
                raise
    if interpreter.pages.loads != loads and is_work_at_stake and scope.purpose == "flow":
        interpreter.recovery.hand_over()
        raise Refusal(
            "unexpected", "an interruption loaded another page, and what the steps had done in this one is lost"
        )
    return bool(handled)


async def clear_in_step(interpreter: "Interpreter", scope: Scope, *, has_acted: bool) -> None:
    """While a step waits. Only a refusal may end that step, so that it is journalled and its intent settled."""
    try:
        await clear(interpreter, scope, is_work_handed_in=has_acted)
    except Stop as stop:
        raise Refusal(stop.failure.reason, f"an interruption came, and its steps failed: {stop}") from None
