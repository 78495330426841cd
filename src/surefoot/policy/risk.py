"""What a control's words say of a step, for the writes that no gate can hold: to a WebSocket, or to local storage."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple, Self
from urllib.parse import unquote, urlsplit

from surefoot.text.destructive import (
    destructive_word,
    grave_word,
    is_assent,
    is_command,
    is_harmless,
    warns,
    writing_word,
)
from surefoot.vocabulary import steps
from surefoot.vocabulary.page_content import Control, DrawnControl
from surefoot.vocabulary.targets import quoted

_SUBMIT = ("submit", "提交", "送出")


class Subject(NamedTuple):
    """What a step is about to use: a control, an address or the page."""

    name: str = "the page"
    row: str = ""

    @classmethod
    def of(cls, control: Control) -> Self:
        return cls(control.what, control.record)

    def __str__(self) -> str:
        return f"{self.name} in the row {quoted(self.row)}" if self.row else self.name


@dataclass(frozen=True)
class Risk:
    subject: Subject
    why: str
    words: str = ""
    """The page's words, or the key, that `why` rests on."""
    is_address: bool = False
    is_left_to_gate: bool = False
    """Whether the user is asked only when a request is held, and so sees that."""

    @property
    def what(self) -> str:
        return str(self.subject)

    @property
    def is_grave(self) -> bool:
        """Whether it spends, destroys or decides, and does not only send."""
        return grave_word(self.words) is not None

    def key_on(self, url: str) -> tuple[str, str]:
        """Without the row and the query, which a step that is in doubt may itself have changed."""
        if self.is_address:
            return "", self.subject.name.partition("#")[0]
        return re.split("[?#]", url)[0], self.subject.name

    def record_key_on(self, url: str) -> tuple[str, str]:
        """With them, since the same control for another record is another action."""
        return self.key_on(url) if self.is_address else (url, self.what)


def risk_of_using(step: steps.Step, control: Control, *, has_socket: bool) -> Risk | None:
    """For a control that one of the step's targets means."""
    if step.only_moves or isinstance(step, steps.Read | steps.Type | steps.SelectText):
        return None
    if isinstance(step, steps.Click) and step.button == "right":
        return None
    if isinstance(step, steps.Drag) and step.to:
        return _risk_of_words(control)
    chosen = step.value if isinstance(step, steps.Select | steps.Fill) else ()
    if not (control.awaits_button or control.takes_text) and (order := next(filter(is_command, chosen), None)):
        return _risk(control, "it chooses", order)
    return _risk_of_pressing(control, has_socket)


def risk_of_key(key: str, focus: Control | None, buttons: list[Control], *, has_socket: bool) -> Risk | None:
    *held, last = key.split("+")
    is_writing = focus is not None and focus.takes_text
    presses = last in ("Enter", "NumpadEnter") or (last == "Space" and focus and focus.kind not in ("field", "toggle"))
    for button in buttons if presses else ():
        if risk := _risk_of_pressing(button, has_socket):
            # The gate does not know the words of a button that only stands beside the field.
            return replace(risk, is_left_to_gate=risk.is_left_to_gate and button.posts)
    # What a page does at a shortcut cannot be seen: Control+Enter often sends, and Delete or # deletes.
    is_chord = bool(set(held) - {"Shift"})
    if last.endswith("Enter"):
        is_shortcut = is_chord
    elif is_writing:
        is_shortcut = is_chord and len(last) == 1 and (last.lower() not in "acvxzybiu" or "Alt" in held)
    else:
        is_shortcut = last in ("Delete", "Backspace") or (len(last) == 1 and not (is_chord and last in "ac"))
    if is_shortcut:
        return Risk(Subject(focus.what) if focus else Subject(), f"{key} may be a shortcut that sends or deletes", key)
    return None


def risk_of_typing(focus: Control | None) -> Risk | None:
    if isinstance(focus, DrawnControl) and not focus.takes_text:
        return Risk(Subject(focus.what), "outside a field, a letter may be a shortcut that sends or deletes")
    return None


def risk_of_address(url: str) -> Risk | None:
    word = _grave_word_in_address(url)
    return Risk(Subject(url), f"its address says {quoted(word)}", word, is_address=True) if word else None


def is_grave_question(message: str) -> bool:
    return warns(message) or destructive_word(message) is not None


def _risk(control: Control, why: str, words: str = "") -> Risk:
    return Risk(Subject.of(control), f"{why} {quoted(words)}" if words else why, words)


def _risk_of_words(control: Control) -> Risk | None:
    # A link or a line of text may be the title of anything, such as a mail about a refund.
    said = [words for words in control.words if control.kind == "button" or is_command(words)]
    word = next(filter(None, map(grave_word, said)), None)
    word = word or next(filter(None, map(destructive_word, said)), None)
    return _risk(control, "it says", word) if word and not (control.use and word in _SUBMIT) else None


def _risk_of_pressing(control: Control, has_socket: bool) -> Risk | None:
    risk = _risk_of_button(control)
    if risk and not has_socket:
        only_sends = not risk.is_grave and risk == _risk_of_words(control)
        return replace(risk, is_left_to_gate=control.posts or only_sends)
    if risk or not has_socket or control.kind != "button" or control.use or any(map(is_harmless, control.words)):
        return risk
    if word := next(filter(None, map(writing_word, control.words)), None):
        return _risk(control, "it says", word)
    return _risk(control, "it submits a form") if control.posts else None


def _risk_of_button(control: Control) -> Risk | None:
    if control.kind in ("field", "toggle") or control.role == "tab":
        return None
    if risk := _risk_of_words(control):
        return risk
    if isinstance(control, DrawnControl) and control.doubt:
        return _risk(control, control.doubt)
    if word := _grave_word_in_address(control.address):
        return _risk(control, "its address says", word)
    if any(map(is_harmless, control.words)):
        return None
    if any(map(is_assent, control.words)):
        if order := next(filter(is_command, control.chosen), None):
            return _risk(control, "it carries out", order)
        if grave_word(control.question) or (not control.use and is_grave_question(control.question)):
            return _risk(control, "it answers", control.question)
    return None


def _grave_word_in_address(url: str) -> str | None:
    """Only as a whole part, as in /orders/7/delete or ?action=pay, and not in a title such as /how-to-pay."""
    parts = urlsplit(url)
    actions = [pair.partition("=") for pair in parts.query.split("&")]
    pieces = [piece.partition(".")[0] for piece in parts.path.rstrip("/").split("/")[-2:]]
    pieces += [value for key, _, value in actions if key.strip("_").lower() in ("action", "act", "op", "do", "cmd")]
    words = ("delete", "remove", "destroy", "purge", "pay", "unsubscribe", "approve", "reject")
    return next((piece for piece in map(unquote, pieces) if piece.lower() in words), None)
