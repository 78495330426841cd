"""A flow's steps on the page, with what must come before and after each: logins, interruptions, a lost page."""

import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from surefoot.flows.language.flow_steps import Branch
from surefoot.flows.language.source import FlowError
from surefoot.flows.language.written import WrittenTest
from surefoot.flows.running import interruptions, page_restore
from surefoot.flows.running.restore_point import origin_of
from surefoot.flows.running.scope import Scope, StepRun
from surefoot.flows.running.signals import Stop
from surefoot.session import between_steps
from surefoot.session.options import PerformOptions
from surefoot.session.pauses import Pause, PausePoint, PausingStep
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Failure, StepResult
from surefoot.vocabulary.steps import SETTING, Action, Click, DoubleClick, Open, Press, Step

if TYPE_CHECKING:
    from surefoot.flows.running.interpreter import Interpreter

_SENT_TO_PAGE = ("value", "type", "press", "open", "answer")


_Pauses = dict[PausePoint, Callable[[Pause], Awaitable[None]]]


class Pages:
    def __init__(self, interpreter: "Interpreter") -> None:
        self.loads = 0
        """How many of the steps have led to another document."""
        self.login_presses = 0
        """How many clicks and keys of logins have landed, any of which may have sent a password."""
        self._interpreter = interpreter
        self._hosts_met: set[str] = set()

    async def prepare(self, step_run: StepRun[Step]) -> None:
        """Raises `Stop`. An `open` gets its whole address."""
        interpreter, scope, step = self._interpreter, step_run.scope, step_run.step
        if isinstance(step, Open):
            step_run.step = step.model_copy(update={"open": self._address(step_run, step.open)})
            await self.approach(step_run.step.open, scope)
        else:
            step_run.step = await self.require(scope, step) or step
            await interruptions.clear(interpreter, scope)
        if isinstance(step, Action) and step.irreversible:
            await interpreter.shared.pace.wait(
                urlsplit(interpreter.recovery.restore_point.origin).hostname or "", "send"
            )

    async def perform(self, step_run: StepRun[Step]) -> StepResult:
        interpreter, scope, step = self._interpreter, step_run.scope, step_run.step
        secrets, is_watched = interpreter.record.secrets, scope.purpose in ("flow", "verify")
        if is_watched:
            interpreter.logins.foresee(step)
        hosts = secrets.hosts_for(step_run.written.own.secrets_used(_SENT_TO_PAGE, scope.values, secrets))
        options = PerformOptions(
            step_run.claim, _watched_for(step_run), hosts, healer=interpreter.healer.healer(step_run)
        )
        pauses = self.pauses(scope, minds_login=is_watched, is_write=step_run.claim is not None)
        result = await self.take(step, scope, options, pauses)
        step_run.intent = interpreter.executor.last.intent
        may_repeat = isinstance(step, SETTING) and not step.irreversible
        is_own_fault = result.error is not None and result.error.step == result.number
        if is_own_fault and may_repeat and await interruptions.clear(interpreter, scope):
            result = await self.take(step, scope, options, pauses)
        seen = interpreter.executor.last.seen
        if scope.purpose == "login" and isinstance(step, Click | DoubleClick | Press):
            self.login_presses += not seen.came_to_nothing
        if scope.purpose == "flow":
            interpreter.recovery.follow(step, seen, is_ok=not result.error)
        elif scope.purpose != "interruption" or seen.has_moved:
            interpreter.recovery.restore_point = interpreter.recovery.restore_point.after(step, seen)
        self.loads += seen.has_loaded
        interpreter.logins.follow(seen.url)
        if is_watched and seen.has_moved and not (result.error or step_run.claim):
            await self.require_login(scope, result)
        return result

    def arrives_by_login(self, step_run: StepRun[Step]) -> bool:
        """Whether the login's last step has done all that this `open` would. If so, the flow goes on from there."""
        interpreter, step, seen = self._interpreter, step_run.step, self._interpreter.executor.last.seen
        is_bare = isinstance(step, Open) and step.model_fields_set <= {"open", "timeout"} and not _watched_for(step_run)
        is_there = seen.has_loaded and not seen.shows_answer_to_post and seen.url == getattr(step, "open", "")
        if not (is_bare and is_there and step_run.scope.purpose == "flow"):
            return False
        interpreter.recovery.follow(step, seen, is_ok=True)
        self.loads += 1
        return True

    def pauses(self, scope: Scope, *, minds_login: bool, is_write: bool = False) -> _Pauses:
        """What is seen to while a step waits: interruptions, and a login page that came in place of what it awaits."""
        interpreter = self._interpreter
        lapse = interpreter.logins.sign_of_lapse() if minds_login and not is_write else None

        async def while_waiting(pause: Pause) -> None:
            nonlocal lapse
            await interruptions.clear_in_step(interpreter, scope, has_acted=pause.has_acted)
            if lapse and await between_steps.first_holding(interpreter.executor, [lapse]) is not None:
                lapse = None
                await interpreter.logins.refuse_if_lapsed(scope)

        pauses: _Pauses = {"confirming": lambda _: self._refuse_login_page(scope)} if is_write else {}
        return pauses | {"waiting": while_waiting} if lapse or interruptions.at_hand(interpreter, scope) else pauses

    async def take(
        self, step: Step, scope: Scope, options: PerformOptions | None = None, pauses: _Pauses | None = None
    ) -> StepResult:
        """Only the step, also for one that the runner takes of itself."""
        interpreter, options = self._interpreter, replace(options or PerformOptions(), stage=scope.stage)
        if scope.timeout and not step.timeout:
            step = step.model_copy(update={"timeout": scope.timeout})
        interpreter.start_step(scope, str(step))
        result = await (
            self._with_pauses(step, options, pauses) if pauses else interpreter.executor.perform(step, options)
        )
        interpreter.end_step(result)
        return result

    async def _with_pauses(self, step: Step, options: PerformOptions, pauses: _Pauses) -> StepResult:
        interpreter, paused = self._interpreter, PausingStep(pauses)
        async with paused.running(interpreter.executor.perform(step, replace(options, listeners=(paused,)))):
            while pause := await paused.next_pause():
                steps_before = interpreter.page_steps
                with pause.resuming():
                    await pauses[pause.point](pause)
                    pause.has_taken_steps = interpreter.page_steps != steps_before
        return paused.result

    async def require(self, scope: Scope, step: Step | None = None) -> Step | None:
        """Sees to the page that a step, or else a look, was written for. Raises `Stop` or `Refusal`."""
        interpreter = self._interpreter
        interpreter.executor.deadline = scope.deadline
        if scope.purpose != "flow":
            return step
        if interpreter.recovery.page == "away":
            await page_restore.bring_back(interpreter, scope)
        return page_restore.permitted(interpreter, step)

    async def look_ahead(self, scope: Scope) -> None:
        """Before the flow judges the page, or hands it to a model or a person."""
        await self.require(scope)
        await self._interpreter.executor.leave_field()
        await interruptions.clear(self._interpreter, scope)

    async def holds(self, test: WrittenTest, scope: Scope) -> bool:
        """Now, with no waiting."""
        condition = test.resolve(scope.values, self._interpreter.record.secrets)
        if isinstance(condition, bool):
            return condition
        await self.look_ahead(scope)
        return await between_steps.first_holding(self._interpreter.executor, [condition]) is not None

    async def approach(self, address: str, scope: Scope) -> None:
        """Before an address is opened."""
        interpreter, host = self._interpreter, urlsplit(address).hostname or ""
        if interpreter.recovery.page == "away":
            await page_restore.clear_the_browser(interpreter, scope, address)
        if host not in self._hosts_met:
            self._hosts_met.add(host)
            await interpreter.shared.pace.wait(host, "open")
        if scope.purpose in ("flow", "verify"):
            site = interpreter.logins.site_at(address)
            interpreter.recovery.restore_point = replace(interpreter.recovery.restore_point, site=site)
            await interpreter.logins.ensure(site, scope)

    def _address(self, step_run: StepRun[Step], address: str) -> str:
        plan, routine = self._interpreter.plan, step_run.scope.routine
        if site := step_run.written.site:
            return plan.url_of(site) if address == "/" else plan.url_of(site).rstrip("/") + address
        if not address.startswith("/") or address.startswith("//"):
            return address
        origin = self._interpreter.recovery.restore_point.origin
        if routine.home_site or (not origin and len(routine.sites) == 1):
            origin = origin_of(plan.url_of(routine.home_site or next(iter(routine.sites))))
        return origin + address

    async def require_login(self, scope: Scope, result: StepResult) -> None:
        """Or the next step would read, or type into, the login page."""
        if await self._interpreter.logins.seems_lapsed(scope):
            message = f"{result.step} led to a page that is logged out"
            stop = Stop("failed", Failure(reason="navigation", message=message, step=result.number))
            stop.is_logged_out = True
            raise stop

    async def _refuse_login_page(self, scope: Scope) -> None:
        """A login page often repeats the address, or the words, that a step expects."""
        if await self._interpreter.logins.seems_lapsed(scope):
            raise Refusal("navigation", "it led to a page that is logged out")


def _watched_for(step_run: StepRun[Step]) -> tuple[Condition, ...]:
    """A branch may be waiting for a toast that is gone by the time that this step ends."""
    following, watched = step_run.following, []
    for test in following.tests.values() if following and following.kind is Branch else ():
        with contextlib.suppress(FlowError, Refusal):  # it needs this step's output
            if test.is_about_page:
                watched.append(test.condition(step_run.scope.values, step_run.interpreter.record.secrets))
    return tuple(watched)
