"""A place on the screen that input is about to go to, and the checks that it is still what was meant."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.shot import Shot
from surefoot.page.core.step_context import StepContext
from surefoot.page.input.pointer import Spot, on_screen
from surefoot.page.vision.named_screenshots import PointHit, require_fresh, require_unmoved
from surefoot.page.vision.screen import placement_of, scroll_to, snap
from surefoot.page.vision.surface_images import covers_lifted, image_from, laid_on, read_pixels
from surefoot.page.vision.surfaces import Surface
from surefoot.page.vision.text_search import TextMatch, find
from surefoot.page.wait.retry import NotYet
from surefoot.pixels.screen import Screen
from surefoot.vocabulary.geometry import Box, Point
from surefoot.vocabulary.targets import Target, Verb

_ACROSS = (0.5, 0.3, 0.7, 0.1, 0.9)


@dataclass(frozen=True)
class PointerPosition:
    receiver: ElementHandle
    """The element that takes the pointer there."""
    spot: Spot


@dataclass
class PixelTarget(ABC):
    target: Target
    verb: Verb

    @property
    @abstractmethod
    def what(self) -> str: ...

    @property
    @abstractmethod
    def surface(self) -> Surface | None: ...

    @abstractmethod
    async def approach(self, ctx: StepContext, *, must_work: bool = True) -> PointerPosition:
        """Just before the pointer moves there. Raises `Refusal` unless it can be reached."""

    @abstractmethod
    async def confirm(self, ctx: StepContext) -> Screen:
        """Just before the press, with the pointer there; gives the screen as it is then."""


@dataclass
class TextTarget(PixelTarget):
    hit: TextMatch

    @property
    def what(self) -> str:
        return self.hit.what

    @property
    def surface(self) -> Surface:
        return self.hit.surface_image.surface

    async def approach(self, ctx: StepContext, *, must_work: bool = True) -> PointerPosition:
        box, element = self.hit.box, self.surface.element
        placement = await scroll_to(element, box)
        refusals = []
        # At a field's far end, the caret comes to stand after its text.
        for share in (0.8, *_ACROSS) if self.verb == "fill" else _ACROSS:
            point = placement.box.left + box.left + box.width * share, placement.box.top + box.centre[1]
            local = placement.mapping.inward(point)
            answer = await element.call("receiverAt", *local)
            if "id" not in answer:
                refusals.append(NotYet(answer["reason"], f"{self.what} {answer['why']}"))
                continue
            if must_work and answer["off"]:
                raise NotYet("disabled", f"{self.what} is {answer['off']}")
            receiver = element.part(answer["id"], self.what)
            try:
                return PointerPosition(receiver, await on_screen(receiver, [local]))
            except NotYet as refusal:
                refusals.append(refusal)
        raise refusals[0]

    async def confirm(self, ctx: StepContext) -> Screen:
        """A canvas has no events to guard, so the last check is a screenshot taken after all slow work."""
        moved = NotYet("covered", f"{self.what} does not hold still")
        picture, screen = await self._picture(ctx)
        if self.hit.surface_image.picture.change_to(picture):
            surface_image = await image_from(ctx, self.surface, picture)
            again = (await find([surface_image], self.target, self.verb)).one()
            if not again.box.grown(2).encloses(self.hit.box.grown(-2)):
                raise moved
            self.hit, (later, screen) = again, await self._picture(ctx)
            row = Box(0, again.box.top, picture.bounds.right, again.box.bottom).grown(0, 6).overlap(picture.bounds)
            # Words may stand still on a background that does not.
            if picture.change_to(later, row) and await _words(ctx, picture, row) != await _words(ctx, later, row):
                raise moved
        return screen

    async def _picture(self, ctx: StepContext) -> tuple[Screen, Screen]:
        """Of the surface, and of the screen as a person sees it."""
        placement, known = await placement_of(self.surface.element), self.hit.surface_image.picture
        async with covers_lifted(self.surface) as were_lifted:
            screen = await snap(ctx)
        is_resized = abs(placement.box.width - known.bounds.width) > 2 or abs(screen.scale - known.scale) > 0.02
        if is_resized and self.hit.surface_image.is_whole:
            raise NotYet("covered", f"{self.surface.what} does not hold still")
        return laid_on(known, screen, placement), await snap(ctx) if were_lifted else screen


async def _words(ctx: StepContext, picture: Screen, area: Box) -> list[tuple[str, int]]:
    drawing = await read_pixels(ctx, picture.crop(area), picture.scale)
    return [(label.text, round(label.box.left / 8)) for label in drawing.labels if label.is_sure]


@dataclass
class PointTarget(PixelTarget):
    shot: Shot
    point: Point
    """On the screen, in CSS pixels."""
    hit_at_point: PointHit

    @property
    def what(self) -> str:
        return f"the point {self.target}" if self.target.screenshot else str(self.target)

    @property
    def surface(self) -> Surface | None:
        return self.hit_at_point.surface

    async def approach(self, ctx: StepContext, *, must_work: bool = True) -> PointerPosition:
        self.hit_at_point = await require_fresh(ctx, self.shot, self.point, self.hit_at_point)
        if must_work and self.hit_at_point.off:
            raise NotYet("disabled", f"{self.hit_at_point.meant.what} at {self.what} is {self.hit_at_point.off}")
        receiver = self.hit_at_point.hit
        return PointerPosition(receiver.part(receiver.handle, self.what), Spot(self.hit_at_point.local, self.point))

    async def confirm(self, ctx: StepContext) -> Screen:
        """Hovering may highlight the place, so its pixels were compared before that."""
        await require_unmoved(ctx, self.shot, self.point, self.hit_at_point)
        return await snap(ctx)
