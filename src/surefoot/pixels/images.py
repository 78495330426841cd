"""Decoding, comparing and retouching pictures."""

import hashlib
import io
from collections.abc import Iterable

from PIL import Image, ImageChops, ImageDraw

from surefoot.vocabulary.geometry import Box

# Dithering and video compression move a channel by this much where nothing was drawn anew.
_NOISE = 12
_ABOVE_NOISE = [255 * (level > _NOISE) for level in range(256)] * 3
_GREY = (128, 128, 128)


def decode(png: bytes) -> Image.Image:
    return Image.open(io.BytesIO(png)).convert("RGB")


def size_of(png: bytes) -> tuple[int, int]:
    return Image.open(io.BytesIO(png)).size


def encode(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def digest(image: Image.Image) -> bytes:
    return hashlib.sha256(repr(image.size).encode() + image.tobytes()).digest()


def bounds(image: Image.Image) -> Box:
    return Box(0, 0, *image.size)


def changed_part(before: Image.Image, after: Image.Image, area: Box | None = None) -> Box | None:
    """The box around all that differs in an area, or None."""
    if before.size != after.size:
        return area or bounds(after)
    if area:
        before, after = before.crop(area.whole), after.crop(area.whole)
    found = ImageChops.difference(before, after).point(_ABOVE_NOISE).getbbox()
    return Box(*found).moved(*(area.whole[:2] if area else (0, 0))) if found else None


def is_caret(change: Box, scale: float) -> bool:
    """Whether a change is no more than a text cursor's blink."""
    return change.width <= 3 * scale and change.height <= 48 * scale


def is_blank(image: Image.Image, scale: float) -> bool:
    """Of one colour, but for a caret."""
    ink = changed_part(image, Image.new("RGB", image.size, image.getpixel((image.width - 1, 0))))
    return ink is None or is_caret(ink, scale)


def blanked(image: Image.Image, boxes: Iterable[Box]) -> Image.Image:
    copy = image.copy()
    pen = ImageDraw.Draw(copy)
    for box in boxes:
        if box.area:
            pen.rectangle(box.whole, fill=_GREY)
    return copy


def resized(image: Image.Image, factor: float) -> Image.Image:
    size = max(1, round(image.width * factor)), max(1, round(image.height * factor))
    return image if size == image.size else image.resize(size, Image.Resampling.LANCZOS)
