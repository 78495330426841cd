"""Which of a person's moves belong to the task, and which were idle or taken back."""

import copy
import re
from dataclasses import replace

from surefoot.recording.moves import Move, TabState
from surefoot.recording.timeline import Timeline, without_digits
from surefoot.text.outcome_words import says_failure
from surefoot.vocabulary.steps import STEPS

_ENTRIES = [verb for verb, kind in STEPS.items() if kind.enters_data and kind.sought_as]
_MOVES_FOCUS = re.compile(r"(Shift\+)?(Tab|Arrow\w+|Home|End)")
# Every month has them, so they show that a calendar was open already.
_DAYS = "25 26 27 28"
_SUCCESS = re.compile(r"(?i)success|\bsaved\b|成功")


def tidied(timeline: Timeline) -> list[Move]:
    moves = _joined(timeline)
    moves = _without_idle(moves)
    return _without_refused([move for move in moves if not _was_taken_back(move)])


def _joined(timeline: Timeline) -> list[Move]:
    """With each move's parts in it, and the state of its tab afterwards."""
    moves: list[Move] = []
    for each in timeline.moves:
        if each.verb:
            moves.append(replace(each, effects=copy.copy(each.effects), caveats=list(each.caveats)))
        elif moves:
            moves[-1].effects.absorb(each.effects)
            moves[-1].caveats += each.caveats
    for move, tab_states in zip(moves, [*(move.tab_states for move in moves[1:]), timeline.tab_states()], strict=False):
        tabs = [*reversed(move.effects.opened), move.tab, *sorted(tab_states, reverse=True)]
        move.after = next((tab_states[tab] for tab in tabs if tab in tab_states), TabState())
    return moves


def _without_idle(moves: list[Move]) -> list[Move]:
    kept: list[Move] = []
    waiting: list[Move] = []
    for place, move in enumerate(moves):
        if not _counts(move, moves[place + 1 :]):
            waiting.append(move)
            if kept:
                # A message that comes late is still the response to the last real move.
                kept[-1].effects.seen_text = kept[-1].effects.seen_text + move.effects.seen_text
                kept[-1].after = move.after if move.spare else kept[-1].after
                kept[-1].effects.closed = kept[-1].effects.closed + move.effects.closed
            continue
        if move.verb == "press":
            _note_stray_keys(move, waiting)
            kept += _way_to_focus(waiting)
        kept.append(move)
        waiting = []
    return kept


def _counts(move: Move, later: list[Move]) -> bool:
    effects = move.effects
    if move.verb == "upload":
        return bool(move.value)
    if move.verb == "close_tab":
        return any(each.verb != "close_tab" for each in later)
    if move.verb == "scroll":
        return effects.changed_text and _brought_target(move, later)
    if move.verb == "read" and move.weak:
        return any(move.value[0] in value for each in later if each.verb == "fill" for value in each.value)
    if effects.went_beyond_page or move.caveats:
        return True
    only_opens = move.opens and move.verb == "click" and _DAYS not in move.before.visible_text.text
    if move.spare or only_opens:
        return False
    return not move.weak or effects.changed_text or (move.verb == "drag" and bool(effects.sent))


def _brought_target(scroll: Move, later: list[Move]) -> bool:
    """Steps scroll to their targets by themselves, unless those are not in the page yet."""
    naming = next((each.target for each in later if each.target and not each.weak), None)
    words = naming.control.record or naming.control.name if naming else ""
    return naming is not None and naming.verb != "table" and words.rstrip("…") not in scroll.before.visible_text.text


def _way_to_focus(idle: list[Move]) -> list[Move]:
    """A key goes where the focus is, so the idle moves that put it there count after all."""
    way: list[Move] = []
    for move in reversed(idle):
        if move.verb == "press" and _MOVES_FOCUS.fullmatch(move.value[0]):
            way.insert(0, move)
        elif move.verb == "click" and move.button == "left":
            return [move, *way] if move.target and move.target.tiers and not move.backdrop else way
    return way


def _note_stray_keys(press: Move, idle: list[Move]) -> None:
    # They may be a password, so they are only counted.
    if count := sum(move.verb == "press" and len(move.value[0]) == 1 for move in idle):
        press.caveats.append(f"followed {count} characters that were typed outside any field, and are not kept")


def _was_taken_back(move: Move) -> bool:
    effects = move.effects
    if effects.sent or effects.opened or effects.downloads or effects.closed:
        return False
    if any(dialog.kind != "alert" and not dialog.accepted for dialog in effects.dialogs):
        return without_digits(move.before.visible_text.text) == without_digits(move.after.visible_text.text)
    is_radio = move.target is not None and "radio" in move.target.control.role
    is_undone = STEPS[move.verb].sought_as == "check" and not is_radio
    return move.value == move.initial and (is_undone or (move.verb == "fill" and not any(move.value)))


def _without_refused(moves: list[Move]) -> list[Move]:
    """A form that the site refused, and that was then corrected and sent again, is sent once."""
    kept: list[Move] = []
    for move in moves:
        start = len(kept)
        while start and kept[start - 1].verb in _ENTRIES:
            start -= 1
        first = kept[start - 1] if 0 < start < len(kept) else None
        if first and _was_refused(first) and _sender(first) == _sender(move) != "" and first.tab == move.tab:
            if first.effects.has_sent_body:
                move.caveats.append("was first refused by the site and then corrected; only the second try is kept")
            del kept[start - 1]
            _drop_corrected(kept, start - 1)
        elif move.secret:
            # Or the secret that was typed over would take the input's name.
            kept[start:] = [each for each in kept[start:] if _field_of(each) != _field_of(move)]
        kept.append(move)
    return kept


def _sender(move: Move) -> str:
    if move.verb == "press" and move.value == ["Enter"] and move.buttons:
        return move.buttons[0].what
    return move.target.control.what if move.verb == "click" and move.target else ""


def _was_refused(move: Move) -> bool:
    lines = [
        line for each in move.effects.seen_text for line in each.prose if line not in move.before.visible_text.text
    ]
    lines += [dialog.message for dialog in move.effects.dialogs]
    return move.refused or (any(map(says_failure, lines)) and not any(map(_SUCCESS.search, lines)))


def _drop_corrected(kept: list[Move], corrections: int) -> None:
    again = [_field_of(move) for move in kept[corrections:] if move.verb in ("fill", "select")]
    for place in reversed(range(corrections)):
        if kept[place].verb not in _ENTRIES:
            return
        if kept[place].verb in ("fill", "select") and _field_of(kept[place]) in again:
            del kept[place]


def _field_of(move: Move) -> object:
    return next(iter(move.target.tiers), id(move)) if move.target else id(move)
