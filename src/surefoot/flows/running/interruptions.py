"""Getting rid of what a flow or site has declared may come at any time."""

from collections import ChainMap
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from surefoot.flows.routines import Interruption
from surefoot.flows.running.scene import Scene
from surefoot.flows.running.signals import Stop
from surefoot.session import between
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal

if TYPE_CHECKING:
    from surefoot.flows.running.walk import Walk

_MOST_IN_A_ROW = 3


def at_hand(walk: "Walk", scene: Scene) -> list[tuple[Interruption, dict[str, Any]]]:
    if scene.purpose == "interruption":
        return []
    site = scene.routine.home_site or walk.way.bearings.site
    of_site = walk.plan.flow.sites[site].interruptions if site else ()
    return [*scene.interruptions, *((each, walk.plan.given_values(site=site)) for each in of_site)]


def conditions(walk: "Walk", scene: Scene) -> list[Condition]:
    return [each.test.condition(values, walk.record.secrets) for each, values in at_hand(walk, scene)]


async def clear(walk: "Walk", scene: Scene, *, is_work_handed_in: bool = False) -> bool:
    """Whether there was one. Raises `Stop` or `Refusal`."""
    loads, is_work_at_stake = walk.pages.loads, walk.way.bearings.holds_work and not is_work_handed_in
    signs, handled = conditions(walk, scene), list[int]()
    while signs and (index := await between.first_holding(walk.executor, signs)) is not None:
        interruption, values = at_hand(walk, scene)[index]
        if handled.count(index) == _MOST_IN_A_ROW:
            place = (
                f"{interruption.test.document.source.file}:{interruption.test.document.line(interruption.test.place)}"
            )
            raise Refusal("unexpected", f"the interruption at {place} is still there after its steps")
        handled.append(index)
        aside = replace(scene.aside("interruption", ChainMap({}, values)), timeout=None)
        try:
            await walk.block(interruption.steps, aside)
        except Stop as stop:
            # It may have gone by itself, between being seen and being clicked.
            if stop.is_final or await between.first_holding(walk.executor, [signs[index]]) is not None:
                raise
    if walk.pages.loads != loads and is_work_at_stake and scene.purpose == "flow":
        walk.way.hand_over()
        raise Refusal(
            "unexpected", "an interruption loaded another page, and what the steps had done in this one is lost"
        )
    return bool(handled)


async def clear_in_step(walk: "Walk", scene: Scene) -> None:
    """While a step waits. Only a refusal may end that step, so that it is journalled and its intent settled."""
    try:
        await clear(walk, scene, is_work_handed_in=walk.executor.is_past_input)
    except Stop as stop:
        raise Refusal(stop.failure.reason, f"an interruption came, and its steps failed: {stop}") from None
