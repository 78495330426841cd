"""A dry run: each write is stopped at the gate, and reported."""

from surefoot.network.gate import Write
from surefoot.page.core.step_context import StepContext
from surefoot.session.listeners import WriteListener
from surefoot.session.writes.shown_writes import as_shown
from surefoot.vocabulary.errors import Rehearsed
from surefoot.vocabulary.results import SentRequest
from surefoot.vocabulary.secrets import Secrets


class DryRun(WriteListener):
    def __init__(self, secrets: Secrets) -> None:
        self.stopped: list[SentRequest] = []
        self._secrets = secrets

    async def before_write(self, ctx: StepContext, write: Write) -> None:
        shown = as_shown(write.record(lambda _: None), self._secrets)
        self.stopped.append(shown.model_copy(update={"is_stopped": True}))
        raise Rehearsed
