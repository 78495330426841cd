"""Page memory: one private file for each flow and each site. It is a stored format."""

import hashlib
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from surefoot.flows.private_files import write_private
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.traits import Effect, Traits

VERSION = 1
_MOST_TARGETS = 500
_MOST_PAGES = 4


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Substitute(_Stored):
    target: dict[str, Any]
    """Without the flow's own `within`."""
    by: Literal["spelling", "lexicon", "model"]
    state: Literal["kept", "proposed", "dropped"]
    is_approved: bool = False
    evidence: str = ""
    run: str = ""


class RememberedTarget(_Stored):
    """What one target matched on one page."""

    page: str
    wording: str
    """What a new name is measured against. Empty if there is nothing to go by."""
    shown: str = ""
    """The match's name when the flow's own target last found it."""
    traits: Traits
    tier: float
    effect: Effect | None = None
    steady_effect: Effect | None = None
    """What the last two runs' effects have in common."""
    inputs: str = ""
    """A digest of the run's inputs, unless `steady_effect` held for different ones."""
    stand_in: Substitute | None = None


class RepairedStage(_Stored):
    first: int
    """The place of the first step that is replaced."""
    steps: list[dict[str, Any]]
    run: str = ""


class Memory(_Stored):
    version: int = VERSION
    targets: dict[str, list[RememberedTarget]] = {}
    """The latest page of each comes first."""
    stages: dict[str, RepairedStage] = {}

    def put(self, key: str, remembered: RememberedTarget) -> None:
        others = [each for each in self.targets.pop(key, ()) if each.page != remembered.page]
        self.targets[key] = [remembered, *others][:_MOST_PAGES]
        if len(self.targets) > _MOST_TARGETS:
            del self.targets[next(iter(self.targets))]


def memory_path(home: Path, owner: str) -> Path:
    readable = re.sub(r"\W+", "-", owner).strip("-")[:40]
    return home / "memory" / f"{readable}-{hashlib.sha256(owner.encode(errors='replace')).hexdigest()[:12]}.json"


def read_memory(path: Path) -> Memory:
    """A file that is missing or damaged only costs a heal. Raises `Invalid` for one of a newer version."""
    try:
        data = json.loads(path.read_bytes())
        if data["version"] > VERSION:
            raise Invalid(f"{path} is from a newer Surefoot; upgrade, or delete the file")
        return Memory.model_validate(data)
    except (OSError, ValueError, LookupError, TypeError):
        return Memory()


class MemoryFile:
    """Raises `Invalid`, as `change` does."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stamp, self._stored = _stamp_of(path), read_memory(path)

    def copy(self) -> Memory:
        """To be changed freely. What it holds is never changed in place, and so is shared."""
        return self._stored.model_copy(
            update={"targets": dict(self._stored.targets), "stages": dict(self._stored.stages)}
        )

    def change(self, change: Callable[[Memory], None]) -> None:
        """Reads it afresh if another run has written it meanwhile."""
        if (stamp := _stamp_of(self._path)) != self._stamp:
            self._stamp, self._stored = stamp, read_memory(self._path)
        memory = self.copy()
        change(memory)
        if (memory.targets, memory.stages) != (self._stored.targets, self._stored.stages):
            write_private(self._path, memory.model_dump())


def _stamp_of(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
