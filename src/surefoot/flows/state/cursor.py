"""Where a pass is in its flow, in a form that can be stored and found again."""

import contextlib
import copy
from collections.abc import Iterable, Iterator
from typing import Any

Frame = dict[str, Any]
"""One level: a routine's stage, a block's step, a loop's item or a choice's arm, and the outputs that it holds.

The frames of the whole flow and of each pass of a loop are units, which have checkpoints of their own. They also hold
`unit` (an id), `wrote` (the step number of the unit's latest write), `used` and `files` (what `load` steps read).
"""
_POSITION = ("stage", "visits", "index", "item", "arm")
WHOLE = ""
"""The unit that is the flow outside its loops."""


def copied(frames: Iterable[Frame]) -> list[Frame]:
    """Outputs themselves never change, so they are shared."""
    return [{key: copy.copy(part) for key, part in frame.items()} for frame in frames]


def units_in(frames: Iterable[Frame]) -> list[Frame]:
    return [frame for frame in frames if "unit" in frame]


def new_unit(unit: str) -> Frame:
    return {"unit": unit, "wrote": 0, "used": {}, "looped": {}, "files": {}, "loop_outputs": [], "values": {}}


class Cursor:
    def __init__(self, sought: Iterable[Frame] = ()) -> None:
        self._frames: list[Frame] = []
        self._sought = copied(sought)

    @property
    def is_seeking(self) -> bool:
        """Whether the place to go on from is further in."""
        return bool(self._sought)

    @contextlib.contextmanager
    def frame(self, **fresh: Any) -> Iterator[Frame]:
        self._frames.append(self._sought.pop(0) if self._sought else fresh)
        try:
            yield self._frames[-1]
        finally:
            self._frames.pop()

    def seek(self, frames: Iterable[Frame]) -> list[Frame]:
        """Gives the frames that were sought until now."""
        earlier, self._sought = self._sought, copied(frames)
        return earlier

    @property
    def units(self) -> list[Frame]:
        """The outermost first."""
        return units_in(self._frames)

    def path_in_unit(self) -> list[Any]:
        """From the innermost unit to here, in terms that survive edits to the flow."""
        start = max((index for index, frame in enumerate(self._frames) if "unit" in frame), default=0)
        return [[frame.get(key) for key in ("unit", "stage", "visits", "step")] for frame in self._frames[start:]]

    @property
    def innermost(self) -> Frame:
        return self._frames[-1]

    @property
    def revisit_began(self) -> int | None:
        """If a stage around this place has been visited before, the number of the last step before this visit."""
        return max((frame["began"] for frame in self._frames if frame.get("began") is not None), default=None)

    def snapshot(self) -> list[Frame]:
        return copied(self._frames)

    def position(self, keys: tuple[str, ...] = _POSITION) -> str:
        """The same each time that the pass comes here again from a checkpoint."""
        return self.position_of(self._frames, keys)

    @staticmethod
    def position_of(frames: Iterable[Frame], keys: tuple[str, ...] = _POSITION) -> str:
        return repr([[frame.get(key) for key in keys] for frame in frames])
