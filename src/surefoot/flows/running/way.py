"""The way back: which checkpoint stands, and whether the page is the one that the next step was written for."""

import contextlib
from dataclasses import replace
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from surefoot.flows.route_checks import opens_page
from surefoot.flows.running import private_files
from surefoot.flows.running.checkpoints import Bearings, Checkpoint, Packer, Unusable, outline_of
from surefoot.flows.running.scene import Scene
from surefoot.flows.written_step import Block
from surefoot.journal.checkpoints import StoredCheckpoint
from surefoot.session import between
from surefoot.session.terms import Footing
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.steps import Action, Download, Hover, Open, Scroll, Step

if TYPE_CHECKING:
    from surefoot.flows.running.walk import Walk


class Way:
    def __init__(self, walk: "Walk") -> None:
        self.checkpoint = Checkpoint()
        self.bearings = Bearings()
        self.page: Literal["here", "away", "unproven"] = "here"
        """`away` until the checkpoint's page is opened again, and `unproven` if it then may not be as it was."""
        self.proof: Condition | None = None
        """What would show that it is."""
        self.must_pass_sent = False
        """Whether the step that the cursor seeks was sent already."""
        self.verified: set[str] = set()
        """Outputs that `verify` gave in place of the steps that would have read them."""
        self.has_fallen_back = False
        self._walk = walk
        self._packer = Packer(outline_of(walk.plan), walk.record.secrets)
        self._state_file = private_files.checkpoint_path(walk.plan.settings.home, walk.record.id)

    async def take_up(self) -> None:
        """For a resumed run. Raises `Invalid` if it can neither go on nor start afresh."""
        record = self._walk.record
        stored = record.last_checkpoint()
        try:
            if stored is None:
                return
            self.checkpoint = self._packer.unpack(stored)
        except Unusable as why:
            if record.count_sent():
                raise Invalid(f"run {record.id} has sent something, and cannot go on: {why}") from None
            self._walk.note(f"it starts from the top, since {why}")
            record.keep_checkpoint(self._packer.pack(self.checkpoint, has_fallen_back=False))
            return
        self.has_fallen_back = stored.state["has_fallen_back"]
        if self.checkpoint.frames and (state := private_files.read_state(self._state_file)):
            await between.put_state(self._walk.executor, state)
        self.go_back()

    def go_back(self) -> None:
        self.bearings, self.page, self.proof = self.checkpoint.bearings, "away", None
        self.must_pass_sent = self.checkpoint.is_at_sent

    def arrive(self) -> None:
        self.page, self.proof = "here", None

    def follow(self, step: Step, footing: Footing) -> None:
        """Call after each step on the page."""
        bearings = self.bearings
        if footing.url.startswith("http"):
            bearings = replace(bearings, origin="{}://{}".format(*urlsplit(footing.url)))
        if footing.has_moved:
            may_be_the_deed = isinstance(step, Action) and step.irreversible and footing.came_by_get
            is_harmless = not (footing.shows_answer_to_post or may_be_the_deed or footing.url.startswith("chrome-"))
            # Within one document, what earlier steps entered may still be held in the page.
            is_fresh = footing.has_loaded or isinstance(step, Open) or bearings.is_exact
            is_exact = is_harmless and is_fresh and not footing.has_other_tabs and isinstance(step, Action)
            bearings = replace(bearings, address=footing.url if is_harmless else bearings.address, is_exact=is_exact)
        elif isinstance(step, Action) and not isinstance(step, Hover | Scroll | Download):
            bearings = replace(bearings, is_exact=False)
        self.bearings = bearings

    def lose_exactness(self) -> None:
        self.bearings = replace(self.bearings, is_exact=False)

    async def keep_at_start(self, scene: Scene, block: Block, *, needs_page: bool = False) -> None:
        """At a stage or a pass of a loop. One that needs a page which an address cannot give back gets none."""
        if not needs_page and opens_page(block):
            # Or a field that has lost its value would be behind the checkpoint, and never be filled again.
            async with self._walk.placing(block[0].document, block[0].place):
                await self._walk.executor.leave_field()
            await self.keep(scene, replace(self.bearings, address=None, is_exact=True))
        elif self.page == "here" and self.bearings.is_exact:
            await self.keep(scene, self.bearings)

    async def keep(self, scene: Scene, bearings: Bearings, *, is_at_sent: bool = False) -> None:
        if scene.purpose == "flow" and self._walk.has_begun:
            checkpoint = Checkpoint(scene.cursor.snapshot(), bearings, is_at_sent)
            self._walk.record.keep_checkpoint(await self.stored(checkpoint))
            self.checkpoint = checkpoint

    async def stored(self, checkpoint: Checkpoint) -> StoredCheckpoint:
        # A page that has crashed leaves the state of the checkpoint before.
        with contextlib.suppress(Refusal):
            state = await between.take_state(self._walk.executor)
            if state.cookies or state.storage:
                private_files.write_state(self._state_file, state)
        return self._packer.pack(checkpoint, has_fallen_back=self.has_fallen_back)

    def forget(self) -> None:
        private_files.remove_state(self._state_file)
