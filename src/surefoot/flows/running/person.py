"""Handing the browser to a person."""

import asyncio
from typing import TYPE_CHECKING

from surefoot.flows.flow_steps import Human
from surefoot.flows.running.scene import Turn
from surefoot.session import between
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal

if TYPE_CHECKING:
    from surefoot.flows.running.walk import Walk

PATIENCE = 600
_GRACE_SECONDS = 5


def is_there(walk: "Walk") -> bool:
    return walk.watcher.shows_browser or walk.plan.settings.headed or walk.plan.settings.cdp is not None


async def does(walk: "Walk", request: str, proof: Condition | None, seconds: float) -> bool:
    """Whether the proof came to hold in time; with none, whether they said that it is done."""
    request = walk.record.secrets.mask(request)
    walk.way.hand_over()
    async with between.handed_to_person(walk.executor):
        if proof is None:
            return await walk.watcher.confirmed(request, seconds)
        if walk.watcher.shows_browser:
            return await _does_from_afar(walk, request, proof, seconds)
        walk.watcher.needs_person(request)
        return await between.first_holding(walk.executor, [proof], wait=seconds) is not None


async def _does_from_afar(walk: "Walk", request: str, proof: Condition, seconds: float) -> bool:
    """They can hand the browser back, but only the proof counts."""
    handed_back = asyncio.create_task(walk.watcher.confirmed(request, seconds))
    proven = asyncio.create_task(between.first_holding(walk.executor, [proof], wait=seconds + _GRACE_SECONDS))
    try:
        done, _ = await asyncio.wait((handed_back, proven), return_when=asyncio.FIRST_COMPLETED)
    finally:
        handed_back.cancel()
        proven.cancel()
        await asyncio.gather(handed_back, proven, return_exceptions=True)
    if proven in done:
        return proven.result() is not None
    return handed_back.result() and await between.first_holding(walk.executor, [proof], wait=None) is not None


async def human(turn: Turn[Human]) -> None:
    walk, step = turn.walk, turn.step
    await walk.pages.look_ahead(turn.scene)
    if step.expect and await between.first_holding(walk.executor, [step.expect]) is not None:
        turn.notes.append("no person was needed, since what it expects already holds")
    elif not is_there(walk):
        run = walk.record.id.partition(".")[0]
        raise Refusal("needs_person", f"{step.human} (`surefoot resume {run}` opens a browser for it)")
    elif not await does(walk, step.human, step.expect, step.timeout):
        why = f"it was not done within {step.timeout:g} s" if step.expect else "nobody confirmed it at a terminal"
        why = "it has not been done yet" if walk.watcher.shows_browser else why
        raise Refusal("needs_person", f"{step.human} ({why})")
