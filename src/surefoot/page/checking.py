"""`check` and `uncheck`."""

from surefoot.page.fields import find_again, inspect, note_unread
from surefoot.page.locating import with_target
from surefoot.page.pointer import click
from surefoot.page.settling import settle
from surefoot.page.window import Window
from surefoot.page.world import Thing
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target


async def set_checked(window: Window, target: Target, wanted: bool) -> None:
    async def toggle(thing: Thing) -> tuple[Thing, object]:
        state = await inspect(thing)
        if state.checked is None:
            raise Refusal("rejected", f"{thing.what} does not show whether it is on; use click")
        if state.checked != wanted:
            if not wanted and state.role in ("radio", "menuitemradio"):
                raise Refusal("rejected", f"{thing.what} cannot be turned off; check another of its group")
            await click(window, thing.part(state.toggle), reading=thing)
        return thing, state.checked

    # A box that is partly ticked may need a second click.
    for _ in range(2):
        thing, before = await with_target(window, target, "check", toggle)
        if before == wanted:
            return None
        await settle(window)
        again = await find_again(window, thing, target, "check")
        if again is None:
            return note_unread(window, thing)
        if again[1].checked == wanted:
            return None
        if before != "mixed":
            break
    raise Refusal("rejected", f"{thing.what} did not stay {'checked' if wanted else 'unchecked'}")
