"""A surface's whole picture, and what OCR reads in it."""

import asyncio
import base64
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace

from PIL import Image, ImageDraw

from surefoot.page.core.frame_context import Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.vision.screen import ScreenPlacement, at_rest, placement_of, scroll_to, snap, with_frames_around
from surefoot.page.vision.surfaces import Surface, for_a_person
from surefoot.pixels import captchas, images, uncertainty
from surefoot.pixels.drawing import NEEDS_OCR, Drawing, Label, has_ocr
from surefoot.pixels.screen import Screen
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.geometry import Box
from surefoot.vocabulary.secrets import MASK

_SLIVER = 10
"""Pixels of a surface that may be off the screen, as when a page's margin pushes it out, with no scrolling for them."""
_MOST_STOPS, _LARGEST_SIDE = 16, 6000
_REST_SECONDS = 1


@dataclass(frozen=True)
class SurfaceImage:
    """Its boxes are in CSS pixels from the surface's corner."""

    surface: Surface
    picture: Screen
    drawing: Drawing
    is_whole: bool = True
    secret: frozenset[Label] = frozenset()
    """The labels that show a secret, or may be a CAPTCHA's."""

    def shown(self, label: Label) -> str:
        """For a message or a model. A misread secret would slip through the masking of exact text."""
        return MASK if label in self.secret else label.text.strip()


async def read_pixels(ctx: StepContext, image: Image.Image, scale: float) -> Drawing:
    """In a thread, and off the page's clock."""

    def read() -> Drawing:
        try:
            from surefoot.pixels.reading import read

            return captchas.without_challenges(read(image, scale))
        except ImportError as error:
            raise Refusal("invalid", f"{NEEDS_OCR} ({error})") from None

    require_ocr()
    with ctx.clock.paused():
        return await asyncio.to_thread(read)


def require_ocr() -> None:
    if not has_ocr():
        raise Refusal("invalid", NEEDS_OCR)


async def image_from(ctx: StepContext, surface: Surface, picture: Screen, *, is_whole: bool = True) -> SurfaceImage:
    if surface.is_captcha:
        raise for_a_person(surface.what)
    drawing = await read_pixels(ctx, picture.image, picture.scale)
    secret = uncertainty.labels_with_secret(drawing.labels, ctx.vision.secrets.values)
    secret.update(label for label in drawing.labels if label.is_withheld)
    for text, place in ctx.vision.state_of(surface.element).secret_places:
        # The field may show only a part of it, and may since have given way to something else.
        secret.update(label for label in drawing.inside(place) if uncertainty.is_part_of(label, text))
    return SurfaceImage(surface, picture, drawing, is_whole, frozenset(secret))


async def image_of(
    ctx: StepContext, surface: Surface, *, may_scroll: bool = True, unveiled: bool = True
) -> SurfaceImage:
    """Once it has stopped moving, and with the page's scrolling left as it was."""
    if surface.is_captcha:
        raise for_a_person(surface.what)
    require_ocr()
    placement = await placement_of(surface.element)
    is_on_screen = placement.shown.grown(_SLIVER).encloses(placement.box)
    if not is_on_screen and may_scroll:
        picture, is_whole = await _from_bitmap(surface, placement) or await _stitched(ctx, surface, placement)
        return await image_from(ctx, surface, picture, is_whole=is_whole)
    known = ctx.vision.state_of(surface.element)
    async with covers_lifted(surface) if unveiled else contextlib.nullcontext():
        screen = await snap(ctx)
        if images.digest(screen.crop(placement.shown)) != known.still:
            screen = await at_rest(ctx, placement.shown, _REST_SECONDS, screen)
            known.still = images.digest(screen.crop(placement.shown))
    return await image_from(ctx, surface, laid_on(None, screen, placement), is_whole=is_on_screen)


def laid_on(picture: Screen | None, screen: Screen, placement: ScreenPlacement) -> Screen:
    """The surface's picture, with the part that is on the screen brought up to date."""
    box, shown = placement.box, placement.shown
    part = screen.crop(shown) if shown.area else None
    size = (max(1, round(min(side, _LARGEST_SIDE) * screen.scale)) for side in (box.width, box.height))
    background = part.getpixel((part.width - 1, part.height - 1)) if part else "white"
    image = picture.image.copy() if picture else Image.new("RGB", (next(size), next(size)), background)
    if part:
        image.paste(part, shown.moved(-box.left, -box.top).scaled(screen.scale).whole[:2])
    return replace(screen, image=image)


@contextlib.asynccontextmanager
async def covers_lifted(surface: Surface) -> AsyncIterator[bool]:
    """Gives whether there were any."""
    lifted = []
    try:
        for element in with_frames_around(surface.element):
            if await element.call("hideCovers"):
                lifted.append(element.frame)
                await element.frame.call("nextPaint")
        yield bool(lifted)
    finally:
        for frame in lifted:
            with contextlib.suppress(Gone):
                await frame.call("hideCovers", None)


async def quick_look(ctx: StepContext, surface: Surface) -> Screen | None:
    """Its whole picture, if that can be had with no scrolling."""
    placement = await placement_of(surface.element)
    if placement.shown.grown(_SLIVER).encloses(placement.box):
        return laid_on(None, await snap(ctx), placement)
    return bitmap[0] if (bitmap := await _from_bitmap(surface, placement)) else None


async def _from_bitmap(surface: Surface, placement: ScreenPlacement) -> tuple[Screen, bool] | None:
    if (encoded := await surface.element.call("bitmapOf")) is None:
        return None
    image = images.decode(base64.b64decode(encoded))
    return Screen(image, round(image.width / placement.box.width, 2)), True


async def _stitched(ctx: StepContext, surface: Surface, placement: ScreenPlacement) -> tuple[Screen, bool]:
    """Scrolls over all of it, and back."""
    box, picture = placement.box, None
    unread = Image.new("1", (round(min(box.width, _LARGEST_SIDE)), round(min(box.height, _LARGEST_SIDE))), 1)
    scrolls = [(element, await element.call("scrollsAround")) for element in with_frames_around(surface.element)]
    try:
        part: Box | None = images.bounds(unread)
        for _ in range(_MOST_STOPS):
            assert part
            placement = await scroll_to(surface.element, part)
            async with covers_lifted(surface):
                picture = laid_on(picture, await snap(ctx), placement)
            # What scrolling does not bring on screen is clipped away, and no person sees it either.
            done = [placement.shown.moved(-placement.box.left, -placement.box.top).grown(1)]
            done += [part.grown(200)] * (part.width <= _SLIVER and not done[0].overlap(part).area)
            for each in done:
                if each.area:
                    ImageDraw.Draw(unread).rectangle(each.whole, 0)
            if (part := _first_unread(unread)) is None:
                break
    finally:
        for element, before in scrolls:
            with contextlib.suppress(Gone):
                await element.call("scrollBack", before)
    assert picture
    return picture, part is None and max(box.width, box.height) <= _LARGEST_SIDE


def _first_unread(unread: Image.Image) -> Box | None:
    rest = unread.getbbox()
    if rest is None:
        return None
    top_row = unread.crop((0, rest[1], unread.width, rest[1] + 1)).getbbox()
    assert top_row
    return Box(0, 0, _SLIVER, _SLIVER).moved(top_row[0], rest[1]).overlap(images.bounds(unread))
