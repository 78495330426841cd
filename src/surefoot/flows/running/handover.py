"""Handing the browser to a person."""

import asyncio

from surefoot.flows.state.pass_state import PassState
from surefoot.session import between_steps
from surefoot.vocabulary.conditions import Condition

LOGIN_SECONDS = 600
_GRACE_SECONDS = 5


def is_present(state: PassState) -> bool:
    return state.run_state.watcher.shows_browser or state.plan.settings.headed or state.plan.settings.cdp is not None


async def ask(state: PassState, request: str, proof: Condition | None, seconds: float) -> bool:
    """Whether the proof came to hold in time; with none, whether they said that it is done."""
    request = state.record.secrets.mask(request)
    if state.run_state.watcher.shows_browser:
        # They are shown the time that is left.
        seconds = min(seconds, state.executor.deadline.left)
    state.recovery.hand_over()
    async with between_steps.handed_to_person(state.executor):
        if proof is None:
            return await state.run_state.watcher.confirmed(request, seconds)
        if state.run_state.watcher.shows_browser:
            return await _ask_remotely(state, request, proof, seconds)
        state.run_state.watcher.needs_person(request)
        return await between_steps.first_holding(state.executor, [proof], wait=seconds) is not None


async def _ask_remotely(state: PassState, request: str, proof: Condition, seconds: float) -> bool:
    """Only the proof counts, so a browser that is handed back too early stays with them."""
    handed_back = asyncio.create_task(state.run_state.watcher.lend_until_cancelled(request, seconds))
    proven = asyncio.create_task(between_steps.first_holding(state.executor, [proof], wait=seconds + _GRACE_SECONDS))
    try:
        done, _ = await asyncio.wait((handed_back, proven), return_when=asyncio.FIRST_COMPLETED)
        if proven in done and state.executor.deadline.has_passed and (proven.exception() or proven.result() is None):
            # Cancelling would withdraw the request. One that runs out stays open, so that the run can go on later.
            await handed_back
            return False
    finally:
        handed_back.cancel()
        proven.cancel()
        await asyncio.gather(handed_back, proven, return_exceptions=True)
    if proven in done:
        return proven.result() is not None
    return handed_back.result() and await between_steps.first_holding(state.executor, [proof], wait=None) is not None
