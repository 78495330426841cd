"""What a step changed, as text for a model."""

from collections import Counter

from surefoot.page.view.budget import DEFAULT_BUDGET, fit, header, page_of
from surefoot.page.view.collect import Line, Sight
from surefoot.vocabulary.observation import PageChange
from surefoot.vocabulary.refs import refs_in, without_refs

_NOTHING = "Nothing changed on the page."
_MOST_REMOVED = 8


def compare(before: Sight | None, after: Sight) -> tuple[PageChange, str]:
    """As data, and as text: a new document whole, or else "+" for new lines and "-" for those that are gone."""
    if before is None or before.frame is not after.frame:
        return PageChange(is_any=True, title=after.title, is_new_document=True), fit(after, DEFAULT_BUDGET).text
    old, new = _comparable(before), _comparable(after)
    head = [fact for fact in header(after) if fact not in header(before)]
    title = after.title if after.title != before.title else None
    if old == new:
        return PageChange(bool(head), not head, title), "\n".join(head) or _NOTHING
    added = _only_in(after, new, old)
    refs = {ref for line in added for ref in refs_in(line.text)}
    texts = {without_refs(line.text) for line in added}
    # A control that is still there with another value or ref needs no second line.
    removed = [
        line.text
        for line in _only_in(before, old, new)
        if not line.is_glimpsed and refs.isdisjoint(refs_in(line.text)) and without_refs(line.text) not in texts
    ]
    if not added and not removed and Counter(old) == Counter(new):
        head.append("The order changed:")
        added = [line for line, was, now in zip(after.lines, old, new, strict=True) if was != now]
    elif not added and not removed:
        head.append("Other rows of a long table or list changed or scrolled by.")
    top = min((line.depth for line in added), default=0)
    marked = [line._replace(depth=0, kind="text", text=f"+ {' ' * (line.depth - top)}{line.text}") for line in added]
    gone = [f"- {text[:200]}" if len(text) <= 200 else "- (a long line)" for text in removed[:_MOST_REMOVED]]
    if len(removed) > _MOST_REMOVED:
        gone.append(f"- … and {len(removed) - _MOST_REMOVED} more lines")
    prose = tuple(line.text for line in added if line.kind in ("text", "section") and not refs_in(line.text))
    change = PageChange(True, _looks_the_same(before, after), title, prose)
    return change, "\n".join(head + page_of(marked, DEFAULT_BUDGET - 400)[0] + gone)


def _looks_the_same(before: Sight, after: Sight) -> bool:
    """As to a person, who does not see that an element is a new one."""
    if header(before) != header(after):
        return False
    return [without_refs(line.text) for line in before.lines] == [without_refs(line.text) for line in after.lines]


def _comparable(sight: Sight) -> list[str]:
    """A dialog that opens covers every control, which is said once by showing the dialog."""
    texts = [line.text for line in sight.lines]
    for note in sight.modal_notes:
        texts = [text.replace(f" ({note})", "").replace(f", {note}", "") for text in texts]
    return texts


def _only_in(sight: Sight, ours: list[str], theirs: list[str]) -> list[Line]:
    unmatched = Counter(theirs)
    lines = []
    for line, text in zip(sight.lines, ours, strict=True):
        unmatched[text] -= 1
        if unmatched[text] < 0 and line.kind != "skipped":
            lines.append(line)
    return lines
