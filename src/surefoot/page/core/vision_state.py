"""What a window keeps for its work with pixels. The work itself is in vision/."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol
from weakref import WeakKeyDictionary

from surefoot.page.core.frame_context import ElementHandle, FrameContext
from surefoot.vocabulary.pictures import Picture, Pointing
from surefoot.vocabulary.secrets import Secrets

if TYPE_CHECKING:
    from surefoot.page.core.shot import Shot
    from surefoot.pixels.screen import Screen
    from surefoot.vocabulary.geometry import Box


class VisionModel(Protocol):
    """A model that takes pictures. Its methods raise `Refusal`."""

    async def examine(self, question: str, options: Sequence[str], picture: Picture) -> str: ...

    async def point_out(self, description: str, picture: Picture) -> Pointing: ...


@dataclass
class SurfaceState:
    """What is known of a drawn region that has been looked at."""

    is_worked_in: bool = False
    """Whether a step's target was in it."""
    has_no_clock: bool = False
    """Whether it was watched, and nothing changed by itself."""
    still: bytes = b""
    """A digest of how it looked when it was last at rest."""
    viewed: "Screen | None" = None
    """How it looked in the last view."""
    pictures: int = 0
    """How many different ones the view has met."""
    secret_places: "list[tuple[str, Box]]" = field(default_factory=list)
    """The secrets that were typed into it, and where."""


@dataclass
class VisionState:
    secrets: Secrets = field(default_factory=Secrets)
    folder: Callable[[], Path] = Path
    """Gives the place for the pictures that a model is shown."""
    model: VisionModel | None = None
    shots: "dict[str, Shot]" = field(default_factory=dict)
    """The latest screenshots that coordinates can belong to, by name."""
    clicked: ElementHandle | None = None
    """The drawn region that was clicked last."""
    has_redrawn: bool = False
    """Whether an input since the last view was seen to change the screen."""
    pointed_out: dict[tuple[str, Picture], Pointing] = field(default_factory=dict)
    """The model's latest answers, which hold for as long as their pictures do."""
    _known: WeakKeyDictionary[FrameContext, dict[int, SurfaceState]] = field(default_factory=WeakKeyDictionary)

    def state_of(self, region: ElementHandle) -> SurfaceState:
        return self._known.setdefault(region.frame, {}).setdefault(region.handle, SurfaceState())

    def has_viewed(self, region: ElementHandle) -> bool:
        return region.handle in self._known.get(region.frame, ()) and self.state_of(region).viewed is not None

    def has_worked_in(self, region: ElementHandle) -> bool:
        return region.handle in self._known.get(region.frame, ()) and self.state_of(region).is_worked_in
