"""The current checkpoint, and whether the page is the one that the next step was written for."""

import contextlib
import itertools
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, NoReturn

from surefoot.flows import private_files
from surefoot.flows.checks.routes import opens_page
from surefoot.flows.language.templates import Reference
from surefoot.flows.language.written_step import Block, WrittenStep, steps_in
from surefoot.flows.plan import Plan
from surefoot.flows.state.checkpoints import Checkpoint, UnusableCheckpoint
from surefoot.flows.state.cursor import WHOLE, Cursor, Frame, copied, units_in
from surefoot.flows.state.progress import RunProgress
from surefoot.flows.state.restore_point import RestorePoint
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.signals import RestartFromCheckpoint
from surefoot.flows.state.step_ids import StepIds
from surefoot.flows.state.step_log import StepLog
from surefoot.flows.state.used_values import add_used, file_digest, value_digest
from surefoot.journal.advice import to_close
from surefoot.journal.checkpoints import StoredCheckpoint
from surefoot.journal.record import RunRecord
from surefoot.page import storage
from surefoot.session import between_steps
from surefoot.session.executor import Executor
from surefoot.text.digest import digest
from surefoot.vocabulary.browser_state import BrowserState
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.observation import Observation
from surefoot.vocabulary.steps import Action, Back, Open, Step


class Recovery:
    def __init__(self, plan: Plan, executor: Executor, record: RunRecord, log: StepLog) -> None:
        self.progress, self.cursor = RunProgress(plan, record), Cursor()
        self.is_finishing = False
        """Whether the `finally` steps are running, which have no checkpoints."""
        self._checkpoint = Checkpoint()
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
        self.paused_at: list[Frame] | None = None
        """Where a debugged run goes on, with the page as it is. Unlike a checkpoint, it serves only once."""
        self.loaded_text: dict[str | None, set[str]] = {}
        """What a page that a loop may begin on showed as it loaded, by its address."""
        self._plan, self._executor, self._record, self._log = plan, executor, record, log
        self._routines = {WHOLE: plan.flow.routine}
        """That of each unit which has gone on from a checkpoint."""
        self._state_file = private_files.checkpoint_path(plan.settings.home, record.id)

    @property
    def checkpoint(self) -> Checkpoint:
        return self._checkpoint

    @checkpoint.setter
    def checkpoint(self, checkpoint: Checkpoint) -> None:
        if not self.is_finishing:
            self._stamp(checkpoint)
            self.cursor.units[-1]["wrote"] = units_in(checkpoint.frames)[-1]["wrote"]
            self.progress.register(checkpoint)
            self._checkpoint = checkpoint

    def _stamp(self, checkpoint: Checkpoint) -> None:
        if checkpoint.is_at_sent:
            units_in(checkpoint.frames)[-1]["wrote"] = self._record.last_step + 1

    def tracks(self, scope: Scope) -> bool:
        """Whether steps in this scope have checkpoints."""
        return scope.purpose == "flow" and not self.is_finishing

    async def resume(self) -> None:
        """For a resumed run. Raises `Invalid` if it can neither go on nor start afresh."""
        progress, record = self.progress, self._record
        self.fell_back_at = progress.load()
        frame, inputs = progress.latest_frame(WHOLE), value_digest(self._plan.public_inputs)
        try:
            if not progress.sent_places.keys() <= progress.ids.by_id.keys():
                raise UnusableCheckpoint("a step that it sent is no longer in the flow, or is there twice")
            is_stale = bool(progress.changed_files) or (frame or {}).get("inputs", inputs) != inputs
            checkpoint = progress.start(WHOLE, self._plan.flow.routine, is_stale=is_stale)
        except UnusableCheckpoint as why:
            advice = f"undo that change, or {to_close()}"
            raise Invalid(f"run {record.id} has sent something, and cannot go on: {why}; {advice}") from None
        if frame and not checkpoint:
            self._log.note("it starts from the top, and passes over what it has sent")
        if (checkpoint or progress.sent_places) and (state := private_files.read_state(self._state_file)):
            await between_steps.put_state(self._executor, state)
        if checkpoint:
            checkpoint.frames[0]["inputs"] = inputs
            self.go_to(checkpoint)

    def correct(self, plan: Plan) -> None:
        """For a paused run whose flow was edited. Raises `Invalid` if that does not fit, and then changes nothing."""
        progress, ids = self.progress, self.progress.ids
        progress.ids = StepIds(plan.flow, ids.outline)
        try:
            if not self._record.sent_places().keys() <= progress.ids.by_id.keys():
                raise UnusableCheckpoint("a step that it sent is no longer in the flow, or is there twice")
            progress.fit(self._checkpoint, WHOLE, plan.flow.routine)
            for frame in (each for each in self._checkpoint.frames if "step" in each):
                if frame["step"] not in progress.ids.by_id:
                    raise UnusableCheckpoint("the step of its checkpoint is no longer in the flow")
        except UnusableCheckpoint as why:
            progress.ids = ids
            raise Invalid(f"the run cannot go on: {why}; undo that change") from None
        for frame in (each for each in self._checkpoint.frames if "step" in each):
            frame["index"] = progress.ids.by_id[frame["step"]][1]
        progress.stage_outline()
        self._plan, self._routines[WHOLE] = plan, plan.flow.routine

    def doubts_before_finally(self) -> dict[int, str]:
        """Those of the `finally` steps are left to them, and say nothing about how the other steps ended."""
        routine, doubts = self._plan.flow.routine, self._record.in_doubt
        final = {self.progress.ids.of(step, routine) for step in steps_in(routine.final_steps)}
        places = self._record.places_in_doubt() if doubts and final else {}
        return {intent: step for intent, step in doubts.items() if places.get(intent) not in final}

    def unreachable_doubt(self) -> str | None:
        """A step in doubt that the flow would not come to again, and that must so stop it at once."""
        progress, doubts = self.progress, self.doubts_before_finally()
        if any(loop.failed for loops in progress.loops.values() for loop in loops.values()):
            return None
        # The agent's own intents come after that of its `do` step.
        first = min((each.intent for each in progress.stored.values() if each.intent), default=None)
        return next((step for intent, step in doubts.items() if first is None or intent < first), None)

    def begin_unit(self, unit: str, scope: Scope, *, is_stale: bool) -> Checkpoint | None:
        """For a pass, whose frame is the innermost. If it has a checkpoint, it goes there. Raises `Refusal`."""
        if paused := list(itertools.dropwhile(lambda frame: frame.get("unit") != unit, self.paused_at or ())):
            scope.cursor.innermost.update(copied(paused[:1])[0])
            scope.cursor.seek(paused[1:])
            return self._checkpoint
        try:
            checkpoint = self.progress.start(unit, scope.routine, is_stale=is_stale)
        except UnusableCheckpoint as why:
            raise Refusal("invalid", f"this pass has sent something, and cannot go on: {why}") from None
        if checkpoint:
            self._routines[unit] = scope.routine
            scope.cursor.innermost.update(copied(checkpoint.frames[:1])[0])
            self.go_to(replace(checkpoint, frames=[*scope.cursor.snapshot(), *checkpoint.frames[1:]]))
            scope.cursor.seek(checkpoint.frames[1:])
        return checkpoint

    def go_back(self) -> None:
        self.progress.undo_uncovered()
        self.go_to(self.checkpoint)

    def go_to(self, checkpoint: Checkpoint) -> None:
        """To one that was made earlier. The caller moves the cursor."""
        self._checkpoint = checkpoint
        self.leave(checkpoint.restore_point)
        self.must_pass_sent, self.has_acted_since_sent = checkpoint.is_at_sent, False

    @property
    def is_behind(self) -> bool:
        """Whether the unit has gone back to a loop that comes before one of its own writes."""
        frame = self.cursor.units[-1]
        return bool(frame["wrote"] < self.progress.stored_write(frame["unit"]))

    def catch_up(self) -> NoReturn:
        """Moves past that write, to the unit's next loop or else its latest checkpoint."""
        progress, frame = self.progress, self.cursor.units[-1]
        unit = frame["unit"]
        loop = next((each for each in progress.loops_in(unit) if each.wrote > frame["wrote"]), None)
        try:
            target, _ = progress.fit(loop.entry if loop else progress.stored[unit], unit, self._routines[unit])
        except UnusableCheckpoint as why:
            raise Refusal("invalid", f"the run cannot go on after the loop: {why}") from None
        assert target
        target.frames[0]["values"] |= {name: frame["values"][name] for name in frame["loop_outputs"]}
        target.frames[0]["loop_outputs"] = frame["loop_outputs"]
        outer = itertools.takewhile(lambda each: each.get("unit") != unit, self.cursor.snapshot())
        self._checkpoint = replace(target, frames=[*outer, *target.frames])
        progress.register(self._checkpoint)
        self._log.note("the steps between the loop and a write that was sent after it are not run again")
        raise RestartFromCheckpoint

    def note_used(self, scope: Scope, references: Collection[Reference], *, by_loop: bool = False) -> None:
        """A loop's own list is kept apart, since the loop checks its items one by one."""
        for frame in scope.cursor.units if references and self.tracks(scope) else ():
            if frame.get("depth", 0) == len(scope.callers):
                add_used(frame["looped" if by_loop else "used"], references, scope.values)

    def note_file(self, scope: Scope, step: WrittenStep, path: Path) -> None:
        """Call before it is read. The step is kept if running it again would replace the unit's own value."""
        if self.tracks(scope):
            frame = scope.cursor.units[-1]
            is_own = scope.values.maps[0] is frame["values"]
            entry = [file_digest(path), self.progress.ids.of(step, scope.routine) if is_own else None]
            # If two steps read it, running one of them again is not enough.
            is_shared = frame["files"].get(str(path), entry)[1] != entry[1]
            frame["files"][str(path)] = [entry[0], None] if is_shared else entry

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

    async def shown_text(self) -> set[str]:
        """As digests."""
        lines, values = await between_steps.shown_text(self._executor)
        return {digest(each)[:12] for each in self._record.secrets.mask([*lines, *values])}

    async def begin_pass(self, scope: Scope, loop: Frame, body: Block, outdated: Sequence[str]) -> None:
        """A pass can begin on a fresh copy of the loop's first page, if the one before it ended there by sending."""
        restore_point, is_here = self.restore_point, self.page == "here"
        is_home = loop["home"] is not None and restore_point.address == loop["home"] and not restore_point.has_left
        loop["comes_round"] = is_home if is_here else is_home or loop["comes_round"]
        loop["home"] = None if is_here and not is_home else loop["home"]
        if not (loop["comes_round"] and self.checkpoint.is_at_sent and not self.has_acted_since_sent):
            return await self.keep_at_start(scope, body)
        fresh_copy = replace(restore_point.reloaded(loop["home"]), outdated=outdated)
        if not is_here:
            self.leave(fresh_copy)
        await self.keep(scope, fresh_copy)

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
        if self.tracks(scope) and self._log.has_begun:
            checkpoint = Checkpoint(scope.cursor.snapshot(), restore_point, is_at_sent)
            if not self.is_behind:
                self._record.keep_checkpoint(await self.stored(checkpoint))
            self.checkpoint = checkpoint

    async def stored(self, checkpoint: Checkpoint) -> StoredCheckpoint | None:
        if not self._executor.last.seen.url and self.restore_point.is_exact:
            # No page has been opened, so there are no cookies to keep.
            return self._packed(checkpoint)
        # A page that has crashed leaves the state of the checkpoint before.
        with contextlib.suppress(Refusal):
            state = await between_steps.take_state(self._executor)
            if state.cookies or state.storage:
                private_files.write_state(self._state_file, state)
        return self._packed(checkpoint)

    def _packed(self, checkpoint: Checkpoint) -> StoredCheckpoint | None:
        """Every checkpoint that is stored passes here, where one at a write is stamped."""
        if self.is_finishing:
            return None
        self._stamp(checkpoint)
        return self.progress.codec.pack(checkpoint, fell_back_at=self.fell_back_at)

    async def stored_while_held(self, checkpoint: Checkpoint) -> StoredCheckpoint | None:
        """A page may be blocked by its request, so its storage stays as the last checkpoint had it."""
        cookies = (await storage.take_state(self._executor.window, with_storage=False)).cookies
        earlier = private_files.read_state(self._state_file) or BrowserState()
        if cookies != earlier.cookies:
            private_files.write_state(self._state_file, earlier.model_copy(update={"cookies": cookies}))
        return self._packed(checkpoint)

    def forget(self) -> None:
        private_files.remove_state(self._state_file)
