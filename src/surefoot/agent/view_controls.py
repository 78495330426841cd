"""The refs in a view, and what the view says of each."""

from dataclasses import dataclass

from surefoot.vocabulary.results import View


@dataclass(frozen=True)
class Shown:
    role: str
    is_usable: bool
    name: str
    """With its role, as in `button "Save"`."""
    text: str
    """With its value and state too."""
    identity: str
    """What stays the same when the page is loaded again and it gets another ref: its name, and its row's text."""


def shown_in(*views: View) -> dict[str, Shown]:
    shown = {}
    for line in (line for view in views for line in view.data.lines):
        row = line.with_elements(lambda element: element.label).text
        for each in line.elements:
            shown[each.ref] = Shown(each.role, each.is_usable, each.label, str(each), f"{each.label} in {row}")
    return shown
