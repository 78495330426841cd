"""How far the flow and each pass of its loops have come, and where each of these units goes on from.

A unit never goes back over one of its own writes. It can go back over a loop, whose passes are units themselves.
"""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from surefoot.flows.language.written_step import Routine
from surefoot.flows.plan import Plan
from surefoot.flows.state.checkpoints import WITHHELD, Checkpoint, CheckpointCodec, UnusableCheckpoint
from surefoot.flows.state.cursor import Frame, copied, units_in
from surefoot.flows.state.loop_records import LoopRecord, PassRecord
from surefoot.flows.state.restore_point import RestorePoint
from surefoot.flows.state.step_ids import StepIds
from surefoot.flows.state.used_values import file_digest
from surefoot.journal.checkpoints import StoredCheckpoint
from surefoot.journal.record import RunRecord
from surefoot.text.digest import digest
from surefoot.vocabulary.results import Failure
from surefoot.vocabulary.secrets import Secrets

_OUTLINE = "outline"


class RunProgress:
    def __init__(self, plan: Plan, record: RunRecord) -> None:
        self.codec, self.ids = CheckpointCodec(plan, record.secrets), StepIds(plan.flow)
        self.loops: defaultdict[str, dict[str, LoopRecord]] = defaultdict(dict)
        """By unit and id."""
        self.latest: dict[str, Checkpoint] = {}
        """For each unit, the latest checkpoint in it or in one of its passes."""
        self.stored: dict[str, Checkpoint] = {}
        """For each unit, its own from before the resume."""
        self.sent_places: dict[str, bool] = {}
        """Before the resume; see `RunRecord.sent_places`."""
        self.changed_files: set[tuple[str, str]] = set()
        """The path and digest of each file that was loaded before the resume, and has changed."""
        self.started: set[str] = set()
        """The units that have begun or gone on since the resume."""
        self.secret_inputs = Secrets(plan.secrets.values)
        """Unlike the run's secrets, they are the same at every step and after a resume."""
        self._flow, self._record = plan.flow, record
        self._sent_units: set[str] = set()
        self._uncovered: list[PassRecord] = []
        """The passes that have ended since the latest checkpoint."""

    def stage_outline(self) -> None:
        """It is written with the next checkpoint."""
        self._record.stage_values({_OUTLINE: self.ids.outline})

    def load(self) -> int | None:
        """For a resume. Gives the step number of the latest fallback. Raises `Invalid`."""
        checkpoints, values = self._record.checkpoints()
        self.ids, self.sent_places = StepIds(self._flow, values.get(_OUTLINE)), self._record.sent_places()
        self.stage_outline()
        for stored in checkpoints:
            checkpoint = self.stored[stored.unit or ""] = self.codec.unpack(stored, values)
            if stored.state["version"] == 1:
                self.codec.upgrade(checkpoint, stored.state["outline"], has_sent=self._record.count_sent() > 0)
            self.register(checkpoint)
        loops = {it["loop"]["id"]: self._unpack_loop(it["loop"], values) for it in values.values() if "loop" in it}
        passes = sorted((_unpack_pass(it["pass"]) for it in values.values() if "pass" in it), key=lambda it: it.number)
        for loop in loops.values():
            self.loops[loop.unit][loop.id] = loop
        for each in passes:
            loops[each.loop].passes.append(each)
        holders = [frame["files"] for each in self.stored.values() for frame in units_in(each.frames)]
        loaded = {(path, it[0]) for files in (*holders, *(each.files for each in passes)) for path, it in files.items()}
        now = {path: file_digest(Path(path)) for path in {path for path, _ in loaded}}
        self.changed_files = {(path, then) for path, then in loaded if now[path] != then}
        return max((each.state["fell_back_at"] or 0 for each in checkpoints), default=0) or None

    def register(self, checkpoint: Checkpoint) -> None:
        has_sent, self._uncovered = False, []
        for frame in reversed(units_in(checkpoint.frames)):
            self.latest[frame["unit"]], has_sent = checkpoint, has_sent or frame["wrote"] > 0
            if has_sent:
                self._sent_units.add(frame["unit"])

    def has_sent(self, record: PassRecord) -> bool:
        return record.has_sent or record.unit in self._sent_units

    def changed_among(self, files: dict[str, Any]) -> list[str]:
        return [path for path, (then, _) in files.items() if (path, then) in self.changed_files]

    def latest_frame(self, unit: str) -> Frame | None:
        frames = self.latest[unit].frames if unit in self.latest else []
        return next((frame for frame in frames if frame.get("unit") == unit), None)

    def stored_write(self, unit: str) -> int:
        """The step number of the unit's latest write before the resume, or 0."""
        frames = self.stored[unit].frames if unit in self.stored else []
        return int(units_in(frames)[-1]["wrote"]) if frames else 0

    def loops_in(self, unit: str) -> list[LoopRecord]:
        return sorted(self.loops.get(unit, {}).values(), key=lambda loop: loop.began)

    def start(self, unit: str, routine: Routine, *, is_stale: bool) -> Checkpoint | None:
        """Where it goes on, with the frames from its own inwards; None for its start. Raises `UnusableCheckpoint`.

        `is_stale` says that data which it may have read has changed.
        """
        is_first, frame, loops = unit not in self.started, self.latest_frame(unit), self.loops_in(unit)
        self.started.add(unit)
        if frame is None or not is_first:
            return self.fit(self.latest[unit], unit, routine)[0] if frame else None
        is_stale = is_stale or bool(self.changed_among(frame["files"]))
        loop = next((each for each in loops if is_stale or each.failed), None)
        can_restart = not (frame["wrote"] or self.stored_write(unit))
        try:
            checkpoint, has_new_steps = self.fit(loop.entry if loop else self.latest[unit], unit, routine)
            if not (can_restart and (is_stale or has_new_steps)):
                return checkpoint
        except UnusableCheckpoint:
            if not can_restart:
                raise
        del self.latest[unit]
        for unsent in (each for loop in loops for each in loop.passes if not self.has_sent(each)):
            self.drop(unsent)
        return None

    def fit(self, checkpoint: Checkpoint, unit: str, routine: Routine) -> tuple[Checkpoint | None, bool]:
        """Its part in this unit, for the flow as it is now; and whether steps were added before it."""
        start = next((at for at, frame in enumerate(checkpoint.frames) if frame.get("unit") == unit), None)
        if start is None:
            return None, False
        frames, has_new_steps = copied(checkpoint.frames[start:]), False
        for depth, frame in enumerate(frames):
            if depth and "unit" in frame:
                # The loop finds the checkpoints of its passes itself.
                outer = [*frames[:depth], frame | {"values": {}}]
                return Checkpoint(outer, checkpoint.restore_point), has_new_steps
            if frame.get("is_outdated"):
                raise UnusableCheckpoint("an earlier release started it, and the flow's steps have changed since")
            if any(value is WITHHELD for value in (*frame.get("values", {}).values(), *frame.get("results", ()))):
                raise UnusableCheckpoint("one of its outputs held a secret, and so was not stored")
            if "step" in frame:
                if frame["step"] not in self.ids.by_id:
                    raise UnusableCheckpoint("the step that it stopped at is no longer in the flow, or is there twice")
                step, index = self.ids.by_id[frame["step"]]
                has_new_steps |= index > frame["index"]
                frame["index"], routine = index, step.routine or routine
            elif "stage" in frame and frames[0].get("is_outdated") is None and frame["stage"] not in routine.stages:
                raise UnusableCheckpoint(f'the stage "{frame["stage"]}" is no longer in the flow')
        return replace(checkpoint, frames=frames), has_new_steps

    def save_loop(self, loop: LoopRecord) -> None:
        entry = self.codec.pack(loop.entry)
        stored = vars(loop) | {"entry": entry.state, "page": self.codec.pack_page(loop.page), "passes": []}
        self._record.stage_values({**entry.values, loop.id: {"loop": stored}})

    def save_pass(self, record: PassRecord) -> None:
        """It is written with the next checkpoint. Until then, a restart undoes a good ending."""
        secrets = self._record.secrets
        stored = vars(record) | {
            "error": record.error and secrets.mask(record.error).model_dump(mode="json", exclude_defaults=True),
            "outputs": record.outputs if secrets.mask(record.outputs) == record.outputs else None,
            "page": record.page and self.codec.pack_page(record.page),
            "used": self.codec.pack_used(record.used),
        }
        self._record.stage_values({digest(record.unit): {"pass": stored}})
        if record.status == "ok":
            self._uncovered.append(record)

    def drop(self, record: PassRecord) -> None:
        record.status, record.error, record.files = "dropped", None, {}
        self.save_pass(record)

    def undo_uncovered(self) -> None:
        """What these passes left on the page is lost in a restart."""
        uncovered, self._uncovered = self._uncovered, []
        for record in (each for each in uncovered if each.status == "ok"):
            record.status = None
            self.save_pass(record)

    def _unpack_loop(self, stored: dict[str, Any], values: dict[str, Any]) -> LoopRecord:
        entry = self.codec.unpack(StoredCheckpoint(stored["entry"], {}), values)
        return replace(LoopRecord(**stored), entry=entry, page=RestorePoint(**stored["page"]), passes=[])


def _unpack_pass(stored: dict[str, Any]) -> PassRecord:
    error, page = stored["error"], stored["page"]
    return replace(PassRecord(**stored), error=error and Failure(**error), page=page and RestorePoint(**page))
