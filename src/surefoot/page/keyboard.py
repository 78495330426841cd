"""Real key input."""

import contextlib
import re

from playwright.async_api import Error

from surefoot.page.pointer import disarm
from surefoot.page.window import Window
from surefoot.page.world import Gone, Thing
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.hosts import refuse_other_host

# Longer text arrives as a paste does, with only its last character typed.
_MOST_TYPED = 80
_PIECES = re.compile(r"([ -~]+)|([^ -~]+)")


async def press(window: Window, chord: str) -> None:
    page = window.tab.page
    await window.about_to_send()
    try:
        await page.keyboard.press(chord)
    except Error:
        if not page.is_closed():
            raise


async def type_into(window: Window, fields: list[Thing], text: str, *, replace: bool, by_keys: bool = True) -> None:
    """Keys that the page sends to anything but these fields are swallowed, and the step is refused."""
    field = fields[0]
    keyboard = window.tab.page.keyboard
    if window.typing_hosts is not None:
        refuse_other_host(await field.world.call("origin"), window.typing_hosts)
    await field.world.call("guardKeys", fields)
    await window.about_to_send()
    if replace:
        await keyboard.press("ControlOrMeta+a")
    if replace and not (text and by_keys):
        await keyboard.press("Backspace")
    if by_keys and "\n" not in text:
        pasted = len(text) - 1 if len(text) > _MOST_TYPED else 0
        if pasted:
            await keyboard.insert_text(text[:pasted])
        for typable, other in _PIECES.findall(text[pasted:]):
            await (keyboard.type(typable) if typable else _compose(window, other))
    elif text:
        await _compose(window, text)
    _, stray = await disarm([field.world])
    if stray:
        raise Refusal("rejected", f"{field.what} lost the focus to {stray} during typing; the rest was not typed")


async def _compose(window: Window, text: str) -> None:
    """As an input method enters text: between key events that name no key, so a newline submits nothing."""
    key = {"key": "Process", "windowsVirtualKeyCode": 229}
    with contextlib.suppress(Gone):
        await window.tab.send("Input.dispatchKeyEvent", type="rawKeyDown", **key)
        await window.tab.send("Input.insertText", text=text)
        await window.tab.send("Input.dispatchKeyEvent", type="keyUp", **key)
