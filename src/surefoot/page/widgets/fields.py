"""A field's state, and what filling, selecting and checking have in common."""

import contextlib
from dataclasses import dataclass
from typing import Literal

from surefoot.page.core.frame_context import ElementHandle, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.input import keyboard
from surefoot.page.input.pointer import click, click_at, on_screen
from surefoot.page.locate.search import search
from surefoot.page.wait.retry import NotYet, retry
from surefoot.page.wait.settle import settle, settling_ahead
from surefoot.vocabulary.targets import Target, Verb


@dataclass(frozen=True)
class Field:
    """The answer of js/widgets/fields.js's `inspect`; numbers are handles."""

    kind: Literal[
        "group",
        "line",
        "lines",
        "rich",
        "code",
        "picker",
        "slider",
        "select",
        "list",
        "file",
        "frame",
        "cell",
        "prompt",
        "other",
    ]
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
    """A <select>, styled or not, whose own options say what is chosen."""
    shows_typed_text: bool
    """The text that it shows may be typed, and not chosen."""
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
    ctx: StepContext, element: ElementHandle, target: Target, verb: Verb
) -> tuple[ElementHandle, Field] | None:
    """The same control after the page has reacted, perhaps drawn anew; None if the page has taken it away."""
    with contextlib.suppress(Gone):
        return element, await inspect(element)
    try:
        redrawn = (await search(ctx, target, verb)).one()
    except (Gone, NotYet):
        return None
    return redrawn, await inspect(redrawn)


def note_unread(ctx: StepContext, element: ElementHandle) -> None:
    ctx.activity.note(f"{element.what} left the page once it was set, so it could not be read back")


async def operate(ctx: StepContext, part: ElementHandle) -> None:
    """Clicks a part of a widget and waits for the reaction."""
    await retry(ctx, lambda: click(ctx, part))
    await settle(ctx)


async def reveal(ctx: StepContext, part: ElementHandle) -> None:
    ctx.begin_action()
    if await part.call("reveal"):
        await settle(ctx)


async def confirm(ctx: StepContext, widget: ElementHandle) -> None:
    """Presses the OK button of the widget's own popup, if it has one."""
    if button := await widget.call("confirmButton"):
        await operate(ctx, widget.part(button, f"the OK button of {widget.what}"))


async def close(ctx: StepContext, widget: ElementHandle, *, unless_suggesting: bool = False) -> bool:
    """Leaves the widget and closes its popup, but nothing that the page shows in response. False if it stays open."""
    ctx.begin_action()
    try:
        answer = await widget.call("pinAndBlur", unless_suggesting, then=settling_ahead(ctx, widget.frame, widget))
    except Gone:
        if widget.frame.is_gone:
            # The blur may have caused a navigation.
            await settle(ctx)
        raise
    if answer is None:
        return False
    if answer["hadFocus"]:
        await settle(ctx)
    if answer["mayHavePopup"]:
        await _close_popup(ctx, widget)
    return True


async def leave(ctx: StepContext, widget: ElementHandle) -> ElementHandle | None:
    """Takes the focus away, and gives the element that had it."""
    ctx.begin_action()
    if had_focus := await widget.call("blur"):
        await settle(ctx)
    return widget.part(had_focus) if had_focus else None


async def _close_popup(ctx: StepContext, widget: ElementHandle) -> None:
    """By a click beside it, which is what kits wait for, or by Escape."""
    way = await widget.call("wayOut")
    if way and way["blank"]:
        blank = widget.part(way["blank"])
        with contextlib.suppress(NotYet):
            ctx.begin_action()
            spot = await on_screen(blank, [way["point"]])
            await click_at(ctx, blank, spot)
            await settle(ctx)
            way = await widget.call("wayOut")
    if way:
        field = await inspect(widget)
        await widget.part(field.input or widget.handle).call("focus")
        ctx.begin_action()
        await keyboard.press(ctx, "Escape")
        await settle(ctx)
        await leave(ctx, widget)
