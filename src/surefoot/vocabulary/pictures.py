"""A picture for a model, and the model's way of pointing in it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Picture:
    png: bytes = field(repr=False)
    width: int
    height: int
    marks: tuple[str, ...] = ()
    """What the numbered marks are on, from number 1. This is the page's text."""

    def __str__(self) -> str:
        """What stands for it in the journal."""
        return f"[a picture of {self.width} by {self.height} pixels]"

    @property
    def legend(self) -> str:
        return "\n".join(f"{number}: {what}" for number, what in enumerate(self.marks, 1))


@dataclass(frozen=True)
class Pointing:
    count: int
    """How many things fit the description: 0, 1, or 2 for several."""
    mark: int | None = None
    point: tuple[float, float] | None = None
    """In the picture's pixels, for a thing that has no mark."""
