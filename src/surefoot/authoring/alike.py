"""Finds the items of a loop that were done one by one beforehand, and makes the loop's steps from them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote_plus, urljoin, urlsplit

from surefoot.authoring.dead_ends import names_given, needed
from surefoot.authoring.flow_data import cell_expression, names_in
from surefoot.authoring.flow_writer import FlowWriter
from surefoot.authoring.item_parameterize import ItemParameterizer
from surefoot.authoring.records import cells_of, key_columns
from surefoot.flows.checks.names import BUILT_IN
from surefoot.flows.language.document import leaves
from surefoot.flows.language.templates import is_template
from surefoot.session.trail import StatedStep, TrailEntry
from surefoot.vocabulary import steps
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.results import StepResult
from surefoot.vocabulary.targets import quoted

ALIKE = "alike"
"""In place of a loop's steps."""


@dataclass(frozen=True)
class DoneByHand:
    items: set[int] = field(default_factory=set)
    """Their places in the list."""
    numbers: frozenset[int] = frozenset()
    """Of the steps that the loop stands for in a saved flow."""
    body: list[Any] = field(default_factory=list)


@dataclass
class _Pass:
    item: int
    entries: list[TrailEntry]
    start: str = ""
    """The address that it can begin at."""

    @property
    def effects(self) -> list[TrailEntry]:
        """Without the steps that only find the record."""
        return [each for each in self.entries if _writes(each) or (each.step.enters_data and not each.is_search)]


def done_by_hand(
    trail: Sequence[TrailEntry], loop: Mapping[str, Any], items: list[Any], *, is_alike: bool
) -> DoneByHand:
    """Raises `Refusal` if steps are wanted and cannot be made."""
    kept = needed(trail, is_final=False)
    uses, read_at = names_in(loop["for_each"]), -1
    for at, each in reversed(list(enumerate(kept))):
        if names_given(each) & uses:
            uses |= names_in(each.stated)
            read_at = max(read_at, -1 if "set" in each.stated else at)
    passes = _passes_in(kept[read_at + 1 :], items)
    is_read_late = not passes
    passes = passes or _written_in(kept[: max(read_at, 0)], items)
    are_gone = is_alike and not items and read_at >= 0
    if are_gone:
        # What was done to them took them out of the list, or out of the table.
        earlier, rows = kept[:read_at], kept[read_at].result.output
        items = rows if isinstance(rows, list) and _written_in(earlier, rows) else _rows_picked(earlier, kept[read_at])
        passes = _written_in(earlier, items)
    if not is_alike:
        passes = [each for each in passes if each.effects and _does_the_same(each, items[each.item], loop.get("steps"))]
    elif not passes:
        raise Refusal(
            "invalid", 'no step so far was about an item of this list; do the first one, or write the "steps"'
        )
    if not passes:
        return DoneByHand()
    _trim_last(passes)
    last = max(each.result.number for each in passes[-1].entries)
    rest = [each for each in kept if each.result.number > last]
    # The list's last page may not be there on another day.
    first_pages = {each.result.url: each.url for each in kept if isinstance(each.step, steps.Table)}
    for one in passes:
        one.start = first_pages.get(one.entries[0].url, one.entries[0].url)
    body = _body(passes, items, str(loop.get("item", "item")), rest, is_read_late=is_read_late) if is_alike else []
    numbers = {n for each in passes for n in range(_first_number(each), each.entries[-1].result.number + 1)}
    if not any(_writes(each) or each.step.enters_data for each in rest):
        numbers |= {each.result.number for each in rest if isinstance(each.step, steps.Action | steps.Expect)}
    elif is_read_late:
        raise Refusal(
            "invalid", "other changes came between those items and this list, so the loop cannot stand for them"
        )
    return DoneByHand(set() if are_gone else {each.item for each in passes}, frozenset(numbers), body)


def _written_in(kept: Sequence[TrailEntry], items: list[Any]) -> list[_Pass]:
    return [each for each in _passes_in(kept, items) if any(map(_writes, each.entries))]


def _rows_picked(earlier: Sequence[TrailEntry], table: TrailEntry) -> list[Any]:
    """As much of each as its step shows: its key, and its link if that was followed."""
    rows: dict[str, dict[str, str]] = {}
    for each in earlier:
        for it in each.resolved_targets.values():
            for header, key in (pair for pair in it.record_keys[:1] if pair[0]):
                is_link = it.kind == "link" and it.name == key and getattr(table.step, "links", False)
                rows.setdefault(key, {header: key}).update({f"{header} link": each.result.url} if is_link else {})
    return list(rows.values())


def _first_number(one: _Pass) -> int:
    return min(each.result.number for each in one.entries if each.result.number)


def _writes(each: TrailEntry) -> bool:
    return each.has_written or getattr(each.step, "irreversible", False) or isinstance(each.step, steps.Download)


def _passes_in(kept: Sequence[TrailEntry], items: list[Any]) -> list[_Pass]:
    """A pass has the steps that lead to its item since the last write, and ends with its own last write or read."""
    columns = key_columns(items)
    keys = [{cells_of(item)[header] for header in columns} for item in items]
    passes: list[_Pass] = []
    waiting: list[TrailEntry] = []
    is_logging_in, is_open = False, False
    for each in kept:
        if each.secret is not None or (is_logging_in and each.step.activates) or "for_each" in each.stated:
            is_logging_in, is_open, waiting = each.secret is not None, False, []
            continue
        waiting.append(each)
        named = [at for at, own in enumerate(keys) if own & _words_of(each)]
        if named and not (is_open and passes[-1].item in named):
            passes.append(_Pass(named[0], []))
            is_open = True
        if is_open and (named or _writes(each) or (isinstance(each.step, steps.Read) and each.step.output)):
            passes[-1].entries += waiting
            waiting = []
        elif _writes(each):
            waiting = []
    # A look at one record does not count as doing it, if others were changed.
    return [each for each in passes if each.effects] or passes


def _words_of(each: TrailEntry) -> set[str]:
    """The texts by which the step may have picked a record."""
    words = set(getattr(each.step, "value", ()))
    words.update(*map(_words_of, each.inner))
    for resolved in each.resolved_targets.values():
        words |= {resolved.name, *(key for _, key in resolved.record_keys)}
    if isinstance(each.step, steps.Open):
        address = urljoin(each.url, each.step.open)
        words |= {address, *map(unquote_plus, re.split("[/?&=]", address)[3:])}
    return words


def _trim_last(passes: list[_Pass]) -> None:
    """What only follows the last item is for all of them, as the action on the rows that were ticked."""
    first, last = passes[0].effects, passes[-1].effects
    if first and len(last) > len(first):
        entries = passes[-1].entries
        passes[-1].entries = entries[: next(at for at, each in enumerate(entries) if each is last[len(first) - 1]) + 1]


def _does_the_same(one: _Pass, item: object, body: object) -> bool:
    """Whether the loop's own steps use the same controls, and enter the same values or computed ones."""
    texts = {str(text).casefold() for _, text in leaves(body)}
    computes = any("value" in place and is_template(text) for place, text in leaves(body))
    own = [cell.casefold() for cell in cells_of(item).values()]
    for each in one.effects:
        names = [resolved.name.casefold().strip(" :：*") for resolved in each.resolved_targets.values()]
        names += [(target.name or "").casefold() for it in each.resolved_targets.values() for target in it.wordings]
        is_named = not names or any(
            name in texts or any(cell in name for cell in own if len(cell) > 1) for name in names
        )
        values = {value.casefold() for value in getattr(each.step, "value", ())}
        if not is_named or not (computes or values <= texts):
            return False
    return True


def _body(passes: list[_Pass], items: list[Any], name: str, rest: list[TrailEntry], *, is_read_late: bool) -> list[Any]:
    drafts = [_draft(each, items, name, rest if len(passes) == 1 else [], is_read_late=is_read_late) for each in passes]
    body, doubts, effects = drafts[0]
    if any(other != effects for _, _, other in drafts):
        doubts.append("the items were not all done in the same way")
    if doubts:
        raise Refusal("invalid", f'{"; ".join(doubts)}. Write the "steps", starting from {quoted(body)}')
    return body


def _link_to(url: str, cells: dict[str, str], items: list[Any]) -> str:
    """The column whose link leads there. A query is ignored if the items differ without it, as it may hold a filter."""
    for header in (header for header in key_columns(items) if header.endswith(" link")):
        paths = {urlsplit(cells_of(item)[header]).path for item in items}
        is_by_path = len(paths) == len(items) > 1 and urlsplit(url)[:3] == urlsplit(cells[header])[:3]
        if is_by_path or url == cells[header]:
            return header
    return ""


def _draft(
    one: _Pass, items: list[Any], name: str, rest: list[TrailEntry], *, is_read_late: bool
) -> tuple[list[Any], list[str], list[object]]:
    """The steps; why they may be wrong for another item; and what they do that is the same for every item."""
    entries, cells = one.entries, cells_of(items[one.item])
    if is_read_late:
        # The other cells may show what the steps themselves have entered.
        cells = {header: cells[header] for header in key_columns(items)}
    parameters = ItemParameterizer(name, cells, items)
    own = set().union(*map(names_given, entries))
    for at, each in enumerate(entries := list(entries)):
        # Such as {{ rows[0].Number }}, which is the first item's in every pass.
        if foreign := names_in(each.stated) - own - set(BUILT_IN):
            parameters.doubts += [f"{each.result.step} uses {min(foreign)}"] * isinstance(each.step, StatedStep)
            entries[at] = each if isinstance(each.step, StatedStep) else replace(each, stated={})
    links = (_link_to(each.result.url, cells, items) for each in entries)
    arrival, link = next(((at, link) for at, link in enumerate(links) if link), (None, ""))
    opening: list[Any] = []
    if arrival is not None and not any(map(_writes, entries[: arrival + 1])) and entries[arrival + 1 :]:
        # Its link finds the record on any page of the list.
        opening = [{"open": f"{{{{ {cell_expression(name, link)} }}}}"}]
        entries = entries[arrival + 1 :]
    elif not isinstance(entries[0].step, steps.Open):
        moves = any(each.seen.pages or each.result.url != each.url for each in entries)
        if moves or any(isinstance(each.step, steps.Action) for each in rest):
            start = StepResult(status="ok", number=0, step="open", url=one.start)
            entries = [TrailEntry(steps.Open.model_construct(open=start.url), start), *entries]
    try:
        body = FlowWriter(entries, parameters).repeated_steps(entries[0].url or entries[0].result.url)
    except Invalid as error:
        raise Refusal("invalid", f'{error}; write the "steps"') from None
    controls = [parameters.without_values(it.name) for each in one.effects for it in each.resolved_targets.values()]
    constants = [
        value for each in one.effects for value in getattr(each.step, "value", ()) if value in parameters.constants
    ]
    return [*opening, *body], list(dict.fromkeys(parameters.doubts)), [controls, constants]
