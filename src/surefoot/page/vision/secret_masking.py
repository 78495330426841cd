"""Blanks out secrets that are drawn, which no style of an element can reach."""

from surefoot.page.core.step_context import StepContext
from surefoot.page.vision.screen import ScreenPlacement, placement_of
from surefoot.page.vision.surface_images import image_from, laid_on
from surefoot.page.vision.surfaces import Surface, surfaces
from surefoot.pixels import images
from surefoot.pixels.drawing import has_ocr
from surefoot.pixels.screen import Screen
from surefoot.vocabulary.geometry import Box


async def without_drawn_secrets(ctx: StepContext, png: bytes, *, whole_page: bool = False) -> bytes:
    """For a screenshot that was just taken. Without OCR it is left as it is."""
    found = [each for each in await surfaces(ctx) if not each.is_captcha] if has_ocr() else []
    if not found:
        return png
    image, metrics = images.decode(png), await ctx.tab.send("Page.getLayoutMetrics")
    width, _ = await (await ctx.tab.top()).call("screenSize")
    view = metrics["cssLayoutViewport"]
    screen = Screen(image, round(image.width / (metrics["cssContentSize"]["width"] if whole_page else width), 2))
    boxes = []
    for surface in found:
        placement = await placement_of(surface.element)
        if whole_page:
            box = placement.box.moved(view["pageX"], view["pageY"])
            placement = ScreenPlacement(box, box.overlap(screen.bounds), placement.mapping)
        boxes += await secrets_on(ctx, surface, screen, placement)
    return images.encode(images.blanked(image, (box.scaled(screen.scale) for box in boxes))) if boxes else png


async def secrets_on(ctx: StepContext, surface: Surface, screen: Screen, placement: ScreenPlacement) -> list[Box]:
    """Where on the screen the surface shows a secret."""
    if not placement.shown.area:
        return []
    surface_image = await image_from(ctx, surface, laid_on(None, screen, placement))
    return [label.box.grown(label.box.height, 3).moved(*placement.box[:2]) for label in surface_image.secret]
