"""Whether keys go to a drawing."""

from dataclasses import dataclass

from surefoot.page.core.frame_context import ElementHandle, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.vision.surfaces import Surface, as_surface, in_context, surface_from


@dataclass(frozen=True)
class KeyFocus:
    """Where keys go."""

    holder: ElementHandle
    kind: str
    surface: Surface | None

    @property
    def is_field(self) -> bool:
        return self.kind.endswith("field")


async def keys_go_to(ctx: StepContext) -> KeyFocus | None:
    """Its surface is set if they go to a drawing: one that has the focus, or was clicked and leaves it to the page."""
    frame = await ctx.tab.top()
    while (found := await frame.call("keyboardHolder")) and found["kind"] == "frame":
        frame = await ctx.tab.inside(frame.element(found["id"]))
    if not found:
        return None
    surface = await in_context(surface_from(frame, found["surface"])) if found["surface"] else None
    clicked = ctx.vision.clicked
    if clicked and clicked.frame is frame and found["kind"] in ("page", "unseen field"):
        try:
            surface = await as_surface(clicked)
        except Gone:
            ctx.vision.clicked = None
    return KeyFocus(frame.element(found["id"]), found["kind"], surface)
