"""The one executor: locate, check, act, settle, observe, judge, journal."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from playwright.async_api import Error

from surefoot.browser.chromium import Chromium
from surefoot.journal.record import RunRecord
from surefoot.outcome.judge import Outcome, judge
from surefoot.page.core.activity import Activity
from surefoot.page.core.clock import Clock
from surefoot.page.core.frame_context import Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.core.vision_state import VisionState
from surefoot.page.core.window import Window
from surefoot.page.view.budget import DEFAULT_BUDGET
from surefoot.session.attempt import Attempt
from surefoot.session.context import SessionState
from surefoot.session.listeners import OutcomeListener
from surefoot.session.options import Deadline, PerformOptions
from surefoot.session.results import result_of
from surefoot.session.views import KeptPage, Views
from surefoot.session.writes.dry_run import DryRun
from surefoot.vocabulary.errors import Invalid, Refusal, Rehearsed, StillInDoubt
from surefoot.vocabulary.observation import Observation
from surefoot.vocabulary.results import Failure, SentRequest, StepResult, View
from surefoot.vocabulary.settings import Settings
from surefoot.vocabulary.steps import Action, Step
from surefoot.vocabulary.targets import Target
from surefoot.vocabulary.view_lines import ViewData

if TYPE_CHECKING:
    from surefoot.session.capture.recorder import Capturer

_NO_OPTIONS = PerformOptions()


@dataclass(frozen=True)
class FinishedAttempt:
    """What a caller may know of a step beyond its result. It is not masked."""

    seen: Observation = field(default_factory=Observation)
    refusal: Refusal | None = None
    intent: int | None = None
    activity: Activity = field(default_factory=Activity)


class Executor:
    def __init__(self, settings: Settings, record: RunRecord, *, folder: Path) -> None:
        self.settings, self.record = settings, record
        self.last = FinishedAttempt()
        self.interrupted: StepResult | None = None
        """The result of a step whose task was cancelled."""
        self.deadline = Deadline()
        self.vision = VisionState(record.secrets, lambda: record.folder)
        self._folder = folder
        self._browser: Chromium | None = None
        self._owns_browser = True
        self._started: SessionState | None = None
        self._capturer: Capturer | None = None
        self._dry_run = DryRun(record.secrets) if settings.dry_run else None
        self._last_number = 0
        self._views = Views(record)
        self._in_doubt: dict[str, tuple[int, int]] = {}

    @property
    def _session(self) -> SessionState:
        if self._started is None:
            raise Invalid("the session is not open")
        return self._started

    @property
    def window(self) -> Window:
        return self._session.window

    async def start(self, browser: Chromium | None = None, window: Window | None = None) -> None:
        """In a browser of its own, unless it is lent one, perhaps with a fresh window that is open already."""
        self._owns_browser = browser is None
        self._browser = browser
        if window is None:
            self._browser = browser or await Chromium.start(self.settings)
            window = await Window.opened(self._browser, self.settings)
        window.vision, window.context.gate.stops_all_writes = self.vision, self.settings.dry_run
        self._started = SessionState(window, self.record, self._folder)
        if self.settings.capture:
            from surefoot.session.capture.recorder import Capturer

            self._capturer = Capturer(self.record)
        self.deadline = Deadline.after(self.settings.time_limit, "the run")

    async def close(self) -> None:
        session, self._started = self._started, None
        try:
            if session:
                await session.window.close(self.record.folder / "trace.zip" if self.settings.trace else None)
        finally:
            if self._browser and self._owns_browser:
                await self._browser.close()

    def begin_next_item(self) -> None:
        """From here on, a step with the words of one in doubt is another write."""
        self._in_doubt.clear()

    @property
    def would_send(self) -> list[SentRequest]:
        """What a dry run has stopped so far."""
        return self._dry_run.stopped if self._dry_run else []

    def next_number(self) -> int:
        """Also for a flow's steps that do not touch the page, which are numbered among the others."""
        self._last_number = max(self._last_number, self.record.last_step) + 1
        return self._last_number

    async def perform(self, step: Step, options: PerformOptions = _NO_OPTIONS) -> StepResult:
        """Never raises for a refusal, a crash or a hang. All in the result is masked but its output."""
        session, started = self._session, time.monotonic()
        if self._capturer:
            options = replace(options, listeners=(*options.listeners, self._capturer))
        if self._dry_run:
            options = replace(options, listeners=(self._dry_run, *options.listeners))
        with session.window.recording():
            attempt = Attempt(session, self.next_number(), step, options, self._clock(step.timeout), self.last.activity)
            ctx = attempt.ctx
            try:
                is_judged_by_view = isinstance(step, Action) and not (step.sets_state or step.leaves_page)
                is_viewed = options.reports_change or is_judged_by_view
                if is_viewed and not step.leaves_page:
                    await self._views.catch_up(ctx)
                refusal = await self._run(attempt)
                seen = attempt.observation(refusal)
                change, view = await self._views.change(ctx) if is_viewed or refusal else self._views.skip()
                seen = replace(seen, change=change)
                intent, outcome = attempt.writes.intent, self._judge(attempt, seen)
                attempt.hand_on(seen)
                is_kept = outcome.refusal is not None or self.settings.snapshots
                kept = await self._views.keep(ctx, ctx.number) if is_kept else KeptPage()
            except asyncio.CancelledError:
                seen = attempt.observation(Refusal("interrupted", "the run was interrupted"))
                self.interrupted = result_of(
                    attempt, seen, self._judge(attempt, seen), ViewData(), time.monotonic() - started
                )
                self.record.add_step(step, self.interrupted, place=options.place)
                raise
        result = result_of(attempt, seen, outcome, view, time.monotonic() - started)
        entry = result.model_copy(update={"step": attempt.caption()}) if options.caption else result
        self.record.add_step(step, entry, view=kept.view, screenshot=kept.picture, place=options.place)
        self.last = FinishedAttempt(seen, outcome.refusal, intent, ctx.activity)
        return result

    async def _run(self, attempt: Attempt) -> Refusal | None:
        step, ctx, refusal = attempt.step, attempt.ctx, None
        number, intent = self._in_doubt.get(str(step), (0, 0))
        if intent in self.record.in_doubt:
            return StillInDoubt("blocked", f"{step} was already sent as step {number}, which is in doubt")
        if self._capturer:
            await self._capturer.before(ctx, step)
        try:
            async with self._watched(ctx):
                await attempt.run()
        except Refusal as stopped:
            refusal = stopped
        except (Invalid, OSError) as error:
            refusal = Refusal("invalid", str(error))
        finally:
            await attempt.end()
        if self._capturer:
            await self._capturer.after(ctx, step, refusal)
        return refusal

    def _judge(self, attempt: Attempt, seen: Observation) -> Outcome:
        outcome = judge(attempt.step, seen)
        for listener in attempt.ctx.listeners(OutcomeListener):
            if objection := listener.objection(seen, is_ok=outcome.status == "ok"):
                outcome = judge(attempt.step, replace(seen, objection=objection))
                break
        if attempt.writes.intent is not None:
            self._in_doubt[str(attempt.step)] = attempt.ctx.number, attempt.writes.intent
        return attempt.writes.settle(outcome)

    async def leave_field(self) -> None:
        """Reads the field that was filled last back, as a step that only looks would. Raises `Refusal`."""
        if self._session.pending_field.entry:
            async with self.inspecting() as ctx, ctx.window.context.gate.opened():
                await self._session.pending_field.make_way_for(ctx, Step())
                await self._session.judge_late_writes(ctx)

    @contextlib.asynccontextmanager
    async def taking_turn(self) -> AsyncIterator[list[str]]:
        """Around steps on a page that a user's script works in too. What it has touched is its own. Gives notes."""
        touched = await self._worked_on()
        self._session.entered.forget(touched)
        self._session.pending_field.forget(touched)
        try:
            yield [f"your script has worked in the form, so the value of step {n} is not read again" for n in touched]
        finally:
            # So that the steps' own input does not count next time.
            await self._worked_on()

    async def _worked_on(self) -> list[int]:
        with contextlib.suppress(Refusal):
            async with self.inspecting():
                return await self._session.entered.worked_on()
        return []

    async def finish(self) -> Failure | None:
        """Leaves the field that was filled last, reads it back, and judges what was sent since the last step."""
        if self.window.context.shared and self._session.last_writes:
            # Only then does the gate hear of it. The user may have closed the page.
            with contextlib.suppress(Refusal):
                async with self.inspecting(), self.window.context.gate.opened():
                    pass
        if self._session.pending_field.entry is None and not (
            self._session.last_writes and self._session.last_writes.unjudged()
        ):
            return None
        try:
            async with self.inspecting() as ctx, ctx.window.context.gate.opened():
                await self._session.pending_field.leave(ctx)
                await self._session.judge_late_writes(ctx)
        except Rehearsed:
            return None
        except Refusal as refusal:
            number = refusal.step or self._last_number
            return self.record.secrets.mask(Failure(reason=refusal.reason, message=refusal.message, step=number))
        return None

    async def keep_page(self, number: int) -> KeptPage:
        """For a failure that is not a step's."""
        self._views.skip()
        return await self._views.keep(StepContext(self.window), number)

    async def look(
        self,
        *,
        budget: int | None = DEFAULT_BUDGET,
        within: Target | None = None,
        page: int = 1,
        query: str | None = None,
    ) -> View:
        async with self.inspecting() as ctx:
            return await self._views.look(ctx, budget, within, page, query)

    def inspecting(self, timeout: float | None = None) -> contextlib.AbstractAsyncContextManager[StepContext]:
        """For work on the page between steps."""
        return self._watched(StepContext(self.window, self._clock(timeout)))

    def _clock(self, timeout: float | None) -> Clock:
        return Clock(timeout or self.settings.timeout, self.deadline.ends)

    @contextlib.asynccontextmanager
    async def _watched(self, ctx: StepContext) -> AsyncIterator[StepContext]:
        """Turns a hang, a crash and the end of the time into refusals."""
        clock = ctx.clock
        try:
            async with asyncio.timeout(None) as watchdog:
                if clock.run_is_over:
                    raise TimeoutError
                with clock.watched_by(watchdog), ctx.window.aborting(clock):
                    yield ctx
        except (TimeoutError, Gone, Error) as trouble:
            raise self._diagnosis(ctx, trouble) from trouble

    def _diagnosis(self, ctx: StepContext, trouble: Exception) -> Refusal:
        if self._browser and not self._browser.connected:
            ctx.window.is_dead = True
        try:
            tab = ctx.tab
        except Refusal as refusal:
            return refusal
        if not isinstance(trouble, TimeoutError):
            cause = str(trouble).splitlines()[0] if str(trouble) else "no cause was given"
            return Refusal("unexpected", f"the page changed in the middle of the step ({cause})")
        if ctx.clock.run_is_over:
            return Refusal("timeout", self.deadline.message)
        loading = [each for each in ctx.activity.exchanges if each.is_open and each.is_for_top]
        tab.is_hung = not loading
        subject = f"{loading[-1].request.url} did not load" if loading else "the page did not answer"
        return Refusal("timeout", f"{subject} within {ctx.clock.timeout:g} s")
