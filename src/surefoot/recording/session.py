"""One recording, from starting the browser to the saved flow."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from surefoot.authoring.saving import Saved
from surefoot.browser.chromium import Chromium
from surefoot.flows.blocking import handling_signals
from surefoot.recording.output import Draft, keep
from surefoot.recording.recorder import Recorder
from surefoot.recording.secrets import RecordedSecrets
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.settings import Settings

_DRAFT_SECONDS = 1


async def record(
    url: str, path: Path, inputs: Mapping[str, str], settings: Settings, on_ready: Callable[[], None]
) -> Saved:
    """Lasts until the person finishes, closes the window or presses Ctrl-C. Raises `Refusal` or `Invalid`."""
    folder, loop = settings.home / "recordings", asyncio.get_running_loop()
    browser = await Chromium.start(settings)
    try:
        recorder = Recorder(await browser.new_context(settings), folder, inputs.values())
        await recorder.begin(url)
        with handling_signals(lambda *_: _stop(loop, recorder)):
            on_ready()
            draft = Draft(recorder.timeline, path, inputs)
            await _keep_drafting(recorder, draft)
            with contextlib.suppress(Refusal):
                await recorder.end()
            saved = keep(recorder.timeline, path, inputs, folder, replace=draft.is_in_place)
    finally:
        await browser.close()
    moves = recorder.timeline.moves
    notes = [f"what you downloaded is at {file}" for move in moves for file in move.effects.downloads]
    notes += [f"a fault in Surefoot ({type(fault).__name__}) may have cost a step" for fault in recorder.faults[:1]]
    return replace(saved, notes=(*saved.notes, *RecordedSecrets(moves).secrets.mask(notes)))


async def _keep_drafting(recorder: Recorder, draft: Draft) -> None:
    drafted = 0.0
    while not recorder.is_finished.is_set():
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(recorder.is_finished.wait(), _DRAFT_SECONDS)
        moves = recorder.timeline.moves
        if moves and moves[-1].busy_until > drafted and not recorder.is_finished.is_set():
            drafted = time.monotonic()
            draft.update()


def _stop(loop: asyncio.AbstractEventLoop, recorder: Recorder) -> None:
    loop.call_soon_threadsafe(recorder.is_finished.set)
