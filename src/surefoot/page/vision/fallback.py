"""When a target is sought in pixels. Elements come first: a picture of a name never stands in for a late control.

Every step passes through here, so the work with pictures is imported only once there is some.
"""

import functools
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from surefoot.page.core.clock import LAST_MOMENT
from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.step_context import StepContext, StepListener
from surefoot.page.locate.search import Search, search, with_target
from surefoot.page.vision.surfaces import Surface, surfaces
from surefoot.page.wait.retry import NotYet
from surefoot.vocabulary.targets import Target, Verb

if TYPE_CHECKING:
    from surefoot.page.vision.pixel_targets import PixelTarget

_T = TypeVar("_T")


class PixelTargetListener(StepListener):
    async def on_pixel_target(self, ctx: StepContext, aim: "PixelTarget") -> None:
        """With a drawn place, before it is used."""


async def reach(
    ctx: StepContext,
    target: Target,
    verb: Verb,
    use_element: Callable[[ElementHandle], Awaitable[_T]],
    use_pixels: Callable[["PixelTarget"], Awaitable[_T]],
    *,
    wants_effect: bool = False,
) -> _T:
    """As `with_target`, for a target that may turn out to be drawn, described or a point."""

    async def elsewhere(found: Search) -> Callable[[], Awaitable[_T]] | None:
        aim = await aim_at(ctx, found)
        if aim is None:
            return None
        for listener in ctx.listeners(PixelTargetListener):
            await listener.on_pixel_target(ctx, aim)
        if aim.surface:
            ctx.vision.state_of(aim.surface.element).is_worked_in = True
        return functools.partial(use_once if target.looks_like else use_pixels, aim)

    async def use_once(aim: "PixelTarget") -> _T:
        """Each further try would cost a model's call."""
        try:
            return await use_pixels(aim)
        except NotYet as refusal:
            raise await refusal.final() from None

    return await with_target(ctx, target, verb, use_element, wants_effect=wants_effect, elsewhere=elsewhere)


async def aim_at(ctx: StepContext, found: Search, *, may_wait: bool = True) -> "PixelTarget | None":
    """None leaves the target to the elements."""
    target = found.target
    if target.is_in_pixels:
        from surefoot.page.vision.pixel_search import aim_in_pixels

        return await aim_in_pixels(ctx, target, found.verb)
    if not may_be_drawn(target) or any(not (each.unseen or _is_mere_words(found, each.inert)) for each in found.best()):
        return None
    if places := await _places_now_due(ctx, found, may_wait=may_wait):
        from surefoot.page.vision.pixel_search import aim_instead_of_element

        if aim := await aim_instead_of_element(ctx, found, places):
            await _require_no_new_element(ctx, found)
        return aim
    return None


async def _require_no_new_element(ctx: StepContext, found: Search) -> None:
    """An element may have appeared since the search, while the page settled and OCR ran."""
    known = {(bool(each.unseen), each.inert) for each in found.best()}
    latest = await search(ctx, found.target, found.verb)
    if any((bool(each.unseen), each.inert) not in known for each in latest.best()):
        raise NotYet("timeout", f"an element that matches {found.target} came only as the step's time ran out")


def may_be_drawn(target: Target) -> bool:
    has_words = target.name or target.contains or target.near
    return bool(has_words) and not (target.css or target.columns) and target.role in (None, "button", "textbox")


def _is_mere_words(found: Search, inertness: str) -> bool:
    return found.verb == "click" and inertness == "prose"


async def _places_now_due(ctx: StepContext, found: Search, *, may_wait: bool) -> list[Surface]:
    """A surface that `within` names is read at once, and one that is the application once no element can be coming.

    Any other is read only when the step's time is up.
    """
    places = [each for each in await surfaces(ctx, within=found.target.within) if not each.is_captcha]
    if not places:
        return []
    if named := [each for each in places if each.is_named]:
        return named
    places = [each for each in places if each.is_inside] or places
    main = [each for each in places if each.is_main]
    elements = [each for each in found.best() if not await each.element.call("isCanvasFallback")]
    if main and not any(each.unseen for each in elements):
        frames = {frame for frame, _ in found.asked}
        if not (may_wait and any([await frame.call("isMoreToCome", ctx.clock.timeout * 1000) for frame in frames])):
            return main
    if may_wait and ctx.clock.left > LAST_MOMENT:
        return []
    return main if elements else places
