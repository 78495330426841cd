"""One step, from leaving the last field to judging its expectation, and the intent of an irreversible one."""

import contextlib
import functools
import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from playwright.async_api import Error

from surefoot.page.conditions import Watch
from surefoot.page.core import response_bodies
from surefoot.page.core.activity import Activity, DialogPlan
from surefoot.page.wait.retry import NotYet, retry
from surefoot.page.wait.settle import raise_for_trouble, settle
from surefoot.page.widgets import files
from surefoot.session.desk import Desk
from surefoot.session.evidence import Evidence
from surefoot.session.handlers import HANDLERS
from surefoot.session.healing import Mending
from surefoot.session.options import Terms
from surefoot.session.redraws import despite_redraws
from surefoot.text.encoding import decode
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.hosts import refuse_other_host
from surefoot.vocabulary.results import Heal
from surefoot.vocabulary.steps import Action, Click, Download, Expect, Step
from surefoot.vocabulary.targets import quoted


class Unmet(NotYet):
    """Nothing is wrong but that the step's expectation does not hold."""

    async def final(self) -> Refusal:
        return self


class Attempt:
    def __init__(self, desk: Desk, step: Step, earlier: Activity, terms: Terms) -> None:
        self.output: object = None
        self.downloads: list[Path] = []
        self.is_in_doubt = False
        """Whether an intent is on record and not settled."""
        self.intent: int | None = None
        self.before_confirming: Callable[[], Awaitable[None]] | None = None
        self.caption = terms.caption or step.__str__
        self._desk, self._step, self._window, self._claim = desk, step, desk.window, terms.claim
        self._action = step if isinstance(step, Action) else None
        self._refused = self._action.refused if self._action else None
        self._is_irreversible = bool(self._action and self._action.irreversible)
        conditions = [condition for condition in (step.expect, self._refused, *terms.watched) if condition]
        # An `expect` of its own speaks of the requests of the step before it.
        self._watch = Watch(self._window, conditions, earlier if isinstance(step, Expect) else None)
        self._mender = terms.mender
        self._mending = terms.mender and Mending(self._window, step, terms.mender)
        self._cleanup = contextlib.AsyncExitStack()
        self._has_begun = False
        self._outcome: Literal["confirmed", "refused"] | None = None
        self._notes: list[str] = []

    @property
    def appeared(self) -> set[str]:
        return self._watch.appeared

    async def run(self) -> None:
        window = self._window
        await self._desk.make_way_for(self._step)
        window.before_input, window.inputs_sent, window.may_repeat = self._begin, 0, not self._is_irreversible
        if self._is_irreversible:
            await self._refuse_if_done()
        if self._step.expect and not self._action:
            await retry(window, self._watch.start)
        try:
            handle = functools.partial(despite_redraws, self._desk, HANDLERS[type(self._step)])
            self.output = await (self._mending.run(handle) if self._mending else handle(self._step))
            if self._is_irreversible:
                await self._desk.leave_field()
            self._raise_for_status(before_expectation=True)
        except Refusal:
            await self._raise_if_site_said_no()
            raise
        if self._step.expect:
            await self._await_expectation()
        if self._action and self._action.capture:
            self.output = await self._capture(self._action.capture)
        record = self._desk.record
        for arriving in window.activity.downloads:
            self.downloads.append(await files.save(window, arriving, record.folder, record.secrets))
        if isinstance(self._step, Download):
            self.output = self.downloads[0]
        raise_for_trouble(window)

    def review(self, evidence: Evidence) -> Refusal | None:
        """For a step that has gone well so far: a healed one must also have had its remembered effect."""
        if evidence.is_in_vain and isinstance(self._step, Click) and not self._step.expect:
            cause = f"the page drew {self._step.click} anew between the press and the release"
            return Refusal("covered", f"{cause}, and nothing shows that it was clicked")
        return self._mending.review(evidence.change) if self._mending else None

    def heals(self, refusal: Refusal | None) -> tuple[Heal, ...]:
        has_acted = self._window.inputs_sent > 0 and not self._window.activity.came_to_nothing
        return self._mender.heals(self._desk.number, refusal, has_acted=has_acted) if self._mender else ()

    async def end(self) -> None:
        """Settles the intent as far as the evidence goes."""
        window = self._window
        window.before_input = _no_step
        outcome = self._outcome or ("not_sent" if self._sent_nothing() else None)
        if self.intent is not None and outcome:
            with contextlib.suppress(Invalid):  # a journal that cannot be written leaves the step in doubt
                self._desk.record.settle_intent(self.intent, outcome)
                self.is_in_doubt = False
        await self._watch.stop()
        await self._cleanup.aclose()
        window.activity.notes += self._notes

    def _sent_nothing(self) -> bool:
        window, activity = self._window, self._window.activity
        if not window.inputs_sent:
            return True
        # A question that was dismissed before any request went out has stopped the step.
        was_stopped = activity.unplanned is not None and activity.unplanned.kind != "alert"
        wrote = any(each.request.method != "GET" or each.is_navigation for each in activity.since(window.since))
        return was_stopped and not activity.requested_before_dialog and not wrote

    async def _begin(self) -> None:
        """Runs just before the first input, when the target is known to be there."""
        if self._has_begun:
            return
        action, window = self._action, self._window
        if self._is_irreversible:
            await self._refuse_if_done()
            await self._watch.discount_other_tabs()
        if action:
            await self._watch.start()
        self._has_begun = True
        if self._refused and await self._watch.why_not(self._refused) is None:
            # A refusal that was already there cannot tell that this attempt came to nothing.
            self._refused = None
        if action and (action.dialog or action.answer is not None):
            if action.answer is not None and window.typing_hosts is not None:
                refuse_other_host(window.url, window.typing_hosts)
            window.activity.plan = DialogPlan(action.dialog != "dismiss", action.answer)
        if self._is_irreversible:
            self._notes = await self._cleanup.enter_async_context(window.context.at_most_once())
            self.intent = self._desk.record.record_intent(self._desk.number, self.caption(), self._claim)
            self.is_in_doubt = True

    async def _refuse_if_done(self) -> None:
        assert self._step.expect
        await retry(self._window, self._watch.refresh)
        if await self._watch.why_not(self._step.expect) is None:
            raise Refusal(
                "unexpected", f"{self._step} was not sent: what it expects already holds, so nothing could confirm it"
            )

    def _raise_for_status(self, *, before_expectation: bool) -> None:
        """A form may come back under a 4xx status with the very complaint that the step expects."""
        url, status = self._window.activity.error_page(self._window.url) or ("", 0)
        expect = self._step.expect
        # Not `no_text`, which holds on any error page.
        was_form = any(
            each.is_navigation and each.request.method == "POST" for each in self._window.activity.exchanges.values()
        )
        names_complaint = was_form and expect and (expect.text or expect.status)
        if status >= (500 if before_expectation and names_complaint else 400):
            raise Refusal("navigation", f"{url} answered with HTTP {status}")

    async def _site_says_no(self) -> bool:
        return self._refused is not None and await self._watch.why_not(self._refused) is None

    async def _raise_if_site_said_no(self) -> None:
        if self._refused and self._has_begun and self._step.expect and self._window.activity.error_page(""):
            await retry(self._window, self._watch.refresh)
            await self._judge_refusal(await self._watch.why_not(self._step.expect))

    async def _judge_refusal(self, unmet: str | None) -> None:
        if not await self._site_says_no():
            return
        assert self._refused
        said = quoted(self._refused.text[0]) if self._refused.text else quoted(self._refused.written())
        if unmet is None and self._is_irreversible:
            raise Refusal("unexpected", f"the page both confirmed the step and refused it with {said}")
        self._outcome = "refused"
        raise Refusal("rejected", f"the site refused {self._step}: {said}")

    async def _await_expectation(self) -> None:
        window, expect = self._window, self._step.expect
        assert expect
        has_waited = False

        async def judge() -> None:
            nonlocal has_waited
            await self._watch.refresh()
            unmet = await self._watch.why_not(expect)
            await self._judge_refusal(unmet)
            if unmet and self._desk.entry and not (await self._desk.entry.suggestions())[0]:
                # What a `fill` expects may come only when the field is left.
                await self._desk.leave_field(refocus=True)
            if unmet:
                has_waited = True
                self._raise_for_status(before_expectation=False)
                raise Unmet("unexpected", f"the expectation did not hold within {window.clock.timeout:g} s: {unmet}")

        await retry(window, judge)
        if self.before_confirming:
            await self.before_confirming()
        self._outcome = "confirmed"
        if has_waited:
            await settle(window, follow_tabs=self._action is not None)

    async def _capture(self, address: str) -> object:
        async def answered() -> object:
            exchanges = self._window.activity.exchanges.values()
            found = [
                each for each in exchanges if address in unquote(each.request.url) and each.request.method != "OPTIONS"
            ]
            last = next((each for each in reversed(found) if each.is_call), found[-1] if found else None)
            if last and last.is_open and last.response:
                await response_bodies.drain(await self._window.tab.top(), last.response.url)
            if last is None or last.is_open or last.response is None:
                raise NotYet("unexpected", f"no request to {quoted(address)} was answered")
            if last.response.status >= 400:
                raise Refusal("unexpected", f"{last.request.url} answered with HTTP {last.response.status}")
            try:
                return json.loads(decode(await last.response.body()))
            except Error:
                raise Refusal(
                    "unexpected", f"the page moved on before the answer of {last.request.url} was read"
                ) from None
            except RecursionError:
                raise Refusal("unexpected", f"the answer of {last.request.url} is too deeply nested") from None
            except ValueError:
                raise Refusal("unexpected", f"the answer of {last.request.url} is not JSON") from None

        return await retry(self._window, answered)


async def _no_step() -> None:
    pass
