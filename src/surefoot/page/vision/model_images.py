"""Pictures for a model: cropped, with secrets and CAPTCHAs blanked out, and with numbered marks."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.shot import Shot
from surefoot.page.core.step_context import StepContext
from surefoot.page.locate.regions import regions_named
from surefoot.page.vision import screenshots
from surefoot.page.vision.named_screenshots import take_shot
from surefoot.page.vision.screen import at_rest, mapping_of, placement_of, scroll_to, snap
from surefoot.page.vision.surface_images import image_from, image_of, laid_on
from surefoot.page.vision.surfaces import Surface, for_a_person, surfaces
from surefoot.page.vision.text_search import find
from surefoot.page.wait.retry import NotYet
from surefoot.pixels import captchas, images, layout
from surefoot.pixels.drawing import NEEDS_OCR, has_ocr
from surefoot.pixels.marks import marked
from surefoot.pixels.screen import Screen
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.geometry import Box
from surefoot.vocabulary.pictures import Picture
from surefoot.vocabulary.targets import Target, quoted

# Providers scale a larger picture down, and a model's coordinates would then be of a copy that nobody else has.
_LONGEST_SIDE, _MOST_PIXELS = 1280, 1_100_000
_MOST_MARKS = 80
_REST_SECONDS = 1.5


class _Mark(NamedTuple):
    what: str
    box: Box
    ref: str = ""


@dataclass(frozen=True)
class ModelImage:
    shot: Shot
    picture: Picture
    marks: tuple[Box, ...]
    """On the screen."""
    captchas: tuple[Box, ...]
    unchecked: bool
    """Whether drawn regions were blanked out whole, since there is no OCR to find the secrets in them."""

    def require_clear(self) -> None:
        if self.captchas:
            raise for_a_person("a part of the region")
        if self.unchecked:
            raise Refusal("invalid", f"the run has secrets, and a canvas could show them to the model; {NEEDS_OCR}")


async def area_of(ctx: StepContext, within: Target | None) -> Box | None:
    """Brings a region on screen. With no target it is the only surface, if there is just one; None is the viewport."""
    found = await surfaces(ctx, with_pictures=within is not None, within=within)
    elements = [each.element for each in found if each.is_named or (within is None and len(found) == 1)]
    if within and not elements:
        named = [top for tops in await regions_named(ctx, within) for top in tops]
        elements = named or await _drawn_region(ctx, within, found)
    if within and len(elements) > 1 and any(each.is_named for each in found):
        raise NotYet("ambiguous", f"{len(elements)} things match {within}")
    if not elements:
        return None
    for element in (*elements[1:][-1:], elements[0]):
        box = (await placement_of(element)).box
        await scroll_to(element, Box(0, 0, box.width, box.height))
    placements = [await placement_of(element) for element in elements]
    area = None
    for placement in placements:
        area = (area or placement.shown).joined(placement.shown) if placement.shown.area else area
    if area is None or min(area.width, area.height) < 8:
        raise NotYet("hidden", f"{within or elements[0].what} is hidden: scrolling does not bring it on screen")
    if not all(area.grown(10).encloses(placement.box) for placement in placements):
        ctx.activity.note("the region is larger than the screen, and the picture shows only a part of it")
    return area


async def _drawn_region(ctx: StepContext, within: Target, found: list[Surface]) -> list[ElementHandle]:
    """A chart whose title is drawn in it."""
    readable = [each for each in found if not each.is_captcha] if has_ocr() and (within.name or within.contains) else []
    sheets = [await image_of(ctx, each) for each in readable]
    titled = {hit.surface_image.surface.element for hit in (await find(sheets, within, "any")).hits if hit.is_sure}
    if len(titled) != 1:
        raise NotYet("ambiguous" if titled else "not_found", f"{within} matches {len(titled) or 'no'} visible regions")
    return list(titled)


async def show(
    ctx: StepContext, path: Path, area: Box | None, *, with_marks: bool, refs: Mapping[str, str] | None = None
) -> ModelImage:
    """The picture is also written to the path, whose name its coordinates go by.

    Given the view's `refs` and their labels, those are the elements that are marked.
    """
    secrets, found = ctx.vision.secrets.values, await surfaces(ctx, with_pictures=has_ocr())
    if found:
        await at_rest(ctx, area, _REST_SECONDS)
    shot = await take_shot(ctx, path.name)
    screen, area = shot.screen(), (area or shot.viewport).overlap(shot.viewport)
    if secrets:
        async with screenshots.blanked(ctx.tab, secrets):
            screen = await snap(ctx)
    challenges, marks = await _elements(ctx, with_marks, refs)
    screen, hidden, unchecked = _without(screen, challenges), [], False
    opaque = {each.element for each in await surfaces(ctx)}
    for surface in found:
        placement = await placement_of(surface.element)
        if not placement.shown.overlap(area).area or not (secrets or surface.element in opaque):
            continue
        if surface.is_captcha:
            challenges.append(placement.shown)
        elif has_ocr():
            surface_image, corner = await image_from(ctx, surface, laid_on(None, screen, placement)), placement.box[:2]
            drawing = surface_image.drawing
            zones = [zone.moved(*corner).overlap(placement.shown) for zone in captchas.zones(drawing)]
            challenges += zones
            hidden += [label.box.grown(label.box.height, 3).moved(*corner) for label in surface_image.secret]
            drawn = [
                *(
                    (f"drawn {quoted(surface_image.shown(label))}", label.box)
                    for label in drawing.labels
                    if label.text.strip()
                ),
                *(("a drawn shape", shape) for shape in drawing.shapes),
                *(("an empty drawn box", box) for box in layout.empty_fields(drawing)),
            ]
            marks += [
                _Mark(what, box.moved(*corner)) for what, box in drawn if with_marks and surface.element in opaque
            ]
        elif secrets:
            hidden, unchecked = [*hidden, placement.shown], True
    blanks = [*challenges, *hidden]
    marks = [each for each in marks if area.has(each.box.centre) and not any(b.has(each.box.centre) for b in blanks)]
    picture = _picture(_without(screen, blanks), area, marks[:_MOST_MARKS])
    shot.area, shot.size = area, (picture.width, picture.height)
    screenshots.write_private(path, picture.png)
    in_sight = tuple(box for box in challenges if box.overlap(area).area)
    return ModelImage(shot, picture, tuple(mark.box for mark in marks[:_MOST_MARKS]), in_sight, unchecked)


async def _elements(
    ctx: StepContext, with_marks: bool, refs: Mapping[str, str] | None
) -> tuple[list[Box], list[_Mark]]:
    """The CAPTCHAs, and the controls, of every frame."""
    challenges, controls = [], []
    frames = [await ctx.tab.top()]
    for frame in frames:
        mapping, answer = await mapping_of(frame), await frame.call("captchasIn")
        challenges += [mapping.outward(Box(*box)).overlap(mapping.shown) for box in answer["boxes"]]
        for each in await frame.call("controlsOnScreen", None if refs is None else list(refs)) if with_marks else ():
            if mapping.shown.has((box := mapping.outward(Box(*each["box"]))).centre):
                what = refs[each["ref"]] if refs else each["what"]
                controls.append(_Mark(ctx.vision.secrets.mask(what), box, each["ref"]))
        frames += await ctx.tab.shown_frames(frame, answer["frames"])
    return challenges, controls


def _without(screen: Screen, boxes: list[Box]) -> Screen:
    return Screen(images.blanked(screen.image, (box.scaled(screen.scale) for box in boxes)), screen.scale)


def _picture(screen: Screen, area: Box, marks: list[_Mark]) -> Picture:
    """In CSS pixels unless that is too large, so that the same page gives the same coordinates on any device."""
    factor = min(1, _LONGEST_SIDE / max(area.width, area.height), (_MOST_PIXELS / area.area) ** 0.5)
    image = images.resized(screen.crop(area), factor / screen.scale)
    boxes = [mark.box.moved(-area.left, -area.top).scaled(factor) for mark in marks]
    numbers = itertools.count(1)
    labels = tuple(mark.ref or str(next(numbers)) for mark in marks)
    legend = (
        f"{mark.what} at {box.centre[0]:.0f}, {box.centre[1]:.0f}" for mark, box in zip(marks, boxes, strict=True)
    )
    return Picture(images.encode(marked(image, boxes, labels)), *image.size, tuple(legend), labels)
