"""The verbs. A step is a mapping with exactly one of them as a key."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, model_validator

from surefoot.vocabulary.base import Model, Timeout, UnknownKey, Words, WordsList, listed
from surefoot.vocabulary.conditions import ConditionLike
from surefoot.vocabulary.keys import chord, modifier
from surefoot.vocabulary.patterns import compile_pattern
from surefoot.vocabulary.targets import PlaceLike, Target, TargetLike, TextLike, Verb, quoted

_POINT = re.compile(r"(-?\d{1,5}(?:\.\d+)?) ?, ?(-?\d{1,5}(?:\.\d+)?)")
_MOST_POINTS = 200


def _address(url: str) -> str:
    url = url.strip()
    parts = urlsplit(url)
    if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
        return url
    if parts.scheme in ("file", "data", "about") or url.startswith("/"):
        return url
    raise ValueError("an address starts with http://, https://, file://, or / for the site that is open")


def _pattern(pattern: str) -> str:
    compile_pattern(pattern)
    return pattern


def _path(path: object) -> str:
    """Also from a list of pairs."""
    text = " ".join(str(path).translate(str.maketrans("[]()'", "     ")).split())
    points = _POINT.findall(text)
    if _POINT.sub("", text).strip(" ,;") or len(set(points)) < 2 or len(points) > _MOST_POINTS:
        raise ValueError(f'a path is 2 to {_MOST_POINTS} points, such as "10,20 90,20"')
    return " ".join(f"{x},{y}" for x, y in points)


def _nothing(value: object) -> None:
    if value not in (None, "", True, "true", {}):
        raise ValueError("it takes no value")


def _renames(columns: object) -> object:
    if isinstance(columns, Mapping) or columns is None:
        return columns
    return {str(name): name for name in (columns if isinstance(columns, list | tuple) else [columns])}


def _holds_target(annotation: object) -> bool:
    return annotation is Target or any(map(_holds_target, get_args(annotation)))


Values = Annotated[tuple[str, ...], BeforeValidator(listed)]
Columns = Annotated[dict[str, Words] | None, BeforeValidator(_renames)]
Nothing = Annotated[None, BeforeValidator(_nothing)]
AUTO = Target.model_construct(name="auto")
NONE = Target.model_construct(name="none")


class Step(Model):
    """What every step can carry."""

    verb: ClassVar[str]
    sought_as: ClassVar[Verb | None] = None
    """The kind of element that the verb's own target means, if it has one."""
    only_moves: ClassVar[bool] = False
    """It moves the pointer or the viewport, and uses no control."""
    leaves_page: ClassVar[bool] = False
    """It goes elsewhere without using the page that is open."""
    activates: ClassVar[bool] = False
    """It sets off whatever the page has attached, so there is nothing to read back."""
    enters_data: ClassVar[bool] = False
    sets_state: ClassVar[bool] = False
    """It names the state to reach and reads it back, so taking it again does no harm."""
    may_send: ClassVar[bool] = False
    """A model may mark it irreversible, and answer its dialogs."""
    suits_read_only: ClassVar[bool] = True
    text_key: ClassVar[str] = "answer"
    """The key of the text that it types, which may be a secret."""
    output_name: ClassVar[str | None] = None
    """What a saved flow calls its output when nothing names it; None if it gives none."""
    usage: ClassVar[str | None] = "T"
    """What follows the verb in a short example for a model, where T is a target; None to leave the verb out."""

    expect: ConditionLike | None = None
    """A condition that must come to hold, watched from the action onward."""
    timeout: Timeout | None = None
    """Replaces the flow's timeout for this step."""

    @classmethod
    def target_keys(cls) -> list[str]:
        return [name for name, field in cls.model_fields.items() if _holds_target(field.annotation)]

    def __str__(self) -> str:
        """The verb and its object, never a value that is typed."""
        subject = getattr(self, self.verb)
        if isinstance(subject, Target):
            return f"{self.verb} {subject}"
        if isinstance(subject, Model):
            return f"{self.verb} {quoted(subject.written())}"
        return self.verb if subject is None or self.verb == self.text_key else f"{self.verb} {subject}"


class Output(Step):
    """A step that can give a value."""

    output: Words | None = Field(default=None, alias="as")
    """The name of the output."""


class Action(Output):
    """A step that does something to the page."""

    may_send = True

    dialog: Literal["accept", "dismiss"] | None = None
    """What to do with the native confirm or prompt, and any alerts, that the step opens."""
    questions: PositiveInt = 1
    """How many confirms or prompts in a row `dialog` is for."""
    answer: str | None = None
    """The text to give a prompt dialog, which is then accepted."""
    irreversible: bool = False
    """Declares a write, also where no request shows it to be one."""
    repeatable: bool = False
    """Its writes may safely be sent again."""
    refused: ConditionLike | None = None
    """A condition that shows that the site refused the step."""
    capture: Words | None = None
    """A part of a request's address. The JSON response to that request is the output."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.irreversible and self.repeatable:
            raise ValueError('a step cannot be both "irreversible" and "repeatable"')
        if self.questions > 1 and self.dialog is None and self.answer is None:
            raise ValueError('"questions" needs a "dialog" beside it')
        if self.answer is not None and self.dialog == "dismiss":
            raise ValueError('"answer" accepts the dialog, so it cannot go with "dialog: dismiss"')
        if self.output_name and self.capture:
            raise ValueError(f'a {self.verb}\'s output is its {self.output_name}, so it cannot "capture"')
        if not self.output_name and self.output and not self.capture:
            raise ValueError(f'{self.verb} has no output for "as" to name, unless it has a "capture"')
        return self


class Open(Action):
    verb = "open"
    leaves_page = True
    usage = "URL"

    open: Annotated[str, AfterValidator(_address)]
    """Loads the page at this address, or at a `/path` on the site that is open."""


class Back(Action):
    verb = "back"
    leaves_page = True
    may_send = False
    usage = "true"

    back: Nothing
    """Goes back one page."""


class Reload(Action):
    verb = "reload"
    may_send = False
    usage = "true"

    reload: Nothing
    """Loads the page again, unless that would resubmit a form."""


class Click(Action):
    verb = "click"
    sought_as = "click"
    activates = True

    click: PlaceLike
    """Clicks the target once."""
    button: Literal["left", "right", "middle"] = "left"
    """The mouse button."""
    modifiers: Annotated[tuple[Annotated[str, AfterValidator(modifier)], ...], BeforeValidator(listed)] = ()
    """The keys to hold down: Control, Shift, Alt, Meta or ControlOrMeta."""


class DoubleClick(Action):
    verb = "double_click"
    sought_as = "click"
    activates = True
    suits_read_only = False

    double_click: PlaceLike
    """Double-clicks the target."""


class Hover(Action):
    verb = "hover"
    sought_as = "click"
    only_moves = True
    may_send = False

    hover: PlaceLike
    """Moves the pointer to the target."""


class Drag(Action):
    verb = "drag"
    sought_as = "click"
    suits_read_only = False
    usage = 'T,"to":T or "path":"x,y x,y"'

    drag: PlaceLike
    """Drags the target and drops it."""
    to: PlaceLike | None = None
    """Where to drop it; dropping on an item takes its place."""
    path: Annotated[str, BeforeValidator(_path)] | None = None
    """Instead of `to`: points such as "10,20 90,20", in pixels from the element's top left corner."""

    @property
    def points(self) -> list[tuple[float, float]]:
        return [(float(x), float(y)) for x, y in _POINT.findall(self.path or "")]

    @model_validator(mode="after")
    def _has_one_end(self) -> Self:
        if (self.to is None) == (self.path is None):
            raise ValueError('drag needs either "to" or "path"')
        if self.path is not None and self.drag.is_in_pixels:
            raise ValueError('a "path" is measured from an element, such as the canvas itself')
        return self


class SelectText(Action):
    verb = "select_text"
    sought_as = "click"
    suits_read_only = False
    usage = 'T,"words":PART'

    select_text: TargetLike
    """Selects the target's text, without clicking."""
    words: Words | None = None
    """Only these words of it."""


class Fill(Action):
    verb = "fill"
    sought_as = "fill"
    enters_data = True
    sets_state = True
    text_key = "value"
    usage = 'T,"value":V'

    fill: PlaceLike
    """Replaces the field's text as typing would, and leaves the focus there."""
    value: Annotated[Values, Field(min_length=1)]
    """The text; a list for the two ends of a range, or for chips."""


class Type(Action):
    verb = "type"
    enters_data = True
    may_send = False
    suits_read_only = False
    text_key = "type"
    usage = "TEXT"

    type: Annotated[str, Field(min_length=1)]
    """Types this at the caret."""


class Press(Action):
    verb = "press"
    activates = True
    usage = '"Enter"'

    press: Annotated[str, AfterValidator(chord)]
    """Presses a key or chord, such as Enter or Control+A, where the focus is."""


class Select(Action):
    verb = "select"
    sought_as = "select"
    enters_data = True
    sets_state = True
    usage = 'T,"value":OPTION or list'

    select: TargetLike
    """Sets a drop-down to exactly these options, and closes it."""
    value: Values
    """The visible text of one option or of several; "A / B" is a path in a cascade or tree."""
    resets: bool = False
    """For a drop-down that acts and then resets itself. An `expect` replaces reading it back."""

    @model_validator(mode="after")
    def _has_evidence(self) -> Self:
        if self.resets and self.expect is None:
            raise ValueError('"resets" needs an "expect" that shows what the choice did')
        return self


class Check(Action):
    verb = "check"
    sought_as = "check"
    enters_data = True
    sets_state = True

    check: TargetLike
    """Turns a checkbox, radio button or switch on."""


class Uncheck(Action):
    verb = "uncheck"
    sought_as = "check"
    enters_data = True
    sets_state = True

    uncheck: TargetLike
    """Turns a checkbox or switch off."""


class Upload(Action):
    verb = "upload"
    sought_as = "upload"
    enters_data = True
    suits_read_only = False
    usage = 'T,"file":PATH'

    upload: TargetLike
    """Gives files to a file input, to the button that opens one, or to a drop area."""
    file: Annotated[Values, Field(min_length=1)]
    """One path or several, relative to the flow."""


class Download(Action):
    verb = "download"
    sought_as = "click"
    output_name = "file"

    download: TargetLike
    """Clicks and waits for the whole file; the output is its path."""


class Scroll(Action):
    verb = "scroll"
    only_moves = True
    may_send = False
    usage = '"down"'

    scroll: Literal["up", "down", "left", "right", "top", "bottom"]
    """Scrolls by about one screen, or to an end. Only pages that load more as they scroll need it."""
    over: PlaceLike | None = None
    """Something in the pane to scroll; by default, the page's main pane."""


class SwitchTab(Action):
    verb = "switch_tab"
    leaves_page = True
    may_send = False
    usage = "N"

    switch_tab: Words
    """Switches to the tab with this number (from 1), title, or part of its title or address."""


class CloseTab(Action):
    verb = "close_tab"
    leaves_page = True
    may_send = False
    usage = "true"

    close_tab: Nothing
    """Closes this tab and goes back to the one before."""


class Read(Output):
    verb = "read"
    sought_as = "read"
    output_name = "text"
    usage = 'T,"as":NAME'

    read: TextLike
    """Returns the visible text, or a field's value, with white space collapsed."""
    pattern: Annotated[str, AfterValidator(_pattern)] | None = None
    """A regular expression; only its match, or its first group, is kept."""


class Table(Output):
    verb = "table"
    sought_as = "table"
    output_name = "rows"
    usage = 'T,"next":"auto","as":NAME'

    table: TargetLike
    """Returns all rows, as a list of {header: cell text}."""
    next: TargetLike | None = None
    """The control that shows the next page or more rows, `auto` to find it, or `none` for just this page."""
    columns: Columns = None
    """The headers to keep: a list, or a mapping of header to new name."""
    limit: PositiveInt | None = None
    """Stop after this many rows."""
    links: bool = False
    """Also give the address of a cell's link, as "HEADER link"."""
    footer: bool = False
    """Also give the footer's rows, after the others."""


class Screenshot(Output):
    verb = "screenshot"
    output_name = "answer"
    usage = None

    screenshot: Annotated[Literal["viewport", "page"], BeforeValidator(lambda area: area or "viewport")]
    """Saves a picture of the viewport or the whole page, with secrets masked; the output is its path."""


class Pdf(Output):
    verb = "pdf"
    output_name = "file"
    usage = None

    pdf: Annotated[Literal["page"], BeforeValidator(lambda what: what or "page")]
    """Prints the `page` on A4 or its style sheet's size, without secrets; the output is the PDF's path."""


class Examine(Output):
    verb = "examine"
    output_name = "answer"
    usage = None

    examine: Words
    """A question that a model answers from a picture of the page; the output is its answer."""
    within: TargetLike | None = None
    """The region to show it; by default the page's only canvas, or else the viewport."""
    options: WordsList = ()
    """The answers that it may give."""


class Expect(Step):
    verb = "expect"
    usage = "C"

    expect: ConditionLike
    """Waits until this condition holds."""


STEPS: dict[str, type[Step]] = {
    kind.verb: kind
    for kind in list(globals().values())
    if isinstance(kind, type) and issubclass(kind, Step) and hasattr(kind, "verb")
}


def step_kind(data: Mapping[str, Any]) -> type[Step]:
    """Which verb a mapping holds. Raises `ValueError` unless there is exactly one."""
    verbs = [key for key in data if key in STEPS and key != "expect"]
    if len(verbs) > 1:
        raise ValueError(f'one step has both "{verbs[0]}" and "{verbs[1]}"; start each with its own dash')
    if verbs:
        return STEPS[verbs[0]]
    options = {field.alias or name for kind in STEPS.values() for name, field in kind.model_fields.items()}
    if strangers := [key for key in data if key not in options]:
        raise UnknownKey(str(strangers[0]), STEPS, "step")
    if "expect" not in data:
        raise ValueError(f"a step needs one of {', '.join(STEPS)}")
    return Expect


def parse_step(data: object, *, refs: bool = True) -> Step:
    """Raises `ValueError`, often a `ValidationError`. Without `refs`, "@12" is an ordinary name."""
    if isinstance(data, str):
        data = {data: None}
    if not isinstance(data, Mapping):
        raise ValueError("a step is a mapping, such as `click: Save`")
    return step_kind(data).model_validate(data, context={"refs": refs})
