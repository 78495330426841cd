"""What belongs to what in a drawing: rows and cards, captions and fields. Where that is unclear, there is no result."""

from collections.abc import Sequence

from surefoot.pixels.drawing import Drawing, Label
from surefoot.vocabulary.geometry import Box, Point

_FARTHEST = 200
_FARTHEST_FIELD = 300


def own_frame(drawing: Drawing, label: Label) -> Box | None:
    """The button, cell or field that holds this label and no other words."""
    frame = next(iter(drawing.frames_around(label.box)), None)
    is_own = frame and all(other is label or len(other.text) == 1 for other in drawing.inside(frame))
    return frame if frame and is_own and frame.height <= max(72, 4 * label.box.height) else None


def is_button(drawing: Drawing, label: Label) -> bool:
    frame = own_frame(drawing, label)
    return frame is not None and abs(frame.centre[0] - label.box.centre[0]) <= max(label.box.height, frame.width / 20)


def label_at(drawing: Drawing, point: Point, *, as_field: bool = False) -> Label | None:
    """The words at a point, or of the button there; or the caption of the field there."""
    if as_field:
        return next((each for each in drawing.labels if (box := field_named(drawing, each)) and box.has(point)), None)
    frame = next((frame for frame in drawing.frames if frame.grown(2).has(point) and frame.height <= 120), None)
    close = [each for each in drawing.labels if each.box.grown(each.box.height).has(point)]
    if frame:
        own = drawing.inside(frame)
        close = own if len(own) <= 2 else [each for each in close if each in own]
    return min(close, key=lambda each: (len(each.text) == 1, each.box.gap_to(Box.around(point, 0))), default=None)


def _panel(drawing: Drawing, label: Label) -> Box | None:
    """The smallest card, dialog or row around it."""
    own = own_frame(drawing, label)
    return next((frame for frame in drawing.frames_around(label.box) if frame != own), None)


def row_of(drawing: Drawing, label: Label) -> list[Label]:
    """From the left, within its panel."""
    panel = _panel(drawing, label)
    level = [each for each in (drawing.inside(panel) if panel else drawing.labels) if each.box.is_level_with(label.box)]
    # A card that stands beside it is no part of its row.
    own = [each for each in level if _panel(drawing, each) == panel or not _is_tall(_panel(drawing, each), label)]
    return sorted(own, key=lambda each: each.box.left)


def _is_tall(frame: Box | None, label: Label) -> bool:
    return frame is not None and frame.height > max(72, 4 * label.box.height)


def is_cut_off(drawing: Drawing, label: Label) -> bool:
    """Whether it runs under a box that lies over it, which may hide more of its words."""
    return any(
        _is_tall(frame, label)
        and frame.top < label.box.top < frame.bottom
        and not frame.encloses(label.box)
        and frame.gap_to(label.box) < label.box.height / 2 + 1
        for frame in drawing.frames
    )


def within(drawing: Drawing, anchor: Label, labels: Sequence[Label]) -> list[Label]:
    """Those of the labels that are in the anchor's row, or else in the card or dialog that it is in or heads."""
    if level := [label for label in labels if label in row_of(drawing, anchor)]:
        return level
    areas = _headed_by(drawing, anchor) or ([panel] if (panel := _panel(drawing, anchor)) else [])
    inside = [label for label in labels if any(area.encloses(label.box) for area in areas)]
    if len(inside) == 1 and sum(_are_alike(frame, areas[0]) for frame in drawing.frames) > 1:
        return inside
    if not areas and anchor is drawing.labels[0] and row_of(drawing, anchor) == [anchor]:
        inside = list(labels)
    return [label for label in inside if not _is_in_sibling_row(drawing, anchor, label)]


def _are_alike(one: Box, other: Box) -> bool:
    return abs(one.width - other.width) + abs(one.height - other.height) <= 6


def _headed_by(drawing: Drawing, anchor: Label) -> list[Box]:
    """A title bar, with the body and the bar of buttons attached under it."""
    areas = [bar] if (bar := own_frame(drawing, anchor)) else []
    for frame in sorted(drawing.frames, key=lambda frame: frame.top):
        if 0 < len(areas) < 3 and abs(frame.top - areas[-1].bottom) <= 5 and not _are_alike(frame, areas[0]):
            areas += [frame] * (abs(frame.left - areas[0].left) + abs(frame.right - areas[0].right) <= 8)
    return areas if len(areas) > 1 else []


def _is_in_sibling_row(drawing: Drawing, anchor: Label, label: Label) -> bool:
    """Whether its row has words of its own in the anchor's column, as each record of a list has."""
    return not label.box.is_level_with(anchor.box) and any(
        other is not label
        and other.box.overlap(anchor.box).width > 0
        and anchor.box.height < other.box.height * 1.45
        and not (is_button(drawing, other) and not is_button(drawing, anchor))
        for other in row_of(drawing, label)
    )


def nearest(drawing: Drawing, anchor: Label, labels: Sequence[Label]) -> list[Label]:
    """More than one comes back when none wins clearly."""

    def distance(label: Label) -> float:
        gap = anchor.box.gap_to(label.box)
        # A caption can be much further away on the same line than on another.
        return gap / 8 if anchor.box.is_level_with(label.box) else gap + 24

    panel = _panel(drawing, anchor)
    others = [label for label in labels if label is not anchor and not _is_in_sibling_row(drawing, anchor, label)]
    close = [label for label in others if distance(label) <= _FARTHEST and (not panel or panel.encloses(label.box))]
    best = min(map(distance, close), default=0)
    return [label for label in close if distance(label) <= best * 1.5 + 1.5]


def _fields(drawing: Drawing) -> list[Box]:
    """Boxes that hold no other box, and no centred name as a button does."""
    wide = [frame for frame in drawing.frames if frame.width > frame.height]
    bare = [frame for frame in wide if not any(other != frame and frame.encloses(other) for other in wide)]
    return [
        frame
        for frame in bare
        if not any(is_button(drawing, label) and label.box.left - frame.left > 12 for label in drawing.inside(frame))
    ]


def field_at(drawing: Drawing, point: Point) -> Box | None:
    return next((frame for frame in _fields(drawing) if frame.has(point) and frame.height < 120), None)


def empty_fields(drawing: Drawing) -> list[Box]:
    return [frame for frame in _fields(drawing) if frame.height <= 72 and not drawing.inside(frame)]


def field_named(drawing: Drawing, label: Label) -> Box | None:
    """The field beside or under a caption, or the one that shows these words as its hint."""
    box, own, fields = label.box, own_frame(drawing, label), _fields(drawing)
    beside = [each for each in fields if each.is_level_with(box) and 0 <= each.left - box.right <= _FARTHEST_FIELD]
    first = min(beside, key=lambda each: each.left, default=None)
    if first and any(box.right < each.box.centre[0] < first.left for each in row_of(drawing, label)):
        first = None
    if own:
        if not (first and first.left - own.right <= 4):
            return own if own in fields and not _has_neighbour(own, drawing.frames) else None
        # In a grid, the next cell may as well be the next header.
        return first if label.text[-1] in ":：" or not drawing.inside(first) else None
    if first and (first.top > box.top - 2 * box.height or first.height < 72) and len(drawing.inside(first)) < 3:
        return first
    under = [each for each in fields if 0 <= each.top - box.bottom <= 2 * box.height]
    return next((each for each in under if abs(each.left - box.left) <= 2 * box.height), None)


def _has_neighbour(cell: Box, frames: Sequence[Box]) -> bool:
    return any(frame != cell and not frame.encloses(cell) and frame.gap_to(cell) <= 3 for frame in frames)


def cell_at(drawing: Drawing, header: Label, anchor: Label) -> Box | None:
    """Where the header's column meets the anchor's row."""
    if header.box.bottom > anchor.box.top or _panel(drawing, header) not in (None, _panel(drawing, anchor)):
        return None
    if len(row_of(drawing, header)) < 2:
        return None
    point = header.box.centre[0], anchor.box.centre[1]
    frame = next((frame for frame in drawing.frames if frame.has(point)), None)
    if frame and not frame.encloses(anchor.box) and not _is_tall(frame, anchor):
        return frame
    cells = [each.box for each in row_of(drawing, anchor) if each.box.overlap(header.box).width > 0]
    return cells[0] if len(cells) == 1 else None


def value_beside(drawing: Drawing, caption: Label) -> Box | None:
    """A field, or the rest of a row of two; or after a colon, the next words."""
    if (field := field_named(drawing, caption)) and not field.encloses(caption.box):
        return field
    row = row_of(drawing, caption)
    after = row[row.index(caption) + 1 :] if caption in row else []
    is_caption = caption.text[-1] in ":：" or (len(row) == 2 and after and not is_button(drawing, after[0]))
    return after[0].box if after and is_caption else None
