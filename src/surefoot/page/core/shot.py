"""A screenshot that coordinates can belong to."""

from dataclasses import dataclass

from surefoot.page.core.frame_context import FrameContext
from surefoot.pixels import images
from surefoot.pixels.screen import Screen
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.geometry import Box, Point


@dataclass
class Shot:
    name: str
    frame: FrameContext
    url: str
    png: bytes
    """The whole viewport, with nothing masked."""
    viewport: Box
    area: Box
    """What the picture that was handed out shows, in CSS pixels."""
    size: tuple[int, int]
    """Of that picture."""

    def screen(self) -> Screen:
        image = images.decode(self.png)
        return Screen(image, round(image.width / self.viewport.width, 2))

    def on_screen(self, x: float, y: float, width: int | None = None) -> Point:
        """`width` is that of a scaled copy in which the point was taken."""
        across = width or self.size[0]
        down = across * self.size[1] / self.size[0]
        if not (0 <= x < across and 0 <= y < down):
            raise Refusal("invalid", f"{x:g}, {y:g} is outside {self.name}, which is {across} by {down:.0f} pixels")
        return self.area.left + x * self.area.width / across, self.area.top + y * self.area.height / down
