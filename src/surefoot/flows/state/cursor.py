"""Where a pass is in its flow, in a form that can be stored and found again."""

import contextlib
import copy
from collections.abc import Iterable, Iterator
from typing import Any

Frame = dict[str, Any]
"""One level: a routine's stage, a block's step, a loop's item or a choice's arm, and the outputs that it holds."""


def _copied(frames: Iterable[Frame]) -> list[Frame]:
    """Outputs themselves never change, so they are shared."""
    return [{key: copy.copy(part) for key, part in frame.items()} for frame in frames]


class Cursor:
    def __init__(self, sought: Iterable[Frame] = ()) -> None:
        self._frames: list[Frame] = []
        self._sought = _copied(sought)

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

    @property
    def innermost(self) -> Frame:
        return self._frames[-1]

    @property
    def revisit_began(self) -> int | None:
        """If a stage around this place has been visited before, the number of the last step before this visit."""
        return max((frame["began"] for frame in self._frames if frame.get("began") is not None), default=None)

    def snapshot(self) -> list[Frame]:
        return _copied(self._frames)

    def position(self, keys: tuple[str, ...] = ("stage", "visits", "index", "item", "arm")) -> str:
        """The same each time that the pass comes here again from a checkpoint."""
        return repr([[frame.get(key) for key in keys] for frame in self._frames])
