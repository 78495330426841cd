"""Whether two pictures show the same moment, in spite of scaling, compression and another machine's fonts."""

import io
import math
from collections.abc import Iterable, Sequence
from functools import reduce

from PIL import Image, ImageChops, ImageFilter, ImageStat

from surefoot.page.snapshot.hit_test import HitTestResult
from surefoot.vocabulary.geometry import Box, Size
from surefoot.vocabulary.verdicts import Verdict, ruled

# Levels of one colour channel, out of 255.
_FLAT, _NOISE, _TINT, _BLURRED, _SHARP = 6, 10, 14, 22, 48
_BLANKED_SECRET = 128
_FURTHEST_NUDGE = 40
# JPEG keeps brightness better than hue.
_HUE_HALVED = [*range(256), *(level // 2 for level in range(256)), *(level // 2 for level in range(256))]


def opened(content: bytes) -> Image.Image:
    return Image.open(io.BytesIO(content)).convert("RGB")


def as_painted(finding: HitTestResult, picture: Image.Image, viewport: Size) -> Verdict:
    """Words in the colour of their background pass every test of the elements, and only pixels tell."""
    verdict = finding.verdict
    place = verdict.box.grown(2).within(Box(0, 0, *viewport)) if verdict.box else None
    if verdict.rule != "hit" or not finding.must_show or place is None:
        return verdict
    part = _cut(picture, Box(*(edge * picture.width / viewport[0] for edge in place)))
    if _contrast(part) > _FLAT or all(abs(level - _BLANKED_SECRET) < 2 for level in ImageStat.Stat(part).mean):
        return verdict
    return ruled("transparent", f"{verdict.detail}; nothing is drawn in its place", verdict)


class Comparison:
    """Of a screenshot with a picture of the page, both the size of the viewport."""

    def __init__(self, theirs: Image.Image, ours: Image.Image, fields: Sequence[Box], media: Sequence[Box]) -> None:
        self._theirs, self._fields, self._media = theirs, fields, media
        self._ours = _patched(ours, theirs, fields)
        self._is_identical = ImageChops.difference(theirs, self._ours).getbbox() is None

    def difference(self, places: Sequence[Box]) -> str:
        """Where they disagree, or nothing."""
        if self._is_identical:
            return ""
        whole = self._theirs.reduce(8), _patched(self._ours, self._theirs, self._media).reduce(8)
        drawn = _drawn(*whole)
        differing = _count(_outside_range(*whole, _TINT))
        if differing > max(0.3 * _count(drawn), 0.02 * drawn.width * drawn.height):
            return "they differ in most of the viewport"
        # Where the rest is drawn exactly alike, no other machine's fonts can excuse a difference.
        unlike = _count(ImageChops.darker(drawn, _above(ImageChops.difference(*whole), 1)))
        is_one_renderer = _count(drawn) > 100 and unlike < 0.15 * _count(drawn)
        for place in places:
            # Of a field only the thin border is left to compare.
            is_exacting = is_one_renderer or any(field.within(place) for field in self._fields)
            if self._differs_roughly(place) or (is_exacting and self.share_unlike(place) > 0.12):
                return "they differ at the point or the target"
        return ""

    def share_unlike(self, place: Box) -> float:
        """How much of what is drawn there differs in its detail, as one row of a list does from another."""
        theirs, ours = self._cells(place, 2)
        return _count(_above(ImageChops.difference(theirs, ours), _SHARP)) / max(_count(_drawn(theirs, ours)), 50)

    def scroll_needed(self, pane: Box) -> int:
        """How much further down the pane must be scrolled to look as in the screenshot."""
        theirs, ours = (_cut(picture, pane).convert("L").reduce((4, 1)) for picture in (self._theirs, self._ours))

        def distance(shift: int) -> tuple[float, int]:
            top, bottom = max(0, -shift), theirs.height - max(0, shift)
            pair = theirs.crop((0, top, theirs.width, bottom)), ours.crop((0, top + shift, ours.width, bottom + shift))
            return ImageStat.Stat(ImageChops.difference(*pair)).mean[0], abs(shift)

        reach = min(_FURTHEST_NUDGE, theirs.height // 3)
        return min(range(-reach, reach + 1), key=distance)

    def _differs_roughly(self, place: Box) -> bool:
        low, high = sorted(_contrast(_cut(picture, place)) for picture in (self._theirs, self._ours))
        if low <= _FLAT and high > _SHARP:
            return True
        # With a margin, so that a cell at the edge has all its neighbours.
        theirs, ours = self._cells(place.grown(4), 4)
        inner = (1, 1, max(theirs.width - 1, 2), max(theirs.height - 1, 2))
        differing = _count(_outside_range(theirs, ours, _BLURRED).crop(inner))
        return differing >= max(3, 0.06 * _count(_drawn(theirs, ours).crop(inner)))

    def _cells(self, place: Box, size: int) -> tuple[Image.Image, Image.Image]:
        return _cut(self._theirs, place).reduce(size), _cut(self._ours, place).reduce(size)


def _cut(picture: Image.Image, place: Box) -> Image.Image:
    left, top, right, bottom = place.within(Box(0, 0, *picture.size)) or (0, 0, 1, 1)
    return picture.crop((math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)))


def _contrast(picture: Image.Image) -> float:
    return max(high - low for low, high in ImageStat.Stat(picture).extrema)


def _patched(picture: Image.Image, source: Image.Image, places: Iterable[Box]) -> Image.Image:
    patched = picture.copy()
    for place in places:
        if shown := place.within(Box(0, 0, *picture.size)):
            patched.paste(_cut(source, shown), (math.floor(shown.left), math.floor(shown.top)))
    return patched


def _range(picture: Image.Image) -> tuple[Image.Image, Image.Image]:
    return picture.filter(ImageFilter.MinFilter(3)), picture.filter(ImageFilter.MaxFilter(3))


def _outside_range(first: Image.Image, second: Image.Image, level: int) -> Image.Image:
    """The cells whose colour is nowhere near them in the other picture."""
    first, second = (picture.convert("YCbCr").point(_HUE_HALVED) for picture in (first, second))
    excesses = []
    for one, other in ((first, second), (second, first)):
        darkest, lightest = _range(other)
        excesses += [ImageChops.subtract(one, lightest), ImageChops.subtract(darkest, one)]
    return _above(reduce(ImageChops.lighter, excesses), level)


def _drawn(first: Image.Image, second: Image.Image) -> Image.Image:
    """The cells that are not plain background in both."""
    return _above(ImageChops.lighter(*(ImageChops.difference(*_range(one)) for one in (first, second))), _NOISE)


def _above(picture: Image.Image, level: int) -> Image.Image:
    return reduce(ImageChops.lighter, picture.split()).point([0] * (level + 1) + [255] * (255 - level))


def _count(mask: Image.Image) -> int:
    return mask.histogram()[255]
