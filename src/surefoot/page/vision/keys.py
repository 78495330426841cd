"""Whether keys go to a drawing."""

from dataclasses import dataclass

from surefoot.page.vision.surfaces import Surface, as_surface, in_context, surface_from
from surefoot.page.window import Window
from surefoot.page.world import Gone, Thing


@dataclass(frozen=True)
class Keys:
    """Where keys go."""

    holder: Thing
    kind: str
    surface: Surface | None

    @property
    def is_field(self) -> bool:
        return self.kind.endswith("field")


async def keys_go_to(window: Window) -> Keys | None:
    """Its surface is set if they go to a drawing: one that has the focus, or was clicked and leaves it to the page."""
    world = await window.tab.top()
    while (found := await world.call("keyboardHolder")) and found["kind"] == "frame":
        world = await window.tab.inside(world.thing(found["id"]))
    if not found:
        return None
    surface = await in_context(surface_from(world, found["surface"])) if found["surface"] else None
    clicked = window.eyes.clicked
    if clicked and clicked.world is world and found["kind"] in ("page", "unseen field"):
        try:
            surface = await as_surface(clicked)
        except Gone:
            window.eyes.clicked = None
    return Keys(world.thing(found["id"]), found["kind"], surface)
