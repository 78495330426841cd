"""The one executor: locate, check, act, settle, read back, journal."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator
from pathlib import Path

from playwright.async_api import Error

from surefoot.browser.chromium import BrowserUnavailable, Chromium
from surefoot.journal.record import AlreadySent, RunRecord
from surefoot.page.activity import Activity
from surefoot.page.changes import describe_change
from surefoot.page.clock import Clock
from surefoot.page.fitting import DEFAULT_BUDGET, MOST_CHARACTERS_PER_TOKEN, SMALLEST_BUDGET, fit
from surefoot.page.patience import NotYet, patiently
from surefoot.page.pictures import screenshot
from surefoot.page.seeing import Sight, see
from surefoot.page.window import Window
from surefoot.page.world import Gone
from surefoot.session.attempt import Attempt
from surefoot.session.reporting import report
from surefoot.session.stage import EarlierFault, Stage
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.results import Failure, StepResult, View
from surefoot.vocabulary.settings import Settings
from surefoot.vocabulary.steps import Step
from surefoot.vocabulary.targets import Target

_EVIDENCE_SECONDS = 5
_WHOLE = 10**12
_STEP_VIEW = DEFAULT_BUDGET * MOST_CHARACTERS_PER_TOKEN


class Executor:
    def __init__(self, settings: Settings, record: RunRecord, *, folder: Path) -> None:
        self.interrupted: StepResult | None = None
        """The result of a step whose task was cancelled."""
        self._settings, self._record, self._folder = settings, record, folder
        self._browser: Chromium | None = None
        self._owns_browser = True
        self._started: Stage | None = None
        self._run_ends = math.inf
        self._sight: Sight | None = None
        self._earlier = Activity()
        self._in_doubt: dict[str, int] = {}

    @property
    def _stage(self) -> Stage:
        if self._started is None:
            raise Invalid("the session is not open")
        return self._started

    async def start(self, browser: Chromium | None = None) -> None:
        """In a browser of its own, unless it is lent one."""
        self._owns_browser = browser is None
        self._browser = browser or await Chromium.start(self._settings)
        try:
            window = Window(await self._browser.new_context(self._settings), self._settings.allow)
            await window.open()
        except (Error, Gone, Refusal) as error:
            raise BrowserUnavailable(f"the browser started but opened no page: {error}") from error
        self._started = Stage(window, self._record, self._folder)
        self._run_ends = time.monotonic() + (self._settings.time_limit or math.inf)

    async def close(self) -> None:
        stage, self._started = self._started, None
        try:
            if stage:
                await stage.window.context.close(self._record.folder / "trace.zip" if self._settings.trace else None)
        finally:
            if self._browser and self._owns_browser:
                await self._browser.close()

    async def perform(self, step: Step) -> StepResult:
        """Never raises for a refusal, a crash or a hang. All in the result is masked but its output."""
        stage, started = self._stage, time.monotonic()
        stage.number += 1
        stage.window.activity = Activity()
        attempt = Attempt(stage, step, self._earlier)
        refusal: Refusal | None = None
        blocked: AlreadySent | None = None
        try:
            async with self._watched(step.timeout):
                self._refuse_if_in_doubt(step)
                await attempt.run()
        except Refusal as caught:
            refusal = caught
        except AlreadySent as caught:
            blocked, refusal = caught, Refusal("blocked", caught.failure.message)
        except (Invalid, OSError) as caught:
            refusal = Refusal("invalid", str(caught))
        except asyncio.CancelledError:
            interruption = Refusal("interrupted", "the run was interrupted")
            self.interrupted = report(stage, step, attempt, interruption, await attempt.end(), "", started)
            self._record.add_step(step, self.interrupted)
            raise
        in_doubt = await attempt.end()
        if in_doubt:
            self._in_doubt[self._identity(step)] = stage.number
        change, view, picture = await self._evidence(is_kept=refusal is not None or self._settings.snapshots)
        result = report(stage, step, attempt, refusal, in_doubt, change, started)
        if blocked:
            result = result.model_copy(update={"status": blocked.status})
        self._record.add_step(step, result, view=view, screenshot=picture)
        self._earlier, stage.window.activity = stage.window.activity, Activity()
        return result

    async def finish(self) -> Failure | None:
        """Leaves the field that was filled last, and reads it back."""
        try:
            async with self._watched(None):
                await self._stage.leave_field()
        except Refusal as refusal:
            number = refusal.number if isinstance(refusal, EarlierFault) else self._stage.number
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
        window = self._stage.window
        most = _WHOLE if budget is None or query else max(_STEP_VIEW, page * budget * MOST_CHARACTERS_PER_TOKEN)

        async def glance() -> Sight:
            try:
                return await see(window, most_per_list=most, within=within)
            except NotYet as absent:
                raise await absent.final() from None

        async with self._watched(None):
            sight = self._masked(await patiently(window, glance))
        if within is None and most == _STEP_VIEW:
            self._sight = sight
        return fit(sight, budget, page, query)

    @contextlib.asynccontextmanager
    async def _watched(self, timeout: float | None) -> AsyncIterator[None]:
        """Turns a hang, a crash and the end of the run's time into refusals."""
        window = self._stage.window
        clock = window.clock = Clock(timeout or self._settings.timeout, self._run_ends)
        try:
            async with asyncio.timeout(None) as watchdog:
                if clock.run_is_over:
                    raise TimeoutError
                clock.watch(watchdog)
                yield
        except (TimeoutError, Gone, Error) as trouble:
            clock.watch(None)
            raise self._diagnosis(window, trouble) from trouble
        finally:
            clock.watch(None)

    def _diagnosis(self, window: Window, trouble: Exception) -> Refusal:
        if self._browser and not self._browser.connected:
            window.is_dead = True
        try:
            window.tab  # noqa: B018 (it raises for a dead page or browser)
        except Refusal as refusal:
            return refusal
        if not isinstance(trouble, TimeoutError):
            cause = str(trouble).splitlines()[0] if str(trouble) else "no cause was given"
            return Refusal("unexpected", f"the page changed in the middle of the step ({cause})")
        if window.clock.run_is_over:
            return Refusal(
                "timeout", f"the run did not finish within its time limit of {self._settings.time_limit:g} s"
            )
        loading = [each for each in window.activity.exchanges.values() if each.is_open and each.is_for_top]
        subject = f"{loading[-1].request.url} did not load" if loading else "the page did not answer"
        return Refusal("timeout", f"{subject} within {window.clock.timeout:g} s")

    def _identity(self, step: Step) -> str:
        return str(step) if getattr(step, "irreversible", False) else ""

    def _refuse_if_in_doubt(self, step: Step) -> None:
        if number := self._in_doubt.get(self._identity(step)):
            message = f"{step} was already sent as step {number}, and is in doubt"
            raise AlreadySent("unknown", Failure(reason="blocked", message=message))

    def _masked(self, sight: Sight) -> Sight:
        """Before any line is cut or wrapped, which could split a secret."""
        secrets = self._record.secrets
        if secrets.values:
            sight.url, sight.title, sight.tabs = secrets.mask((sight.url, sight.title, sight.tabs))
            sight.lines = [line._replace(text=secrets.mask(line.text)) for line in sight.lines]
        return sight

    async def _evidence(self, *, is_kept: bool) -> tuple[str, str | None, Path | None]:
        """What changed, and for the journal the whole view and a screenshot, as far as the page still answers."""
        window = self._stage.window
        change, view, picture = "", None, None
        window.clock = Clock(_EVIDENCE_SECONDS)
        with contextlib.suppress(Refusal, Gone, Invalid, OSError):
            tab = window.tab
            tab.is_hung = True
            async with asyncio.timeout(_EVIDENCE_SECONDS):
                if any(each.is_open and each.is_for_top for each in window.activity.exchanges.values()):
                    # The page answers nothing while it waits for its successor.
                    await tab.send("Page.stopLoading")
                sight = await self._next_sight(window)
                tab.is_hung = False
                change, self._sight = describe_change(self._sight, sight), sight
                if is_kept:
                    view = fit(sight, DEFAULT_BUDGET * 4).text
                    path = self._record.folder / f"step-{self._stage.number}.png"
                    picture = await screenshot(window, path, self._record.secrets.values)
        return change, view, picture

    async def _next_sight(self, window: Window) -> Sight:
        while True:
            try:
                return self._masked(await see(window, most_per_list=_STEP_VIEW))
            except Gone:
                await window.next_event(0.02)
