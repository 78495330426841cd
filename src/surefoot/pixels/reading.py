"""From a picture to its labels. Import this late: it loads OCR."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import cv2
import numpy as np
from PIL import Image

from surefoot.pixels.drawing import Drawing, Glyph, Label
from surefoot.pixels.grouping import grouped
from surefoot.pixels.images import resized
from surefoot.pixels.ink import Ink, cut, dialog_in
from surefoot.pixels.ocr import Corners, Pixels, engine, straightened
from surefoot.vocabulary.geometry import Box

_T = TypeVar("_T")
_MOST_REMEMBERED, _MOST_LEFTOVERS = 4000, 80
# What icons and the corners of shapes are taken for.
_LOOKS_LIKE_A_SHAPE = "L口一二三十丨〇日目回田"
# Too narrow for the square of a Chinese character, these are signs.
_SIGNS = {"十": "+", "二": "=", "一": "-"}
_remembered: OrderedDict[tuple[str, bytes], Any] = OrderedDict()
_one_at_a_time = threading.Lock()


def read(image: Image.Image, scale: float = 1) -> Drawing:
    """`scale` is the picture's pixels for each CSS pixel. Results are cached by pixels, down to single lines."""
    sharp = np.asarray(image)
    with _one_at_a_time:
        return _cached(f"drawing {scale}", sharp, lambda _: _read(sharp, np.asarray(resized(image, 1 / scale)), scale))


def _cached(kind: str, pixels: Pixels, work: Callable[[Pixels], _T]) -> _T:
    key = f"{kind} {pixels.shape}", hashlib.sha256(pixels.tobytes()).digest()
    result: _T = _remembered.pop(key) if key in _remembered else work(pixels)
    _remembered[key] = result
    if len(_remembered) > _MOST_REMEMBERED:
        _remembered.popitem(last=False)
    return result


def _read(sharp: Pixels, plain: Pixels, scale: float) -> Drawing:
    if min(plain.shape[:2]) < 6:
        return Drawing()
    ink = Ink(plain)

    def label_at(box: Box) -> Label:
        label = Label(_cached("line", _on_its_own(sharp, box, scale), engine().read_line), box)
        if _is_indistinct(cut(plain, box.grown(1)), label):
            return Label(tuple(replace(glyph, is_sure=False) for glyph in label.glyphs), box)
        return Label((Glyph(_SIGNS[label.text]),), box) if label.text in _SIGNS and box.width < 12 else label

    lines, slanted = [], []
    for band in ink.bands():
        for found in _cached("band", cut(plain, band), engine().find_lines):
            corners = found + np.array(band[:2], np.float32)
            box = Box(*corners.min(0).tolist(), *corners.max(0).tolist()).overlap(band)
            if _is_slanted(corners) and len(glyphs := _read_turned(sharp, corners * scale)) > 1:
                slanted.append(Label(glyphs, box))
            else:
                lines.append(box)
    for label in slanted:
        if label.box.height > 2 * label.box.width:
            ink.take_out(label.box.grown(-1))
    pieces = _without_overlaps([piece for line in lines for piece in ink.pieces_of(line)])
    labels = [label for label in map(label_at, filter(_is_no_caret, pieces)) if label.text.strip()]
    unread_ink = sorted(ink.unread_ink([*pieces, *(label.box for label in slanted)]), key=lambda box: -box.width)[
        :_MOST_LEFTOVERS
    ]
    labels += filter(_is_text, map(label_at, filter(_is_no_caret, unread_ink)))
    whole = (*grouped(labels, ink.frames, ink.dividers_in), *slanted)
    shapes = ink.shapes([label.box for label in whole if len(label.text) > 1 or label.is_sure])
    return Drawing(whole, tuple(ink.frames), tuple(shapes), dialog_in(plain))


def _is_indistinct(pixels: Pixels, label: Label) -> bool:
    """Of tiny or blurred words, the network drops and swaps letters with full confidence."""
    box, levels = label.box, pixels.astype(np.int16)
    if len(label.text) >= 4 and box.height <= 9 and box.width / len(label.text) < 4.3:
        return True
    steepest = max(1, *(np.abs(np.diff(levels, axis=axis)).max(initial=0) for axis in (0, 1)))
    edge_width = np.ptp(levels, axis=(0, 1)).max() / steepest
    return bool(edge_width > max(2.5, 0.15 * box.height))


def _is_slanted(corners: Corners) -> bool:
    along, across = corners[1] - corners[0], corners[3] - corners[0]
    length, height = np.hypot(*along), np.hypot(*across)
    return bool(height > max(30, 2 * length) or (abs(along[1]) > 0.15 * length and length > 1.5 * height))


def _read_turned(sharp: Pixels, corners: Corners) -> tuple[Glyph, ...]:
    """A chart's axis is labelled upward or downward; the surer reading is the right way up."""
    level = straightened(sharp, corners)
    readings = [_cached("line", np.ascontiguousarray(way), engine().read_line) for way in (level, level[::-1, ::-1])]
    return max(readings, key=lambda glyphs: sum(1 if glyph.is_sure else -1 for glyph in glyphs))


def _without_overlaps(pieces: list[Box]) -> list[Box]:
    """The network may give one line as two that overlap, and a letter must not be read twice."""
    kept: list[Box] = []
    for piece in sorted(pieces):
        for other in [other for other in kept if other.is_level_with(piece) and other.overlap(piece).width > 0]:
            kept.remove(other)
            piece = piece.joined(other)
        kept.append(piece)
    return [piece for piece in kept if piece.height >= 2 and piece.width >= 2]


def _on_its_own(sharp: Pixels, box: Box, scale: float) -> Pixels:
    """With margins of its background's colour, in place of whatever is drawn around it, and at full contrast."""
    # An edge is marked on the pixel after it, so the ink ends one pixel short of its box.
    pixels = cut(sharp, Box(box.left - 1, box.top - 1, box.right, box.bottom).scaled(scale))
    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    # A lone sign must stay small in its line, or "+" would be "十".
    margin = round(max(pixels.shape[0] * 0.2, (19 * scale - pixels.shape[0]) / 2 * (box.width < 14), 2))
    margins = margin, margin, margin * 2, margin * 2
    framed = cv2.copyMakeBorder(pixels, *margins, cv2.BORDER_CONSTANT, value=np.median(rim, 0).tolist())
    return np.asarray(cv2.normalize(framed, framed, 0, 255, cv2.NORM_MINMAX), np.uint8)


def _is_no_caret(box: Box) -> bool:
    return box.width > 4 or box.height < 14


def _is_text(label: Label) -> bool:
    text = label.text.strip()
    if len(text) > 1:
        return sum(map(str.isalnum, text)) > 1
    return label.is_sure and (text.isalnum() or text in "+×") and text != "" and text not in _LOOKS_LIKE_A_SHAPE
