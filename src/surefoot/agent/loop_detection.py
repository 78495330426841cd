"""Notices a model that repeats itself."""

import re
from collections import Counter
from typing import Any

from surefoot.agent.offers import Move, verb_of
from surefoot.agent.view_controls import Shown
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import StepResult, View
from surefoot.vocabulary.steps import STEPS, Action
from surefoot.vocabulary.targets import quoted

_MOST_REPEATS, _MOST_FAILURES_IN_A_ROW = 2, 6
# The view does not show the focus or the caret, so these can make progress on a page that looks the same.
_MOVES_FOCUS = re.compile(r"(Shift\+)?(Tab|Arrow\w+)")
_ONLY_LOOK = {"look", "done", "open", "back", "reload", "set", "load"} | {
    verb for verb, kind in STEPS.items() if kind.only_moves or not issubclass(kind, Action)
}
_EVIDENCE = ("expect", "refused", "irreversible", "dialog", "as")


class LoopDetector:
    """A step is identified by the words of its target, since refs change whenever a page is loaded."""

    def __init__(self) -> None:
        self._taken: Counter[tuple[int, str]] = Counter()
        self._failed: Counter[tuple[str, str]] = Counter()
        self._last_errors: dict[str, str] = {}
        self._failures_in_a_row = 0
        self._actions: set[str] = set()
        self._sent: dict[tuple[str, str], frozenset[str]] = {}
        self._url, self._page = "", 0
        self._shown: dict[str, Shown] = {}

    def at(self, view: View, shown: dict[str, Shown]) -> None:
        self._url, self._page, self._shown = view.url, hash(view.data.without_refs()), shown

    def refuse_loop(self, move: Move) -> None:
        """Raises `Refusal`, which ends the task."""
        words = self._words(move)
        if self._failed[self._url, words] >= _MOST_REPEATS:
            raise Refusal("model", f"the model keeps repeating a step that fails: {self._last_errors[words]}")
        if self._taken[self._page, words] >= _MOST_REPEATS:
            step = verb_of(move)
            raise Refusal(
                "model", f"the model is going round in circles: the same {step} on the same page, three times"
            )

    def is_sent_already(self, move: Move) -> bool:
        """Whether this was sent as an irreversible step, with nothing new entered or chosen since."""
        return self._sent.get((self._url, self._action_key(move))) == frozenset(self._actions)

    def note(self, move: Move, result: StepResult, *, was_sent: bool, has_redrawn: bool) -> str:
        """A warning for the model, if one is due. Raises `Refusal`, which ends the task."""
        words = self._words(move)
        if has_redrawn:
            # The view is the same, but the picture is not, as in a canvas.
            del self._taken[self._page, words]
        self._taken[self._page, words] += not _MOVES_FOCUS.fullmatch(move.get("press", ""))
        is_repeated = self._taken[self._page, words] > 1
        if result.error is None:
            self._failures_in_a_row = 0
            # The next step of the turn meets another page, though it has not been looked at.
            self._page = hash((self._page, result.view_data.without_refs())) if result.changed else self._page
            if verb_of(move) not in _ONLY_LOOK:
                self._actions.add(self._action_key(move))
                self._failed = Counter() if result.changed else self._failed
            if was_sent:
                self._sent[self._url, self._action_key(move)] = frozenset(self._actions)
        else:
            self._failures_in_a_row += 1
            self._failed[self._url, words] += 1
            is_repeated = self._failed[self._url, words] > 1
            self._last_errors[words] = result.error.message
            if self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
                failures = f"{self._failures_in_a_row} steps in a row were refused"
                raise Refusal("model", f"{failures}; the last: {result.error.message}")
        return "You did this on the same page before. A third time ends the task." if is_repeated else ""

    def _action_key(self, move: Move) -> str:
        return self._words({key: value for key, value in move.items() if key not in _EVIDENCE})

    def _words(self, move: Move) -> str:
        return quoted(sorted((key, self._spelled(value)) for key, value in move.items()))

    def _spelled(self, value: Any) -> str:
        if not (isinstance(value, str) and value in self._shown):
            return quoted(value)
        identity = self._shown[value].identity
        duplicates = [ref for ref, each in self._shown.items() if each.identity == identity]
        return f"{identity} #{duplicates.index(value)}"
