"""`select` among radio buttons or checkboxes that stand under one caption."""

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.step_context import StepContext
from surefoot.page.widgets.fields import find_again, note_unread, operate
from surefoot.page.widgets.option_lists import no_such_option
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target, quoted


async def choose_in_group(ctx: StepContext, target: Target, group: ElementHandle, values: tuple[str, ...]) -> None:
    names = [value for value in values if value.strip()]
    clicked: set[int] = set()
    while True:
        listing = await group.call("listChoices", names)
        choices = listing["choices"]
        for name, found in zip(names, listing["matches"], strict=True):
            if not found:
                raise no_such_option(group, name, [choice["text"] for choice in choices])
            if len(found) > 1:
                raise Refusal("ambiguous", f"{group.what} has {len(found)} options called {quoted(name)}")
        wanted = {found[0] for found in listing["matches"]}
        if listing["single"] and len(wanted) != 1:
            raise Refusal("rejected", f"{group.what} takes one option, not {len(wanted)}")
        wrong = [at for at, choice in enumerate(choices) if choice["checked"] != (at in wanted)]
        if not wrong:
            return None
        # New choices come first, since one may take the old one out.
        at = min(wrong, key=lambda at: at not in wanted)
        if at in clicked:
            raise Refusal("rejected", f"{group.what} holds {quoted(listing['chosen'])}, not {quoted(names)}")
        clicked.add(at)
        await operate(ctx, group.part(choices[at]["id"], f"option {quoted(choices[at]['text'])} of {group.what}"))
        if (again := await find_again(ctx, group, target, "select")) is None:
            return note_unread(ctx, group)
        group = again[0]
