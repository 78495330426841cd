"""Fits the view to a budget of tokens. Each line is on exactly one page; the most useful ones are on the first."""

import math
import re
import textwrap
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from surefoot.page.view.collect import PageView
from surefoot.vocabulary.results import View
from surefoot.vocabulary.targets import quoted
from surefoot.vocabulary.view_lines import Part, ViewData, ViewElement, ViewLine

DEFAULT_BUDGET = 2000
SMALLEST_BUDGET = 100
_TOKEN = re.compile(r"[A-Za-z]{1,7}|\d{1,3}|[^\sA-Za-z\d]|\n")
_WORD = re.compile(r"[a-z0-9]+(?:[-_.][a-z0-9]+)*|[^\W\x00-\x7f]")
_GAP_TOKENS = 5
_FOOTER_TOKENS = 36
_MOST_MODAL_NOTES = 8
_NO_SUCH_PAGE = ViewLine.of("(there is no such page)")


def tokens(text: str) -> int:
    """An estimate that needs no tokenizer and errs high: a short word, three digits or any other character."""
    return len(_TOKEN.findall(text))


def header(page_view: PageView) -> list[ViewLine]:
    url = page_view.url if len(page_view.url) <= 300 else page_view.url.partition("?")[0][:300] + "…"
    facts = {"url": url, "title": page_view.title[:300], "tabs": page_view.tabs}
    lines = [ViewLine.of(f"{name}: {fact}") for name, fact in facts.items() if fact]
    dialogs = [line.parts[0] for line in page_view.lines if _section_role(line) in ("dialog", "alertdialog")]
    listed = [part for dialog in dialogs for part in (", ", dialog)][1:]
    return [*lines, ViewLine.of("open: ", *listed)] if listed else lines


def fit(page_view: PageView, budget: int | None, page: int = 1, query: str | None = None) -> View:
    head, lines, more = header(page_view), page_view.lines, False
    for note in dict.fromkeys(page_view.modal_notes):
        if sum(element.obstacle == note for line in lines for element in line.elements) > _MOST_MODAL_NOTES:
            head.append(ViewLine.of(f'"covered" below means {note}'))
            lines = reword_obstacles(lines, [note], "covered")
    if query and (missing := _missing_words(lines, query)):
        head.append(ViewLine.of(f"(nothing here matches {', '.join(map(quoted, missing))})"))
    if budget is not None:
        lines, more = page_of(lines, budget - tokens("\n".join(line.text for line in head)), page, query)
    data = ViewData((*head, *_without_repeats(lines)), new_url=page_view.url, has_tabs=bool(page_view.tabs))
    return View(url=page_view.url, title=page_view.title, text=data.text, page=page, more=more, data=data)


def reword_obstacles(lines: list[ViewLine], old: list[str], new: str) -> list[ViewLine]:
    def reworded(element: ViewElement) -> ViewElement:
        return element._replace(obstacle=new) if element.obstacle in old else element

    return [line.with_elements(reworded) for line in lines] if old else lines


def _section_role(line: ViewLine) -> str | None:
    return line.elements[0].role if line.kind == "section" else None


def _without_repeats(lines: list[ViewLine]) -> Iterator[ViewLine]:
    """Drops the name of a row's checkbox if it is the one above again, with this row's cell in place of that one's."""
    above = ""
    for line in lines:
        if line.name_pattern and line.name_pattern == above:
            bar, _, *rest = line.parts
            yield line.with_parts(bar, line.elements[0]._replace(label="checkbox"), *rest)
        else:
            yield line
        above = line.name_pattern


def page_of(lines: list[ViewLine], budget: int, page: int = 1, query: str | None = None) -> tuple[list[ViewLine], bool]:
    """The lines of one page, and whether there is another."""
    is_whole = not any(line.kind == "skipped" for line in lines)
    if is_whole and len(lines) < budget and sum(tokens(line.text) + 2 for line in lines) <= budget:
        return (lines if page == 1 else [_NO_SUCH_PAGE]), False
    room = max(budget - _FOOTER_TOKENS, 30)
    lines = [piece for line in lines for piece in _pieces(line, room // 3)]
    order = sorted(
        (index for index, line in enumerate(lines) if line.kind != "skipped"), key=lambda index: lines[index].urgency
    )
    if query:
        scores = _scores(lines, query)
        order.sort(key=lambda index: -scores[index])
    pages = _pages(lines, order, room)
    shown = next((chosen for number, chosen in enumerate(pages, 1) if number == page), None)
    if shown is None:
        return [_NO_SUCH_PAGE], False
    more = next(pages, None) is not None or not is_whole
    body, gap, left_out = [], 0, 0
    for index, line in enumerate([*lines, None]):
        if line is not None and index not in shown:
            gap += line.urgency if line.kind == "skipped" else 1
            continue
        body += ([ViewLine.of(f"… {gap} lines")] if gap else []) + ([line] if line else [])
        gap, left_out = 0, left_out + gap
    advice = f"; look at page {page + 1}, within a region, or with a query" if more else ""
    return [*body, ViewLine.of(f"({left_out} lines are left out of page {page}{advice})")], more


def _pieces(line: ViewLine, most: int) -> list[ViewLine]:
    if len(line.text) <= most or line.kind == "section" or (count := tokens(line.text)) <= most:
        return [line]
    width = max(10, len(line.text) * most // count)
    texts = textwrap.wrap(line.text, width, break_on_hyphens=False)
    starts = list(accumulate((len(str(part)) for part in line.parts), initial=0))
    pieces, end = [], 0
    for index, text in enumerate(texts):
        start = line.text.index(text, end)
        end = start + len(text)
        inside = range(bisect_right(starts, start) - 1, bisect_left(starts, end))
        parts = [_cut(line.parts[at], start - starts[at], end - starts[at]) for at in inside]
        # They may land on different pages, where a cut value must not pass for a whole one.
        before, after = "…" * (index > 0), "…" * (index < len(texts) - 1)
        pieces.append(line._replace(name_pattern="").with_parts(*filter(None, (before, *parts, after))))
    return pieces


def _cut(part: Part, start: int, end: int) -> Part:
    """What lies between two places in a part's text. It stays an element only in the piece that has its ref."""
    text, start = str(part), max(start, 0)
    if isinstance(part, str):
        return text[start:end]
    ref_start = len(part.label) + 1
    ref_end = ref_start + len(part.ref)
    if start > ref_start or end < ref_end:
        return text[start:end]
    if start == 0 and end >= len(text):
        return part
    return ViewElement(part.ref, part.role, part.label[start:], text[ref_end:end], "", "", "", "", part.is_usable)


def _pages(lines: list[ViewLine], order: list[int], room: int) -> Iterator[set[int]]:
    context = _context(lines)
    chosen: set[int] = set()
    done: set[int] = set()
    spent = 0

    def cost(indexes: list[int]) -> int:
        gaps = sum(index - 1 not in chosen and index - 1 not in indexes for index in indexes)
        return sum(tokens(lines[index].text) + 2 for index in indexes) + gaps * _GAP_TOKENS

    for index in order:
        if index in done:
            continue
        needed = [each for each in (*context[index], index) if each not in chosen]
        if chosen and spent + cost(needed) > room:
            yield chosen
            chosen, spent, needed = set(), 0, [*context[index], index]
        if cost(needed) > room:
            needed = [index]
        spent += cost(needed)
        chosen.update(needed)
        done.update(needed)
    if chosen:
        yield chosen


def _context(lines: list[ViewLine]) -> list[tuple[int, ...]]:
    """For each line, those that it makes no sense without: its sections, and its table's first row."""
    context: list[tuple[int, ...]] = []
    sections: list[int] = []
    first_row = None
    for index, line in enumerate(lines):
        while sections and lines[sections[-1]].depth >= line.depth:
            sections.pop()
        if line.kind not in ("row", "skipped") and _section_role(line) != "table":
            first_row = None
        context.append((*sections, *([first_row] if first_row is not None and line.kind == "row" else [])))
        if line.kind == "section":
            sections.append(index)
        elif line.kind == "row" and first_row is None:
            first_row = index
    return context


def _missing_words(lines: list[ViewLine], query: str) -> list[str]:
    text = "\n".join(line.text for line in lines).casefold()
    words = dict.fromkeys(word.strip("\"',.;:?!，。；：？！") for word in query.split())
    return [word[:40] for word in words if word.casefold() not in text][:8]


def _scores(lines: list[ViewLine], query: str) -> list[float]:
    """Rare words count most, and a line lends a little to its neighbours."""
    wanted = set(_WORD.findall(query.casefold()))
    hits = [{word for word in wanted if word in line.text.casefold()} for line in lines]
    spread = Counter(word for found in hits for word in found)
    own = [0.0, *(sum(math.log(1 + len(lines) / spread[word]) for word in found) for found in hits), 0.0]
    return [own[index] + max(own[index - 1], own[index + 1]) / 4 for index in range(1, len(lines) + 1)]
