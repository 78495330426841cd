"""One step's work on the page, from leaving the last field to awaiting its expectation. It gives no status."""

import contextlib
import functools
from dataclasses import replace
from pathlib import Path

from surefoot.network.classifier import why_it_writes
from surefoot.network.gate import Write
from surefoot.outcome.judge import is_decided
from surefoot.page.core.activity import Activity, DialogPlan
from surefoot.page.core.clock import Clock
from surefoot.page.core.frame_context import ElementHandle, Query
from surefoot.page.core.step_context import StepContext
from surefoot.page.locate.search import TargetListener
from surefoot.page.observe import observe, read_evidence
from surefoot.page.wait.retry import NotYet, retry
from surefoot.page.wait.settle import raise_for_trouble, settle
from surefoot.page.widgets import files
from surefoot.session.captured_response import captured_json
from surefoot.session.context import HandlerContext, SessionState
from surefoot.session.current_data import CurrentData, DataRequests
from surefoot.session.expecting import Expecting
from surefoot.session.handlers import HANDLERS
from surefoot.session.healing import Healing
from surefoot.session.listeners import OutcomeListener, WriteListener
from surefoot.session.options import PerformOptions
from surefoot.session.redraws import despite_redraws
from surefoot.session.writes.dry_run import DryRun
from surefoot.session.writes.intents import StepWrites
from surefoot.session.writes.triggers import TriggerFinder
from surefoot.vocabulary.errors import Refusal, Rehearsed
from surefoot.vocabulary.geometry import Point
from surefoot.vocabulary.hosts import refuse_other_host
from surefoot.vocabulary.observation import Observation
from surefoot.vocabulary.steps import Action, Download, Read, Step, Table
from surefoot.vocabulary.targets import Target, Verb


class _StillUnmet(NotYet):
    async def final(self) -> Refusal:
        return self


class Attempt(TargetListener, WriteListener):
    def __init__(
        self, session: SessionState, number: int, step: Step, options: PerformOptions, clock: Clock, earlier: Activity
    ) -> None:
        self.step, self.options = step, options
        self.caption = options.caption or step.__str__
        self.output: object = None
        self.downloads: list[Path] = []
        self._session, self._action = session, step if isinstance(step, Action) else None
        self._is_irreversible = bool(self._action and self._action.irreversible)
        self._healing = Healing(step, options.healer) if options.healer else None
        self._finder = TriggerFinder(step, follows_entries=bool(session.entered))
        self._data = CurrentData(session.data_requests, options.rules.envelope)
        listeners = (*options.listeners, *filter(None, [self._healing]), self._finder, self._data, self)
        self.ctx = ctx = HandlerContext(
            session, number, clock, listeners, secret_hosts=options.secret_hosts, may_repeat=not self._is_irreversible
        )
        is_repeatable = options.rules.is_repeatable or bool(self._action and self._action.repeatable)
        self.writes = StepWrites(
            ctx, session.record, number, self.caption, options.claiming, options.rules, is_repeatable=is_repeatable
        )
        self._expecting = Expecting(ctx, step, options.watched, earlier)
        self._cleanup = contextlib.AsyncExitStack()
        self._known = Observation(url_before=ctx.url, envelope=options.rules.envelope, entered=session.entered.texts)
        self._has_begun = False
        self._lost_value: Refusal | None = None

    def observation(self, refusal: Refusal | None = None) -> Observation:
        """All but the change of the view, which costs a look at the page."""
        trigger = replace(self._finder.trigger, accepts_dialog=self.writes.trigger.accepts_dialog)
        known = replace(
            self._expecting.add_to(self._known),
            refusal=self.writes.stopped or refusal,
            has_intent=self.writes.intent is not None,
            trigger=trigger,
            means_to_write=trigger.mode == "presses" and why_it_writes(trigger) is not None,
            writes=self.writes.unjudged(),
        )
        return observe(self.ctx, known)

    async def run(self) -> None:
        """Raises `Refusal`. Returns early once the judge has heard something that nothing further could change."""
        ctx, step, pending = self.ctx, self.step, self._session.pending_field
        await self._cleanup.enter_async_context(ctx.window.context.gate.opened())
        # By a context with no listeners, since leaving the last step's field is no input of this step.
        await pending.make_way_for(StepContext(ctx.window, ctx.clock), step)
        await self._session.judge_late_writes(ctx)
        if self._is_irreversible:
            await self._expecting.refuse_if_done(waits=True)
        if not self._action:
            await retry(ctx, self._expecting.start)
        try:
            handle = functools.partial(despite_redraws, ctx, HANDLERS[type(step)])
            self.output = await (self._healing.run(ctx, handle) if self._healing else handle(step))
            if self._is_irreversible:
                await pending.leave(ctx)
        except Refusal:
            if self._has_begun and ctx.activity.error_page(""):
                await retry(ctx, self._expecting.read)
            raise
        if self._is_irreversible and ctx.listeners(DryRun):
            raise Rehearsed
        if isinstance(step, Read | Table):
            await self._data.require_real(ctx, self.output, str(getattr(step, step.verb)))
        await self._await_outcome()
        if not self._is_decided():
            await self._collect_output()

    async def end(self) -> None:
        await self._expecting.stop()
        await self._cleanup.aclose()

    def hand_on(self, seen: Observation) -> None:
        """Leaves the session what later steps need to know of this one."""
        session, ctx = self._session, self.ctx
        if self._finder.trigger.mode == "looks" or not self._has_begun:
            return
        since = ctx.window.in_page_time(self.writes.began)
        session.entered.follow(self.step, seen, self._finder.control, ctx.number, since)
        if session.pending_field.was_spared:
            session.entered.read_anew()
        if seen.has_loaded and not (seen.writes or seen.has_posted_page):
            session.standing_messages |= {each.text for each in seen.page.messages if each.came_with_page}
        gate, written = ctx.window.context.gate, [each.exchange for each in self.writes.writes]
        asked = [
            each for each in ctx.activity.since(self.writes.began) if each not in written and gate.is_for_data(each)
        ]
        if asked or seen.has_loaded:
            session.data_requests = DataRequests(asked, since, seen.has_loaded)
        session.data_requests.latest_action = since

    def queries(self, verb: Verb) -> list[Query]:
        return self._session.entered.queries() if self._finder.trigger.mode in ("presses", "sets") else []

    async def on_target(self, ctx: StepContext, target: Target, verb: Verb, element: ElementHandle) -> None:
        if self._finder.trigger.mode != "looks" and not self._has_begun:
            self._lost_value = await self._session.entered.read(ctx, element)

    async def before_write(self, ctx: StepContext, write: Write) -> None:
        if self._lost_value and self._finder.trigger.mode == "presses":
            raise self._lost_value

    async def before_input(self, ctx: StepContext, element: ElementHandle | None, point: Point | None) -> None:
        """Acts on the first input only, when the target is known to be there."""
        trigger = self.writes.trigger = self._finder.trigger
        if self._has_begun:
            return
        action, context = self._action, ctx.window.context
        await self._session.judge_late_writes(ctx)
        is_submit = trigger.mode == "presses" and (trigger.submits or why_it_writes(trigger) is not None)
        if trigger.mode == "presses" and self._finder.control is None:
            self._lost_value = await self._session.entered.read(ctx, None)
        if self._lost_value and is_submit:
            raise self._lost_value
        if self._is_irreversible:
            await self._expecting.refuse_if_done(waits=False)
        if action:
            await self._expecting.start(self._finder.messages if action.activates else (), is_submit=is_submit)
        self._has_begun = True
        if action and (action.dialog or action.answer is not None):
            if action.answer is not None and ctx.secret_hosts is not None:
                refuse_other_host(ctx.url, ctx.secret_hosts)
            ctx.activity.plan = DialogPlan(action.dialog != "dismiss", action.answer, ctx.may_confirm, action.questions)
        if self._is_irreversible:
            self._cleanup.callback(
                ctx.activity.notes.extend, await self._cleanup.enter_async_context(context.at_most_once())
            )
        if context.gate.stops_all_writes and why_it_writes(trigger):
            await (element.frame if element else await ctx.tab.top()).call("holdMessages")
        if context.gate.stops_all_writes and self._is_irreversible:
            await self._cleanup.enter_async_context(context.without_side_requests())
        if self._is_irreversible:
            await self.writes.record_intent()
        self.writes.begin()
        self._session.last_writes = self.writes

    def _is_decided(self) -> bool:
        return self._expecting.is_unmet or is_decided(self.step, self.observation())

    async def _read_evidence(self) -> None:
        if self._has_begun and self._finder.trigger.mode != "looks":
            page = await read_evidence(self.ctx, self.writes.began, self._session.standing_messages)
            self._known = replace(
                self._known, page=page, is_logged_out=page.shows_login and not self._finder.had_password_field
            )

    async def _await_outcome(self) -> None:
        ctx, has_waited, settled_writes = self.ctx, False, len(self.writes.writes)

        async def check() -> None:
            nonlocal has_waited
            await self._read_evidence()
            await self._expecting.read()
            if self._expecting.is_unmet and not is_decided(self.step, self.observation()):
                # What a `fill` expects may come only when the field is left.
                await self._session.pending_field.leave_unless_suggesting(ctx)
                await self._expecting.give_up_if_idle()
                has_waited = True
                raise _StillUnmet("unexpected", "")

        with contextlib.suppress(_StillUnmet):
            await retry(ctx, check)
        # A write may begin just as the page has settled.
        is_late = any(each.is_open for each in self.writes.writes[settled_writes:])
        if (has_waited or is_late) and not self._is_decided():
            await settle(ctx, follow_tabs=self._action is not None)
            await retry(ctx, self._read_evidence)
        if self.writes.intent is not None and not self._is_decided():
            known, self._known = self._known, replace(self._known, is_logged_out=True)
            for listener in ctx.listeners(OutcomeListener):
                await listener.before_confirming(ctx)
            self._known = known

    async def _collect_output(self) -> None:
        ctx = self.ctx
        if self._action and self._action.capture:
            self.output = await captured_json(ctx, self._action.capture)
        for arriving in ctx.activity.downloads:
            self.downloads.append(await files.save(ctx, arriving, ctx.record.folder, ctx.record.secrets))
        if isinstance(self.step, Download):
            self.output = self.downloads[0]
        raise_for_trouble(ctx)
