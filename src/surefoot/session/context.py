"""What a verb's handler has to work with."""

from collections.abc import Sequence
from pathlib import Path

from surefoot.journal.record import RunRecord
from surefoot.page.core.clock import Clock
from surefoot.page.core.step_context import StepContext, StepListener
from surefoot.page.core.window import Window
from surefoot.session.pending_field import PendingField


class SessionState:
    """What lasts from step to step."""

    def __init__(self, window: Window, record: RunRecord, folder: Path) -> None:
        self.window, self.record = window, record
        self.folder = folder
        """What the paths of uploads are relative to."""
        self.pending_field = PendingField()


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
