"""A flow's steps on the page, with what must come before and after each: logins, interruptions, a lost page."""

import contextlib
import functools
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from surefoot.flows.flow_steps import Branch
from surefoot.flows.running import interruptions, returning
from surefoot.flows.running.bearings import origin_of
from surefoot.flows.running.scene import Scene, Turn
from surefoot.flows.running.signals import Stop
from surefoot.flows.source import FlowError
from surefoot.flows.written import WrittenTest
from surefoot.session import between
from surefoot.session.terms import Terms
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Failure, StepResult
from surefoot.vocabulary.steps import SETTING, Action, Click, DoubleClick, Open, Press, Step

if TYPE_CHECKING:
    from surefoot.flows.running.walk import Walk

_SENT_TO_PAGE = ("value", "type", "press", "open", "answer")


class Pages:
    def __init__(self, walk: "Walk") -> None:
        self.loads = 0
        """How many of the steps have led to another document."""
        self.login_presses = 0
        """How many clicks and keys of logins have landed, any of which may have sent a password."""
        self._walk = walk
        self._hosts_met: set[str] = set()

    async def prepare(self, turn: Turn[Step]) -> None:
        """Raises `Stop`. An `open` gets its whole address."""
        walk, scene, step = self._walk, turn.scene, turn.step
        if isinstance(step, Open):
            turn.step = step.model_copy(update={"open": self._address(turn, step.open)})
            await self.approach(turn.step.open, scene)
        else:
            turn.step = await self.require(scene, step) or step
            await interruptions.clear(walk, scene)
        if isinstance(step, Action) and step.irreversible:
            await walk.shared.pace.wait(urlsplit(walk.way.bearings.origin).hostname or "", "send")

    async def perform(self, turn: Turn[Step]) -> StepResult:
        walk, scene, step = self._walk, turn.scene, turn.step
        secrets, is_watched = walk.record.secrets, scene.purpose in ("flow", "verify")
        if is_watched:
            walk.logins.foresee(step)
        hosts = secrets.hosts_for(turn.written.own.secrets_used(_SENT_TO_PAGE, scene.values, secrets))
        terms = Terms(
            turn.claim,
            _watched_for(turn),
            self.meanwhile(scene, minds_login=is_watched and not turn.claim),
            functools.partial(self._refuse_login_page, scene) if turn.claim else None,
            walk.healer.mender(turn),
        )
        result = await self.take(step, scene, hosts=hosts, terms=terms)
        turn.intent = walk.executor.footing.intent
        may_repeat = isinstance(step, SETTING) and not step.irreversible
        is_own_fault = result.error is not None and result.error.step == result.number
        if is_own_fault and may_repeat and await interruptions.clear(walk, scene):
            result = await self.take(step, scene, hosts=hosts, terms=terms)
        footing = walk.executor.footing
        if scene.purpose == "login" and isinstance(step, Click | DoubleClick | Press):
            self.login_presses += not footing.came_to_nothing
        if scene.purpose == "flow":
            walk.way.follow(step, footing, is_ok=not result.error)
        elif scene.purpose != "interruption" or footing.has_moved:
            walk.way.bearings = walk.way.bearings.after(step, footing)
        self.loads += footing.has_loaded
        walk.logins.follow(footing.url)
        if is_watched and footing.has_moved and not (result.error or turn.claim):
            await self.require_login(scene, result)
        return result

    def arrives_by_login(self, turn: Turn[Step]) -> bool:
        """Whether the login's last step has done all that this `open` would. If so, the flow goes on from there."""
        walk, step, footing = self._walk, turn.step, self._walk.executor.footing
        is_bare = isinstance(step, Open) and step.model_fields_set <= {"open", "timeout"} and not _watched_for(turn)
        is_there = footing.has_loaded and not footing.shows_answer_to_post and footing.url == getattr(step, "open", "")
        if not (is_bare and is_there and turn.scene.purpose == "flow"):
            return False
        walk.way.follow(step, footing, is_ok=True)
        self.loads += 1
        return True

    def meanwhile(self, scene: Scene, *, minds_login: bool) -> Callable[[], Awaitable[None]] | None:
        """What is seen to while a step waits: interruptions, and a login page that came in place of what it awaits."""
        walk = self._walk
        lapse = walk.logins.sign_of_lapse() if minds_login else None

        async def see_to_it() -> None:
            nonlocal lapse
            await interruptions.clear_in_step(walk, scene)
            if lapse and await between.first_holding(walk.executor, [lapse]) is not None:
                lapse = None
                await walk.logins.refuse_if_lapsed(scene)

        return see_to_it if lapse or interruptions.at_hand(walk, scene) else None

    async def take(
        self, step: Step, scene: Scene, *, hosts: tuple[str, ...] | None = None, terms: Terms | None = None
    ) -> StepResult:
        """Only the step, also for one that the runner takes of itself."""
        walk = self._walk
        if scene.timeout and not step.timeout:
            step = step.model_copy(update={"timeout": scene.timeout})
        walk.start_step(scene, str(step))
        result = await walk.executor.perform(step, secret_hosts=hosts, terms=terms or Terms())
        walk.end_step(result)
        return result

    async def require(self, scene: Scene, step: Step | None = None) -> Step | None:
        """Sees to the page that a step, or else a look, was written for. Raises `Stop` or `Refusal`."""
        walk = self._walk
        walk.executor.deadline = scene.deadline
        if scene.purpose != "flow":
            return step
        if walk.way.page == "away":
            await returning.bring_back(walk, scene)
        return returning.permitted(walk, step)

    async def look_ahead(self, scene: Scene) -> None:
        """Before the flow judges the page, or hands it to a model or a person."""
        await self.require(scene)
        await self._walk.executor.leave_field()
        await interruptions.clear(self._walk, scene)

    async def holds(self, test: WrittenTest, scene: Scene) -> bool:
        """Now, with no waiting."""
        condition = test.resolve(scene.values, self._walk.record.secrets)
        if isinstance(condition, bool):
            return condition
        await self.look_ahead(scene)
        return await between.first_holding(self._walk.executor, [condition]) is not None

    async def approach(self, address: str, scene: Scene) -> None:
        """Before an address is opened."""
        walk, host = self._walk, urlsplit(address).hostname or ""
        if walk.way.page == "away":
            await returning.clear_the_browser(walk, scene, address)
        if host not in self._hosts_met:
            self._hosts_met.add(host)
            await walk.shared.pace.wait(host, "open")
        if scene.purpose in ("flow", "verify"):
            site = walk.logins.site_at(address)
            walk.way.bearings = replace(walk.way.bearings, site=site)
            await walk.logins.ensure(site, scene)

    def _address(self, turn: Turn[Step], address: str) -> str:
        plan, routine = self._walk.plan, turn.scene.routine
        if site := turn.written.site:
            return plan.url_of(site) if address == "/" else plan.url_of(site).rstrip("/") + address
        if not address.startswith("/") or address.startswith("//"):
            return address
        origin = self._walk.way.bearings.origin
        if routine.home_site or (not origin and len(routine.sites) == 1):
            origin = origin_of(plan.url_of(routine.home_site or next(iter(routine.sites))))
        return origin + address

    async def require_login(self, scene: Scene, result: StepResult) -> None:
        """Or the next step would read, or type into, the login page."""
        if await self._walk.logins.seems_lapsed(scene):
            message = f"{result.step} led to a page that is logged out"
            stop = Stop("failed", Failure(reason="navigation", message=message, step=result.number))
            stop.is_logged_out = True
            raise stop

    async def _refuse_login_page(self, scene: Scene) -> None:
        """A login page often repeats the address, or the words, that a step expects."""
        if await self._walk.logins.seems_lapsed(scene):
            raise Refusal("navigation", "it led to a page that is logged out")


def _watched_for(turn: Turn[Step]) -> tuple[Condition, ...]:
    """A branch may be waiting for a toast that is gone by the time that this step ends."""
    following, watched = turn.following, []
    for test in following.tests.values() if following and following.kind is Branch else ():
        with contextlib.suppress(FlowError, Refusal):  # it needs this step's output
            if test.is_about_page:
                watched.append(test.condition(turn.scene.values, turn.walk.record.secrets))
    return tuple(watched)
