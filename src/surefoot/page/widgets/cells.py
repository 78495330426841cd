"""Opening and closing the editor of a grid's cell. js/widgets/cells.js finds it."""

import contextlib
import functools

from surefoot.page.core.frame_context import ElementHandle, FrameContext, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.input import keyboard
from surefoot.page.input.pointer import click
from surefoot.page.wait.retry import retry
from surefoot.page.wait.settle import settle
from surefoot.page.widgets.fields import close, inspect, operate
from surefoot.vocabulary.errors import Refusal


async def open_editor(ctx: StepContext, cell: ElementHandle) -> ElementHandle:
    """By a click, or else by a double click."""
    for count in (1, 2):
        await cell.call("expectPopup")
        await retry(ctx, functools.partial(click, ctx, cell, count=count), on=cell)
        await settle(ctx)
        if editor := await cell.call("editorIn"):
            return cell.part(editor["id"])
    raise Refusal("disabled", f"{cell.what} does not become a field when it is clicked")


async def open_prompt(ctx: StepContext, prompt: ElementHandle) -> ElementHandle:
    """The field that takes the place of words such as "Write a comment", or of a value with a pencil beside it."""
    opener = prompt.part(await prompt.call("notePrompt"))
    # The focus first: one that gives way as it is pressed would leave the rest of a click to its field.
    ctx.begin_action()
    await prompt.call("focus")
    await settle(ctx)
    if not await prompt.frame.call("editorOfPrompt"):
        await operate(ctx, opener)
    if editor := await prompt.frame.call("editorOfPrompt"):
        return prompt.part(editor)
    raise Refusal("disabled", f"{prompt.what} does not become a field when it is clicked")


async def close_editor(ctx: StepContext, cell: ElementHandle) -> None:
    """By leaving it, or else by Enter. One that is part of a row of fields is left for the row's own button."""
    with contextlib.suppress(Gone):
        if not (editor := await cell.call("editorIn")):
            return
        widget = cell.part(editor["id"])
        await close(ctx, widget)
        state = await inspect(widget)
        own = widget.part(state.input or widget.handle)
        await own.call("focus")
        if (editor := await cell.call("editorIn")) and editor["isAlone"]:
            ctx.begin_action()
            await cell.frame.call("guardForms")
            await keyboard.press(ctx, "Enter")
            await cell.frame.call("endGuard")
            await settle(ctx)


async def open_selected(ctx: StepContext, frame: FrameContext, text: str) -> None:
    """Opens the editor of the cell that has the focus: by F2, or else by the first key of the text."""
    for key in ("F2", *(text[0] if text[0].isascii() and text[0].isprintable() else ())):
        if await frame.call("isCellFocused"):
            ctx.begin_action()
            await keyboard.press(ctx, key)
            await settle(ctx)
    if await frame.call("isCellFocused"):
        raise Refusal("disabled", "the selected cell does not become a field when it is typed into")
