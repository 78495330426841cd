"""The current checkpoint, and whether the page is the one that the next step was written for."""

import contextlib
from typing import Literal

from surefoot.flows import private_files
from surefoot.flows.checks.routes import opens_page
from surefoot.flows.language.written_step import Block, steps_in
from surefoot.flows.plan import Plan
from surefoot.flows.state.checkpoints import Checkpoint, CheckpointCodec, UnusableCheckpoint, outline_of
from surefoot.flows.state.cursor import Frame
from surefoot.flows.state.restore_point import RestorePoint
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.step_log import StepLog
from surefoot.journal.checkpoints import StoredCheckpoint
from surefoot.journal.record import RunRecord
from surefoot.session import between_steps
from surefoot.session.executor import Executor
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.observation import Observation
from surefoot.vocabulary.steps import Action, Back, Open, Step


class Recovery:
    def __init__(self, plan: Plan, executor: Executor, record: RunRecord, log: StepLog) -> None:
        self.checkpoint = Checkpoint()
        self.restore_point = RestorePoint()
        self.page: Literal["here", "away", "unproven"] = "here"
        """`away` until the checkpoint's page is opened again, and `unproven` if it then may not be as it was."""
        self.proof: Condition | None = None
        """What would show that it is."""
        self.must_pass_sent = False
        """Whether the step that the cursor seeks was sent already."""
        self.has_acted_since_sent = False
        self.pages_behind: int | None = None
        """How often `back` leads where it did before the pass went back; None if it never did."""
        self.fell_back_at: int | None = None
        """The number of the last step before the latest fallback."""
        self._executor, self._record, self._log = executor, record, log
        self._codec = CheckpointCodec(outline_of(plan), record.secrets)
        self._state_file = private_files.checkpoint_path(plan.settings.home, record.id)

    async def resume(self) -> None:
        """For a resumed run. Raises `Invalid` if it can neither go on nor start afresh."""
        record = self._record
        stored = record.last_checkpoint()
        try:
            if stored is None:
                return
            self.checkpoint = self._codec.unpack(stored)
        except UnusableCheckpoint as why:
            if record.count_sent():
                raise Invalid(f"run {record.id} has sent something, and cannot go on: {why}") from None
            self._log.note(f"it starts from the top, since {why}")
            record.keep_checkpoint(self._codec.pack(self.checkpoint, fell_back_at=None))
            return
        self.fell_back_at = stored.state["fell_back_at"]
        if self.checkpoint.frames and (state := private_files.read_state(self._state_file)):
            await between_steps.put_state(self._executor, state)
        self.go_back()

    def go_back(self) -> None:
        self.leave(self.checkpoint.restore_point)
        self.must_pass_sent, self.has_acted_since_sent = self.checkpoint.is_at_sent, False

    def leave(self, restore_point: RestorePoint, proof: Condition | None = None) -> None:
        """The page is brought back when a step next needs it."""
        self.restore_point, self.page, self.proof, self.pages_behind = restore_point, "away", proof, 0

    def follow(self, step: Step, seen: Observation, *, is_ok: bool) -> None:
        """Call after each of the flow's own steps on the page."""
        if self.pages_behind is not None and seen.has_moved and self.page != "away":
            self.pages_behind += -1 if isinstance(step, Back) else 1
        self.has_acted_since_sent |= isinstance(step, Action)
        is_confirmed = seen.has_moved or (step.expect is not None and step.expect.shows_something)
        # No sign on the page can show that what was entered is still there.
        if is_ok and (
            isinstance(step, Open) or seen.has_loaded or (is_confirmed and not self.restore_point.has_entries)
        ):
            self.page, self.proof = "here", None
        self.restore_point = self.restore_point.after(step, seen)

    def hand_over(self) -> None:
        """To a person or the agent, who may do anything to the page."""
        self.restore_point, self.has_acted_since_sent = self.restore_point.worked_on(), True

    async def begin_pass(self, scope: Scope, loop: Frame, body: Block) -> None:
        """A pass can begin on a fresh copy of the loop's first page, if the one before it ended there by sending."""
        restore_point, is_here = self.restore_point, self.page == "here"
        is_home = loop["home"] is not None and restore_point.address == loop["home"] and not restore_point.has_left
        loop["comes_round"] = is_home if is_here else is_home or loop["comes_round"]
        loop["home"] = None if is_here and not is_home else loop["home"]
        if not (loop["comes_round"] and self.checkpoint.is_at_sent and not self.has_acted_since_sent):
            return await self.keep_at_start(scope, body)
        if not is_here:
            self.leave(restore_point.reloaded(loop["home"]))
        await self.keep(scope, restore_point.reloaded(loop["home"]))

    async def keep_at_start(self, scope: Scope, block: Block, *, needs_page: bool = False) -> None:
        """At a stage or a pass of a loop. One that needs a page which an address cannot give back gets none."""
        if not needs_page and opens_page(block):
            # Or a field that has lost its value would be behind the checkpoint, and never be filled again.
            async with self._log.placing(block[0].document, block[0].place):
                await self._executor.leave_field()
            await self.keep(scope, self.restore_point.reloaded(None))
        elif (
            self.page == "here"
            and self.restore_point.is_exact
            and not any(step.kind is Back for step in steps_in(block))
        ):
            await self.keep(scope, self.restore_point)

    async def keep(self, scope: Scope, restore_point: RestorePoint, *, is_at_sent: bool = False) -> None:
        if scope.purpose == "flow" and self._log.has_begun:
            checkpoint = Checkpoint(scope.cursor.snapshot(), restore_point, is_at_sent)
            self._record.keep_checkpoint(await self.stored(checkpoint))
            self.checkpoint = checkpoint

    async def stored(self, checkpoint: Checkpoint) -> StoredCheckpoint:
        # A page that has crashed leaves the state of the checkpoint before.
        with contextlib.suppress(Refusal):
            state = await between_steps.take_state(self._executor)
            if state.cookies or state.storage:
                private_files.write_state(self._state_file, state)
        return self._codec.pack(checkpoint, fell_back_at=self.fell_back_at)

    def forget(self) -> None:
        private_files.remove_state(self._state_file)
