"""A method for each step, shared by the two sessions. Keyword options are a step's keys, as in a flow."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Generic, Literal, TypedDict, TypeVar, Unpack

_R = TypeVar("_R")
TargetArgument = str | Mapping[str, Any]
ConditionArgument = str | Mapping[str, Any]
_Path = str | os.PathLike[str]


class StepOptions(TypedDict, total=False):
    expect: ConditionArgument
    timeout: float | str


class ActionOptions(StepOptions, total=False):
    dialog: Literal["accept", "dismiss"]
    questions: int
    answer: str
    irreversible: bool
    repeatable: bool
    refused: ConditionArgument
    capture: str


class Verbs(ABC, Generic[_R]):
    @abstractmethod
    def step(self, step: Mapping[str, Any]) -> _R:
        """Performs a step written as in a flow, such as `{"click": "Save"}`."""

    def open(self, url: str, **options: Unpack[ActionOptions]) -> _R:
        """Loads a page. A path that starts with / is on the site that is open."""
        return self.step({"open": url, **options})

    def back(self, **options: Unpack[ActionOptions]) -> _R:
        return self.step({"back": None, **options})

    def reload(self, **options: Unpack[ActionOptions]) -> _R:
        return self.step({"reload": None, **options})

    def click(
        self,
        target: TargetArgument,
        *,
        button: Literal["left", "right", "middle"] = "left",
        modifiers: str | Sequence[str] = (),
        **options: Unpack[ActionOptions],
    ) -> _R:
        """One real click. If a tab opens, later steps go on there."""
        return self.step({"click": target, "button": button, "modifiers": modifiers, **options})

    def double_click(self, target: TargetArgument, **options: Unpack[ActionOptions]) -> _R:
        return self.step({"double_click": target, **options})

    def hover(self, target: TargetArgument, **options: Unpack[ActionOptions]) -> _R:
        return self.step({"hover": target, **options})

    def drag(
        self,
        target: TargetArgument,
        to: TargetArgument | None = None,
        *,
        path: str | Sequence[tuple[float, float]] | None = None,
        **options: Unpack[ActionOptions],
    ) -> _R:
        """Dropping on an item takes its place. A `path` is in pixels from the target's top left corner."""
        return self.step({"drag": target, "to": to, "path": path, **options})

    def select_text(self, target: TargetArgument, words: str | None = None, **options: Unpack[ActionOptions]) -> _R:
        """Selects all its text, or only these words of it."""
        return self.step({"select_text": target, "words": words, **options})

    def fill(self, target: TargetArgument, value: str | Sequence[str], **options: Unpack[ActionOptions]) -> _R:
        """Replaces a field's text. A list gives the two ends of a range, or chips."""
        return self.step({"fill": target, "value": value, **options})

    def type(self, text: str, **options: Unpack[ActionOptions]) -> _R:
        """Types at the caret."""
        return self.step({"type": text, **options})

    def press(self, key: str, **options: Unpack[ActionOptions]) -> _R:
        """A key or chord, such as Enter or Control+A, where the focus is."""
        return self.step({"press": key, **options})

    def select(
        self,
        target: TargetArgument,
        value: str | Sequence[str],
        *,
        resets: bool = False,
        **options: Unpack[ActionOptions],
    ) -> _R:
        """Makes exactly these options the choice of a drop-down."""
        return self.step({"select": target, "value": value, "resets": resets, **options})

    def check(self, target: TargetArgument, **options: Unpack[ActionOptions]) -> _R:
        return self.step({"check": target, **options})

    def uncheck(self, target: TargetArgument, **options: Unpack[ActionOptions]) -> _R:
        return self.step({"uncheck": target, **options})

    def upload(self, target: TargetArgument, file: _Path | Sequence[_Path], **options: Unpack[ActionOptions]) -> _R:
        paths = [file] if isinstance(file, str | os.PathLike) else file
        return self.step({"upload": target, "file": [os.fspath(path) for path in paths], **options})

    def download(self, target: TargetArgument, **options: Unpack[ActionOptions]) -> _R:
        """Clicks and waits for the whole file. The result's `output` is its path."""
        return self.step({"download": target, **options})

    def scroll(
        self,
        direction: Literal["up", "down", "left", "right", "top", "bottom"],
        *,
        over: TargetArgument | None = None,
        **options: Unpack[ActionOptions],
    ) -> _R:
        return self.step({"scroll": direction, "over": over, **options})

    def switch_tab(self, tab: int | str, **options: Unpack[ActionOptions]) -> _R:
        """By its number (from 1), its title, or a part of its title or address."""
        return self.step({"switch_tab": tab, **options})

    def close_tab(self, **options: Unpack[ActionOptions]) -> _R:
        return self.step({"close_tab": None, **options})

    def read(self, target: TargetArgument, *, pattern: str | None = None, **options: Unpack[StepOptions]) -> _R:
        """The result's `output` is the visible text, or a field's value."""
        return self.step({"read": target, "pattern": pattern, **options})

    def table(
        self,
        target: TargetArgument,
        *,
        next: TargetArgument | None = None,
        columns: Sequence[str] | Mapping[str, str] | None = None,
        limit: int | None = None,
        links: bool = False,
        footer: bool = False,
        **options: Unpack[StepOptions],
    ) -> _R:
        """The result's `output` is a list of `{header: cell text}`."""
        shape = {"next": next, "columns": columns, "limit": limit, "links": links, "footer": footer}
        return self.step({"table": target, **shape, **options})

    def screenshot(self, area: Literal["viewport", "page"] = "viewport", **options: Unpack[StepOptions]) -> _R:
        """The result's `output` is the picture's path."""
        return self.step({"screenshot": area, **options})

    def pdf(self, **options: Unpack[StepOptions]) -> _R:
        """Prints the page. The result's `output` is the file's path."""
        return self.step({"pdf": "page", **options})

    def examine(
        self,
        question: str,
        *,
        within: TargetArgument | None = None,
        options: Sequence[str] = (),
        **others: Unpack[StepOptions],
    ) -> _R:
        """Asks a model about a picture of the region. The result's `output` is its answer."""
        return self.step({"examine": question, "within": within, "options": options, **others})

    def expect(self, condition: ConditionArgument, *, timeout: float | str | None = None) -> _R:
        """Waits until the condition holds."""
        return self.step({"expect": condition, "timeout": timeout})
