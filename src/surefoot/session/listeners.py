"""The moments of a step that only the session knows of."""

from surefoot.network.gate import Write
from surefoot.page.core.step_context import StepContext, StepListener
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.observation import Observation


class OutcomeListener(StepListener):
    async def before_confirming(self, ctx: StepContext) -> None:
        """Once the expectation holds. A refusal leaves an irreversible step in doubt."""

    def objection(self, seen: Observation, *, is_ok: bool) -> Refusal | None:
        """What it holds against the finished step, for the judge. `is_ok` says that nothing else does."""
        return None


class WriteListener(StepListener):
    async def before_write(self, ctx: StepContext, write: Write) -> None:
        """While one of the step's writes is held. Ask the page nothing: it may be blocked. A refusal stops it."""
