"""From a target to a place in pixels: a point, a described thing, or drawn words."""

from surefoot.page.core.clock import LAST_MOMENT
from surefoot.page.core.step_context import StepContext
from surefoot.page.locate.search import Search
from surefoot.page.vision.model_queries import described
from surefoot.page.vision.named_screenshots import require_fresh, shot_named_in
from surefoot.page.vision.pixel_targets import PixelTarget, PointTarget, TextTarget
from surefoot.page.vision.surface_images import image_of
from surefoot.page.vision.surfaces import Surface, for_a_person, surfaces
from surefoot.page.vision.text_search import TextMatches, find
from surefoot.page.wait.retry import NotYet
from surefoot.pixels.drawing import NEEDS_OCR, has_ocr
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target, Verb


async def aim_in_pixels(ctx: StepContext, target: Target, verb: Verb) -> PixelTarget:
    if target.screenshot:
        shot, point = shot_named_in(ctx, target)
        return PointTarget(target, verb, shot, point, await require_fresh(ctx, shot, point))
    if target.looks_like:
        return await described(ctx, target, verb)
    return await _aim_by_words(await drawn_matches(ctx, target, verb), None)


async def aim_instead_of_element(ctx: StepContext, found: Search, places: list[Surface]) -> PixelTarget | None:
    """None leaves the refusal to the elements."""
    if not has_ocr():
        if found.matches or ctx.clock.left > LAST_MOMENT:
            return None
        hint = f"; it may be drawn in {places[0].what}, but {NEEDS_OCR}"
        raise NotYet("not_found", f"nothing matches {found.target}", lambda: _absence(found, hint))
    finding = await find([await image_of(ctx, each) for each in places], found.target, found.verb)
    if not finding.hits and (found.matches or not any(each.is_main or each.is_named for each in places)):
        return None
    return await _aim_by_words(finding, found)


async def drawn_matches(ctx: StepContext, target: Target, verb: Verb) -> TextMatches:
    """For a target that says that it is drawn."""
    places = await drawn_places(ctx, target)
    return await find([await image_of(ctx, each) for each in places], target, verb)


async def drawn_places(ctx: StepContext, target: Target) -> list[Surface]:
    """A picture is read only if `within` holds it, or if nothing else is drawn."""
    places = await surfaces(ctx, with_pictures=True, within=target.within)
    places = (
        [each for each in places if each.is_named]
        or [each for each in places if each.is_inside]
        or await surfaces(ctx)
        or places
    )
    if places and all(each.is_captcha for each in places):
        raise for_a_person(places[0].what)
    return [each for each in places if not each.is_captcha]


async def _aim_by_words(finding: TextMatches, among_elements: Search | None) -> TextTarget:
    async def explain() -> Refusal:
        candidates = await finding.near_misses()
        hint = f"; the nearest that are drawn are {', '.join(candidates)}" if candidates else ""
        if finding.verb == "fill":
            hint += "; a field that is drawn with no box around it takes a click and a type step"
        if among_elements:
            return await _absence(among_elements, hint, candidates)
        return Refusal("not_found", f"nothing that is drawn matches {finding.target}{hint}", candidates)

    if not finding.hits:
        raise NotYet("not_found", f"nothing matches {finding.target}", explain)
    return TextTarget(finding.target, finding.verb, finding.one())


async def _absence(found: Search, hint: str, candidates: tuple[str, ...] = ()) -> Refusal:
    refusal = Refusal("not_found", f"nothing matches {found.target}")
    try:
        found.one()
    except NotYet as absent:
        refusal = await absent.final()
    return Refusal("not_found", refusal.message + hint, (*refusal.candidates, *candidates))
