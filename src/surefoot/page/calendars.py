"""Picking dates and times from a field's popup. js/calendar.js reads it."""

import contextlib
from datetime import date

from surefoot.page.fields import close_popup, inspect, leave, operate
from surefoot.page.readback import parse_date, parse_time, shows_date
from surefoot.page.window import Window
from surefoot.page.world import Gone, Thing
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import quoted

_MOST_TURNS = 400


async def pick(window: Window, widget: Thing, values: list[str]) -> bool:
    """False if the field opens no calendar or clock that has such values."""
    moments = [parse_date(value) for value in values]
    days = [moment[0] for moment in moments if moment and not moment[1]]
    time = parse_time(values[0]) if len(values) == 1 else None
    if len(days) < len(values) and not time:
        return False

    async def is_open() -> bool:
        return bool(await widget.call("readClock") if time else (await widget.call("readCalendar"))["months"])

    if not await is_open():
        await widget.call("expectPopup")
        await operate(window, widget)
        if not await is_open():
            return False
    for day in days:
        await _pick_day(window, widget, day)
    for column, number in enumerate(time or ()):
        await _pick_number(window, widget, column, number)
    if button := await widget.call("confirmButton"):
        await operate(window, widget.part(button))
    await leave(window, widget)
    await close_popup(window, widget)
    state = await inspect(widget)
    texts = [(await inspect(widget.part(end))).text for end in state.ends] if len(days) == 2 else []
    texts = texts or [state.value or ""] * len(values)
    if not (parse_time(texts[0]) == time if time else all(map(shows_date, texts, days))):
        raise Refusal(
            "rejected",
            f"{widget.what} holds {quoted(' to '.join(dict.fromkeys(texts)))} after picking {quoted(' to '.join(values))}",
        )
    return True


async def _pick_day(window: Window, widget: Thing, day: date) -> None:
    wanted = day.year * 12 + day.month
    # How many months each arrow turns is learnt by pressing it.
    strides: dict[int, int] = {}
    previous: tuple[int, int] | None = None
    for _ in range(_MOST_TURNS):
        calendar = await widget.call("readCalendar")
        months = {month["year"] * 12 + month["month"]: month["days"] for month in calendar["months"]}
        if not months:
            raise Refusal("rejected", f"the calendar of {widget.what} closed before {day} was picked")
        if wanted in months:
            if not months[wanted][day.day - 1]:
                raise Refusal("rejected", f"the calendar of {widget.what} does not offer {day}")
            return await operate(window, widget.part(months[wanted][day.day - 1], f"day {day}"))
        if previous:
            strides[previous[0]] = abs(min(months) - previous[1])
        distance = wanted - (min(months) if wanted < min(months) else max(months))
        arrows = calendar["forward" if distance > 0 else "back"][:2]
        usable = [index for index in range(len(arrows)) if strides.get(index) != 0]
        if not usable:
            break
        index = min(usable, key=lambda index: abs(abs(distance) - strides.get(index, 12 if index else 1)))
        previous = index, min(months)
        with contextlib.suppress(Gone):
            await operate(window, widget.part(arrows[index], f"an arrow of the calendar of {widget.what}"))
    raise Refusal("rejected", f"the calendar of {widget.what} does not turn to {day:%Y-%m}")


async def _pick_number(window: Window, widget: Thing, column: int, number: int) -> None:
    columns = await widget.call("readClock")
    if column >= len(columns):
        return
    if str(number) not in columns[column]:
        raise Refusal("rejected", f"the clock of {widget.what} does not offer {number:02}")
    await operate(window, widget.part(columns[column][str(number)], f"{number:02} in the clock of {widget.what}"))
