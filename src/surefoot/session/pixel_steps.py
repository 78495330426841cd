"""What each verb does when its target turns out to be pixels."""

from pathlib import Path

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.step_context import StepContext
from surefoot.page.input import keyboard
from surefoot.page.input.pointer import Button
from surefoot.page.vision import drawn_text, model_queries, pixel_pointer, pixel_typing
from surefoot.page.vision.key_focus import KeyFocus
from surefoot.page.vision.named_screenshots import take_shot
from surefoot.page.vision.pixel_targets import PixelTarget, PointTarget, TextTarget
from surefoot.page.vision.redraw import ScreenBefore, reaction
from surefoot.page.vision.surfaces import Surface
from surefoot.vocabulary import steps
from surefoot.vocabulary.targets import Target


class PixelSteps:
    def __init__(self, ctx: StepContext) -> None:
        self._ctx = ctx

    async def click(
        self,
        aim: PixelTarget,
        step: steps.Step,
        *,
        button: Button = "left",
        count: int = 1,
        modifiers: tuple[str, ...] = (),
    ) -> None:
        await pixel_pointer.click(
            self._ctx, aim, button=button, count=count, modifiers=modifiers, has_expect=step.expect is not None
        )

    async def hover(self, aim: PixelTarget) -> None:
        await pixel_pointer.hover(self._ctx, aim)

    async def drag(
        self, source: PixelTarget | ElementHandle, destination: PixelTarget | ElementHandle, step: steps.Drag
    ) -> None:
        await pixel_pointer.drag(self._ctx, source, destination, has_expect=step.expect is not None)

    async def drag_along(self, step: steps.Drag) -> None:
        await pixel_pointer.drag_along(self._ctx, step.drag, step.points, has_expect=step.expect is not None)

    async def wheel(self, aim: PixelTarget | None, step: steps.Scroll) -> bool:
        return await pixel_pointer.wheel(self._ctx, step.scroll, aim)

    async def fill(self, aim: PixelTarget, step: steps.Fill) -> Target | None:
        """A point may be on an element, which is then given back to be filled as any other."""
        ctx = self._ctx
        if isinstance(aim, PointTarget) and aim.surface is None:
            answer = await aim.hit_at_point.meant.call("refOf", ctx.window.last_ref)
            ctx.window.last_ref = answer["lastRef"]
            return Target(ref=answer["ref"])
        await pixel_typing.fill(ctx, aim, step.value)
        return None

    async def type(self, keys: KeyFocus, step: steps.Type) -> None:
        await pixel_typing.type_text(self._ctx, keys, step.type)

    async def press(self, step: steps.Press) -> None:
        before = await ScreenBefore.now(self._ctx)
        self._ctx.begin_action()
        await keyboard.press(self._ctx, step.press)
        await reaction(self._ctx, before, awaits_change=step.expect is None)

    def read(self, aim: PixelTarget) -> str:
        assert isinstance(aim, TextTarget)
        return drawn_text.text_of(aim.hit)

    async def read_all(self, surface: Surface) -> str:
        return await drawn_text.all_text_of(self._ctx, surface)

    async def read_region(self, target: Target) -> str:
        return await self.read_all(await drawn_text.only_surface(self._ctx, target))

    async def remember_screen(self, path: Path) -> None:
        await take_shot(self._ctx, path.name)

    async def examine(self, step: steps.Examine) -> str:
        return await model_queries.examine(self._ctx, step.examine, step.options, step.within)
