"""Whether a view has lost any of a page's cells or controls."""

import re
from typing import NamedTuple

_REF = re.compile(r"@\d+")


class Row(NamedTuple):
    cells: list[str]
    controls: int


class Inventory(NamedTuple):
    rows: list[Row]
    others: list[str]
    """The names of the controls outside the rows."""


def has_every_cell(view: str, inventory: Inventory) -> bool:
    """For any tool's layout: the cells' words all come, whole and in order."""
    return _has_in_order(view, [cell for row in inventory.rows for cell in row.cells])


def lost_by_surefoot(view: str, inventory: Inventory) -> list[str]:
    """Each row needs a line of its own with its cells and a ref for each control; each other control, a ref."""
    lines, lost = view.splitlines(), []
    taken: set[int] = set()
    start = 0
    for row in inventory.rows:
        found = next((n for n in range(start, len(lines)) if _has_in_order(_REF.sub("", lines[n]), row.cells)), None)
        if found is None:
            lost.append(f"a cell of the row {' | '.join(row.cells)}")
            continue
        if len(_REF.findall(lines[found])) < row.controls:
            lost.append(f"a control of the row {' | '.join(row.cells)}")
        taken.add(found)
        start = found + 1

    # What stands before each ref names its control, and can name only one.
    labels = [label for n, line in enumerate(lines) if n not in taken for label in _REF.split(line)[:-1]]
    for name in sorted(inventory.others, key=len, reverse=True):
        if label := min((label for label in labels if _has_in_order(label, [name])), key=len, default=None):
            labels.remove(label)
        else:
            lost.append(f'the control "{name}"')
    return lost


def _has_in_order(text: str, parts: list[str]) -> bool:
    remaining = iter(_words(text))
    return all(word in remaining for part in parts for word in _words(part))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+(?:[.-]\w+)*", text.casefold())
