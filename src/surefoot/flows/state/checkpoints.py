"""The places that a pass can start again from, in memory and in the journal."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from surefoot.flows.language.flow_steps import Goto, Load
from surefoot.flows.language.written_step import steps_in
from surefoot.flows.plan import Plan
from surefoot.flows.state.cursor import WHOLE, Frame, new_unit, units_in
from surefoot.flows.state.restore_point import RestorePoint
from surefoot.flows.state.used_values import Used, add_used, value_digest
from surefoot.journal.checkpoints import StoredCheckpoint
from surefoot.journal.reruns import job_key
from surefoot.text.digest import digest
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.secrets import Secrets

VERSION = 2
_WITHHELD_KEY = "withheld"
WITHHELD = object()
"""In place of a value that held a secret, and so was not stored."""


@dataclass(frozen=True, eq=False)
class Checkpoint:
    frames: list[Frame] = field(default_factory=list)
    restore_point: RestorePoint = field(default_factory=RestorePoint)
    is_at_sent: bool = False
    """Whether the frames point at an irreversible step that was sent. Otherwise nothing there has run."""
    intent: int | None = None


class UnusableCheckpoint(Exception):
    """Why a stored checkpoint does not fit."""


def _outline_of_version_1(plan: Plan) -> str:
    """What must stay the same for such a checkpoint to hold, since it knows steps only by their places."""
    flow = plan.flow
    in_verify = {id(inner) for step in flow.steps for inner in steps_in(step.verify)}
    steps = [
        (step.place, step.kind.verb, step.is_irreversible and step.own.data[step.kind.verb])
        + ((step.outline.goto,) if isinstance(step.outline, Goto) else ())
        for step in flow.steps
        if id(step) not in in_verify and step.place[0] != "interruptions"
    ]
    routines = [flow.routine, *(step.routine for step in flow.steps if step.routine and id(step) not in in_verify)]
    order = [[(stage.name, stage.next) for stage in routine.stages.values()] for routine in routines]
    return digest(job_key(flow.name, plan.public_inputs), sorted(steps, key=repr), order)


class CheckpointCodec:
    """A value that holds a secret is withheld from the journal, so its checkpoint serves only this process."""

    def __init__(self, plan: Plan, secrets: Secrets) -> None:
        self._plan, self._secrets = plan, secrets
        self._packed: dict[int, tuple[object, str, Any]] = {}
        """By identity, since most of a checkpoint's values were in the one before."""
        self._digests: dict[int, tuple[object, str | None]] = {}

    def pack(self, checkpoint: Checkpoint, *, fell_back_at: int | None = None) -> StoredCheckpoint:
        earlier, self._packed = self._packed, {}

        def key_of(value: object) -> str:
            known = self._packed[id(value)] = earlier.get(id(value)) or self._stored(value)
            return known[1]

        frames = [_with_values(frame, key_of) for frame in checkpoint.frames]
        for frame in frames:
            frame.update({key: self.pack_used(frame[key]) for key in ("used", "looped") if key in frame})
            if self._secrets.mask(frame.get("home")) != frame.get("home"):
                frame["home"] = None
        state = {"version": VERSION, "frames": frames, "bearings": self.pack_page(checkpoint.restore_point)}
        state |= {"is_at_sent": checkpoint.is_at_sent, "fell_back_at": fell_back_at}
        values = {key: stored for _, key, stored in self._packed.values() if key != _WITHHELD_KEY}
        return StoredCheckpoint(state, values, unit=(frames and units_in(frames)[-1]["unit"]) or None)

    def pack_page(self, restore_point: RestorePoint) -> dict[str, Any]:
        is_secret = self._secrets.mask(restore_point.address) != restore_point.address
        return vars(restore_point) | ({"address": None, "is_exact": False} if is_secret else {})

    def pack_used(self, used: Used) -> dict[str, str]:
        """Without secrets, which a digest would let someone guess."""
        digests = {key: entry if isinstance(entry, str) else self._digest(entry[0]) for key, entry in used.items()}
        return {key: each for key, each in digests.items() if each}

    def _digest(self, value: object) -> str | None:
        if known := self._digests.get(id(value)):
            return known[1]
        found = value_digest(value) if self._secrets.mask(value) == value else None
        if isinstance(value, list):
            self._digests[id(value)] = value, found
        return found

    def _stored(self, value: object) -> tuple[object, str, Any]:
        if isinstance(value, Path):
            return value, digest("path", str(value)), {"path": str(value)}
        if value is WITHHELD or self._secrets.mask(value) != value:
            return value, _WITHHELD_KEY, None
        return value, digest(json.dumps(value)), {"value": value}

    def unpack(self, stored: StoredCheckpoint, values: Mapping[str, Any]) -> Checkpoint:
        """Raises `Invalid`."""
        state = stored.state
        if state["version"] > VERSION:
            raise Invalid("its checkpoint is from a newer Surefoot; upgrade to resume it")

        def value_of(key: str) -> object:
            if key == _WITHHELD_KEY:
                return WITHHELD
            return Path(values[key]["path"]) if "path" in values[key] else values[key]["value"]

        frames = [_with_values(frame, value_of) for frame in state["frames"]]
        return Checkpoint(frames, RestorePoint(**state["bearings"]), state["is_at_sent"], stored.intent)

    def upgrade(self, checkpoint: Checkpoint, outline: str, *, has_sent: bool) -> None:
        """One of version 1. A loop converts its own frame, for which it needs its list."""
        if not checkpoint.frames:
            return
        flow, whole = self._plan.flow, checkpoint.frames[0]
        whole.update(
            new_unit(WHOLE) | whole, wrote=int(has_sent), is_outdated=outline != _outline_of_version_1(self._plan)
        )
        # It does not say which files were read, so each counts as changed, and must give the same rows again.
        for step in steps_in(sum(flow.routine.blocks, ())):
            if step.kind is Load and step.output and (rows := whole["values"].get(step.output)) not in (None, WITHHELD):
                whole["files"][step.own.data["load"]] = ["", digest(flow.name, step.place)]
                add_used(whole["used"], [(step.output,)], {step.output: rows})


def _with_values(frame: Frame, convert: Any) -> Frame:
    values = {"values": {name: convert(it) for name, it in frame["values"].items()}} if "values" in frame else {}
    results = {"results": [convert(it) for it in frame["results"]]} if "results" in frame else {}
    return frame | values | results
