"""A view as data. Its text is printed from these, and nothing reads that text back."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple


class ViewElement(NamedTuple):
    """A control or a region that has a ref. Each text is as it is printed, or empty."""

    ref: str
    role: str
    label: str
    """Its role and name, such as `button "Save"`."""
    shows: str
    """What is written on it, if that is not its name."""
    value: str
    choices: str
    """Its hint and options."""
    states: str
    obstacle: str
    """Why it cannot be used, such as "disabled"."""
    is_usable: bool

    @property
    def details(self) -> str:
        """All that is printed after the ref."""
        notes = f"{self.states}, {self.obstacle}" if self.states and self.obstacle else self.states or self.obstacle
        return f"{self.shows}{self.value and f' = {self.value}'}{self.choices}{notes and f' ({notes})'}"

    def masked(self, mask: Callable[[str], str]) -> "ViewElement":
        label, shows, value, choices, states, obstacle = map(mask, self[2:8])
        return ViewElement(self.ref, self.role, label, shows, value, choices, states, obstacle, self.is_usable)

    def __str__(self) -> str:
        return f"{self.label and f'{self.label} '}{self.ref}{self.details}"


Part = str | ViewElement


class ViewLine(NamedTuple):
    depth: int
    kind: str
    """section, control, text, row, picture (a redrawn canvas), or skipped for a count of items not walked."""
    urgency: int
    """0 is shown first; for skipped items, their number."""
    parts: tuple[Part, ...]
    text: str
    """The parts, printed. `with_parts` keeps the two in step."""
    is_over_budget: bool = False
    """Far down a long list, and walked only because it is on screen."""
    name_pattern: str = ""
    """The same for rows whose checkboxes are named alike after one of their cells."""

    @classmethod
    def of(cls, *parts: Part) -> "ViewLine":
        return cls(0, "text", 0, parts, printed(parts))

    @property
    def elements(self) -> list[ViewElement]:
        return [part for part in self.parts if not isinstance(part, str)]

    def with_parts(self, *parts: Part) -> "ViewLine":
        return self._replace(parts=parts, text=printed(parts))

    def with_elements(self, change: Callable[[ViewElement], Part]) -> "ViewLine":
        return self.with_parts(*(part if isinstance(part, str) else change(part) for part in self.parts))

    def masked(self, mask: Callable[[str], str]) -> "ViewLine":
        if mask(self.text) == self.text:
            return self
        parts = (mask(part) if isinstance(part, str) else part.masked(mask) for part in self.parts)
        return self._replace(name_pattern=mask(self.name_pattern)).with_parts(*parts)

    def without_refs(self) -> str:
        return "".join(part if isinstance(part, str) else part.label + part.details for part in self.parts)


def printed(parts: Iterable[Part]) -> str:
    return "".join(map(str, parts))


@dataclass(frozen=True)
class ViewData:
    """What a view's text was printed from. It takes no part in comparisons, since a result's JSON leaves it out."""

    lines: tuple[ViewLine, ...] = field(default=(), compare=False)
    new_url: str | None = field(default=None, compare=False)
    """The address of a whole page, or a new address where no line was added or removed."""
    has_tabs: bool = field(default=False, compare=False)

    @property
    def text(self) -> str:
        return "\n".join(" " * line.depth + line.text for line in self.lines)

    def without_refs(self, *, nor_values: Collection[str] = ()) -> str:
        """`nor_values` are fields' values, in quotes, to leave out as well."""

        def without_value(element: ViewElement) -> ViewElement:
            return element._replace(value="") if element.value in nor_values else element

        lines = (line.with_elements(without_value) for line in self.lines) if nor_values else self.lines
        return "\n".join(" " * line.depth + line.without_refs() for line in lines)
