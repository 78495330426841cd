"""A picker that shows only its caption, as in a side bar, and lists what is chosen below it."""

from surefoot.page.core.frame_context import ElementHandle, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.widgets.fields import confirm, note_unread
from surefoot.page.widgets.option_lists import OptionList
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import quoted


async def choose_by_listing(ctx: StepContext, widget: ElementHandle, caption: str, values: tuple[str, ...]) -> bool:
    """False, with nothing chosen, for any other drop-down, and for one whose list has ticks to go by."""
    if (listed := await widget.call("listedBelow", caption)) is None:
        return False
    options = OptionList(ctx, widget)
    await options.open()
    listing = await options.read(caption)
    if listing["multiple"] or listing["matches"] or listing["selected"]:
        return False
    wanted = [(await options.seek(value))["label"] for value in values if value.strip()]
    names = [*listing["texts"], *wanted]
    before = await _names_in(widget, listed, names)
    # Old choices go first, since in a list of one choice a click on one would bring it back.
    for name in [*(before - set(wanted)), *(name for name in wanted if name not in before)]:
        await options.open()
        await options.seek(name)
        await options.click(name)
    try:
        await confirm(ctx, widget)
        await options.close()
        listed = await widget.call("listedBelow", caption)
        if listed is None:  # it has shown the choice itself after all
            listed = (await widget.call("readOut"))["text"]
    except Gone:
        note_unread(ctx, widget)
        return True
    if await _names_in(widget, listed, names) != set(wanted):
        raise Refusal("rejected", f"{widget.what} lists {quoted(listed[:200])}, not {quoted(values)}")
    return True


async def _names_in(widget: ElementHandle, text: str, names: list[str]) -> set[str]:
    """The longest first, so that "Ana" is not found in "Ana Li"."""
    found = set()
    for name in sorted(await widget.frame.call("phrasesIn", text, names), key=len, reverse=True):
        if await widget.frame.call("phrasesIn", text, [name]):
            found.add(name)
            text = text.replace(name, " ")
    return found
