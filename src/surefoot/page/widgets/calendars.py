"""Picking dates and times from a field's popup. js/widgets/calendar.js and js/widgets/time-picker.js read it."""

from typing import Any

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.step_context import StepContext
from surefoot.page.input import keyboard
from surefoot.page.wait.settle import settle
from surefoot.page.widgets.fields import close, confirm, inspect, operate, reveal
from surefoot.text.field_values import Moment, shows_moments
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import quoted

_MOST_TURNS = 1500
Sheet = dict[str, Any]


async def pick(ctx: StepContext, widget: ElementHandle, moments: list[Moment]) -> bool:
    """One moment, or the two ends of a range. False if the field opens no calendar or clock for them."""
    first = moments[0]

    async def is_open() -> bool:
        return bool(await _sheets(widget, first) if first.year else (await widget.call("readClock"))["columns"])

    if not await is_open():
        await widget.call("expectPopup")
        await operate(ctx, widget)
        if not await is_open():
            return False
    try:
        await _pick_all(ctx, widget, moments)
        await confirm(ctx, widget)
    except Refusal:
        await close(ctx, widget)
        raise
    await close(ctx, widget)
    state = await inspect(widget)
    ends = [widget.part(end) for end in state.ends] if len(moments) == 2 else []
    shown = " ~ ".join([(await inspect(end)).text for end in ends]) or state.value or ""
    if not shows_moments(shown, moments):
        picked = " to ".join(map(str, moments))
        raise Refusal("rejected", f"{widget.what} holds {quoted(shown) if shown else 'nothing'} after picking {picked}")
    return True


async def pick_natively(ctx: StepContext, widget: ElementHandle, moment: Moment) -> bool:
    """Where a text field's icon opens the browser's calendar, the page writes the date in its own format."""
    if not moment.day or moment.time or not (picker := await widget.call("nativePickerOf")):
        return False
    ctx.begin_action()
    ctx.count_input()
    await widget.part(picker).call("setPicker", moment.native())
    await settle(ctx)
    await close(ctx, widget)
    return shows_moments((await inspect(widget)).text, [moment])


async def accept_typed(ctx: StepContext, widget: ElementHandle, *, had_ok: bool = False) -> None:
    """A picker with an OK button drops what was typed unless that is pressed.

    A panel with no calendar or clock counts only if it `had_ok` before the typing, and so is no question about it.
    """
    await widget.call("pinPopup")
    if had_ok or await widget.call("readCalendar", False) or (await widget.call("readClock"))["columns"]:
        await confirm(ctx, widget)


async def _sheets(widget: ElementHandle, moment: Moment) -> list[Sheet]:
    sheets: list[Sheet] = await widget.call("readCalendar", not moment.day)
    return sheets


async def _pick_all(ctx: StepContext, widget: ElementHandle, moments: list[Moment]) -> None:
    for index, moment in enumerate(moments):
        if moment.year:
            await _pick_cell(ctx, widget, moment, index if len(moments) == 2 else None)
        if moment.time and (len(moments) == 1 or not moment.year):
            await _set_clock(ctx, widget, moment.time, index)


async def _pick_cell(ctx: StepContext, widget: ElementHandle, moment: Moment, end: int | None) -> None:
    """A calendar page is a month of days or a year of months, numbered so that the next one is one more."""
    number, cell = (moment.year * 12 + moment.month, moment.day) if moment.day else (moment.year, moment.month)
    sheet = await _turn_to(ctx, widget, moment, number, end) if end is not None else None
    sheet = sheet or await _turn_to(ctx, widget, moment, number, None)
    if sheet is None:
        raise Refusal("rejected", f"the calendar of {widget.what} does not turn to {moment}")
    if not sheet["cells"][cell - 1]:
        raise Refusal("rejected", f"the calendar of {widget.what} does not offer {moment}")
    await _click(ctx, widget, sheet["cells"][cell - 1], str(moment))


async def _turn_to(
    ctx: StepContext, widget: ElementHandle, moment: Moment, number: int, end: int | None
) -> Sheet | None:
    """With `end`, only the calendar page for that end of a range, where each has arrows of its own."""
    # How many pages each arrow moves is learnt by pressing it.
    strides: dict[tuple[str, int], int] = {}
    pressed: tuple[tuple[str, int], int] | None = None
    for _ in range(_MOST_TURNS):
        sheets = await _sheets(widget, moment)
        if end is not None:
            are_apart = len(sheets) == 2 and all(sheet["back"] and sheet["forward"] for sheet in sheets)
            sheets = [sheets[end]] if are_apart else []
        if not sheets:
            return None
        if found := next((sheet for sheet in sheets if sheet["number"] == number), None):
            return found
        way, sheet = ("back", sheets[0]) if number < sheets[0]["number"] else ("forward", sheets[-1])
        if pressed:
            strides[pressed[0]] = (sheets[0]["number"] - pressed[1]) * (-1 if pressed[0][0] == "back" else 1)
        distance = abs(number - sheet["number"])
        guesses = [strides.get((way, index), 12 if index and moment.day else 1) for index in range(len(sheet[way][:2]))]
        usable = [stride for stride in guesses if 0 < stride < distance * 2]
        if not usable:
            return None
        index = guesses.index(max(usable))
        pressed = (way, index), sheets[0]["number"]
        await _click(ctx, widget, sheet[way][index], "an arrow")
    return None


async def _set_clock(ctx: StepContext, widget: ElementHandle, time: tuple[int, int, int], end: int) -> None:
    clock = await widget.call("readClock")
    if not clock["columns"] and clock["opener"]:
        await _click(ctx, widget, clock["opener"], "the time")
        clock = await widget.call("readClock")
    # A range of times has two clocks side by side.
    skipped = len(clock["columns"]) // 2 * end if len(clock["columns"]) > 3 else 0
    count = len(clock["columns"]) // 2 if len(clock["columns"]) > 3 else len(clock["columns"])
    for index, number in enumerate(time[:count], skipped):
        handle = (await widget.call("readClock"))["columns"][index].get(str(number))
        if not handle:
            raise Refusal("rejected", f"the clock of {widget.what} does not offer {number:02}")
        await reveal(ctx, widget.part(handle))
        await _click(ctx, widget, handle, f"{number:02}")
    inputs = [] if count else clock["inputs"]
    texts = [f"{number:02}" for number in time]
    for handle, text in zip(inputs, [":".join(texts)] if len(inputs) == 1 else texts, strict=False):
        await _click(ctx, widget, handle, "the time")
        await keyboard.type_into(ctx, [widget.part(handle)], text, replace=True)
        await widget.part(handle).call("blur")
        await settle(ctx)


async def _click(ctx: StepContext, widget: ElementHandle, handle: int, what: str) -> None:
    await widget.call("pinPopup")
    await operate(ctx, widget.part(handle, f"{what} in the picker of {widget.what}"))
