"""One move as a step would write it, and what a person should know about the difference."""

from collections.abc import Iterator
from typing import Any

from surefoot.recording.moves import ElementNames, Move
from surefoot.text.destructive import destructive_word


class Unrepeatable(Exception):
    """No step does what the person did."""

    def __init__(self, request: str, why: str) -> None:
        super().__init__(why)
        self.request, self.why = request, why


def written(move: Move, *, is_last: bool) -> dict[str, Any]:
    """`is_last` says that no action follows. Raises `Unrepeatable`."""
    step = _plain(move, is_last=is_last)
    if not move.is_action or not move.effects.dialogs:
        return step
    answers = [dialog.accepted for dialog in move.effects.dialogs if dialog.kind != "alert"]
    if len(answers) > 1 and all(answers):
        step |= {"questions": len(answers)}
    if move.effects.answer is not None:
        return step | {"answer": move.effects.answer}
    return step | {"dialog": "accept" if all(answers) else "dismiss"}


def _plain(move: Move, *, is_last: bool) -> dict[str, Any]:
    verb = move.verb
    match verb:
        case "back" | "reload" | "close_tab":
            return {verb: None}
        case "open" | "press" | "type" | "scroll" | "switch_tab":
            return {verb: move.value[0]}
        case "click" | "double_click":
            return _click(move)
        case "fill" | "select":
            return {verb: _target(move, move.target), "value": move.value}
        case "upload":
            return {
                verb: _target(move, move.target),
                "file": move.paths or move.value,
            }
        case "drag":
            return {verb: _target(move, move.target), "to": _target(move, move.to)}
        case "expect" if move.target:
            return {verb: {"target": _target(move, move.target), "value": move.value[0]}}
        case "expect":
            return {verb: {"text": move.value[:1]}}
        case "read" | "table":
            paging = {"next": "auto" if is_last else "none"} if move.paged else {}
            return {verb: _target(move, move.target), **paging}
    return {verb: _target(move, move.target)}


def _click(move: Move) -> dict[str, Any]:
    assert move.target
    control = move.target.control
    if _is_dismissal(move):
        return {"press": "Escape"}
    if move.drawn:
        raise Unrepeatable("Click the right spot in the drawing", "it was a place in a canvas")
    target = _target(move, move.target)
    if move.held:
        return {"click": target, "button": move.button, "modifiers": move.held}
    if move.effects.downloads and move.button == "left":
        return {"download": target}
    # An impatient double click must not send a thing twice.
    sends = control.kind == "link" or control.posts or move.effects.has_sent_body or destructive_word(control.name)
    is_double = move.verb == "double_click" and not (sends and control.kind in ("link", "button"))
    return {"double_click": target} if is_double else {"click": target, "button": move.button}


def _is_dismissal(move: Move) -> bool:
    return move.verb == "click" and move.backdrop and move.button == "left" and not move.effects.went_beyond_page


def _target(move: Move, naming: ElementNames | None) -> dict[str, Any]:
    if naming and naming.tiers:
        return next(iter(naming.tiers)).written()
    what = move.target.control.what if move.target else "it"
    why = "no words tell its target from the others" if naming else "it was dropped on nothing that has a name"
    raise Unrepeatable(f"{move.verb.replace('_', ' ').capitalize()} {what}", why)


def caveats_of(move: Move, *, is_last: bool) -> Iterator[str]:
    effects = move.effects
    if any(naming and naming.is_ambiguous for naming in (move.target, move.to)):
        yield "has a target that another frame has too; add a `within`"
    if _is_dismissal(move):
        yield "was a click on an empty spot, and is taken to have closed something"
    if move.secret == "code" and move.verb == "fill":
        yield "takes a code that serves once; use the totp filter, or a human step"
    if move.formatted:
        yield "keeps the editor's text, but not its formatting, links or pictures"
    old = "".join(move.initial).strip()
    if move.verb == "fill" and len(old) > 8 and not move.secret and old in move.value[0] != old:
        yield "added to the field's text, but a run replaces all of it"
    if move.dropped:
        yield "was a drop of files, and needs a target that opens a file picker"
    if move.verb == "table" and move.paged and not is_last:
        yield "reads one page of the table, since later steps go on there; `next: auto` reads all"
    if move.verb == "scroll":
        yield "loads more of the page, and another run may need more or fewer of these"
    if move.verb == "reload" and effects.has_sent_body:
        yield "sent a form again, which a run refuses to do"
    if effects.downloads and move.verb not in ("click", "double_click"):
        yield "downloads a file, which a run keeps but does not name as an output"
    if sum(dialog.kind != "alert" for dialog in effects.dialogs) > 1:
        yield "was asked several questions, and a run answers only one"
    for each in effects.sent:
        if each.method != "GET" and (each.status or 0) >= 400 and each.is_navigation:
            yield f"was answered with HTTP {each.status}"
