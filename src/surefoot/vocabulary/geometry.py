"""Boxes and distances."""

import math
from typing import NamedTuple, Self

Point = tuple[float, float]
Size = tuple[int, int]


class Box(NamedTuple):
    """In pixels from the top left corner; in a verdict, CSS pixels from the viewport's."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, point: Point, across: float, down: float | None = None) -> Self:
        return cls(*point, *point).grown(across, down)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return max(0, self.width) * max(0, self.height)

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def whole(self) -> tuple[int, int, int, int]:
        """In whole pixels."""
        return round(self.left), round(self.top), round(self.right), round(self.bottom)

    def grown(self, by: float, down: float | None = None) -> Self:
        down = by if down is None else down
        return type(self)(self.left - by, self.top - down, self.right + by, self.bottom + down)

    def moved(self, x: float, y: float) -> Self:
        return type(self)(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def scaled(self, factor: float) -> Self:
        return type(self)(*(side * factor for side in self))

    def overlap(self, other: "Box") -> "Box":
        """With no area if they are apart."""
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def within(self, other: "Box") -> "Box | None":
        """The part that they share, if any."""
        part = self.overlap(other)
        return part if part.area else None

    def joined(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def holds(self, point: Point) -> bool:
        """As a click finds it: without its right and bottom edges."""
        return self.left <= point[0] < self.right and self.top <= point[1] < self.bottom

    def has(self, point: Point) -> bool:
        """With all its edges."""
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom

    def encloses(self, other: "Box") -> bool:
        return self.grown(2).overlap(other) == other

    def gap_to(self, other: "Box") -> float:
        common = self.overlap(other)
        return math.hypot(max(0, -common.width), max(0, -common.height))

    def is_level_with(self, other: "Box") -> bool:
        return self.overlap(other).height > min(self.height, other.height) / 2
