"""Performs one step that the policy allows: gets its approval, keeps it from going twice, and makes its trail entry."""

from collections.abc import Hashable
from dataclasses import replace

from surefoot.agent.stated_steps import StatedSteps
from surefoot.agent.unconfirmed import UnconfirmedStep
from surefoot.outcome.judge import judge
from surefoot.policy.approval import Approvals, NotApproved, StepApproval
from surefoot.policy.bounds import Bounds
from surefoot.policy.policy import site_of
from surefoot.policy.repeats import SentWrites
from surefoot.policy.risk import Risk, Subject
from surefoot.policy.step_check import StepCheck
from surefoot.session.executor import Executor
from surefoot.session.inspector import Found
from surefoot.session.listeners import OutcomeListener
from surefoot.session.options import PerformOptions
from surefoot.session.pixel_inspector import PixelInspector, TargetCheck
from surefoot.session.trail import TrailEntry
from surefoot.text.messages import Translatable, joined
from surefoot.vocabulary import steps
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.observation import Observation, PageChange
from surefoot.vocabulary.page_content import VisibleText
from surefoot.vocabulary.secrets import MASK
from surefoot.vocabulary.targets import quoted
from surefoot.vocabulary.view_lines import ViewData

HIDDEN = {"value": (MASK,), "type": MASK}
"""What stands in a step for a password that was written out."""
_MOST_ENTRIES_SHOWN = 12
_PICKS = steps.Click, steps.DoubleClick, steps.Drag, steps.SwitchTab


class StepSender:
    def __init__(
        self,
        executor: Executor,
        inspector: PixelInspector,
        bounds: Bounds,
        approvals: Approvals,
        sent: SentWrites,
        stated: StatedSteps,
    ) -> None:
        self.known: set[str] = set()
        """The values that were entered or read, by which a target may be worded."""
        self.questions: dict[tuple[str, Subject], str] = {}
        """The confirm dialogs that were dismissed, by address and control."""
        self._executor, self._record, self._inspector, self._bounds = executor, executor.record, inspector, bounds
        self._approvals, self._sent, self._stated = approvals, sent, stated
        self._doubt: UnconfirmedStep | None = None

    async def send(self, step_check: StepCheck, *, refuses_repeats: bool) -> TrailEntry:
        """Raises `Refusal` if it is held back beforehand."""
        step = step_check.step
        risk = self._with_question(step, step_check, await step_check.predict_risk())
        entry = await self._send(step_check, risk, refuses_repeats)
        if step_check.late and not entry.seen.has_acted:
            entry = await self._send(step_check, step_check.late, refuses_repeats)
        if self._doubt and isinstance(step, steps.Expect) and entry.result.status == "ok":
            notes = (*entry.result.notes, await self._settle(self._doubt, step.expect))
            return replace(entry, result=entry.result.model_copy(update={"notes": notes}))
        return entry

    async def _settle(self, doubt: UnconfirmedStep, condition: Condition) -> str:
        """Only ever as sent, so that a wrong conclusion can never allow a second send."""
        sent = doubt.entry.result.step
        if why := doubt.why_not_settled_by(
            condition, self._record.secrets.mask((await self._inspector.visible_text()).text)
        ):
            return f"{sent} is still in doubt: {why}"
        try:
            self._record.settle_intent(doubt.intent, "confirmed", by="verify")
        except Invalid as error:
            return f"{sent} is still in doubt: {error}"
        self._sent.just_sent |= doubt.keys
        self._doubt = None
        return f"this confirms {sent}, which is no longer in doubt"

    def _with_question(self, step: steps.Step, step_check: StepCheck, risk: Risk | None) -> Risk | None:
        if not isinstance(step, steps.Action):
            return None
        subject = risk.subject if risk else step_check.subject
        question = self.questions.get((self._inspector.url, step_check.subject))
        if question is not None and (step.dialog == "accept" or step.answer is not None):
            return Risk(subject, f"the page asks {quoted(question)}")
        is_left_to_gate = not (self._inspector.may_have_socket or self._bounds.policy.read_only)
        return risk or (
            Risk(subject, "the model says so", is_left_to_gate=is_left_to_gate) if step.irreversible else None
        )

    def _entered_at(self, url: str) -> list[str]:
        entered = {
            next(iter(each.resolved_targets.values())).name: ", ".join(each.step.value) if each.secret is None else MASK
            for each in self._stated.trail
            if isinstance(each.step, steps.Fill | steps.Select) and each.url == url and each.resolved_targets
        }
        return [f"  {name}: {quoted(value[:200])}" for name, value in entered.items()][-_MOST_ENTRIES_SHOWN:]

    async def _approve_beforehand(self, step_check: StepCheck, risk: Risk) -> None:
        step, url = step_check.step, self._inspector.url
        doing = f"{step}, at" if isinstance(step, steps.Press) else step.verb
        asking = Translatable("Allow this step? It looks irreversible, since {why}.", why=risk.why)
        lines = [asking, f"{doing} {risk.what}", Translatable("on {url}", url=url), *self._entered_at(url)]
        question = self._record.secrets.mask(joined(lines, "\n"))
        await self._approvals.obtain(question, f"{step.verb} on {risk.what} looks irreversible ({risk.why})")
        now = await step_check.predict_risk() if isinstance(step, steps.Press) else None
        if self._inspector.url != url or (now and now.what != risk.what):
            raise Refusal("blocked", "the page moved on while the user was asked; look again")

    async def _send(self, step_check: StepCheck, risk: Risk | None, refuses_repeats: bool) -> TrailEntry:
        step = step_check.step
        name, real = self._bounds.secret_in(step), self._bounds.made_real(step)
        hosts = self._bounds.hosts_of(name) if name else None
        inspector, mask, url = self._inspector, self._record.secrets.mask, self._inspector.url
        if risk:
            self._sent.refuse_control(risk.what, risk.key_on(url), risk.record_key_on(url))
            if not risk.is_left_to_gate:
                await self._approve_beforehand(step_check, risk)
        step_check.approved, step_check.late = risk, None
        acts = isinstance(step, steps.Action) and not isinstance(step, steps.Fill | steps.Type)
        before, cookies = await inspector.text_and_cookies() if acts else (VisibleText(), 0)
        # With no expect, its requests alone tell a write from a click that only opens a question.
        if risk and step.expect and not self._stated.was_left_by_last_pass(step.expect, before):
            real = real.model_copy(update={"irreversible": True})
        unsettled, earlier, self._doubt = set(self._record.in_doubt), self._doubt, None
        check, logged = _PolicyListener(inspector, step_check, self._bounds), len(self._sent.log)
        approval = StepApproval(
            self._approvals,
            self._sent,
            self._record,
            step_check.caption,
            lambda: self._entered_at(url),
            is_approved=risk is not None and not risk.is_left_to_gate,
            sent_by_loops=self._stated.request_hashes,
        )
        if risk:
            self._sent.add_key(risk.key_on(url), self._record, step_check.caption())
        options = PerformOptions(secret_hosts=hosts, listeners=(check, approval), caption=step_check.caption)
        result = await self._executor.perform(real, options)
        refusal, seen = self._executor.last.refusal, self._executor.last.seen
        after, later_cookies = await inspector.text_and_cookies() if acts else (before, cookies)
        result = result.model_copy(update={"output": mask(result.output)})
        if check.question is not None:
            self.questions[url, step_check.subject] = check.question
        if self._bounds.why_not(inspector.url):
            result, after = (
                result.model_copy(update={"view": "", "view_data": ViewData(), "output": None}),
                VisibleText(),
            )
        writes = [each.write for each in self._sent.log[logged:] if not each.write.is_stopped]
        requests = {each.request.identity for each in writes if not each.classification.is_aside}
        keys: set[Hashable] = set(requests)
        keys |= {risk.record_key_on(url)} if risk and (writes or result.status == "unknown") else set()
        # The judge also knows a write that was refused, or that only brought a file or a question.
        has_written = bool(keys) and seen.has_intent and judge(real, seen).settlement in ("confirmed", None)
        if has_written and (refuses_repeats or result.status == "failed"):
            self._sent.just_sent = keys
        elif result.status == "ok" and not risk and (step.enters_data or (isinstance(step, _PICKS) and result.changed)):
            self._sent.just_sent.clear()
        if has_written and not isinstance(step, steps.Fill | steps.Type | steps.Download):
            real = real.model_copy(update={"irreversible": True})
        self._bounds.downloads.update(result.downloads)
        kept = mask(real).model_copy(update={"value": getattr(step, "value", ())} if name else {})
        is_written_out = any(getattr(kept, key, None) == hidden for key, hidden in HIDDEN.items())
        self.known.update(getattr(kept, "value", ()), [result.output] if isinstance(result.output, str) else [])
        entry = TrailEntry(
            kept,
            result,
            mask(url),
            step_check.resolved_targets,
            "" if is_written_out else name,
            hosts or (site_of(url) if is_written_out else ()),
            VisibleText(**self._record.secrets.mask_values(vars(before))),
            VisibleText(**self._record.secrets.mask_values(vars(after))),
            Observation(
                change=seen.change and PageChange(is_new_document=seen.change.is_new_document),
                has_acted=seen.has_acted,
                requests=tuple(each._replace(url=mask(each.url)) for each in seen.requests),
            ),
            later_cookies != cookies,
            refused_as=type(refusal) if refusal else None,
            has_written=has_written,
            request_hashes=frozenset(map(hash, requests if has_written else ())),
            is_search=step_check.is_search,
        )
        if intents := self._record.in_doubt.keys() - unsettled:
            self._doubt = UnconfirmedStep(max(intents), keys, entry)
        elif not (isinstance(step, steps.Action) and (seen.has_acted or result.status == "ok")):
            # After another action, what is new on the page may be that action's work.
            self._doubt = earlier
        return entry


class _PolicyListener(TargetCheck, OutcomeListener):
    def __init__(self, inspector: PixelInspector, step_check: StepCheck, bounds: Bounds) -> None:
        super().__init__(inspector)
        self.question: str | None = None
        """The confirm dialog that was not let through."""
        self._step_check, self._bounds = step_check, bounds

    async def check_target(self, found: Found) -> None:
        await self._step_check.check_target(found)

    def may_confirm(self, message: str) -> bool:
        if not self._step_check.may_confirm(message):
            self.question = message
        return self.question is None

    def objection(self, seen: Observation, *, is_ok: bool) -> Refusal | None:
        if why := self._bounds.why_not(seen.url):
            return Refusal("blocked", why)
        if self.question is None:
            return None
        advice = f"the page asks {quoted(self.question)}, which was dismissed since it looks irreversible"
        return NotApproved("blocked", f"{advice}; to ask for approval, repeat the step")
