"""A picture for a model, and the model's way of pointing in it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Picture:
    png: bytes = field(repr=False)
    width: int
    height: int
    marks: tuple[str, ...] = ()
    """What the marks are on. This is the page's text."""
    labels: tuple[str, ...] = ()
    """What is written on each mark: its element's ref, or a number."""

    def __str__(self) -> str:
        """What stands for it in the journal."""
        return f"[a picture of {self.width} by {self.height} pixels]"

    @property
    def legend(self) -> str:
        return "\n".join(f"{label}: {what}" for label, what in zip(self.labels, self.marks, strict=True))


@dataclass(frozen=True)
class Pointing:
    count: int
    """How many things fit the description: 0, 1, or 2 for several."""
    mark: int | None = None
    point: tuple[float, float] | None = None
    """In the picture's pixels, for a thing that has no mark."""
