"""Tells the ink of letters from the lines and boxes that are drawn around them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from surefoot.pixels.ocr import Pixels
from surefoot.vocabulary.geometry import Box

Mask = NDArray[np.bool_]
_FAINTEST, _RIPPLE = 7, 26
_SHORTEST_RULE = 40
_SMALLEST_FRAME = 15


def _kernel(width: int, height: int) -> NDArray[np.uint8]:
    return np.ones((height, width), np.uint8)


def _spread(mask: Mask, width: int, height: int) -> Mask:
    return np.asarray(cv2.dilate(mask.view(np.uint8), _kernel(width, height))) > 0


def _long_runs(mask: Mask, width: int, height: int) -> Mask:
    kept = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, _kernel(width | 1, height | 1), borderValue=0)
    return np.asarray(kept) > 0


def _parts(mask: Mask, touching: int = 8) -> tuple[NDArray[Any], list[Box]]:
    """Each pixel's number, from 1, and the box of each connected part."""
    flags = np.ascontiguousarray(mask).view(np.uint8)
    _, numbers, sizes, _ = cv2.connectedComponentsWithStats(flags, connectivity=touching)
    return numbers, [Box(x, y, x + width, y + height) for x, y, width, height, _ in sizes[1:].tolist()]


def _runs(flags: Mask, longest_gap: float) -> list[tuple[int, int]]:
    places = np.flatnonzero(flags)
    groups = np.split(places, np.flatnonzero(np.diff(places) > longest_gap + 1) + 1)
    return [(int(group[0]), int(group[-1]) + 1) for group in groups if len(group)]


def cut(pixels: NDArray[Any], box: Box) -> NDArray[Any]:
    left, top, right, bottom = (max(0, side) for side in box.whole)
    return pixels[top:bottom, left:right]


class Ink:
    def __init__(self, pixels: Pixels) -> None:
        self.bounds = Box(0, 0, pixels.shape[1], pixels.shape[0])
        across, down = _edges(pixels)
        self._edges, self._pixels = across | down, pixels
        self._rules = _long_runs(down & ~across, _SHORTEST_RULE, 1)
        self._walls = _long_runs(across & ~down, 1, _SHORTEST_RULE)
        outlines = np.zeros(pixels.shape[:2], np.uint8)
        self.frames = sorted(self._frames(outlines), key=lambda frame: frame.area)
        self._letters = self._edges & ~_spread(self._rules | self._walls, 3, 3) & (outlines == 0)

    def _frames(self, outlines: NDArray[np.uint8]) -> Iterator[Box]:
        """Patches of flat colour that fill a box, perhaps with round corners."""
        numbers, boxes = _parts(~self._edges, touching=4)
        for number, box in enumerate(boxes, 1):
            if min(box.width, box.height) < _SMALLEST_FRAME:
                continue
            patch = (cut(numbers, box) == number).view(np.uint8)
            outline = max(cv2.findContours(patch, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=len)
            is_filled = cv2.contourArea(outline) > 0.84 * (box.width - 1) * (box.height - 1)
            # Such as a checkbox, a handle, or the hollow of a large letter.
            is_hollow = (
                max(box.width, box.height) < min(48, 1.5 * min(box.width, box.height)) and patch[3:-3, 3:-3].all()
            )
            if is_filled and not is_hollow and box != self.bounds:
                # The outline is drawn outside the patch, so that letters close to it keep their ink.
                inside = np.zeros((patch.shape[0] + 8, patch.shape[1] + 8), np.uint8)
                cv2.drawContours(inside, [cv2.convexHull(outline)], 0, 1, -1, offset=(4, 4))
                ring = np.asarray(cv2.dilate(inside, _kernel(9, 9))) - inside
                area = box.grown(4).overlap(self.bounds)
                cut(outlines, area)[:] |= cut(ring, area.moved(4 - box.left, 4 - box.top))
                yield box

    def bands(self) -> list[Box]:
        """Strips that hold all the letters. Only those that change have to be searched again."""
        strips = []
        for top, bottom in _runs(self._letters.any(1), 5):
            for left, right in _runs(self._letters[top:bottom].any(0), 96):
                if bottom - top >= 6:
                    strips.append(Box(left, top, right, bottom).grown(2).overlap(self.bounds))
        return strips

    def pieces_of(self, line: Box) -> list[Box]:
        """A line that was found, cut at walls and wide gaps, and each piece drawn tight around its ink."""
        area = Box(*line.grown(line.height / 2, 0).overlap(self.bounds).whole)
        if not area.area:
            return []
        numbers, boxes = _parts(cut(self._letters, area))
        middle = Box(0, area.height * 0.3, area.width, area.height * 0.7)
        # Not the tails of the lines above and below.
        own = [
            number
            for number, box in enumerate(boxes, 1)
            if box.overlap(middle).area or (box.top > 0 and box.bottom < area.height)
        ]
        letters = np.isin(numbers, [number for number in own if not self._is_tick(boxes[number - 1], area)])
        rows = np.flatnonzero(letters.any(1))
        if not len(rows):
            return [line.overlap(self.bounds)]
        pieces = []
        for left, right in _runs(np.asarray(letters.any(0)), 0.8 * (rows[-1] - rows[0])):
            run = Box(area.left + left, area.top + int(rows[0]), area.left + right, area.top + int(rows[-1]) + 1)
            sides = [left, *(int(x - area.left) for x in self.dividers_in(run)), right]
            for start, end in pairwise(sides):
                tight = _tight(letters[:, start:end])
                if tight and (piece := tight.moved(area.left + start, area.top)).overlap(line).area:
                    pieces.append(piece)
        return pieces

    def _is_tick(self, part: Box, line: Box) -> bool:
        """A dash that is much fainter than its line's letters belongs to an axis or a grid."""

        def contrast(box: Box) -> int:
            return int(np.ptp(cut(self._pixels, box), axis=(0, 1)).max())

        is_dash = part.height <= 3 < part.width
        return is_dash and contrast(part.moved(line.left, line.top).grown(0, 1)) < 0.3 * contrast(line)

    def take_out(self, box: Box) -> None:
        """What is there has been read in another way."""
        cut(self._letters, box)[:] = False

    def dividers_in(self, strip: Box) -> list[float]:
        """Where upright lines and the sides of boxes cross a line of text."""
        crossed = cut(self._walls, strip.grown(0, 3))
        ruled = [strip.left + start for start, _ in _runs(crossed.mean(0) > 0.7, 2)] if crossed.size else []
        level = [frame for frame in self.frames if frame.top <= strip.top + 1 and frame.bottom >= strip.bottom - 1]
        sides = [side for frame in level for side in (frame.left, frame.right) if strip.left <= side <= strip.right]
        return sorted({*ruled, *sides})

    def unread_ink(self, used: list[Box]) -> list[Box]:
        """Ink of the size of text outside these boxes. The network overlooks lone characters and faint words."""
        rest = self._letters.copy()
        for box in used:
            cut(rest, box.grown(2))[:] = False
        clusters = [(box, _tight(cut(rest, box))) for box in _parts(_spread(rest, 9, 3))[1]]
        boxes = [tight.moved(box.left, box.top) for box, tight in clusters if tight]
        return [box for box in boxes if 7 <= box.height <= 64 and box.width >= 3]

    def shapes(self, texts: list[Box]) -> list[Box]:
        rest = self._edges & ~self._rules & ~self._walls
        for box in texts:
            cut(rest, box.grown(2))[:] = False
        numbers, parts = _parts(_spread(rest, 3, 3))
        boxes = [
            _bulk(cut(numbers, box) == number).moved(box.left, box.top)
            for number, box in enumerate(parts, 1)
            if 12 <= min(box.width, box.height) <= 64
        ]
        small = [box for box in boxes if max(box.width, box.height) <= 64]
        # The round ends of a button are left over from its straight sides.
        buttons = [frame for frame in self.frames if frame.height <= 64 and any(map(frame.encloses, texts))]
        return [box for box in small if not any(box.overlap(other).area for other in (*texts, *buttons))]


def dialog_in(pixels: Pixels) -> Box | None:
    """A bright box in the middle, while all around it is dimmed."""
    light = _strongest(pixels)
    rows, columns = (np.flatnonzero((light > 215).any(axis)) for axis in (1, 0))
    if not len(rows):
        return None
    box = Box(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)
    is_central = abs(box.centre[0] - light.shape[1] / 2) < light.shape[1] / 8 and min(box[:2]) > 8
    is_solid = min(box.width, box.height) > 72 and (cut(light, box) > 235).mean() > 0.5
    return box if is_central and is_solid else None


def _edges(pixels: Pixels) -> tuple[Mask, Mask]:
    """Where the colour differs from that to the left, and from that above."""
    steps = np.zeros((2, *pixels.shape[:2]), np.uint8)
    steps[0, :, 1:] = _strongest(cv2.absdiff(pixels[:, 1:], pixels[:, :-1]))
    steps[1, 1:] = _strongest(cv2.absdiff(pixels[1:], pixels[:-1]))
    # A remote screen comes as JPEG, which leaves ripples around every sharp edge.
    is_rippled = np.count_nonzero((steps > 1) & (steps <= _FAINTEST)) > np.count_nonzero(steps > 40)
    least = np.full(steps.shape[1:], _FAINTEST, np.uint8)
    if is_rippled:
        least[_spread(np.asarray(steps.max(0) > 80), 17, 17)] = _RIPPLE
    # A faint border is no ripple, since it runs straight.
    upright, level = _long_runs(steps[0] > _FAINTEST, 1, 20), _long_runs(steps[1] > _FAINTEST, _SHORTEST_RULE, 1)
    return (steps[0] > least) | upright, (steps[1] > least) | level


def _strongest(channels: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.maximum(np.maximum(channels[:, :, 0], channels[:, :, 1]), channels[:, :, 2]))


def _bulk(part: Mask) -> Box:
    """Without thin tails, such as the stub of a slider's track on its handle."""

    def thick(lines: Mask) -> tuple[int, int]:
        spans = lines.shape[0] - lines.argmax(0) - lines[::-1].argmax(0)
        kept = np.flatnonzero(spans > 0.6 * spans.max())
        return int(kept[0]), int(kept[-1]) + 1

    height, width = part.shape
    (left, right), (top, bottom) = (thick(part), (0, height)) if width > height else ((0, width), thick(part.T))
    return Box(left, top, right, bottom)


def _tight(letters: Mask) -> Box | None:
    """The box around the ink, without a text cursor at either end."""
    columns = np.flatnonzero(letters.any(0))
    if not len(columns):
        return None
    left, right = int(columns[0]), int(columns[-1]) + 1
    rows = np.flatnonzero(letters.any(1))
    top, bottom = int(rows[0]), int(rows[-1]) + 1
    is_bar = letters[top + 1 : bottom - 1].all(0) & (letters[top] | letters[bottom - 1])
    for start, end in _runs(is_bar, 1):
        rest = (left, start) if end == right else (end, right) if start == left else None
        if rest and end - start <= 4 and rest[0] < rest[1] and not letters[[top, bottom - 1], slice(*rest)].any():
            inner = _tight(letters[:, slice(*rest)])
            return inner and inner.moved(rest[0], 0)
    return Box(left, top, right, bottom)
