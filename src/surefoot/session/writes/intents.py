"""One step's writes: each is held while its intent goes into the journal, and the intent is settled afterwards."""

import contextlib
import math
from collections.abc import Awaitable, Callable
from dataclasses import replace

from surefoot.journal.claims import Claim
from surefoot.journal.record import AlreadySent, RunRecord
from surefoot.network.gate import Write
from surefoot.outcome.judge import Outcome, judge
from surefoot.page.core.activity import page_time
from surefoot.page.core.response_bodies import body_of
from surefoot.page.core.step_context import StepContext
from surefoot.session.listeners import WriteListener
from surefoot.vocabulary.errors import Invalid, Refusal, StillInDoubt
from surefoot.vocabulary.observation import Observation, WriteRecord
from surefoot.vocabulary.steps import Step
from surefoot.vocabulary.writes import RequestRules, Trigger

Claiming = Callable[[Write | None], Awaitable[Claim]]
"""Gives what a flow adds to an intent. Given a write, it is called while that is held, and must not ask the page."""


def refusal_for(earlier: AlreadySent) -> Refusal:
    return (StillInDoubt if earlier.status == "unknown" else Refusal)("blocked", earlier.failure.message)


class StepWrites:
    """A `GatedStep`. It outlasts its step, since a field may be saved when it is left, or by a slow timer."""

    def __init__(
        self,
        ctx: StepContext,
        record: RunRecord,
        number: int,
        caption: Callable[[], str],
        claiming: Claiming | None,
        rules: RequestRules,
        *,
        is_repeatable: bool,
    ) -> None:
        self.began, self._trigger, self.rules, self.is_repeatable = math.inf, Trigger(), rules, is_repeatable
        self.number = number
        self.writes: list[Write] = []
        self.intent: int | None = None
        self.stopped: Refusal | None = None
        """Why a write was not let through."""
        self._ctx, self._record, self._caption, self._claiming = ctx, record, caption, claiming
        self._judged: int | None = None

    @property
    def trigger(self) -> Trigger:
        """A plan to accept a dialog says nothing until a question has been accepted, which an alert is not."""
        has_agreed = any(each.accepted and each.kind in ("confirm", "prompt") for each in self._ctx.activity.dialogs)
        return replace(self._trigger, accepts_dialog=has_agreed)

    @trigger.setter
    def trigger(self, trigger: Trigger) -> None:
        self._trigger = trigger

    def begin(self) -> None:
        """From now on, the gate puts requests down to this step."""
        self.began, self._ctx.window.context.gate.step = page_time(), self

    async def record_intent(self, write: Write | None = None) -> None:
        """Raises `Refusal` if the journal forbids the step."""
        if self.intent is not None or self.is_repeatable or self._ctx.window.context.gate.stops_all_writes:
            return
        claim = await self._claiming(write) if self._claiming else None
        try:
            self.intent = self._record.record_intent(self.number, self._caption(), claim)
        except AlreadySent as earlier:
            raise refusal_for(earlier) from None

    async def admit(self, write: Write) -> bool:
        ctx = self._ctx
        try:
            if not write.was_held:
                # It has left, whatever a listener says.
                await self.record_intent(write)
            if self.stopped is None:
                # A person may be asked, and a step's time is the page's. A later step may have begun.
                with ctx.clock.stopped(), ctx.window.clocks_stopped():
                    for listener in ctx.listeners(WriteListener):
                        await listener.before_write(ctx, write)
                    await self.record_intent(write)
        except Refusal as refusal:
            self.stopped = refusal
        except (Invalid, OSError) as error:
            self.stopped = Refusal("invalid", str(error))
        ctx.activity.forbidden = ctx.activity.forbidden or self.stopped
        return self.stopped is None

    def note(self, text: str) -> None:
        self._ctx.window.activity.note(text)

    def unjudged(self) -> tuple[WriteRecord, ...]:
        why_unreachable = self._ctx.window.context.why_unreachable
        return tuple(each.record(why_unreachable) for each in self.writes[self._judged or 0 :])

    def settle(self, outcome: Outcome) -> Outcome:
        """A journal that cannot be written leaves the step in doubt. Later writes get an intent of their own."""
        intent, self.intent, self.stopped, self._judged = self.intent, None, None, len(self.writes)
        # The flow has moved on, so its claim would be for another place.
        self._claiming = None
        if intent is None or outcome.settlement is None:
            return outcome
        with contextlib.suppress(Invalid):
            self._record.settle_intent(intent, outcome.settlement)
            return outcome
        return Outcome("unknown", outcome.refusal or Refusal("invalid", "its confirmation could not be journalled"))

    async def judge_late_writes(self, ctx: StepContext) -> None:
        """Those that came after the step had ended. Raises `Refusal`, in that step's name."""
        if self._judged is None or not self.writes[self._judged :]:
            return
        ctx.clock.restart()
        while ctx.clock.left and any(each.is_open for each in self.writes[self._judged :]):
            await ctx.window.next_event(0.1)
        for write in self.writes[self._judged :]:
            if not write.was_held and write.exchange and write.exchange.is_call and write.exchange.response:
                ctx.clock.restart()
                write.on_body(await body_of(ctx.tab, write.exchange.response))
        seen = Observation(
            refusal=self.stopped,
            has_intent=self.intent is not None,
            writes=self.unjudged(),
            envelope=self.rules.envelope,
        )
        outcome = self.settle(judge(Step(), seen))
        ctx.clock.restart()
        if refusal := outcome.refusal or seen.refusal:
            if outcome.status == "unknown" and seen.has_intent:
                refusal = StillInDoubt(refusal.reason, in_doubt(self._caption(), refusal.message))
            refusal.step = self.number
            raise refusal


def in_doubt(step: object, why: str) -> str:
    return f"{step} was sent, and nothing confirms or denies it: {why}"
