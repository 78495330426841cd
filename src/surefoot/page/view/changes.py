"""What a step changed, as text for a model."""

from collections import Counter

from surefoot.page.view.budget import DEFAULT_BUDGET, fit, header, page_of, reword_obstacles
from surefoot.page.view.collect import PageView
from surefoot.vocabulary.observation import PageChange
from surefoot.vocabulary.view_lines import ViewData, ViewLine

_NOTHING = ViewLine.of("Nothing changed on the page.")
_ONLY_PIXELS = ViewLine.of("Only pixels changed; a screenshot shows how.")
_MOST_REMOVED = 8


def compare(before: PageView | None, after: PageView, *, has_redrawn: bool = False) -> tuple[PageChange, ViewData]:
    """The facts, and the lines to show: a new document whole, or else "+" for new lines and "-" for those gone."""
    if before is None or before.frame is not after.frame:
        return PageChange(is_any=True, title=after.title, is_new_document=True), fit(after, DEFAULT_BUDGET).data
    old, new = _comparable(before), _comparable(after)
    old_head = header(before)
    head = [fact for fact in header(after) if fact not in old_head]
    title = after.title if after.title != before.title else None
    url = after.url if after.url != before.url else None
    if old == new:
        if has_redrawn and not head:
            return PageChange(is_any=True), ViewData((_ONLY_PIXELS,))
        return PageChange(bool(head), not head, title), ViewData(tuple(head) or (_NOTHING,), new_url=url)
    added = _only_in(after, new, old)
    refs, texts = _refs_in(added), {line.without_refs() for line in added}
    # A control that is still there with another value or ref needs no second line.
    removed = [
        line
        for line in _only_in(before, old, new)
        if not line.is_over_budget and refs.isdisjoint(_refs_in([line])) and line.without_refs() not in texts
    ]
    if not added and not removed and Counter(old) == Counter(new):
        head.append(ViewLine.of("The order changed:"))
        added = [line for line, was, now in zip(after.lines, old, new, strict=True) if was != now]
    elif not added and not removed:
        head.append(ViewLine.of("Other rows of a long table or list changed or scrolled by."))
    top = min((line.depth for line in added), default=0)
    marked = [
        ViewLine.of(f"+ {' ' * (line.depth - top)}", *line.parts)._replace(urgency=line.urgency) for line in added
    ]
    gone = [
        ViewLine.of("- ", *line.parts) if len(line.text) <= 200 else ViewLine.of("- (a long line)")
        for line in removed[:_MOST_REMOVED]
    ]
    if len(removed) > _MOST_REMOVED:
        gone.append(ViewLine.of(f"- … and {len(removed) - _MOST_REMOVED} more lines"))
    prose = tuple(line.text for line in added if line.kind in ("text", "section") and not line.elements)
    lines = (*head, *page_of(marked, DEFAULT_BUDGET - 400)[0], *gone)
    change = PageChange(True, _looks_the_same(before, after), title, prose)
    return change, ViewData(lines, new_url=None if added or removed else url)


def _refs_in(lines: list[ViewLine]) -> set[str]:
    return {element.ref for line in lines for element in line.elements}


def _looks_the_same(before: PageView, after: PageView) -> bool:
    """As to a person, who does not see that an element is a new one. A canvas may be animated, so it does not count."""
    if header(before) != header(after):
        return False
    old, new = ([line.without_refs() for line in each.lines if line.kind != "picture"] for each in (before, after))
    return old == new


def _comparable(page_view: PageView) -> list[str]:
    """A dialog that opens covers every control, which is said once by showing the dialog."""
    return [line.text for line in reword_obstacles(page_view.lines, page_view.modal_notes, "")]


def _only_in(page_view: PageView, ours: list[str], theirs: list[str]) -> list[ViewLine]:
    unmatched = Counter(theirs)
    lines = []
    for line, text in zip(page_view.lines, ours, strict=True):
        unmatched[text] -= 1
        if unmatched[text] < 0 and line.kind != "skipped":
            lines.append(line)
    return lines
