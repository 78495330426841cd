"""Getting the user's approval for a step that writes: while its request is held, or else before the step."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Container, Iterator, Sequence

from surefoot.journal.record import RunRecord
from surefoot.network.gate import Write
from surefoot.page.core.step_context import StepContext
from surefoot.policy.policy import Policy
from surefoot.policy.repeats import SentWrites
from surefoot.session.listeners import WriteListener
from surefoot.session.writes.shown_writes import as_shown
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import quoted

Ask = Callable[[str], Awaitable[bool]]
"""Puts a yes-or-no question to the user. It quotes the page, so print it as untrusted text. It may raise `Refusal`."""

_NOT_SAVED = "That request was not sent, so the page may show a change that was not saved"


class NotApproved(Refusal):
    """A step is held back for what it would send."""


class Approvals:
    def __init__(self, policy: Policy, ask: Ask | None) -> None:
        self.policy, self.ask = policy, ask
        self.denial = "the user did not approve it"
        """What a "no" from `ask` means."""
        self._loop: str | None = None
        self._is_loop_approved = False

    @contextlib.contextmanager
    def for_loop(self, question: str) -> Iterator[None]:
        """Meanwhile the user is asked once, at the first write, and this is put before that write's own question."""
        self._loop = question
        try:
            yield
        finally:
            self._loop, self._is_loop_approved = None, False

    async def obtain(self, question: str, said: str, ending: str = "") -> None:
        """Raises `Refusal` unless it may be done. `said` is what the model is told of it."""
        if self.policy.read_only:
            raise NotApproved("blocked", f"{said}, and the mode is read-only{ending}")
        if self.policy.waive_approval or self._is_loop_approved:
            return
        if self.ask is None:
            raise NotApproved("needs_person", f"{said}, and is blocked without the user's approval{ending}")
        if not await self.ask(f"{self._loop}\nThe first of them:\n{question}" if self._loop else question):
            raise NotApproved("blocked", f"{said}, and {self.denial}{ending}")
        self._is_loop_approved = self._loop is not None


class StepApproval(WriteListener):
    """Asks at the step's first write, and the answer holds for the rest. `about` gives further lines to show."""

    def __init__(
        self,
        approvals: Approvals,
        sent: SentWrites,
        record: RunRecord,
        caption: Callable[[], str],
        about: Callable[[], Sequence[str]] = tuple,
        *,
        is_approved: bool = False,
        sent_by_loops: Container[int] = (),
    ) -> None:
        self._sent_by_loops = sent_by_loops
        self._approvals, self._sent, self._record = approvals, sent, record
        self._caption, self._about, self._is_approved = caption, about, is_approved
        self._refusal: Refusal | None = None
        self._asking = asyncio.Lock()
        self._has_written = False
        sent.forget_settled()

    async def before_write(self, ctx: StepContext, write: Write) -> None:
        step = ctx.window.context.gate.step
        is_pages_own = step is not None and step.trigger.mode in ("loads", "looks") and not write.request.is_navigation
        if step and is_pages_own and self._approvals.policy.read_only:
            # The gate stops it all the same, and the page can still be read.
            step.note(f"stopped {write.request.method} {write.request.address}: the mode is read-only")
            return
        async with self._asking:
            if self._refusal:
                raise self._refusal
            try:
                # A WebSocket's message has left already.
                if write.request.method != "WS":
                    await self._clear(ctx, write)
            except Refusal as refusal:
                self._refusal = refusal
                raise
            self._has_written |= not write.classification.is_aside
            self._sent.add(write, self._record, self._caption())

    async def _clear(self, ctx: StepContext, write: Write) -> None:
        if not self._has_written:
            self._sent.refuse_request(write, self._sent_by_loops)
        if self._is_approved:
            return
        secrets = self._record.secrets
        shown, step = as_shown(write.record(lambda _: None), secrets), self._caption()
        lines = [f"Allow this step? It changes something, since {shown.why}.", step, f"on {ctx.url}", *self._about()]
        lines += [f"It sends {shown.method} {shown.url}"]
        lines += [f"  {quoted(name)[1:-1] or 'body'}: {quoted(value)}" for name, value in shown.fields]
        if left_out := len(write.request.fields) - len(shown.fields):
            lines += [f"  and {left_out} more fields"]
        said = secrets.mask(f"{step} would send {shown.method} {shown.url}")
        await self._approvals.obtain(secrets.mask("\n".join(lines)), said, f". {_NOT_SAVED}")
        self._is_approved = True
