"""Joins pieces of text into labels. "Delete all" must never come apart, or a part of it would pass for "Delete"."""

import functools
from collections.abc import Callable

from surefoot.pixels.drawing import Glyph, Label, rows_of
from surefoot.vocabulary.geometry import Box

_SPACE = Glyph(" ")


def is_wide(character: str) -> bool:
    """Of a script that is set in squares, with no spaces."""
    return character >= "\u2e80"


def grouped(pieces: list[Label], frames: list[Box], dividers_in: Callable[[Box], list[float]]) -> tuple[Label, ...]:
    labels: list[Label] = []
    for piece in sorted(pieces, key=lambda piece: piece.box.left):
        before = next((each for each in reversed(labels) if each.box.is_level_with(piece.box)), None)
        if before and _goes_on(before, piece) and not dividers_in(_between(before.box, piece.box)):
            labels.remove(before)
            piece = _joined(before, piece)
        labels.append(piece)
    for frame in frames:
        inside = [label for label in labels if frame.encloses(label.box)]
        if _is_one_name(inside, frame) and not any(other != frame and frame.encloses(other) for other in frames):
            whole = functools.reduce(_joined, (label for row in rows_of(inside) for label in row))
            labels = [*(label for label in labels if label not in inside), whole]
    return tuple(label for row in rows_of(labels) for label in row)


def _between(left: Box, right: Box) -> Box:
    return Box(left.right, max(left.top, right.top), max(left.right, right.left), min(left.bottom, right.bottom))


def _goes_on(before: Label, after: Label) -> bool:
    """Whether no more than a space parts them. In a typewriter's font, a space is as wide as a letter."""
    gap, height = after.box.left - before.box.right, max(before.box.height, after.box.height)
    if is_wide(before.text[-1]) or is_wide(after.text[0]):
        # These signs fill only a part of their square.
        return gap < height * (1.5 if before.text[-1] in "，。、：；）" or after.text[0] in "（《" else 0.9)
    advance = (before.box.width + after.box.width) / len(before.text + after.text)
    return gap < max(0.9 * height, min(1.75 * advance, 1.5 * height))


def _joined(before: Label, after: Label) -> Label:
    is_unspaced = is_wide(before.text[-1]) and is_wide(after.text[0])
    is_touching = before.box.is_level_with(after.box) and before.box.gap_to(after.box) < before.box.height * 0.15
    between = () if is_unspaced or is_touching else (_SPACE,)
    return Label((*before.glyphs, *between, *after.glyphs), before.box.joined(after.box))


def _is_one_name(labels: list[Label], frame: Box) -> bool:
    """A name that wraps in its button, or a Chinese one that is spaced out, as in "确　定"."""
    if not 2 <= len(labels) <= 4:
        return False
    rows, height = rows_of(labels), max(label.box.height for label in labels)
    whole = functools.reduce(Box.joined, (label.box for label in labels))
    if frame.height > whole.height + 4 * height or abs(whole.centre[0] - frame.centre[0]) > height / 2:
        return False
    if len(rows) == 1:
        are_lone = all(len(label.text) == 1 and is_wide(label.text) for label in labels)
        return are_lone and whole.width < height * (3 * len(labels) - 1)
    are_centred = all(abs(label.box.centre[0] - frame.centre[0]) < height / 2 for label in labels)
    return are_centred and whole.height < height * (1.8 * len(rows) - 0.8)
