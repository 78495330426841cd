"""What the view says of a surface's content."""

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.step_context import StepContext
from surefoot.page.vision.screen import placement_of
from surefoot.page.vision.surface_images import SurfaceImage, image_of
from surefoot.page.vision.surfaces import as_surface
from surefoot.pixels import layout
from surefoot.pixels.drawing import NEEDS_OCR, Label, has_ocr, rows_of


async def lines_drawn_in(ctx: StepContext, element: ElementHandle, *, is_asked_for: bool) -> list[str]:
    """Only of the application itself, and of what was asked for or worked with: a chart beside a form costs no OCR."""
    surface = await as_surface(element)
    if (
        surface is None
        or surface.is_captcha
        or not (is_asked_for or surface.is_main or ctx.vision.has_worked_in(element))
    ):
        return []
    if not has_ocr():
        return [f"({NEEDS_OCR})"]
    if not is_asked_for and not (await placement_of(element)).shown.area:
        return []
    surface_image, known = await image_of(ctx, surface, may_scroll=is_asked_for), ctx.vision.state_of(element)
    if known.viewed is None or known.viewed.change_to(surface_image.picture):
        known.viewed, known.pictures = surface_image.picture, known.pictures + 1
    part = "" if surface_image.is_whole else ", the part on the screen"
    rows = [" | ".join(_shown(surface_image, label) for label in row) for row in rows_of(surface_image.drawing.labels)]
    return [f"(picture {known.pictures}{part})", *(f"drawn: {row}" for row in rows)]


def _shown(surface_image: SurfaceImage, label: Label) -> str:
    text = surface_image.shown(label) + ("" if label.without_icon.is_sure else " (unsure)")
    return f"[{text}]" if layout.is_button(surface_image.drawing, label) else text
