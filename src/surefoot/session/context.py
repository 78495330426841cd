"""What a verb's handler has to work with."""

from collections.abc import Sequence
from pathlib import Path

from surefoot.journal.record import RunRecord
from surefoot.page.core.clock import Clock
from surefoot.page.core.step_context import StepContext, StepListener
from surefoot.page.core.window import Window
from surefoot.session.current_data import DataRequests
from surefoot.session.pending_field import PendingField
from surefoot.session.writes.entered_values import EnteredValues
from surefoot.session.writes.intents import StepWrites


class SessionState:
    """What lasts from step to step."""

    def __init__(self, window: Window, record: RunRecord, folder: Path) -> None:
        self.window, self.record = window, record
        self.folder = folder
        """What the paths of uploads are relative to."""
        self.pending_field = PendingField()
        self.entered = EnteredValues()
        self.data_requests = DataRequests()
        self.standing_messages: set[str] = set()
        """Those that came with a page although nothing had been sent."""
        self.last_writes: StepWrites | None = None

    async def judge_late_writes(self, ctx: StepContext) -> None:
        if self.last_writes:
            await self.last_writes.judge_late_writes(ctx)


class HandlerContext(StepContext):
    def __init__(
        self,
        session: SessionState,
        number: int,
        clock: Clock,
        listeners: Sequence[StepListener],
        *,
        secret_hosts: tuple[str, ...] | None,
        may_repeat: bool,
    ) -> None:
        super().__init__(session.window, clock, listeners, secret_hosts=secret_hosts, may_repeat=may_repeat)
        self.session, self.record, self.number = session, session.record, number
