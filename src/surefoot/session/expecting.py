"""A step's `expect` and `refused`, from just before its input to their last reading."""

from collections.abc import Sequence
from dataclasses import replace

from surefoot.page.conditions import Watch
from surefoot.page.core.activity import Activity
from surefoot.page.core.step_context import StepContext
from surefoot.page.observe import read_evidence
from surefoot.page.wait.rest import Rest
from surefoot.page.wait.retry import NotYet, retry
from surefoot.text.outcome_words import says_success
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.observation import Expectation, Observation
from surefoot.vocabulary.steps import Action, Expect, Step


class Expecting:
    def __init__(self, ctx: StepContext, step: Step, watched: Sequence[Condition], earlier: Activity) -> None:
        self._ctx, self._step, self._watched = ctx, step, watched
        self._refused = step.refused if isinstance(step, Action) else None
        conditions = [condition for condition in (step.expect, self._refused, *watched) if condition]
        # An `expect` of its own speaks of the requests of the step before it.
        self._watch = Watch(ctx, conditions, earlier if isinstance(step, Expect) else None)
        self._last: Expectation | None = None
        self._rest = Rest(ctx)

    @property
    def is_unmet(self) -> bool:
        return self._last is not None and self._last.why_unmet is not None

    def add_to(self, seen: Observation) -> Observation:
        watched = tuple(text for condition in self._watched for text in condition.all_texts)
        return replace(seen, expectation=self._last, appeared=frozenset(self._watch.appeared), watched=watched)

    async def refuse_if_done(self, *, waits: bool) -> None:
        """For an irreversible step. The last one's toast may still be up, and is given time to go."""
        ctx, expect = self._ctx, self._step.expect

        async def check() -> None:
            await self._watch.refresh()
            if expect and await self._watch.why_not(expect, behind_counts=True) is None:
                messages = (await read_evidence(ctx, 0, ())).messages if waits else ()
                may_go = any(
                    each.is_shown and not each.came_with_page and _has_any(each.text, expect) for each in messages
                )
                why = "what it expects already holds, so nothing could confirm it"
                raise (NotYet if may_go else Refusal)("unexpected", f"{self._step} was not sent: {why}")

        await retry(ctx, check)
        if not waits:
            await self._watch.discount_other_tabs()

    async def start(self, messages: Sequence[str] = (), *, is_submit: bool = False) -> None:
        """Words of success that are there already count only if they come again. `messages` are those on show."""
        expected = self._step.expect.all_texts if self._step.expect else []
        in_message = [text for text in expected if any(text.casefold() in each.casefold() for each in messages)]
        await self._watch.start(
            [text for text in expected if says_success(text) and (is_submit or text in in_message)]
            + (in_message if is_submit else [])
        )
        if self._refused and await self._watch.why_not(self._refused, behind_counts=True) is None:
            # A refusal that was already there cannot tell that this attempt came to nothing.
            self._refused = None

    async def read(self) -> None:
        expect = self._step.expect
        if expect or self._refused:
            await self._watch.refresh()
            is_refused = self._refused is not None and await self._watch.why_not(self._refused) is None
            why_unmet = await self._watch.why_not(expect) if expect else None
            self._last = Expectation(why_unmet, is_refused, self._ctx.clock.timeout)

    async def give_up_if_idle(self) -> None:
        """Ends the wait for an unmet `expect`. Call it between readings."""
        if self._last and await self._rest.has_lasted():
            self._last = replace(self._last, waited=None)
            self._ctx.clock.run_out()

    async def stop(self) -> None:
        await self._watch.stop()


def _has_any(message: str, condition: Condition) -> bool:
    return any(text.casefold() in message.casefold() for text in condition.all_texts)
