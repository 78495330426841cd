"""The regions of a page that are opaque to the view. js/vision/opaque.js knows them in each frame."""

import contextlib
from dataclasses import dataclass, replace
from typing import Any

from surefoot.page.core.frame_context import ElementHandle, FrameContext, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target


@dataclass(frozen=True)
class Surface:
    element: ElementHandle
    is_main: bool
    """Whether it is the application itself, and not a chart or a backdrop on a page of elements."""
    is_alone: bool
    """Whether it is a canvas, and the page has no controls and hardly any text beside it."""
    is_captcha: bool
    is_named: bool = False
    """Whether the `within` that it was sought by is its own name."""
    is_inside: bool = False
    """Whether that `within` holds it."""

    @property
    def what(self) -> str:
        return self.element.what


def surface_from(frame: FrameContext, facts: dict[str, Any], *, is_inside: bool = False) -> Surface:
    return Surface(
        frame.element(facts["id"], facts["what"]),
        facts["is_main"],
        facts["is_alone"],
        facts["is_captcha"],
        facts.get("is_named", False),
        is_inside or facts.get("is_inside", False),
    )


async def surfaces(ctx: StepContext, *, with_pictures: bool = False, within: Target | None = None) -> list[Surface]:
    """Of every frame that can be seen."""
    found = []
    places = [(await ctx.tab.top(), False)]
    for frame, is_inside in places:
        await frame.adopt_declared_roots()
        answer = await frame.call("surfacesIn", with_pictures, within.written() if within else None)
        found += [await in_context(surface_from(frame, each, is_inside=is_inside)) for each in answer["surfaces"]]
        for iframe in answer["frames"]:
            with contextlib.suppress(Gone):
                if not iframe["unseen"]:
                    inner = await ctx.tab.inside(frame.element(iframe["id"]))
                    places.append((inner, is_inside or bool(within and iframe["inside"])))
    return found


async def in_context(surface: Surface) -> Surface:
    """A frame cannot tell that it is a CAPTCHA's, or only a widget on a page of elements."""
    frame = surface.element.frame.owner
    while frame:
        around = await frame.call("asHolder")
        surface = replace(
            surface,
            is_main=surface.is_main and around["is_main"],
            is_alone=surface.is_alone and around["is_alone"],
            is_captcha=surface.is_captcha or around["is_captcha"],
        )
        frame = frame.frame.owner
    return surface


async def as_surface(element: ElementHandle) -> Surface | None:
    facts = await element.call("asSurface")
    return await in_context(surface_from(element.frame, facts)) if facts else None


def for_a_person(what: str) -> Refusal:
    return Refusal("needs_person", f"{what} looks like a CAPTCHA, which only a person may solve; use a human step")
