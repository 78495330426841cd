"""A flow's steps on the page, with what must come before and after each: logins, interruptions, a lost page."""

import contextlib
from dataclasses import replace
from urllib.parse import urlsplit

from surefoot.flows.healing.run_memory import RunMemory
from surefoot.flows.healing.step_healer import HealingContext, RememberedStepHealer
from surefoot.flows.healing.target_keys import target_keys_of
from surefoot.flows.language.source import FlowError
from surefoot.flows.language.written import WrittenTest
from surefoot.flows.running import interruptions, page_restore
from surefoot.flows.running.execution import Pauses, execute
from surefoot.flows.running.logins import Logins
from surefoot.flows.running.repeated_query import refuse_repeated_query
from surefoot.flows.state.pass_state import PassState, StepRun
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.signals import FlowStopped
from surefoot.session import between_steps
from surefoot.session.options import PerformOptions
from surefoot.session.pauses import Pause
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.hosts import origin_of
from surefoot.vocabulary.results import Failure, StepResult
from surefoot.vocabulary.steps import Action, Expect, Open, Step
from surefoot.vocabulary.writes import RequestRules

_SENT_TO_PAGE = ("value", "type", "press", "open", "answer")
_EARLIER_RECORD = (
    "the page that the last pass ended on cannot be brought back: its address shows what an earlier pass saw; "
    'begin each pass with an "open" of its own record'
)


class PageSteps:
    def __init__(self, state: PassState, memory: RunMemory, logins: Logins | None = None) -> None:
        self.logins, self._state = logins or Logins(state), state
        self._healing = HealingContext(
            state.plan, state.record, memory, state.adviser, state.run_state.watcher.approves
        )
        self._target_keys = state.run_state.target_keys
        for target_key in () if self._target_keys else target_keys_of(state.plan.flow):
            self._target_keys.setdefault(id(target_key.step), {})[target_key.field] = target_key
        self._hosts_opened: set[str] = set()

    async def prepare(self, step_run: StepRun[Step]) -> None:
        """Raises `FlowStopped`. An `open` gets its whole address."""
        state, scope, step = self._state, step_run.scope, step_run.step
        if isinstance(step, Open):
            step_run.step = step.model_copy(update={"open": self._address(step_run, step.open)})
            await self.prepare_to_open(step_run.step.open, scope)
        else:
            step_run.step = await self.require(scope, step) or step
            await interruptions.clear(state, scope)
        if isinstance(step, Action) and step.irreversible:
            await state.run_state.rate_limiter.wait(
                urlsplit(state.recovery.restore_point.origin).hostname or "", "send"
            )

    async def perform(self, step_run: StepRun[Step]) -> StepResult:
        state, scope, step = self._state, step_run.scope, step_run.step
        secrets, is_watched = state.record.secrets, scope.purpose in ("flow", "verify")
        if is_watched:
            self.logins.note_logout(step)
        hosts = secrets.hosts_for(step_run.written.own.secrets_used(_SENT_TO_PAGE, scope.values, secrets))
        target_keys = self._target_keys.get(id(step_run.written))
        healer = (
            RememberedStepHealer(self._healing, step, target_keys, scope.routine, scope.deadline)
            if target_keys
            else None
        )
        options = PerformOptions(
            step_run.claiming,
            _watched_for(step_run),
            hosts,
            self._rules(scope),
            step_run.listeners,
            healer,
            place=scope.place,
        )
        pauses = self.pauses(scope, checks_login=is_watched, is_write=step_run.written.is_irreversible)
        result = await execute(state, step, scope, options, pauses)
        step_run.intent = state.executor.last.intent
        may_repeat = isinstance(step, Action) and step.sets_state and step_run.intent is None and not step.irreversible
        is_own_fault = result.error is not None and result.error.step == result.number
        if is_own_fault and may_repeat and await interruptions.clear(state, scope):
            result = await execute(state, step, scope, options, pauses)
            step_run.intent = state.executor.last.intent
        seen = state.executor.last.seen
        if scope.purpose == "verify" and step.expect and not result.error:
            await refuse_repeated_query(state.executor, step.expect, seen)
        if scope.purpose == "login" and step.activates:
            self.logins.presses += not seen.came_to_nothing
        if scope.purpose == "flow":
            state.recovery.follow(step, seen, is_ok=not result.error)
        elif scope.purpose != "interruption" or seen.has_moved:
            state.recovery.restore_point = state.recovery.restore_point.after(step, seen)
        state.page_loads += seen.has_loaded
        self.logins.follow(seen.url)
        if is_watched and seen.has_moved and not (result.error or seen.has_intent):
            await self.require_login(scope, result)
        return result

    def _rules(self, scope: Scope) -> RequestRules:
        flow, site = self._state.plan.flow, scope.routine.home_site or self._state.recovery.restore_point.site
        owners = [flow.routine.wording, *([flow.sites[site].keys] if site else [])]
        return RequestRules(
            tuple(each for owner in owners for each in owner.reads),
            next((owner.envelope for owner in reversed(owners) if owner.envelope), None),
            is_repeatable=scope.purpose != "flow",
            is_login=scope.purpose == "login",
        )

    def arrives_by_login(self, step_run: StepRun[Step]) -> bool:
        """Whether the login's last step has done all that this `open` would. If so, the flow goes on from there."""
        state, step, seen = self._state, step_run.step, self._state.executor.last.seen
        is_bare = isinstance(step, Open) and step.model_fields_set <= {"open", "timeout"} and not _watched_for(step_run)
        is_present = seen.has_loaded and not seen.shows_answer_to_post and seen.url == getattr(step, "open", "")
        if not (is_bare and is_present and step_run.scope.purpose == "flow"):
            return False
        state.recovery.follow(step, seen, is_ok=True)
        state.page_loads += 1
        return True

    def pauses(self, scope: Scope, *, checks_login: bool, is_write: bool = False) -> Pauses:
        """What is handled while a step waits: interruptions, and a login page that came in place of what it awaits."""
        state = self._state
        logged_out = self.logins.logged_out_condition() if checks_login and not is_write else None

        async def while_waiting(pause: Pause) -> None:
            nonlocal logged_out
            await interruptions.clear_in_step(state, scope, has_acted=pause.has_acted)
            if logged_out and await between_steps.first_holding(state.executor, [logged_out]) is not None:
                logged_out = None
                await self.logins.refuse_if_expired(scope)

        pauses: Pauses = (
            {"confirming": lambda _: self._refuse_login_page(scope)}
            if checks_login and (is_write or self.logins.has_site)
            else {}
        )
        return pauses | {"waiting": while_waiting} if logged_out or interruptions.applicable(state, scope) else pauses

    async def require(self, scope: Scope, step: Step | None = None) -> Step | None:
        """Restores the page that a step, or else a read, was written for. Raises `FlowStopped` or `Refusal`."""
        state = self._state
        state.executor.deadline = scope.deadline
        if scope.purpose != "flow":
            return step
        if state.recovery.page == "away":
            await self._restore_page(scope)
        return page_restore.permitted(state, step)

    async def _restore_page(self, scope: Scope) -> None:
        """Raises `FlowStopped` or `Refusal`."""
        state, recovery = self._state, self._state.recovery
        restore_point, is_back = recovery.restore_point, recovery.restore_point.is_exact
        if restore_point.address:
            await self.prepare_to_open(restore_point.address, scope)
            result = await execute(state, Open(open=restore_point.address), scope)
            state.log.raise_unless_ok(result)
            await self.require_login(scope, result)
            if not (is_back or restore_point.has_entries) and recovery.proof:
                is_back = await between_steps.first_holding(state.executor, [recovery.proof]) is not None
            shown = recovery.loaded_text[restore_point.address] = await recovery.shown_text()
            if shown.intersection(restore_point.outdated):
                raise FlowStopped("failed", Failure(reason="unexpected", message=_EARLIER_RECORD), is_final=True)
            is_back &= result.url == restore_point.address
        recovery.page = "here" if is_back else "unproven"
        if not (is_back or recovery.checkpoint.is_at_sent):
            message = (
                f"the flow was at {restore_point.address or 'an address that holds a secret'}, and cannot get back"
            )
            raise FlowStopped("failed", Failure(reason="navigation", message=message), is_final=True)

    async def prepare_to_observe(self, scope: Scope) -> None:
        """Before the flow judges the page, or hands it to a model or a person."""
        await self.require(scope)
        await self._state.executor.leave_field()
        await interruptions.clear(self._state, scope)

    async def holds(self, test: WrittenTest, scope: Scope) -> bool:
        """Now, with no waiting."""
        condition = test.resolve(scope.values, self._state.record.secrets)
        if isinstance(condition, bool):
            return condition
        await self.prepare_to_observe(scope)
        return await between_steps.first_holding(self._state.executor, [condition]) is not None

    async def prepare_to_open(self, address: str, scope: Scope) -> None:
        """Before an address is opened."""
        state, host = self._state, urlsplit(address).hostname or ""
        if state.recovery.page == "away":
            await page_restore.reset_browser(state, scope, address)
        if host not in self._hosts_opened:
            self._hosts_opened.add(host)
            await state.run_state.rate_limiter.wait(host, "open")
        if scope.purpose in ("flow", "verify"):
            site = self.logins.site_at(address)
            state.recovery.restore_point = replace(state.recovery.restore_point, site=site)
            await self.logins.ensure(site, scope)

    def _address(self, step_run: StepRun[Step], address: str) -> str:
        plan, routine = self._state.plan, step_run.scope.routine
        if site := step_run.written.site:
            return plan.url_of(site) if address == "/" else plan.url_of(site).rstrip("/") + address
        if not address.startswith("/") or address.startswith("//"):
            return address
        origin = self._state.recovery.restore_point.origin
        if routine.home_site or (not origin and len(routine.sites) == 1):
            origin = origin_of(plan.url_of(routine.home_site or next(iter(routine.sites))))
        return origin + address

    async def require_login(self, scope: Scope, result: StepResult) -> None:
        """Or the next step would read, or type into, the login page."""
        if await self.logins.seems_expired(scope):
            message = f"{result.step} led to a page that is logged out"
            stop = FlowStopped("failed", Failure(reason="navigation", message=message, step=result.number))
            stop.is_logged_out = True
            raise stop

    async def _refuse_login_page(self, scope: Scope) -> None:
        """A login page often repeats the address, or the words, that a step expects."""
        if await self.logins.seems_expired(scope):
            raise Refusal("navigation", "it led to a page that is logged out")


def _watched_for(step_run: StepRun[Step]) -> tuple[Condition, ...]:
    """The next step may be waiting for a toast that is gone by the time that this one ends, or for a complaint."""
    following, watched = step_run.following, []
    for test in filter(None, [*following.tests.values(), following.when]) if following else ():
        with contextlib.suppress(FlowError, Refusal):  # it needs this step's output
            if test.is_about_page:
                watched.append(test.condition(step_run.scope.values, step_run.state.record.secrets))
    if following and following.kind is Expect:
        with contextlib.suppress(FlowError, Refusal):
            expecting = following.resolve(step_run.scope.values, step_run.state.record.secrets)
            watched += [expecting.expect] if isinstance(expecting, Expect) else []
    return tuple(watched)
