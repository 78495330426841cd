"""One step's work on the page, from leaving the last field to awaiting its expectation. It gives no status."""

import contextlib
import functools
from pathlib import Path

from surefoot.outcome.judge import complaint
from surefoot.page.conditions import Watch
from surefoot.page.core.activity import Activity, DialogPlan
from surefoot.page.core.clock import Clock
from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.step_context import StepContext, StepListener
from surefoot.page.observe import observe
from surefoot.page.wait.retry import NotYet, retry
from surefoot.page.wait.settle import raise_for_trouble, settle
from surefoot.page.widgets import files
from surefoot.session.captured_response import captured_json
from surefoot.session.context import HandlerContext, SessionState
from surefoot.session.handlers import HANDLERS
from surefoot.session.healing import Healing
from surefoot.session.intents import Intent
from surefoot.session.listeners import OutcomeListener
from surefoot.session.options import PerformOptions
from surefoot.session.redraws import despite_redraws
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.geometry import Point
from surefoot.vocabulary.hosts import refuse_other_host
from surefoot.vocabulary.observation import Expectation, Observation
from surefoot.vocabulary.steps import Action, Download, Expect, Step


class _StillUnmet(NotYet):
    async def final(self) -> Refusal:
        return self


class Attempt(StepListener):
    def __init__(
        self, session: SessionState, number: int, step: Step, options: PerformOptions, clock: Clock, earlier: Activity
    ) -> None:
        self.step, self.options = step, options
        self.caption = options.caption or step.__str__
        self.output: object = None
        self.downloads: list[Path] = []
        self.intent: Intent | None = None
        self._action = step if isinstance(step, Action) else None
        self._refused = self._action.refused if self._action else None
        self._is_irreversible = bool(self._action and self._action.irreversible)
        self._healing = Healing(step, options.healer) if options.healer else None
        listeners = (*options.listeners, *filter(None, [self._healing]), self)
        self.ctx = HandlerContext(
            session, number, clock, listeners, secret_hosts=options.secret_hosts, may_repeat=not self._is_irreversible
        )
        conditions = [condition for condition in (step.expect, self._refused, *options.watched) if condition]
        # An `expect` of its own speaks of the requests of the step before it.
        self._watch = Watch(self.ctx, conditions, earlier if isinstance(step, Expect) else None)
        self._cleanup = contextlib.AsyncExitStack()
        self._url_before = self.ctx.url
        self._has_begun = False
        self._expectation: Expectation | None = None

    def observation(self, refusal: Refusal | None = None) -> Observation:
        """All but the change of the view, which costs a look at the page."""
        return observe(
            self.ctx,
            Observation(
                url_before=self._url_before,
                refusal=refusal,
                has_intent=self.intent is not None,
                expectation=self._expectation,
                appeared=frozenset(self._watch.appeared),
            ),
        )

    async def run(self) -> None:
        """Raises `Refusal`. Returns early once the judge has a complaint that nothing further could change."""
        ctx, step, pending = self.ctx, self.step, self.ctx.session.pending_field
        # By a context with no listeners, since leaving the last step's field is no input of this step.
        await pending.make_way_for(StepContext(ctx.window, ctx.clock), step)
        if self._is_irreversible:
            await self._refuse_if_done()
        if step.expect and not self._action:
            await retry(ctx, self._watch.start)
        try:
            handle = functools.partial(despite_redraws, ctx, HANDLERS[type(step)])
            self.output = await (self._healing.run(ctx, handle) if self._healing else handle(step))
            if self._is_irreversible:
                await pending.leave(ctx)
        except Refusal:
            if self._refused and self._has_begun and ctx.activity.error_page(""):
                await retry(ctx, self._read_expectation)
            raise
        if step.expect:
            await self._await_expectation()
        if not self._is_decided():
            await self._collect_output()

    async def end(self) -> None:
        await self._watch.stop()
        await self._cleanup.aclose()

    async def before_input(self, ctx: StepContext, element: ElementHandle | None, point: Point | None) -> None:
        """Acts on the first input only, when the target is known to be there."""
        if self._has_begun:
            return
        action = self._action
        if self._is_irreversible:
            await self._refuse_if_done()
            await self._watch.discount_other_tabs()
        if action:
            await self._watch.start()
        self._has_begun = True
        if self._refused and await self._watch.why_not(self._refused, behind_counts=True) is None:
            # A refusal that was already there cannot tell that this attempt came to nothing.
            self._refused = None
        if action and (action.dialog or action.answer is not None):
            if action.answer is not None and ctx.secret_hosts is not None:
                refuse_other_host(ctx.url, ctx.secret_hosts)
            ctx.activity.plan = DialogPlan(action.dialog != "dismiss", action.answer, ctx.may_confirm)
        if self._is_irreversible:
            notes = await self._cleanup.enter_async_context(ctx.window.context.at_most_once())
            self._cleanup.callback(ctx.activity.notes.extend, notes)
            self.intent = Intent(self.ctx.record, self.ctx.number, self.caption(), self.options.claim)

    async def _refuse_if_done(self) -> None:
        assert self.step.expect
        await retry(self.ctx, self._watch.refresh)
        if await self._watch.why_not(self.step.expect, behind_counts=True) is None:
            raise Refusal(
                "unexpected", f"{self.step} was not sent: what it expects already holds, so nothing could confirm it"
            )

    def _is_decided(self) -> bool:
        is_unmet = self._expectation is not None and self._expectation.why_unmet is not None
        return is_unmet or complaint(self.step, self.observation()) is not None

    async def _read_expectation(self) -> Expectation:
        assert self.step.expect
        await self._watch.refresh()
        is_refused = self._refused is not None and await self._watch.why_not(self._refused) is None
        self._expectation = Expectation(await self._watch.why_not(self.step.expect), is_refused, self.ctx.clock.timeout)
        return self._expectation

    async def _await_expectation(self) -> None:
        ctx, pending = self.ctx, self.ctx.session.pending_field
        has_waited = False

        async def check() -> None:
            nonlocal has_waited
            if (await self._read_expectation()).why_unmet and not complaint(self.step, self.observation()):
                # What a `fill` expects may come only when the field is left.
                await pending.leave_unless_suggesting(ctx)
                has_waited = True
                raise _StillUnmet("unexpected", "")

        with contextlib.suppress(_StillUnmet):
            await retry(ctx, check)
        if self._is_decided():
            return
        held, self._expectation = self._expectation, None
        for listener in ctx.listeners(OutcomeListener):
            await listener.before_confirming(ctx)
        self._expectation = held
        if has_waited:
            await settle(ctx, follow_tabs=self._action is not None)

    async def _collect_output(self) -> None:
        ctx = self.ctx
        if self._action and self._action.capture:
            self.output = await captured_json(ctx, self._action.capture)
        for arriving in ctx.activity.downloads:
            self.downloads.append(await files.save(ctx, arriving, ctx.record.folder, ctx.record.secrets))
        if isinstance(self.step, Download):
            self.output = self.downloads[0]
        raise_for_trouble(ctx)
