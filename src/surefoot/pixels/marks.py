"""Numbered marks, by which a model can name a thing in a picture."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from surefoot.pixels.images import bounds
from surefoot.vocabulary.geometry import Box

_INK = (214, 0, 143)
_TAG_HEIGHT = 14


def marked(image: Image.Image, boxes: Sequence[Box], labels: Sequence[str]) -> Image.Image:
    """Each box is outlined and labelled."""
    copy = image.copy()
    pen, font = ImageDraw.Draw(copy), ImageFont.load_default(12)
    taken = list(boxes)
    for box in boxes:
        pen.rectangle(box.grown(2).whole, outline=_INK)
    for label, box in zip(labels, boxes, strict=True):
        tag = _place_for(box.grown(2), font.getlength(label) + 6, bounds(image), taken)
        taken.append(tag)
        pen.rectangle(tag.whole, fill=_INK)
        pen.text((tag.left + 3, tag.top), label, fill="white", font=font)
    return copy


def _place_for(box: Box, width: float, picture: Box, taken: list[Box]) -> Box:
    """Against the outline, where it hides the least."""
    corners = [
        (box.left, box.top - _TAG_HEIGHT),
        (box.left - width, box.top),
        (box.right, box.top),
        (box.left, box.bottom),
        (box.left, box.top),
    ]
    tags = [Box(x, y, x + width, y + _TAG_HEIGHT) for x, y in corners]

    def hidden_area(tag: Box) -> float:
        hidden = sum(tag.overlap(other).area for other in taken if not other.encloses(box))
        return hidden + 10 * (tag.area - tag.overlap(picture).area)

    return min(tags, key=hidden_area)
