"""Checks each O and 0 of a code against its ink. The network picks between them by their neighbours, and is sure."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from surefoot.pixels.drawing import Glyph

_WORD_WITH_DIGIT = re.compile(r"[A-Z]*\d[A-Z\d]*")
_LETTER_AND_NUMBER = re.compile(r"[A-NP-Z][1-9]\d*")
# In a proportional font an O is this much wider than a digit, and so are most capitals. In a typewriter's, none is.
_WIDER = 1.24
_ROUND, _SEVERAL_GLYPHS = 0.88, 1.15


class _Shape(NamedTuple):
    width: int
    height: int
    is_marked: bool
    """Whether there is ink in its middle, as in a zero with a dot or a slash."""


def with_doubts(glyphs: Sequence[Glyph], places: Sequence[float], line: NDArray[np.uint8]) -> list[Glyph]:
    """`places` are how far along the line's picture each glyph was read, in pixels."""
    text = "".join(glyph.character or " " for glyph in glyphs)
    words = [word for word in _WORD_WITH_DIGIT.finditer(text) if {"0", "O"} & set(word[0])]
    if not words:
        return list(glyphs)
    shapes, doubted = _shapes_at(places, line), set()
    for word in words:
        own = {at: shape for at in range(*word.span()) if (shape := shapes[at])}
        digit_width = max((shape.width for at, shape in own.items() if text[at] in "2345689"), default=0)
        letter_widths = [shape.width for at, shape in own.items() if text[at].isalpha()]
        marks_zeros = any(shape.is_marked for at, shape in own.items() if text[at] == "0")
        is_number = word[0].isdigit() or _LETTER_AND_NUMBER.fullmatch(word[0])
        for at in (at for at in range(*word.span()) if text[at] in "0O"):
            shape = shapes[at]
            if shape is None:
                seen = None
            elif shape.is_marked:
                seen = "0"
            elif marks_zeros or shape.width >= _ROUND * shape.height or shape.width >= _WIDER * digit_width > 0:
                seen = "O"
            else:
                is_proportional = any(not 0.5 < width / shape.width < _WIDER for width in letter_widths)
                seen = "0" if is_proportional else None
            if (seen or ("0" if is_number else None)) != text[at]:
                doubted.add(at)
    return [replace(glyph, may_be_twin=at in doubted) for at, glyph in enumerate(glyphs)]


def _shapes_at(places: Sequence[float], line: NDArray[np.uint8]) -> list[_Shape | None]:
    """None where the ink of several glyphs runs together."""
    grey = cv2.cvtColor(line, cv2.COLOR_RGB2GRAY)
    strength = cv2.absdiff(grey, np.full_like(grey, grey[0, 0]))
    _, _, stats, _ = cv2.connectedComponentsWithStats((strength > strength.max() * 0.45).astype(np.uint8))
    boxes = [box for box in stats[1:, :4].tolist() if box[3] >= 0.6 * stats[1:, 3].max()]

    def shape_at(place: float) -> _Shape | None:
        left, top, width, height = min(boxes, key=lambda box: abs(box[0] + box[2] / 2 - place))
        if width > _SEVERAL_GLYPHS * height or abs(left + width / 2 - place) > width * 0.7:
            return None
        x, y = left + width // 2, top + height // 2
        middle = strength[max(0, y - 2) : y + 3, max(0, x - 1) : x + 2]
        return _Shape(width, height, bool(middle.max() > strength.max() * 0.4))

    return [shape_at(place) if boxes else None for place in places]
