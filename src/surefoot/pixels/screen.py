"""A picture of the viewport."""

from dataclasses import dataclass

from PIL import Image

from surefoot.pixels import images
from surefoot.vocabulary.geometry import Box


@dataclass(frozen=True)
class Screen:
    """Its boxes and points are in CSS pixels, whatever the device's own are."""

    image: Image.Image
    scale: float

    @property
    def bounds(self) -> Box:
        return images.bounds(self.image).scaled(1 / self.scale)

    def crop(self, area: Box) -> Image.Image:
        left, top, _, _ = area.scaled(self.scale).whole
        # The same size wherever it stands, so that two crops can be compared.
        size = (max(1, round(side * self.scale)) for side in (area.width, area.height))
        return self.image.crop(Box(0, 0, *size).moved(left, top).whole)

    def is_blank(self, area: Box) -> bool:
        return area.area < 1 or images.is_blank(self.crop(area), self.scale)

    def change_to(self, later: "Screen", area: Box | None = None) -> Box | None:
        """What differs there, unless it is only the blink of a caret."""
        area = (area or self.bounds).overlap(self.bounds)
        change = images.changed_part(self.image, later.image, area.scaled(self.scale)) if area.area >= 1 else None
        return None if change is None or images.is_caret(change, self.scale) else change.scaled(1 / self.scale)
