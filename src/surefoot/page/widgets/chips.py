"""Filling a field that makes a chip of each value."""

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.step_context import StepContext
from surefoot.page.input import keyboard
from surefoot.page.wait.settle import settle
from surefoot.page.widgets.fields import close, inspect, leave, operate
from surefoot.page.widgets.option_lists import OptionList
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import quoted


async def fill_chips(ctx: StepContext, widget: ElementHandle, values: tuple[str, ...]) -> None:
    for chip in (await inspect(widget)).chips:
        if chip not in values and (cross := await widget.call("remover", chip)):
            await operate(ctx, widget.part(cross))
    for value in values:
        if value not in (await inspect(widget)).chips:
            await _add(ctx, widget, value)
    await close(ctx, widget)
    chips = (await inspect(widget)).chips
    if len(chips) > len(set(values)) or not all([await _shows(widget, value) for value in values]):
        raise Refusal("rejected", f"{widget.what} holds {quoted(chips)}, not {quoted(values)}")


async def _add(ctx: StepContext, widget: ElementHandle, value: str) -> None:
    state = await inspect(widget)
    own = widget.part(state.input or widget.handle)
    await widget.call("unpinPopup")
    if not state.focused:
        await own.call("focus")
    ctx.begin_action()
    await keyboard.type_into(ctx, [own], value, replace=bool(state.text.strip()))
    await settle(ctx)
    options = OptionList(ctx, widget)
    if await options.in_sight(value):
        await options.click(value)
    elif (await options.read())["highlights"]:
        # Enter would take the highlighted suggestion, which is something else.
        await leave(ctx, widget)
    else:
        # In a field that has no chips, Enter would send the form.
        await own.frame.call("guardForms")
        await keyboard.press(ctx, "Enter")
        await own.frame.call("endGuard")
        await settle(ctx)
    if not await _shows(widget, value):
        raise Refusal("rejected", f"{widget.what} did not make a chip of {quoted(value)}")


async def _shows(widget: ElementHandle, value: str) -> bool:
    return bool(await widget.frame.call("matching", (await inspect(widget)).pieces, value))
