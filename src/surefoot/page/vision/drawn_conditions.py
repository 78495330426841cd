"""Whether text is drawn, now or at any moment since an action."""

import contextlib
from collections.abc import Collection
from dataclasses import dataclass, field

from surefoot.page.core.frame_context import FrameContext, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.locate.search import Search
from surefoot.page.vision.drawn_text import text_of
from surefoot.page.vision.fallback import may_be_drawn
from surefoot.page.vision.pixel_search import drawn_matches
from surefoot.page.vision.screen import placement_of, snap
from surefoot.page.vision.surface_images import SurfaceImage, image_from, image_of, laid_on, quick_look, read_pixels
from surefoot.page.vision.surfaces import Surface, in_context, surfaces
from surefoot.page.vision.text_search import find
from surefoot.page.wait.retry import NotYet
from surefoot.pixels import uncertainty
from surefoot.pixels.drawing import NEEDS_OCR, Label, has_ocr
from surefoot.pixels.screen import Screen
from surefoot.text.field_values import same_value
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import quoted

_MOST_FRAMES = 12
_FRAME_MS = 120


@dataclass
class _Screenshots:
    """Pictures are cheap, and are read only if the text is not there at the end."""

    first: Screen
    last: Screen
    unread: list[Screen] = field(default_factory=list)
    read: list[SurfaceImage] = field(default_factory=list)


class DrawnTextWatch:
    """`follows_action`: the conditions are the evidence of an action, which a chart's old legend cannot be."""

    def __init__(self, ctx: StepContext, *, follows_action: bool) -> None:
        self._ctx, self._follows_action = ctx, follows_action
        self._places: list[Surface] = []
        self._old: Collection[FrameContext] = ()
        self._sheets: dict[Surface, SurfaceImage] = {}
        self._screenshots: dict[Surface, _Screenshots] = {}
        self._bystanders: dict[Surface, Screen | None] = {}
        """How the other surfaces looked before the action, if that is known."""

    async def now_among(self, places: list[Surface], old: Collection[FrameContext]) -> None:
        """What is drawn in an `old` document was there before the step, and confirms nothing."""
        found = [await in_context(each) for each in places]
        self._places, self._old, self._sheets = [each for each in found if not each.is_captcha], old, {}

    async def begin_screenshots(self) -> bool:
        """Whether there is anything to watch."""
        for surface in self._places if has_ocr() else ():
            if _is_used(self._ctx, surface):
                picture = await self._picture_of(surface)
                self._screenshots[surface] = _Screenshots(picture, picture)
            elif self._follows_action:
                self._bystanders[surface] = await quick_look(self._ctx, surface)
        return bool(self._screenshots)

    async def take_screenshots(self) -> None:
        with contextlib.suppress(Gone, Refusal):
            while True:
                for surface, series in self._screenshots.items():
                    await surface.element.frame.call("nextChange", _FRAME_MS)
                    picture = await self._picture_of(surface)
                    if series.last.change_to(picture):
                        series.last = picture
                        series.unread = [
                            *series.unread[:: 1 + (len(series.unread) >= _MOST_FRAMES)],
                            picture,
                        ]

    async def _picture_of(self, surface: Surface) -> Screen:
        return laid_on(None, await snap(self._ctx), await placement_of(surface.element))

    async def why_unseen(self, text: str, *, with_unused: bool) -> str | None:
        """None if it is surely drawn, or was for a while; otherwise what to add to the refusal."""
        if not has_ocr():
            return f" (it may be drawn in {self._places[0].what}, but {NEEDS_OCR})" if self._places else ""
        places = [each for each in self._places if with_unused or _is_used(self._ctx, each)]
        remark = ""
        for surface_image in [await self._image_of(each) for each in places]:
            if await _says(surface_image, uncertainty.sure_passages(surface_image.drawing.labels), text):
                if not await self._was_there(surface_image, text):
                    return None
                remark = f", except as it was drawn in {surface_image.surface.what} before the step"
            elif await _says(surface_image, uncertainty.possible_passages(surface_image.drawing.labels, text), text):
                remark = (
                    f" (something like it is drawn in {surface_image.surface.what}, but cannot be read for certain)"
                )
        for surface, series in self._screenshots.items():
            with contextlib.suppress(Gone):
                if await self._came_and_went(surface, series, text):
                    return None
        return remark

    async def _was_there(self, surface_image: SurfaceImage, text: str) -> bool:
        """Whether the text is old, in a way that a look before the action would not have shown."""
        frame = surface_image.surface.element.frame
        for surface, picture in self._bystanders.items():
            if surface.element.frame is frame and (picture is None or await self._count(surface, picture, text)):
                return True
        series = next(
            (series for each, series in self._screenshots.items() if each.element == surface_image.surface.element),
            None,
        )
        if series and self._follows_action and self._ctx.inputs_sent:
            # Words that a dialog dimmed are not new once it has closed.
            first = await image_from(self._ctx, surface_image.surface, series.first)
            if not await _says(first, uncertainty.sure_passages(first.drawing.labels), text):
                before = await self._count(surface_image.surface, series.first, text)
                return 0 < await self._count(surface_image.surface, surface_image.picture, text) <= before
        return frame in self._old

    async def _count(self, surface: Surface, picture: Screen, text: str) -> int:
        """How many of the labels may say it."""
        drawing = await read_pixels(self._ctx, picture.image, picture.scale)
        readings = [uncertainty.corrected(label.glyphs, text) for label in drawing.labels]
        return sum(await surface.element.frame.call("whichSay", readings, text))

    async def _came_and_went(self, surface: Surface, series: _Screenshots, text: str) -> bool:
        if not series.unread and not series.read:
            return False
        first = await image_from(self._ctx, surface, series.first)
        if await _says(first, uncertainty.possible_passages(first.drawing.labels, text), text):
            return False
        frames, series.unread = series.unread, []
        series.read = [
            *series.read[-_MOST_FRAMES:],
            *[await image_from(self._ctx, surface, each) for each in frames],
        ]
        return any(
            [
                await _says(surface_image, uncertainty.sure_passages(_clear_of_edges(surface_image)), text)
                for surface_image in series.read
            ]
        )

    async def why_not_absent(self, text: str) -> str | None:
        """Absence needs more than a miss: nothing that was read may be a misreading of it."""
        for surface in self._places:
            surface_image = await self._image_of(surface) if has_ocr() else None
            if surface_image and await _says(
                surface_image, uncertainty.sure_passages(surface_image.drawing.labels), text
            ):
                return f"{quoted(text)} is still drawn in {surface.what}"
            if surface_image and await _says(
                surface_image, uncertainty.possible_passages(surface_image.drawing.labels, text), text
            ):
                return f"something that may be {quoted(text)} is still drawn in {surface.what}"
            if why := _why_it_may_hide(self._ctx, surface, surface_image, quoted(text)):
                return why
        return None

    async def _image_of(self, surface: Surface) -> SurfaceImage:
        if surface not in self._sheets:
            self._sheets[surface] = await image_of(self._ctx, surface)
        return self._sheets[surface]


def _is_used(ctx: StepContext, surface: Surface) -> bool:
    """Whether steps use it, unlike a chart on a page of ordinary elements."""
    return surface.is_alone or ctx.vision.has_worked_in(surface.element)


def _why_it_may_hide(ctx: StepContext, surface: Surface, surface_image: SurfaceImage | None, sought: str) -> str | None:
    """Unreadable text in an unused surface is only noted, so that it fails no flow that uses elements."""
    if surface_image is None:
        why = NEEDS_OCR
    elif not surface_image.is_whole:
        why = "it is too large to be read whole"
    elif sum(len(each.text) for each in surface_image.drawing.labels if uncertainty.is_illegible(each)) >= max(
        len(sought) - 2, 4
    ):
        why = "it has text that cannot be read"
    else:
        return None
    if _is_used(ctx, surface):
        return f"{sought} may be drawn in {surface.what}: {why}"
    ctx.activity.note(f"not all that is drawn in {surface.what} was checked: {why}")
    return None


async def _says(surface_image: SurfaceImage, passages: list[str], text: str) -> bool:
    return any(await surface_image.surface.element.frame.call("whichSay", passages, text))


def _clear_of_edges(surface_image: SurfaceImage) -> list[Label]:
    """A toast that slides in shows "paid" before it shows "Not paid"."""
    inner = surface_image.picture.bounds.grown(-12, 0)
    return [label for label in surface_image.drawing.labels if inner.encloses(label.box)]


async def judge_target(ctx: StepContext, condition: Condition, found: Search) -> tuple[str | None] | None:
    """Why a condition on a drawn target does not hold, in a tuple; None leaves the judgement to the elements."""
    target = found.target
    if target.drawn:
        finding = await drawn_matches(ctx, target, found.verb)
        places = [surface_image.surface for surface_image in finding.sheets]
    elif may_be_drawn(target) and all(match.unseen for match in found.best()):
        places = await surfaces(ctx, within=target.within)
        places = [each for each in places if (each.is_named or _is_used(ctx, each)) and not each.is_captcha]
        finding = await find([await image_of(ctx, each) for each in places if has_ocr()], target, found.verb)
        if not finding.hits and condition.state != "hidden":
            return None
    else:
        return None
    if condition.state == "hidden":
        sheets = {surface_image.surface: surface_image for surface_image in finding.sheets}
        doubted = (_why_it_may_hide(ctx, each, sheets.get(each), str(target)) for each in places)
        return (f"{finding.hits[0].what} is still visible" if finding.hits else next(filter(None, doubted), None),)
    if condition.state not in (None, "visible"):
        return (f"{target} is drawn, so nothing tells whether it is {condition.state}",)
    if condition.value is None and any(hit.is_sure for hit in finding.hits):
        return (None,)
    try:
        hit = finding.one()
        text = text_of(hit)
    except NotYet as refusal:
        return (refusal.message,)
    is_same = same_value(condition.value or "", text)
    return (None if is_same else f"{hit.what} holds {quoted(text)}, not {quoted(condition.value)}",)
