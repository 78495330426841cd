"""Handing the browser to a person."""

import asyncio
from typing import TYPE_CHECKING

from surefoot.flows.language.flow_steps import Human
from surefoot.flows.running.scope import StepRun
from surefoot.session import between_steps
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal

if TYPE_CHECKING:
    from surefoot.flows.running.interpreter import Interpreter

PATIENCE = 600
_GRACE_SECONDS = 5


def is_there(interpreter: "Interpreter") -> bool:
    return (
        interpreter.watcher.shows_browser
        or interpreter.plan.settings.headed
        or interpreter.plan.settings.cdp is not None
    )


async def does(interpreter: "Interpreter", request: str, proof: Condition | None, seconds: float) -> bool:
    """Whether the proof came to hold in time; with none, whether they said that it is done."""
    request = interpreter.record.secrets.mask(request)
    interpreter.recovery.hand_over()
    async with between_steps.handed_to_person(interpreter.executor):
        if proof is None:
            return await interpreter.watcher.confirmed(request, seconds)
        if interpreter.watcher.shows_browser:
            return await _does_from_afar(interpreter, request, proof, seconds)
        interpreter.watcher.needs_person(request)
        return await between_steps.first_holding(interpreter.executor, [proof], wait=seconds) is not None


async def _does_from_afar(interpreter: "Interpreter", request: str, proof: Condition, seconds: float) -> bool:
    """They can hand the browser back, but only the proof counts."""
    handed_back = asyncio.create_task(interpreter.watcher.confirmed(request, seconds))
    proven = asyncio.create_task(
        between_steps.first_holding(interpreter.executor, [proof], wait=seconds + _GRACE_SECONDS)
    )
    try:
        done, _ = await asyncio.wait((handed_back, proven), return_when=asyncio.FIRST_COMPLETED)
    finally:
        handed_back.cancel()
        proven.cancel()
        await asyncio.gather(handed_back, proven, return_exceptions=True)
    if proven in done:
        return proven.result() is not None
    return (
        handed_back.result() and await between_steps.first_holding(interpreter.executor, [proof], wait=None) is not None
    )


async def human(step_run: StepRun[Human]) -> None:
    interpreter, step = step_run.interpreter, step_run.step
    await interpreter.pages.look_ahead(step_run.scope)
    if step.expect and await between_steps.first_holding(interpreter.executor, [step.expect]) is not None:
        step_run.notes.append("no person was needed, since what it expects already holds")
    elif not is_there(interpreter):
        run = interpreter.record.id.partition(".")[0]
        raise Refusal("needs_person", f"{step.human} (`surefoot resume {run}` opens a browser for it)")
    elif not await does(interpreter, step.human, step.expect, step.timeout):
        why = f"it was not done within {step.timeout:g} s" if step.expect else "nobody confirmed it at a terminal"
        why = "it has not been done yet" if interpreter.watcher.shows_browser else why
        raise Refusal("needs_person", f"{step.human} ({why})")
