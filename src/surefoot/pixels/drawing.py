"""What OCR found in a picture, as plain data in CSS pixels."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec

from surefoot.vocabulary.geometry import Box

NEEDS_OCR = "reading what is drawn needs the ocr extra: pip install rapidocr onnxruntime"
# An empty radio button or checkbox passes for one of these.
_BULLET = re.compile(r"[Oo○〇口□] ")


def has_ocr() -> bool:
    """Without loading it."""
    try:
        return all(find_spec(name) for name in ("rapidocr", "onnxruntime"))
    except (ImportError, ValueError):
        return False


@dataclass(frozen=True)
class Glyph:
    character: str
    rivals: tuple[str, ...] = ()
    """What else it may well be; an empty one means that it may not be there."""
    is_sure: bool = True
    may_be_twin: bool = False
    """An O that may be a 0, or the reverse. It can be matched with what is sought, but not be given as a value."""


@dataclass(frozen=True)
class Label:
    """Words that belong together: a button's name, a cell, a line of a paragraph."""

    glyphs: tuple[Glyph, ...]
    box: Box
    is_withheld: bool = False
    """It may be a CAPTCHA's challenge: it can stop a step, and is never shown or used."""

    @cached_property
    def text(self) -> str:
        return "".join(glyph.character for glyph in self.glyphs)

    @property
    def is_sure(self) -> bool:
        return all(glyph.is_sure for glyph in self.glyphs)

    @property
    def without_icon(self) -> "Label":
        """An icon before a name is read as some character. Before Chinese, that could be a negation."""
        is_loose = [each.character for each in self.glyphs[1:2]] == [" "]
        is_loose = is_loose and not self.glyphs[0].is_sure and self.text[2:3].isascii()
        return Label(self.glyphs[2:], self.box) if is_loose or _BULLET.match(self.text) else self


@dataclass(frozen=True)
class Drawing:
    labels: tuple[Label, ...] = ()
    """In reading order."""
    frames: tuple[Box, ...] = ()
    """The insides of drawn boxes: buttons, fields, cells, cards and dialogs. The smallest come first."""
    shapes: tuple[Box, ...] = ()
    """Small things that are no text, such as handles and icons."""
    dialog: Box | None = None
    """A modal one, which blocks the rest of the page."""

    def inside(self, area: Box) -> list[Label]:
        return [label for label in self.labels if area.has(label.box.centre)]

    def frames_around(self, box: Box) -> list[Box]:
        return [frame for frame in self.frames if frame.encloses(box)]


def rows_of(labels: Iterable[Label]) -> list[list[Label]]:
    """From the top, each from the left."""
    rows: list[list[Label]] = []
    for label in sorted(labels, key=lambda label: label.box.centre[1]):
        if rows and rows[-1][0].box.is_level_with(label.box):
            rows[-1].append(label)
        else:
            rows.append([label])
    return [sorted(row, key=lambda label: label.box.left) for row in rows]
