"""The places that a pass can start again from, in memory and in the journal."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from surefoot.flows.language.flow_steps import Goto
from surefoot.flows.language.written_step import steps_in
from surefoot.flows.plan import Plan
from surefoot.flows.state.cursor import Frame
from surefoot.flows.state.restore_point import RestorePoint
from surefoot.journal.checkpoints import StoredCheckpoint
from surefoot.journal.claims import digest
from surefoot.journal.reruns import job_key
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.secrets import Secrets

VERSION = 1
_WITHHELD = "withheld"


@dataclass(frozen=True, eq=False)
class Checkpoint:
    frames: list[Frame] = field(default_factory=list)
    restore_point: RestorePoint = field(default_factory=RestorePoint)
    is_at_sent: bool = False
    """Whether the frames point at an irreversible step that was sent. Otherwise nothing there has run."""
    intent: int | None = None


class UnusableCheckpoint(Exception):
    """Why a stored checkpoint does not fit."""


def outline_of(plan: Plan) -> str:
    """What must stay the same for a checkpoint to hold. Wording may change, but for that of irreversible steps."""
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

    def __init__(self, outline: str, secrets: Secrets) -> None:
        self._outline, self._secrets = outline, secrets
        self._packed: dict[int, tuple[object, str, Any]] = {}
        """By identity, since most of a checkpoint's values were in the one before."""

    def pack(self, checkpoint: Checkpoint, *, fell_back_at: int | None) -> StoredCheckpoint:
        earlier, self._packed = self._packed, {}

        def key_of(value: object) -> str:
            known = self._packed[id(value)] = earlier.get(id(value)) or self._stored(value)
            return known[1]

        frames = [_with_values(frame, key_of) for frame in checkpoint.frames]
        for frame in frames:
            if self._secrets.mask(frame.get("home")) != frame.get("home"):
                frame["home"] = None
        restore_point = vars(checkpoint.restore_point)
        if self._secrets.mask(restore_point["address"]) != restore_point["address"]:
            restore_point = restore_point | {"address": None, "is_exact": False}
        state = {"version": VERSION, "outline": self._outline, "frames": frames, "bearings": restore_point}
        state |= {"is_at_sent": checkpoint.is_at_sent, "fell_back_at": fell_back_at}
        return StoredCheckpoint(state, {key: stored for _, key, stored in self._packed.values() if key != _WITHHELD})

    def _stored(self, value: object) -> tuple[object, str, Any]:
        if isinstance(value, Path):
            return value, digest("path", str(value)), {"path": str(value)}
        if self._secrets.mask(value) != value:
            return value, _WITHHELD, None
        return value, digest(json.dumps(value)), {"value": value}

    def unpack(self, stored: StoredCheckpoint) -> Checkpoint:
        """Raises `UnusableCheckpoint`, or `Invalid`."""
        state = stored.state
        if state["version"] > VERSION:
            raise Invalid("its checkpoint is from a newer Surefoot; upgrade to resume it")
        if state["outline"] != self._outline:
            raise UnusableCheckpoint("the flow's steps have changed; only wording, and what is under `verify`, may")

        def value_of(key: str) -> object:
            if key == _WITHHELD:
                raise UnusableCheckpoint("one of its outputs held a secret, and so was not stored")
            kept = stored.values[key]
            return Path(kept["path"]) if "path" in kept else kept["value"]

        frames = [_with_values(frame, value_of) for frame in state["frames"]]
        return Checkpoint(frames, RestorePoint(**state["bearings"]), state["is_at_sent"], stored.intent)


def _with_values(frame: Frame, convert: Any) -> Frame:
    values = {"values": {name: convert(it) for name, it in frame["values"].items()}} if "values" in frame else {}
    results = {"results": [convert(it) for it in frame["results"]]} if "results" in frame else {}
    return frame | values | results
