"""Setting a drawn slider with the arrow keys."""

import math

from surefoot.page import keyboard
from surefoot.page.fields import inspect, leave
from surefoot.page.settling import settle
from surefoot.page.window import Window
from surefoot.page.world import Thing
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import quoted

_MOST_PRESSES = 2000


async def slide(window: Window, slider: Thing, value: str) -> None:
    try:
        wanted = float(value.strip().rstrip("%"))
    except ValueError:
        raise Refusal("rejected", f"{slider.what} takes a number, not {quoted(value)}") from None
    level = (await inspect(slider)).level
    if level is None:
        raise Refusal("rejected", f"{slider.what} does not say what its value is")
    await slider.call("focus")
    window.begin_action()
    # One press shows how large a step is; the second round covers the rest.
    presses = 1
    for _ in range(4):
        if math.isclose(level, wanted) or not presses:
            break
        for _ in range(min(presses, _MOST_PRESSES)):
            window.clock.restart()
            await keyboard.press(window, "ArrowRight" if wanted > level else "ArrowLeft")
        await settle(window)
        before, level = level, (await inspect(slider)).level or 0
        presses = round(abs(wanted - level) * presses / abs(level - before)) if level != before else 0
    await leave(window, slider)
    level = (await inspect(slider)).level or 0
    if not math.isclose(level, wanted):
        raise Refusal("rejected", f"{slider.what} stands at {level:g}, and does not go to {wanted:g}")
