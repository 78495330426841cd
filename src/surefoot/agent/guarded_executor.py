"""Takes steps from a model that is not trusted, under a policy, and keeps the trail of what happened.

    policy = Policy(hosts=site_of(url), secrets={"password": Secret(value)})
    async with GuardedExecutor(executor, record, policy, approve=ask_the_user) as guarded:
        results = await guarded.act([{"open": url}, {"fill": "@4", "value": "{{ password }}"}, {"click": "Log in"}])
        view = await guarded.look()
    save_flow(guarded.trail, path)  # from surefoot.authoring.saving

The executor and its record stay the caller's, who starts, finishes and closes them. Calls must not overlap.
"""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urljoin

from pydantic import TypeAdapter, ValidationError

from surefoot.agent.stated_steps import StatedSteps
from surefoot.agent.step_sender import HIDDEN, StepSender
from surefoot.journal.record import RunRecord
from surefoot.pixels.screen import Screen
from surefoot.policy.approval import Approvals, Ask
from surefoot.policy.bounds import Bounds
from surefoot.policy.policy import Policy, site_of
from surefoot.policy.repeats import SentWrites
from surefoot.policy.step_check import StepCheck
from surefoot.session.executor import Executor
from surefoot.session.pixel_inspector import PixelInspector
from surefoot.session.trail import TrailEntry
from surefoot.text.messages import Translatable
from surefoot.vocabulary import steps
from surefoot.vocabulary.base import first_problem
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.hosts import is_allowed
from surefoot.vocabulary.pictures import Picture
from surefoot.vocabulary.results import Failure, StepResult, View
from surefoot.vocabulary.targets import Target, TargetLike, quoted

__all__ = ["Ask", "GuardedExecutor"]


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
        self._screen: Screen | None = None
        self.stated = StatedSteps(executor, self._bounds, self.trail)
        for secret in policy.secrets.values():
            record.secrets.add(secret.value)

    async def __aenter__(self) -> Self:
        """From here to the exit, no tab loads a page that the policy forbids. Raises `Refusal` if the page is dead."""
        self._stack.enter_context(self.enforcing_read_only())
        self._inspector = await self._stack.enter_async_context(PixelInspector.at(self._executor, self._bounds.why_not))
        self._bounds.start_at(self._inspector.url, self._inspector.allow)
        self._sender = StepSender(
            self._executor, self._inspector, self._bounds, self.approvals, self._sent, self.stated
        )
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
        sender = self._sender
        step_check = StepCheck(step, self._bounds, self._inspector, self.secrets, None if is_inner else sender.known)
        try:
            asked = len(sender.questions)
            entry = await self._perform(step, step_check)
            if (
                is_inner
                and len(sender.questions) > asked
                and not entry.has_written
                and getattr(step, "dialog", "") == "accept"
            ):
                # The model is not there to repeat the step, which is how the page's question is put to the user.
                entry = await self._perform(step, step_check)
        except Refusal as refusal:
            # Its text may be a password that was never typed, and so is not known to be one.
            step = step.model_copy(update={key: hidden for key, hidden in HIDDEN.items() if hasattr(step, key)})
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
        entry = await self._sender.send(step_check, refuses_repeats=self.refuses_repeats)
        if is_first_site and entry.result.error and not self._inspector.url.startswith("http"):
            # A mistyped address showed nothing, and must not use up the choice.
            self._bounds.hosts = self.hosts if entry.seen.was_redirected else ()
        return entry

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

    def _refuse_forbidden_page(self) -> None:
        if why := self._bounds.why_not(self._inspector.url):
            raise Refusal("blocked", self.secrets.mask(f"{why}; open another page"))

    def _refused(self, step: str, refusal: Refusal) -> StepResult:
        failure = Failure(reason=refusal.reason, message=refusal.message, candidates=refusal.candidates)
        result = StepResult(status="failed", number=0, step=step, url=self._inspector.url, error=failure)
        return self.secrets.mask(result)


def _problem(error: Exception) -> str:
    return first_problem(error)[1] if isinstance(error, ValidationError) else str(error)
