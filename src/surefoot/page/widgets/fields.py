"""A field's state, and what filling, selecting and checking have in common."""

import contextlib
from dataclasses import dataclass
from typing import Literal

from surefoot.page.core.frame_context import ElementHandle, Gone
from surefoot.page.core.window import Window
from surefoot.page.input import keyboard
from surefoot.page.input.pointer import click, click_at, move_to, on_screen
from surefoot.page.locate.search import Verb, search
from surefoot.page.wait.retry import NotYet, retry
from surefoot.page.wait.settle import settle, settling_ahead
from surefoot.vocabulary.targets import Target


@dataclass(frozen=True)
class Field:
    """The answer of js/widgets/fields.js's `inspect`; numbers are handles."""

    kind: Literal["line", "lines", "rich", "code", "picker", "slider", "select", "list", "file", "frame", "other"]
    role: str
    type: str
    input: int | None
    boxes: list[int]
    one_character: bool
    ends: list[int]
    around: list[int]
    off: str
    read_only: bool
    secret: bool
    multiple: bool
    native: bool
    """A <select>, dressed or not, whose own options say what is chosen."""
    shows_typed_text: bool
    """What it shows as its choice may be mere typing."""
    toggle: int
    drop_down: bool
    dressed: bool
    focused: bool
    text: str
    value: str | None
    chosen: list[str]
    pieces: list[str]
    chips: list[str]
    checked: bool | Literal["mixed"] | None
    level: float | None

    @property
    def is_plain(self) -> bool:
        """A bare input or textarea that takes text."""
        return self.kind in ("line", "lines") and not (self.dressed or self.drop_down or self.read_only)


async def inspect(element: ElementHandle) -> Field:
    return Field(**await element.call("inspect"))


async def find_again(
    window: Window, element: ElementHandle, target: Target, verb: Verb
) -> tuple[ElementHandle, Field] | None:
    """The same control after the page has reacted, perhaps drawn anew; None if the page has taken it away."""
    with contextlib.suppress(Gone):
        return element, await inspect(element)
    try:
        redrawn = (await search(window, target, verb)).one()
    except (Gone, NotYet):
        return None
    return redrawn, await inspect(redrawn)


def note_unread(window: Window, element: ElementHandle) -> None:
    window.activity.note(f"{element.what} left the page once it was set, so it could not be read back")


async def operate(window: Window, part: ElementHandle) -> None:
    """Clicks a part of a widget and waits for the reaction."""
    await retry(window, lambda: click(window, part))
    await settle(window)


async def reveal(window: Window, part: ElementHandle) -> None:
    window.begin_action()
    if await part.call("reveal"):
        await settle(window)


async def confirm(window: Window, widget: ElementHandle) -> None:
    """Presses the OK button of the widget's own popup, if it has one."""
    if button := await widget.call("confirmButton"):
        await operate(window, widget.part(button, f"the OK button of {widget.what}"))


async def close(window: Window, widget: ElementHandle, *, unless_suggesting: bool = False) -> bool:
    """Leaves the widget and closes its popup, but nothing that the page shows in answer. False if it was spared."""
    window.begin_action()
    try:
        answer = await widget.call("pinAndBlur", unless_suggesting, then=settling_ahead(window, widget.frame, widget))
    except Gone:
        if widget.frame.is_gone:
            # The blur may be what left the page.
            await settle(window)
        raise
    if answer is None:
        return False
    if answer["hadFocus"]:
        await settle(window)
    if answer["mayHavePopup"]:
        await _close_popup(window, widget)
    return True


async def leave(window: Window, widget: ElementHandle) -> ElementHandle | None:
    """Takes the focus away, and gives the element that had it."""
    window.begin_action()
    if had_focus := await widget.call("blur"):
        await settle(window)
    return widget.part(had_focus) if had_focus else None


async def _close_popup(window: Window, widget: ElementHandle) -> None:
    """By a click beside it, which is what kits wait for, or by Escape."""
    way = await widget.call("wayOut")
    if way and way["blank"]:
        blank = widget.part(way["blank"])
        with contextlib.suppress(NotYet):
            window.begin_action()
            spot = await on_screen(blank, [way["point"]])
            await move_to(window, spot.screen)
            await click_at(window, blank, spot)
            await settle(window)
            way = await widget.call("wayOut")
    if way:
        field = await inspect(widget)
        await widget.part(field.input or widget.handle).call("focus")
        window.begin_action()
        await keyboard.press(window, "Escape")
        await settle(window)
        await leave(window, widget)
