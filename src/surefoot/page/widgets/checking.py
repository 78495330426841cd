"""`check` and `uncheck`."""

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.step_context import StepContext
from surefoot.page.input.pointer import click
from surefoot.page.locate.search import with_target
from surefoot.page.wait.settle import settle
from surefoot.page.widgets.fields import find_again, inspect, note_unread
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target


async def set_checked(ctx: StepContext, target: Target, wanted: bool) -> None:
    async def toggle(element: ElementHandle) -> tuple[ElementHandle, object]:
        state = await inspect(element)
        if state.checked is None:
            raise Refusal("rejected", f"{element.what} does not show whether it is on; use click")
        if state.checked != wanted:
            if not wanted and state.role in ("radio", "menuitemradio"):
                raise Refusal("rejected", f"{element.what} cannot be turned off; check another of its group")
            await click(ctx, element.part(state.toggle), reading=element)
        return element, state.checked

    # A box that is partly ticked may need a second click.
    for _ in range(2):
        element, before = await with_target(ctx, target, "check", toggle)
        if before == wanted:
            return None
        await settle(ctx)
        again = await find_again(ctx, element, target, "check")
        if again is None:
            return note_unread(ctx, element)
        if again[1].checked == wanted:
            return None
        if before != "mixed":
            break
    raise Refusal("rejected", f"{element.what} did not stay {'checked' if wanted else 'unchecked'}")
