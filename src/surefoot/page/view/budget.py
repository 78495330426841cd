"""Fits the view to a budget of tokens. Each line is on exactly one page; the most useful ones are on the first."""

import math
import re
import textwrap
from collections import Counter
from collections.abc import Iterator

from surefoot.page.view.collect import Line, Sight
from surefoot.vocabulary.results import View

DEFAULT_BUDGET = 2000
SMALLEST_BUDGET = 100
_TOKEN = re.compile(r"[A-Za-z]{1,7}|\d{1,3}|[^\sA-Za-z\d]|\n")
_WORD = re.compile(r"[a-z0-9]+(?:[-_.][a-z0-9]+)*|[^\W\x00-\x7f]")
_ROW_CHECKBOX = re.compile(r'(?P<start> *\|checkbox) "(?P<name>[^"|]+)"(?= @)')
_LINK = re.compile(r'link "([^"]+)" @\d+')
_GAP_TOKENS = 5
_FOOTER_TOKENS = 36
_MOST_MODAL_NOTES = 8


def tokens(text: str) -> int:
    """An estimate that needs no tokenizer and errs high: a short word, three digits or any other character."""
    return len(_TOKEN.findall(text))


def header(sight: Sight) -> list[str]:
    url = sight.url if len(sight.url) <= 300 else sight.url.partition("?")[0][:300] + "…"
    dialogs = [line.text for line in sight.lines if line.kind == "section" and re.match(r"(alert)?dialog\b", line.text)]
    facts = {"url": url, "title": sight.title[:300], "tabs": sight.tabs, "open": ", ".join(dialogs)}
    return [f"{name}: {fact}" for name, fact in facts.items() if fact]


def fit(sight: Sight, budget: int | None, page: int = 1, query: str | None = None) -> View:
    head, lines = header(sight), sight.lines
    for note in dict.fromkeys(sight.modal_notes):
        if sum(line.text.count(note) for line in lines) > _MOST_MODAL_NOTES:
            head.append(f'"covered" below means {note}')
            lines = [line._replace(text=line.text.replace(note, "covered")) for line in lines]
    if budget is None:
        body, more = [_indented(line) for line in lines], False
    else:
        body, more = page_of(lines, budget - tokens("\n".join(head)), page, query)
    return View(url=sight.url, title=sight.title, text="\n".join(head + _without_repeats(body)), page=page, more=more)


def _without_repeats(body: list[str]) -> list[str]:
    """Drops the name of a row's checkbox if it is the one above again, with this row's cell in place of that one's."""
    shortened, above = [], None
    for line in body:
        found = _ROW_CHECKBOX.match(line)
        wording = found and _wording(found["name"], line[found.end() :].split("|")[1:])
        shortened.append(found["start"] + line[found.end() :] if found and wording and wording == above else line)
        above = wording
    return shortened


def _wording(name: str, cells: list[str]) -> tuple[str, int] | None:
    """What is left of a name without the text of a cell at its end, and which cell that is."""
    for column, cell in enumerate(cells):
        text = link[1] if (link := _LINK.fullmatch(cell)) else cell
        if text and name.endswith(f" {text}"):
            return name.removesuffix(text), column
    return None


def page_of(lines: list[Line], budget: int, page: int = 1, query: str | None = None) -> tuple[list[str], bool]:
    """The text of one page, and whether there is another."""
    is_whole = not any(line.kind == "skipped" for line in lines)
    if is_whole and len(lines) < budget and sum(tokens(line.text) + 2 for line in lines) <= budget:
        return ([_indented(line) for line in lines] if page == 1 else ["(there is no such page)"]), False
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
        return ["(there is no such page)"], False
    more = next(pages, None) is not None or not is_whole
    body, gap, left_out = [], 0, 0
    for index, line in enumerate([*lines, None]):
        if line is not None and index not in shown:
            gap += line.urgency if line.kind == "skipped" else 1
            continue
        body += [f"… {gap} lines"] * bool(gap) + ([_indented(line)] if line else [])
        gap, left_out = 0, left_out + gap
    advice = f"; look at page {page + 1}, within a region, or with a query" if more else ""
    return [*body, f"({left_out} lines are left out of page {page}{advice})"], more


def _indented(line: Line) -> str:
    return " " * line.depth + line.text


def _pieces(line: Line, most: int) -> list[Line]:
    if len(line.text) <= most or line.kind == "section" or (count := tokens(line.text)) <= most:
        return [line]
    width = max(10, len(line.text) * most // count)
    pieces = textwrap.wrap(line.text, width, break_on_hyphens=False)
    # They may land on different pages, where a cut value must not pass for a whole one.
    return [line._replace(text=text) for text in "…\n…".join(pieces).split("\n")]


def _pages(lines: list[Line], order: list[int], room: int) -> Iterator[set[int]]:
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


def _context(lines: list[Line]) -> list[tuple[int, ...]]:
    """For each line, those that it makes no sense without: its sections, and its table's first row."""
    context: list[tuple[int, ...]] = []
    sections: list[int] = []
    first_row = None
    for index, line in enumerate(lines):
        while sections and lines[sections[-1]].depth >= line.depth:
            sections.pop()
        if line.kind not in ("row", "skipped") and not (line.kind == "section" and line.text.startswith("table")):
            first_row = None
        context.append((*sections, *([first_row] if first_row is not None and line.kind == "row" else [])))
        if line.kind == "section":
            sections.append(index)
        elif line.kind == "row" and first_row is None:
            first_row = index
    return context


def _scores(lines: list[Line], query: str) -> list[float]:
    """Rare words count most, and a line lends a little to its neighbours."""
    wanted = set(_WORD.findall(query.casefold()))
    hits = [{word for word in wanted if word in line.text.casefold()} for line in lines]
    spread = Counter(word for found in hits for word in found)
    own = [0.0, *(sum(math.log(1 + len(lines) / spread[word]) for word in found) for found in hits), 0.0]
    return [own[index] + max(own[index - 1], own[index + 1]) / 4 for index in range(1, len(lines) + 1)]
