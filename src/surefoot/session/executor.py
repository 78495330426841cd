"""The one executor: locate, check, act, settle, read back, journal."""

import asyncio
import contextlib
import functools
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from playwright.async_api import Error

from surefoot.browser.chromium import BrowserUnavailable, Chromium
from surefoot.journal.record import AlreadySent, RunRecord
from surefoot.page.core.activity import Activity
from surefoot.page.core.clock import Clock
from surefoot.page.core.frame_context import Gone
from surefoot.page.core.vision_state import Eyes
from surefoot.page.core.window import Window
from surefoot.page.view.budget import DEFAULT_BUDGET, SMALLEST_BUDGET, fit
from surefoot.page.view.collect import Sight, see
from surefoot.page.wait.retry import NotYet, retry
from surefoot.session.attempt import Attempt
from surefoot.session.desk import Desk, EarlierFault
from surefoot.session.evidence import Evidence, Witness, masked
from surefoot.session.options import Deadline, Footing, Terms
from surefoot.session.reporting import StillInDoubt, footing_after, report
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.results import Failure, StepResult, View
from surefoot.vocabulary.settings import Settings
from surefoot.vocabulary.steps import Step
from surefoot.vocabulary.targets import Target

if TYPE_CHECKING:
    from surefoot.session.capture.recorder import Capturer

_NO_TERMS = Terms()
_OF_A_STEP = "activity acted_in before_input clock found inputs_sent may_repeat since typing_hosts while_waiting"
_Hook = Callable[[], Awaitable[None]]


class Executor:
    def __init__(self, settings: Settings, record: RunRecord, *, folder: Path) -> None:
        self.interrupted: StepResult | None = None
        """The result of a step whose task was cancelled."""
        self.refusal: Refusal | None = None
        """Why the last step did not end ok. Unlike its result, it is not masked."""
        self.stage: str | None = None
        """The name that the results of later steps carry."""
        self.deadline = Deadline()
        self.footing = Footing()
        self.earlier = Activity()
        """What the browser did during the last step."""
        self.eyes = Eyes(record.secrets, lambda: record.folder)
        self._settings, self._record, self._folder = settings, record, folder
        self._browser: Chromium | None = None
        self._owns_browser = True
        self._started: Desk | None = None
        self._capturer: Capturer | None = None
        self._last_number = 0
        self._witness = Witness(record)
        self._in_doubt: dict[str, tuple[int, int | None]] = {}

    @property
    def _desk(self) -> Desk:
        if self._started is None:
            raise Invalid("the session is not open")
        return self._started

    async def start(self, browser: Chromium | None = None, window: Window | None = None) -> None:
        """In a browser of its own, unless it is lent one, perhaps with a fresh window that is open already."""
        self._owns_browser = browser is None
        self._browser = browser or await Chromium.start(self._settings)
        try:
            if window is None:
                window = Window(await self._browser.new_context(self._settings), self._settings.allow)
                await window.open()
        except (Error, Gone, Refusal) as error:
            raise BrowserUnavailable(f"the browser started but opened no page: {error}") from error
        window.eyes = self.eyes
        self._started = Desk(window, self._record, self._folder)
        if self._settings.capture:
            from surefoot.session.capture.recorder import Capturer

            self._capturer = Capturer(self._started)
        self.deadline = Deadline.after(self._settings.time_limit, "the run")

    async def close(self) -> None:
        desk, self._started = self._started, None
        try:
            if desk:
                await desk.window.context.close(self._record.folder / "trace.zip" if self._settings.trace else None)
        finally:
            if self._browser and self._owns_browser:
                await self._browser.close()

    async def perform(
        self, step: Step, *, secret_hosts: tuple[str, ...] | None = None, terms: Terms = _NO_TERMS
    ) -> StepResult:
        """Never raises for a refusal, a crash or a hang. All in the result is masked but its output.

        `secret_hosts` are the only ones that may get the step's text or address, when that holds a secret.
        """
        desk, started = self._desk, time.monotonic()
        desk.number, desk.stage = self.next_number(), self.stage
        window, url = desk.window, desk.window.url
        window.activity, window.typing_hosts = Activity(), secret_hosts
        attempt = Attempt(desk, step, self.earlier, terms)
        try:
            if self._capturer:
                await self._capturer.before(step)
            refusal = await self._refusal_of(step, attempt, terms)
            if self._capturer:
                await self._capturer.after(step, refusal)
            evidence = await self._witness.gather(desk, is_kept=refusal is not None or self._settings.snapshots)
            if refusal is None and (refusal := attempt.review(evidence)):
                evidence = replace(await self._witness.gather(desk, is_kept=True), change=evidence.change)
        except asyncio.CancelledError:
            self.interrupted = report(
                desk, step, attempt, Refusal("interrupted", "the run was interrupted"), "", started
            )
            self._record.add_step(step, self.interrupted)
            raise
        if attempt.is_in_doubt:
            self._in_doubt[str(step)] = (desk.number, attempt.intent)
        result = report(desk, step, attempt, refusal, evidence.change, started)
        kept = result.model_copy(update={"step": attempt.caption()}) if terms.caption else result
        self._record.add_step(step, kept, view=evidence.view, screenshot=evidence.picture)
        self.footing, self.refusal = footing_after(window, attempt, url), refusal
        self.earlier, window.activity = window.activity, Activity()
        return result

    @property
    def is_past_input(self) -> bool:
        """Whether the step that is waiting has acted."""
        return self._desk.window.inputs_sent > 0

    def next_number(self) -> int:
        """Also for a flow's steps that do not touch the page, which are numbered among the others."""
        self._last_number = max(self._last_number, self._record.last_step) + 1
        return self._last_number

    async def _refusal_of(self, step: Step, attempt: Attempt, terms: Terms) -> Refusal | None:
        number, intent = self._in_doubt.get(str(step), (0, None))
        if intent in self._record.in_doubt:
            return StillInDoubt("blocked", f"{step} was already sent as step {number}, which is in doubt")
        window = self._desk.window
        idle = window.while_waiting
        try:
            async with self.inspecting(step.timeout):
                if terms.while_waiting:
                    window.while_waiting = functools.partial(self._make_room_for, terms.while_waiting, idle)
                if terms.before_confirming:
                    attempt.before_confirming = functools.partial(self._make_room_for, terms.before_confirming, idle)
                await attempt.run()
        except Refusal as refusal:
            return refusal
        except AlreadySent as earlier:
            return (StillInDoubt if earlier.status == "unknown" else Refusal)("blocked", earlier.failure.message)
        except (Invalid, OSError) as error:
            return Refusal("invalid", str(error))
        finally:
            window.while_waiting = idle
            await attempt.end()
        return None

    async def _make_room_for(self, work: _Hook, idle: _Hook) -> None:
        """Lets other steps run in the middle of a waiting one, which then finds the window as it left it."""
        desk, window = self._desk, self._desk.window
        number, latest, kept = (
            desk.number,
            self._last_number,
            {name: getattr(window, name) for name in _OF_A_STEP.split()},
        )
        window.while_waiting = idle
        try:
            with window.clock.paused():
                await work()
        finally:
            desk.number = number
            for name, value in kept.items():
                setattr(window, name, value)
        if self._last_number != latest:
            window.clock.restart()

    async def leave_field(self) -> None:
        """Reads the field that was filled last back, as a step that only looks would. Raises `Refusal`."""
        if self._desk.entry:
            async with self.inspecting():
                await self._desk.make_way_for(Step())

    async def evidence(self, number: int) -> Evidence:
        """The view and a screenshot, for a failure that is not a step's."""
        self._desk.number = number
        return await self._witness.gather(self._desk, is_kept=True)

    async def finish(self) -> Failure | None:
        """Leaves the field that was filled last, and reads it back."""
        if self._desk.entry is None:
            return None
        try:
            async with self.inspecting():
                await self._desk.leave_field()
        except Refusal as refusal:
            number = refusal.number if isinstance(refusal, EarlierFault) else self._desk.number
            return self._record.secrets.mask(Failure(reason=refusal.reason, message=refusal.message, step=number))
        return None

    async def look(
        self,
        *,
        budget: int | None = DEFAULT_BUDGET,
        within: Target | None = None,
        page: int = 1,
        query: str | None = None,
    ) -> View:
        if page < 1 or (budget is not None and budget < SMALLEST_BUDGET):
            raise Invalid(f"the page counts from 1, and the budget is at least {SMALLEST_BUDGET} tokens")
        window = self._desk.window
        most = None if budget is None or query else max(DEFAULT_BUDGET, page * budget)

        async def glance() -> Sight:
            try:
                return await see(window, most_per_list=most, within=within)
            except NotYet as absent:
                raise await absent.final() from None

        async with self.inspecting():
            sight = masked(await retry(window, glance), self._record.secrets)
        if within is None and most == DEFAULT_BUDGET:
            self._witness.last_sight = sight
        return fit(sight, budget, page, query)

    @contextlib.asynccontextmanager
    async def inspecting(self, timeout: float | None = None) -> AsyncIterator[Window]:
        """For this layer's work on the page. Turns a hang, a crash and the end of the time into refusals."""
        window = self._desk.window
        clock = window.clock = Clock(timeout or self._settings.timeout, self.deadline.ends)
        try:
            async with asyncio.timeout(None) as watchdog:
                if clock.run_is_over:
                    raise TimeoutError
                clock.watch(watchdog)
                yield window
        except (TimeoutError, Gone, Error) as trouble:
            clock.watch(None)
            raise self._diagnosis(window, trouble) from trouble
        finally:
            clock.watch(None)

    def _diagnosis(self, window: Window, trouble: Exception) -> Refusal:
        if self._browser and not self._browser.connected:
            window.is_dead = True
        try:
            tab = window.tab
        except Refusal as refusal:
            return refusal
        if not isinstance(trouble, TimeoutError):
            cause = str(trouble).splitlines()[0] if str(trouble) else "no cause was given"
            return Refusal("unexpected", f"the page changed in the middle of the step ({cause})")
        if window.clock.run_is_over:
            return Refusal("timeout", self.deadline.message)
        loading = [each for each in window.activity.exchanges.values() if each.is_open and each.is_for_top]
        tab.is_hung = not loading
        subject = f"{loading[-1].request.url} did not load" if loading else "the page did not answer"
        return Refusal("timeout", f"{subject} within {window.clock.timeout:g} s")
