"""Takes steps from a model that is not trusted, under a policy, and keeps the trail of what happened.

    policy = Policy(hosts=site_of(url), secrets={"password": Secret(value)})
    async with GuardedExecutor(executor, record, policy, approve=ask_the_user) as guarded:
        results = await guarded.act([{"open": url}, {"fill": "@4", "value": "{{ password }}"}, {"click": "Log in"}])
        view = await guarded.look()
    save_flow(guarded.trail, path)  # from surefoot.authoring.saving

The executor and its record stay the caller's, who starts, finishes and closes them. Calls must not overlap.
"""

import contextlib
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self
from urllib.parse import urljoin

from pydantic import TypeAdapter, ValidationError

from surefoot.agent.stated_steps import StatedSteps
from surefoot.agent.unconfirmed import UnconfirmedStep
from surefoot.journal.record import RunRecord
from surefoot.outcome.judge import judge
from surefoot.pixels.screen import Screen
from surefoot.policy.approval import Approvals, Ask, NotApproved, StepApproval
from surefoot.policy.bounds import Bounds
from surefoot.policy.policy import Policy, site_of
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
from surefoot.vocabulary.base import first_problem
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.hosts import is_allowed
from surefoot.vocabulary.observation import Observation, PageChange
from surefoot.vocabulary.page_content import VisibleText
from surefoot.vocabulary.pictures import Picture
from surefoot.vocabulary.results import Failure, StepResult, View
from surefoot.vocabulary.secrets import MASK
from surefoot.vocabulary.targets import Target, TargetLike, quoted
from surefoot.vocabulary.view_lines import ViewData

__all__ = ["Ask", "GuardedExecutor"]

_HIDDEN = {"value": (MASK,), "type": MASK}
_MOST_ENTRIES_SHOWN = 12
_PICKS = steps.Click, steps.DoubleClick, steps.Drag, steps.SwitchTab


@dataclass(frozen=True)
class ModelScreenshot:
    """A picture for a model."""

    path: Path
    picture: Picture
    caption: str
    """How to point in it, and what is blanked out. Its legend is the page's text, and comes apart."""


class GuardedExecutor:
    """`approve` is asked once for each step that writes, unless the policy waives that.

    Without it, such a step fails as `needs_person`; if it says no, as `blocked`. `admit` is asked whether an `open`
    may go to another site, and only if the user named no hosts; without it the answer is no. `after` is the
    executor of a browser that this one replaces, whose sites it keeps. `sent` may be shared with other browsers.
    """

    def __init__(
        self,
        executor: Executor,
        record: RunRecord,
        policy: Policy,
        *,
        approve: Ask | None = None,
        admit: Ask | None = None,
        after: "GuardedExecutor | None" = None,
        sent: SentWrites | None = None,
    ) -> None:
        self.policy = policy
        self.secrets = record.secrets
        """Masks the policy's secrets, and the passwords that were typed."""
        self.trail: list[TrailEntry] = []
        """Every step that could be parsed, refused ones too."""
        self._executor, self._record, self._admit = executor, record, admit
        self.approvals: Approvals = Approvals(policy, approve)
        self.refuses_repeats = False
        """Whether a write is sent only once until something else is done. Else the caller or the user judges that."""
        self._sent = sent or SentWrites()
        self._bounds: Bounds = after._bounds if after else Bounds(policy)
        self._stack = contextlib.AsyncExitStack()
        self._known: set[str] = set()
        self._questions: dict[tuple[str, Subject], str] = {}
        self._doubt: UnconfirmedStep | None = None
        self._screen: Screen | None = None
        self.stated = StatedSteps(executor, self._bounds, self.trail)
        for secret in policy.secrets.values():
            record.secrets.add(secret.value)

    async def __aenter__(self) -> Self:
        """From here to the exit, no tab loads a page that the policy forbids. Raises `Refusal` if the page is dead."""
        self._stack.enter_context(self.enforcing_read_only())
        self._inspector = await self._stack.enter_async_context(PixelInspector.at(self._executor, self._bounds.why_not))
        self._bounds.start_at(self._inspector.url, self._inspector.allow)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    @contextlib.contextmanager
    def enforcing_read_only(self) -> Iterator[None]:
        """If that is the mode, no write leaves meanwhile, not even one that a page makes by itself."""
        gate = self._executor.window.context.gate
        before, gate.stops_all_writes = gate.stops_all_writes, gate.stops_all_writes or self.policy.read_only
        try:
            yield
        finally:
            gate.stops_all_writes = before

    @property
    def hosts(self) -> tuple[str, ...]:
        """Whose pages may be shown now; empty until the first site is opened."""
        return self._bounds.hosts

    @property
    def has_refused_host(self) -> bool:
        """Whether the latest step led to a host that is not allowed."""
        return any(not is_allowed(host, self.hosts) for host in self._bounds.refused_hosts)

    async def take(self, data: object) -> StepResult:
        """Performs one step, written as in a flow, with refs and templates. `data` may be anything that a model said.

        Never raises for a bad step: garbage fails as `invalid`, and what the policy forbids as `blocked`, with the
        number 0. All of the result is masked, its output too. In the trail, a step that wrote is marked
        irreversible. `unknown` means that it was sent; nothing goes to that address or by that control again,
        unless an `expect` step settles it before anything else is done.
        """
        try:
            if self.stated.takes(data):
                entry = await self.stated.take(data, self._take_on_page, self.approvals, lambda: self._inspector.url)
            else:
                entry = await self._take_on_page(data)
                self.trail.append(entry)
                self.stated.keep_output(entry)
        except Refusal as refusal:
            return self._refused("step", refusal)
        return entry.result

    async def _take_on_page(self, data: object, *, is_inner: bool = False) -> TrailEntry:
        """For a step with no templates left. Raises `Refusal` if it cannot be parsed."""
        self._bounds.refused_hosts.clear()
        try:
            step = steps.parse_step(data, refs=not is_inner)
        except (ValueError, TypeError, RecursionError) as error:
            raise Refusal("invalid", _problem(error)) from None
        step_check = StepCheck(step, self._bounds, self._inspector, self.secrets, None if is_inner else self._known)
        try:
            asked = len(self._questions)
            entry = await self._perform(step, step_check)
            if (
                is_inner
                and len(self._questions) > asked
                and not entry.has_written
                and getattr(step, "dialog", "") == "accept"
            ):
                # The model is not there to repeat the step, which is how the page's question is put to the user.
                entry = await self._perform(step, step_check)
        except Refusal as refusal:
            # Its text may be a password that was never typed, and so is not known to be one.
            step = step.model_copy(update={key: hidden for key, hidden in _HIDDEN.items() if hasattr(step, key)})
            result = self._refused(str(step), refusal)
            entry = TrailEntry(step, result, self.secrets.mask(self._inspector.url), refused_as=type(refusal))
            self._record.add_step(step, result.model_copy(update={"step": step_check.caption()}))
        return entry

    async def act(self, data: Iterable[object]) -> list[StepResult]:
        """Takes the steps in order, and stops after the first that does not end `ok`."""
        results = []
        for each in data:
            results.append(await self.take(each))
            if results[-1].status != "ok":
                break
        return results

    async def look(self, *, budget: int = 2000, within: object = None, page: int = 1, query: str | None = None) -> View:
        """`within` is a target as a model wrote it. Raises `Refusal`, with a masked message."""
        with self._looking_at(within) as region:
            return await self._executor.look(budget=budget, within=region, page=page, query=query)

    @contextlib.contextmanager
    def _looking_at(self, within: object) -> Iterator[Target | None]:
        try:
            region = None if within is None else TypeAdapter(TargetLike).validate_python(within)
            if region:
                self._bounds.check(steps.Read.model_construct(read=region))
            self._refuse_forbidden_page()
            yield region
        except (ValueError, Invalid, Refusal) as error:
            reason = error.reason if isinstance(error, Refusal) else "invalid"
            raise Refusal(reason, self.secrets.mask(_problem(error))) from None

    async def screenshot(self, *, within: object = None, marks: bool = False) -> ModelScreenshot:
        """Of the viewport or a region, with secrets and CAPTCHAs blanked out. It is no step. Raises `Refusal`."""
        with self._looking_at(within) as region:
            path, model_image = await self._inspector.model_image(region, with_marks=marks)
        picture, point = model_image.picture, f'{{"x": X, "y": Y, "screenshot": {quoted(path.name)}}}'
        lines = [f"{path.name} is {picture.width} by {picture.height} pixels. A point in it is the target {point}."]
        lines += ["A CAPTCHA is blanked out; only the user may solve it."] * bool(model_image.captchas)
        lines += [
            "Drawings are blanked out, since only the ocr extra could find secrets in them."
        ] * model_image.unchecked
        return ModelScreenshot(path, picture, "\n".join(lines))

    async def has_redrawn(self) -> bool:
        """Whether the viewport looks other than when this was last asked, for changes that the view does not show."""
        before, self._screen = self._screen, None
        with contextlib.suppress(Refusal):
            self._screen = await self._inspector.screen()
        return bool(before and self._screen and before.change_to(self._screen))

    async def _perform(self, step: steps.Step, step_check: StepCheck) -> TrailEntry:
        self._bounds.check(step)
        if not step.leaves_page:
            self._refuse_forbidden_page()
        is_first_site = isinstance(step, steps.Open) and not self.hosts
        if isinstance(step, steps.Open):
            await self._allow_site(step.open)
        entry = await self._send(step_check, self._with_question(step, step_check, await step_check.predict_risk()))
        if step_check.late and not entry.seen.has_acted:
            entry = await self._send(step_check, step_check.late)
        if is_first_site and entry.result.error and not self._inspector.url.startswith("http"):
            # A mistyped address showed nothing, and must not use up the choice.
            self._bounds.hosts = self.hosts if entry.seen.was_redirected else ()
        if self._doubt and isinstance(step, steps.Expect) and entry.result.status == "ok":
            notes = (*entry.result.notes, await self._settle(self._doubt, step.expect))
            return replace(entry, result=entry.result.model_copy(update={"notes": notes}))
        return entry

    async def _settle(self, doubt: UnconfirmedStep, condition: Condition) -> str:
        """Only ever as sent, so that a wrong conclusion can never allow a second send."""
        sent = doubt.entry.result.step
        if why := doubt.why_not_settled_by(condition, self.secrets.mask((await self._inspector.visible_text()).text)):
            return f"{sent} is still in doubt: {why}"
        try:
            self._record.settle_intent(doubt.intent, "confirmed", by="verify")
        except Invalid as error:
            return f"{sent} is still in doubt: {error}"
        self._sent.just_sent |= doubt.keys
        self._doubt = None
        return f"this confirms {sent}, which is no longer in doubt"

    async def _allow_site(self, address: str) -> None:
        try:
            url = urljoin(self._inspector.url, address)
            site = site_of(url)
        except (ValueError, Invalid) as error:
            raise Refusal("invalid", str(error)) from None
        why = None if url.startswith("/") else self._bounds.why_not(url)
        if why and site and self._bounds.is_default:
            question = self.secrets.mask(
                Translatable("Allow the site {site}? The model wants to open {url}", site=site[0], url=url)
            )
            if not self.hosts or (self._admit and await self._admit(question)):
                self._bounds.hosts, why = self.hosts + site, None
        if why:
            raise Refusal("blocked", why)

    def _with_question(self, step: steps.Step, step_check: StepCheck, risk: Risk | None) -> Risk | None:
        if not isinstance(step, steps.Action):
            return None
        subject = risk.subject if risk else step_check.subject
        question = self._questions.get((self._inspector.url, step_check.subject))
        if question is not None and (step.dialog == "accept" or step.answer is not None):
            return Risk(subject, f"the page asks {quoted(question)}")
        is_left_to_gate = not (self._inspector.may_have_socket or self.policy.read_only)
        return risk or (
            Risk(subject, "the model says so", is_left_to_gate=is_left_to_gate) if step.irreversible else None
        )

    def _entered_at(self, url: str) -> list[str]:
        entered = {
            next(iter(each.resolved_targets.values())).name: ", ".join(each.step.value) if each.secret is None else MASK
            for each in self.trail
            if isinstance(each.step, steps.Fill | steps.Select) and each.url == url and each.resolved_targets
        }
        return [f"  {name}: {quoted(value[:200])}" for name, value in entered.items()][-_MOST_ENTRIES_SHOWN:]

    async def _approve_beforehand(self, step_check: StepCheck, risk: Risk) -> None:
        step, url = step_check.step, self._inspector.url
        doing = f"{step}, at" if isinstance(step, steps.Press) else step.verb
        asking = Translatable("Allow this step? It looks irreversible, since {why}.", why=risk.why)
        lines = [asking, f"{doing} {risk.what}", Translatable("on {url}", url=url), *self._entered_at(url)]
        question = self.secrets.mask(joined(lines, "\n"))
        await self.approvals.obtain(question, f"{step.verb} on {risk.what} looks irreversible ({risk.why})")
        now = await step_check.predict_risk() if isinstance(step, steps.Press) else None
        if self._inspector.url != url or (now and now.what != risk.what):
            raise Refusal("blocked", "the page moved on while the user was asked; look again")

    async def _send(self, step_check: StepCheck, risk: Risk | None) -> TrailEntry:
        step = step_check.step
        name, real = self._bounds.secret_in(step), self._bounds.made_real(step)
        hosts = self._bounds.hosts_of(name) if name else None
        inspector, mask, url = self._inspector, self.secrets.mask, self._inspector.url
        if risk:
            self._sent.refuse_control(risk.what, risk.key_on(url), risk.record_key_on(url))
            if not risk.is_left_to_gate:
                await self._approve_beforehand(step_check, risk)
        step_check.approved, step_check.late = risk, None
        acts = isinstance(step, steps.Action) and not isinstance(step, steps.Fill | steps.Type)
        before, cookies = await inspector.text_and_cookies() if acts else (VisibleText(), 0)
        # With no expect, its requests alone tell a write from a click that only opens a question.
        if risk and step.expect and not self.stated.was_left_by_last_pass(step.expect, before):
            real = real.model_copy(update={"irreversible": True})
        unsettled, earlier, self._doubt = set(self._record.in_doubt), self._doubt, None
        check, logged = _PolicyListener(inspector, step_check, self._bounds), len(self._sent.log)
        approval = StepApproval(
            self.approvals,
            self._sent,
            self._record,
            step_check.caption,
            lambda: self._entered_at(url),
            is_approved=risk is not None and not risk.is_left_to_gate,
        )
        if risk:
            self._sent.add_key(risk.key_on(url), self._record, step_check.caption())
        options = PerformOptions(secret_hosts=hosts, listeners=(check, approval), caption=step_check.caption)
        result = await self._executor.perform(real, options)
        refusal, seen = self._executor.last.refusal, self._executor.last.seen
        after, later_cookies = await inspector.text_and_cookies() if acts else (before, cookies)
        result = result.model_copy(update={"output": mask(result.output)})
        if check.question is not None:
            self._questions[url, step_check.subject] = check.question
        if self._bounds.why_not(inspector.url):
            result, after = (
                result.model_copy(update={"view": "", "view_data": ViewData(), "output": None}),
                VisibleText(),
            )
        writes = [each.write for each in self._sent.log[logged:] if not each.write.is_stopped]
        keys: set[Hashable] = {each.request.identity for each in writes if not each.classification.is_aside}
        keys |= {risk.record_key_on(url)} if risk and (writes or result.status == "unknown") else set()
        # The judge also knows a write that was refused, or that only brought a file or a question.
        has_written = bool(keys) and seen.has_intent and judge(real, seen).settlement in ("confirmed", None)
        if has_written and (self.refuses_repeats or result.status == "failed"):
            self._sent.just_sent = keys
        elif result.status == "ok" and not risk and (step.enters_data or (isinstance(step, _PICKS) and result.changed)):
            self._sent.just_sent.clear()
        if has_written and not isinstance(step, steps.Fill | steps.Type | steps.Download):
            real = real.model_copy(update={"irreversible": True})
        self._bounds.downloads.update(result.downloads)
        kept = mask(real).model_copy(update={"value": getattr(step, "value", ())} if name else {})
        is_written_out = any(getattr(kept, key, None) == hidden for key, hidden in _HIDDEN.items())
        self._known.update(getattr(kept, "value", ()), [result.output] if isinstance(result.output, str) else [])
        entry = TrailEntry(
            kept,
            result,
            mask(url),
            step_check.resolved_targets,
            "" if is_written_out else name,
            hosts or (site_of(url) if is_written_out else ()),
            VisibleText(**self.secrets.mask_values(vars(before))),
            VisibleText(**self.secrets.mask_values(vars(after))),
            Observation(
                change=seen.change and PageChange(is_new_document=seen.change.is_new_document),
                has_acted=seen.has_acted,
                requests=tuple(each._replace(url=mask(each.url)) for each in seen.requests),
            ),
            later_cookies != cookies,
            refused_as=type(refusal) if refusal else None,
            has_written=has_written,
            is_search=step_check.is_search,
        )
        if intents := self._record.in_doubt.keys() - unsettled:
            self._doubt = UnconfirmedStep(max(intents), keys, entry)
        elif not (isinstance(step, steps.Action) and (seen.has_acted or result.status == "ok")):
            # After another action, what is new on the page may be that action's work.
            self._doubt = earlier
        return entry

    def _refuse_forbidden_page(self) -> None:
        if why := self._bounds.why_not(self._inspector.url):
            raise Refusal("blocked", self.secrets.mask(f"{why}; open another page"))

    def _refused(self, step: str, refusal: Refusal) -> StepResult:
        failure = Failure(reason=refusal.reason, message=refusal.message, candidates=refusal.candidates)
        result = StepResult(status="failed", number=0, step=step, url=self._inspector.url, error=failure)
        return self.secrets.mask(result)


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


def _problem(error: Exception) -> str:
    return first_problem(error)[1] if isinstance(error, ValidationError) else str(error)
