"""Getting the user's approval for a step that looks irreversible."""

from collections.abc import Awaitable, Callable, Sequence

from surefoot.policy.policy import Policy
from surefoot.policy.risk import Risk
from surefoot.session.trail import TrailEntry
from surefoot.vocabulary import steps
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.secrets import MASK, Secrets
from surefoot.vocabulary.targets import quoted

Ask = Callable[[str], Awaitable[bool]]
"""Puts a yes-or-no question to the user. It quotes the page, so print it as untrusted text. It may raise `Refusal`."""

NEEDS_EXPECT = (
    'give it an "expect" that does not hold yet and will show that it went through: some text, {"url": PART}, '
    '{"no_text": TEXT}, or {"any": [...]} of several guesses, among them a question that it may open'
)
_MOST_ENTRIES_SHOWN = 12


class LooksIrreversible(Refusal):
    """A step is held back for what it might send."""


class SentAlready(Refusal):
    """A step is held back since its work is done."""


class Approvals:
    def __init__(self, policy: Policy, ask: Ask | None, secrets: Secrets, trail: Sequence[TrailEntry]) -> None:
        self.in_doubt: set[tuple[str, str]] = set()
        """The address and control of each step with no known outcome, however the step was worded."""
        self.just_sent: set[tuple[str, str]] = set()
        """The page and control of steps that went through, and are not sent again until something else is done."""
        self.refuses_repeats = False
        """Whether every step that is sent joins those. Else a repeat is for the caller or the user to judge."""
        self.denial = "the user did not approve it"
        """What a "no" from `ask` means."""
        self._policy, self.ask, self._secrets, self._trail = policy, ask, secrets, trail

    async def obtain(self, step: steps.Step, risk: Risk, url: str) -> None:
        """Raises `Refusal` unless the step may be sent."""
        said = f"{step.verb} on {risk.what} looks irreversible ({risk.why})"
        if self._policy.read_only:
            raise LooksIrreversible("blocked", f"{said}, and the mode is read-only")
        if risk.key_on(url) in self.in_doubt:
            raise Refusal("blocked", f"{risk.what} was used before, and what came of that is still in doubt")
        if risk.record_key_on(url) in self.just_sent:
            raise SentAlready("blocked", f"{risk.what} went through already, and is not sent twice")
        if not (self._policy.waive_approval or self.ask):
            raise LooksIrreversible("needs_person", f"{said}, and is blocked without the user's approval")
        if step.expect is None:
            raise LooksIrreversible("invalid", f"{said}, so nothing was done; {NEEDS_EXPECT}")
        if self._policy.waive_approval or self.ask is None:
            return
        if not await self.ask(self._secrets.mask(self._question(step, risk, url))):
            raise LooksIrreversible("blocked", f"{said}, and {self.denial}")

    def note(self, entry: TrailEntry, risk: Risk | None, url: str) -> None:
        """Call after each step that was performed."""
        step, seen = entry.step, entry.seen
        if entry.result.status != "ok":
            return
        if risk is None:
            picks = isinstance(step, steps.Click | steps.DoubleClick | steps.Drag | steps.SwitchTab)
            if step.enters_data or (picks and entry.result.changed):
                self.just_sent.clear()
        # With no request it only opened a question, whose button may have the same name.
        elif self.refuses_repeats and (seen.has_posted or seen.calls or seen.pages):
            self.just_sent = {risk.record_key_on(url)}

    def _question(self, step: steps.Step, risk: Risk, url: str) -> str:
        entered = {
            next(iter(each.resolved_targets.values())).name: ", ".join(each.step.value) if each.secret is None else MASK
            for each in self._trail
            if isinstance(each.step, steps.Fill | steps.Select) and each.url == url and each.resolved_targets
        }
        lines = [f"  {name}: {quoted(value[:200])}" for name, value in entered.items()][-_MOST_ENTRIES_SHOWN:]
        doing = f"{step}, at" if isinstance(step, steps.Press) else step.verb
        head = f"Allow this step? It looks irreversible, since {risk.why}."
        return "\n".join([head, f"{doing} {risk.what}", f"on {url}", *lines])
