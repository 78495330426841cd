"""Real key input."""

import asyncio
import contextlib
import re
import string
import sys
from collections.abc import AsyncIterator, Sequence

from playwright.async_api import Error

from surefoot.page.core.frame_context import ElementHandle, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.wait.retry import CutShort
from surefoot.page.wait.settle import settling_ahead
from surefoot.vocabulary.hosts import refuse_other_host

# Longer text arrives as a paste does, with only its last character typed.
_MOST_TYPED = 80
_MOST_LINES = 200
_MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8, "ControlOrMeta": 4 if sys.platform == "darwin" else 2}
_PIECES = re.compile(r"([ -~]+)|([^ -~]+)")
# A US keyboard: each key's characters, its code and its legacy number.
_KEYS = {
    character: (code, number)
    for characters, code, number in (
        *((letter + letter.lower(), f"Key{letter}", ord(letter)) for letter in string.ascii_uppercase),
        *((digit + sign, f"Digit{digit}", ord(digit)) for digit, sign in zip(string.digits, ")!@#$%^&*(", strict=True)),
        *((" ", "Space", 32), (";:", "Semicolon", 186), ("=+", "Equal", 187), (",<", "Comma", 188)),
        *(("-_", "Minus", 189), (".>", "Period", 190), ("/?", "Slash", 191), ("`~", "Backquote", 192)),
        *(("[{", "BracketLeft", 219), ("\\|", "Backslash", 220), ("]}", "BracketRight", 221), ("'\"", "Quote", 222)),
    )
    for character in characters
}


async def press(ctx: StepContext, chord: str) -> None:
    page = ctx.tab.page
    await ctx.about_to_send()
    try:
        await page.keyboard.press(chord)
    except Error:
        if not page.is_closed():
            raise


@contextlib.asynccontextmanager
async def holding(ctx: StepContext, modifiers: Sequence[str]) -> AsyncIterator[int]:
    """Holds the keys down, and gives them as the protocol's mouse events want them."""
    keyboard = ctx.tab.page.keyboard
    try:
        for key in modifiers:
            await keyboard.down(key)
        yield sum({_MODIFIER_BITS[key] for key in modifiers})
    finally:
        for key in modifiers:
            with contextlib.suppress(Error):  # its tab has closed
                await keyboard.up(key)


async def type_into(
    ctx: StepContext,
    fields: list[ElementHandle],
    text: str,
    *,
    replace: bool,
    by_keys: bool = True,
    reading: ElementHandle | None = None,
) -> None:
    """Keys that the page sends to anything but these fields are blocked, and the step is refused.

    `reading` is a widget whose whole value is read back next, which allows a burst; see js/input/key-bursts.js.
    """
    frame, keyboard = fields[0].frame, ctx.tab.page.keyboard
    if ctx.secret_hosts is not None:
        refuse_other_host(await frame.call("origin"), ctx.secret_hosts)
    is_burst = reading is not None and by_keys and len(text) <= _MOST_TYPED and set(text) <= _KEYS.keys()
    guard = await frame.call("guardKeys", fields, is_burst, replace)
    # Where no script hears single keys, the text arrives in one piece, in place of what the guard has selected.
    is_unheard = reading is not None and bool(text) and by_keys and not guard["hearsKeys"]
    await ctx.about_to_send()
    if replace and not is_unheard:
        await keyboard.press("ControlOrMeta+a")
    if replace and not (text and by_keys):
        await keyboard.press("Backspace")
    if reading and by_keys and text.count("\n") > _MOST_LINES and await fields[0].call("insertLines", text[:-1]):
        # The last character is real input, which the browser needs in order to report a change.
        text = text[-1]
    if is_unheard:
        await keyboard.insert_text(text)
    elif is_burst:
        await _burst(ctx, text)
    elif by_keys and "\n" not in text:
        pasted = len(text) - 1 if len(text) > _MOST_TYPED else 0
        if pasted:
            await keyboard.insert_text(text[:pasted])
        for typable, other in _PIECES.findall(text[pasted:]):
            await (keyboard.type(typable) if typable else _compose(ctx, other))
    elif text:
        await _compose(ctx, text)
    if held_back := await _end_guard(ctx, fields[0], reading):
        with contextlib.suppress(Gone):
            for character in text[-held_back:]:
                await frame.call("catchUpWithKeys")
                await keyboard.type(character)
        await _end_guard(ctx, fields[0], reading)


async def _end_guard(ctx: StepContext, field: ElementHandle, reading: ElementHandle | None) -> int:
    """How many characters of a burst were held back."""
    try:
        then = settling_ahead(ctx, field.frame, reading) if reading else []
        verdict = await field.frame.call("endKeyGuard", then=then)
    except Gone:  # the keys caused a navigation
        return 0
    if stray := verdict["stray"]:
        ctx.activity.is_cut_short = True
        raise CutShort("rejected", f"{field.what} lost the focus to {stray} during typing; the rest was not typed")
    return int(verdict["heldBack"])


async def _burst(ctx: StepContext, text: str) -> None:
    """Sends the keys without waiting for each."""
    events = []
    for character in text:
        code, number = _KEYS[character]
        key = {"key": character, "code": code, "windowsVirtualKeyCode": number}
        events += [{"type": "keyDown", "text": character, "unmodifiedText": character, **key}, {"type": "keyUp", **key}]
    tab = ctx.tab
    with contextlib.suppress(Gone):
        await asyncio.gather(*(tab.send("Input.dispatchKeyEvent", **event) for event in events))


async def _compose(ctx: StepContext, text: str) -> None:
    """As an input method enters text: between key events that name no key, so a newline submits nothing."""
    key = {"key": "Process", "windowsVirtualKeyCode": 229}
    with contextlib.suppress(Gone):
        await ctx.tab.send("Input.dispatchKeyEvent", type="rawKeyDown", **key)
        await ctx.tab.send("Input.insertText", text=text)
        await ctx.tab.send("Input.dispatchKeyEvent", type="keyUp", **key)
