"""A flow's steps on the page, with what must come before and after each: logins, interruptions, a lost page."""

import contextlib
import functools
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from surefoot.flows.flow_steps import Branch
from surefoot.flows.running import interruptions
from surefoot.flows.running.scene import Scene, Turn
from surefoot.flows.running.signals import Stop
from surefoot.flows.source import FlowError
from surefoot.flows.written import WrittenTest
from surefoot.session import between
from surefoot.session.terms import Terms
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Failure, StepResult
from surefoot.vocabulary.steps import Action, Check, Click, Expect, Fill, Hover, Open, Select, Step, Uncheck

if TYPE_CHECKING:
    from surefoot.flows.running.walk import Walk

_SENT_TO_PAGE = ("value", "type", "press", "open", "answer")
_SAFE_TO_REPEAT = (Fill, Select, Check, Uncheck)
_UNPROVEN = (
    "the page that the last irreversible step led to cannot be brought back; "
    'begin what follows it with "open", or read what is needed in its "verify"'
)


class Pages:
    def __init__(self, walk: "Walk") -> None:
        self._walk = walk
        self._hosts_met: set[str] = set()

    async def prepare(self, turn: Turn[Step]) -> None:
        """Raises `Stop`. An `open` gets its whole address."""
        walk, scene, step = self._walk, turn.scene, turn.step
        if isinstance(step, Open):
            turn.step = step.model_copy(update={"open": self._address(turn, step.open)})
            await self._approach(turn.step.open, scene)
        else:
            may_find_way = isinstance(step, Expect) or (isinstance(step, Click | Hover) and not step.irreversible)
            await self.require(scene, may_find_way=may_find_way)
            await interruptions.clear(walk, scene)
        if isinstance(step, Action) and step.irreversible:
            await walk.shared.pace.wait(urlsplit(walk.way.bearings.origin).hostname or "", "send")

    async def perform(self, turn: Turn[Step]) -> StepResult:
        walk, scene, step = self._walk, turn.scene, turn.step
        secrets = walk.record.secrets
        hosts = secrets.hosts_for(turn.written.own.secrets_used(_SENT_TO_PAGE, scene.values, secrets))
        meanwhile = functools.partial(interruptions.clear_in_step, walk, scene)
        terms = Terms(turn.claim, _watched_for(turn), meanwhile if interruptions.at_hand(walk, scene) else None)
        result = await self.take(step, scene, hosts=hosts, terms=terms)
        turn.intent = walk.executor.footing.intent
        may_repeat = isinstance(step, _SAFE_TO_REPEAT) and not step.irreversible
        if (
            result.error
            and result.error.step == result.number
            and may_repeat
            and await interruptions.clear(walk, scene)
        ):
            result = await self.take(step, scene, hosts=hosts, terms=terms)
        footing = walk.executor.footing
        if scene.purpose != "interruption" or footing.has_moved:
            walk.way.follow(step, footing)
            walk.logins.follow(footing.url)
        if isinstance(step, Action) and scene.purpose == "flow":
            walk.way.verified.clear()
        is_vouched_for = step.expect is not None and step.expect.shows_something
        if not result.error and scene.purpose == "flow" and (footing.has_moved or is_vouched_for):
            walk.way.arrive()
        if not result.error and footing.has_moved and not is_vouched_for and scene.purpose in ("flow", "verify"):
            await self._require_login(scene, result)
        return result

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

    async def require(self, scene: Scene, *, may_find_way: bool = False) -> None:
        """Brings the checkpoint's page back, if the pass has gone back. Raises `Stop` or `Refusal`."""
        walk, way = self._walk, self._walk.way
        walk.executor.deadline = scene.deadline
        if scene.purpose != "flow":
            return
        if way.page == "away":
            bearings, is_back = way.bearings, way.bearings.is_exact
            if bearings.address:
                await self._approach(bearings.address, scene)
                result = await self.take(opening := Open(open=bearings.address), scene)
                walk.raise_unless_ok(result)
                await self._require_login(scene, result)
                way.follow(opening, walk.executor.footing)
                is_back = result.url == bearings.address and (is_back or await self._shows(way.proof))
            way.page = "here" if is_back else "unproven"
            if not (is_back or way.checkpoint.is_at_sent):
                message = f"the flow was at {bearings.address or 'an address that holds a secret'}, and cannot get back"
                raise Stop("failed", Failure(reason="navigation", message=message), is_final=True)
        if way.page == "unproven" and not may_find_way:
            raise Stop("failed", Failure(reason="unexpected", message=_UNPROVEN), is_final=True)

    async def look_ahead(self, scene: Scene) -> None:
        """Before the flow judges the page, or hands it to a model or a person."""
        await self.require(scene)
        await self._walk.executor.leave_field()

    async def holds(self, test: WrittenTest, scene: Scene) -> bool:
        """Now, with no waiting."""
        condition = test.resolve(scene.values, self._walk.record.secrets)
        if isinstance(condition, bool):
            return condition
        await self.look_ahead(scene)
        return await self._shows(condition)

    async def _shows(self, condition: Condition | None) -> bool:
        return condition is not None and await between.first_holding(self._walk.executor, [condition]) is not None

    async def _approach(self, address: str, scene: Scene) -> None:
        walk, host = self._walk, urlsplit(address).hostname or ""
        if walk.way.page == "away" and "#" in address and walk.executor.footing.url.startswith("http"):
            # Within one document, nothing would be loaded, and the failed try would still be on the page.
            walk.raise_unless_ok(await self.take(Open(open="about:blank"), scene))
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
            origin = "{}://{}".format(*urlsplit(plan.url_of(routine.home_site or next(iter(routine.sites)))))
        return origin + address

    async def _require_login(self, scene: Scene, result: StepResult) -> None:
        """Or the next step would read, or type into, the login page."""
        if await self._walk.logins.seems_lapsed(scene):
            message = f'{result.step} led to a page that is logged out; if it is meant to, give it an "expect"'
            stop = Stop("failed", Failure(reason="navigation", message=message, step=result.number))
            stop.is_logged_out = True
            raise stop


def _watched_for(turn: Turn[Step]) -> tuple[Condition, ...]:
    """A branch may be waiting for a toast that is gone by the time that this step ends."""
    following, watched = turn.following, []
    for test in following.tests.values() if following and following.kind is Branch else ():
        with contextlib.suppress(FlowError, Refusal):  # it needs this step's output
            if test.is_about_page:
                watched.append(test.condition(turn.scene.values, turn.walk.record.secrets))
    return tuple(watched)
