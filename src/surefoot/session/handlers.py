"""One handler for each verb. A handler returns the step's output, once the page has reacted."""

import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from surefoot.page import navigation
from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.input import keyboard, pointer
from surefoot.page.locate.search import with_target
from surefoot.page.tables import read_table
from surefoot.page.vision.fallback import may_be_drawn, reach
from surefoot.page.vision.key_focus import keys_go_to
from surefoot.page.vision.screenshots import print_to_pdf, screenshot
from surefoot.page.vision.surfaces import as_surface, surfaces
from surefoot.page.wait.retry import NotYet, retry
from surefoot.page.wait.settle import settle
from surefoot.page.widgets import checking, dragging, files, filling, selecting, text_selection, uploading
from surefoot.page.widgets.fields import Field
from surefoot.session.context import HandlerContext
from surefoot.text.secret_words import is_password_label
from surefoot.vocabulary import patterns, steps
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target, quoted

if TYPE_CHECKING:
    from surefoot.page.vision.pixel_targets import PixelTarget
    from surefoot.session.pixel_steps import PixelSteps

_T = TypeVar("_T")
_S = TypeVar("_S", bound=steps.Step)
_Handler = Callable[[HandlerContext, _S], Awaitable[object]]
HANDLERS: dict[type[steps.Step], _Handler[Any]] = {}


def _handles(kind: type[_S]) -> Callable[[_Handler[_S]], _Handler[_S]]:
    def register(handler: _Handler[_S]) -> _Handler[_S]:
        HANDLERS[kind] = handler
        return handler

    return register


def _pixels(ctx: HandlerContext) -> "PixelSteps":
    """Late, so that a page of elements loads nothing for pictures."""
    from surefoot.session.pixel_steps import PixelSteps

    return PixelSteps(ctx)


async def _itself(place: _T) -> _T:
    return place


@_handles(steps.Open)
async def _open(ctx: HandlerContext, step: steps.Open) -> None:
    await navigation.open_page(ctx, step.open)


@_handles(steps.Back)
async def _back(ctx: HandlerContext, step: steps.Back) -> None:
    await navigation.go_back(ctx)


@_handles(steps.Reload)
async def _reload(ctx: HandlerContext, step: steps.Reload) -> None:
    await navigation.reload(ctx)


@_handles(steps.Click)
async def _click(ctx: HandlerContext, step: steps.Click) -> None:
    await reach(
        ctx,
        step.click,
        "click",
        lambda element: pointer.click(ctx, element, button=step.button, modifiers=step.modifiers),
        lambda aim: _pixels(ctx).click(aim, step, button=step.button, modifiers=step.modifiers),
        wants_effect=step.button == "left",
    )
    await settle(ctx)


@_handles(steps.DoubleClick)
async def _double_click(ctx: HandlerContext, step: steps.DoubleClick) -> None:
    await reach(
        ctx,
        step.double_click,
        "click",
        lambda element: pointer.click(ctx, element, count=2),
        lambda aim: _pixels(ctx).click(aim, step, count=2),
    )
    await settle(ctx)


@_handles(steps.Hover)
async def _hover(ctx: HandlerContext, step: steps.Hover) -> None:

    async def hover(element: ElementHandle) -> None:
        spot = await pointer.aim(element, must_work=False, room_below=True)
        await ctx.prepare_input(element, spot.screen)
        await pointer.point_at(ctx, element)
        ctx.count_input()

    await reach(ctx, step.hover, "click", hover, lambda aim: _pixels(ctx).hover(aim))
    await settle(ctx)


@_handles(steps.Drag)
async def _drag(ctx: HandlerContext, step: steps.Drag) -> None:
    if step.to is None:
        return await _pixels(ctx).drag_along(step)
    source: ElementHandle | PixelTarget = await reach(ctx, step.drag, "click", _itself, _itself)
    destination: ElementHandle | PixelTarget = await reach(ctx, step.to, "click", _itself, _itself)
    if isinstance(source, ElementHandle) and isinstance(destination, ElementHandle):
        await dragging.drag(ctx, step.drag, step.to)
    else:
        await _pixels(ctx).drag(source, destination, step)
    await settle(ctx)


@_handles(steps.SelectText)
async def _select_text(ctx: HandlerContext, step: steps.SelectText) -> None:
    await text_selection.select_text(ctx, step.select_text, step.words)


@_handles(steps.Fill)
async def _fill(ctx: HandlerContext, step: steps.Fill) -> None:
    # Known before the field is, in case that is never found.
    if is_password_label(step.fill.name or step.fill.contains or ""):
        ctx.record.secrets.add(step.value[0])
    target = step.fill
    fill = filling.Filling(ctx, step.value, ctx.record.secrets)
    field: tuple[ElementHandle, Field] | Target | None
    field = await reach(ctx, target, "fill", fill.prepare, lambda aim: _pixels(ctx).fill(aim, step))
    if isinstance(field, Target):
        target, field = field, await with_target(ctx, field, "fill", fill.prepare)
    if field:
        ctx.session.pending_field.hold(await fill.complete(target, *field), ctx.number)


@_handles(steps.Type)
async def _type(ctx: HandlerContext, step: steps.Type) -> None:
    keys = await retry(ctx, lambda: keys_go_to(ctx))
    if keys and keys.surface:
        return await _pixels(ctx).type(keys, step)
    await filling.type_at_caret(ctx, step.type, ctx.record.secrets)


@_handles(steps.Press)
async def _press(ctx: HandlerContext, step: steps.Press) -> None:
    if ctx.vision.clicked and (keys := await retry(ctx, lambda: keys_go_to(ctx))) and keys.surface:
        return await _pixels(ctx).press(step)
    ctx.begin_action()
    await keyboard.press(ctx, step.press)
    await settle(ctx)


@_handles(steps.Select)
async def _select(ctx: HandlerContext, step: steps.Select) -> None:
    await selecting.select(ctx, step.select, step.value, read_back=not step.resets)


@_handles(steps.Check)
async def _check(ctx: HandlerContext, step: steps.Check) -> None:
    await checking.set_checked(ctx, step.check, True)


@_handles(steps.Uncheck)
async def _uncheck(ctx: HandlerContext, step: steps.Uncheck) -> None:
    await checking.set_checked(ctx, step.uncheck, False)


@_handles(steps.Upload)
async def _upload(ctx: HandlerContext, step: steps.Upload) -> None:
    paths = [_existing(ctx.session.folder, name) for name in step.file]
    await uploading.upload(ctx, step.upload, paths, step.expect.text if step.expect else ())


def _existing(folder: Path, name: str) -> Path:
    path = (folder / os.path.expanduser(name)).absolute()
    if not path.is_file():
        raise Refusal("invalid", f"there is no file {path}")
    return path


@_handles(steps.Download)
async def _download(ctx: HandlerContext, step: steps.Download) -> None:
    await files.download(ctx, step.download)


@_handles(steps.Scroll)
async def _scroll(ctx: HandlerContext, step: steps.Scroll) -> None:
    over = step.over

    async def turn_pane(_: ElementHandle | None) -> bool:
        return await navigation.scroll(ctx, step.scroll, over)

    if over:
        moved = await reach(ctx, over, "any", turn_pane, lambda aim: _pixels(ctx).wheel(aim, step))
    else:
        moved = await turn_pane(None) or (bool(await surfaces(ctx)) and await _pixels(ctx).wheel(None, step))
    if not moved:
        ctx.activity.note("there was nothing further to scroll to")


@_handles(steps.SwitchTab)
async def _switch_tab(ctx: HandlerContext, step: steps.SwitchTab) -> None:
    await navigation.switch_tab(ctx, step.switch_tab)


@_handles(steps.CloseTab)
async def _close_tab(ctx: HandlerContext, step: steps.CloseTab) -> None:
    await navigation.close_tab(ctx)


@_handles(steps.Read)
async def _read(ctx: HandlerContext, step: steps.Read) -> str:
    target = step.read

    def kept(text: str) -> str:
        if step.pattern is None:
            return text
        if match := patterns.search(step.pattern, text):
            return patterns.found_text(match)
        raise NotYet("unexpected", f"{quoted(text)} has no match for the pattern {step.pattern}")

    async def read(element: ElementHandle) -> str:
        answer = await element.call("readOutOrSurface")
        if answer["password"]:
            raise Refusal("blocked", f"{element.what} holds a password, which is never read")
        surface = await as_surface(element) if answer["is_surface"] else None
        return kept(await _pixels(ctx).read_all(surface) if surface else answer["text"])

    async def read_drawn(aim: "PixelTarget") -> str:
        return kept(_pixels(ctx).read(aim))

    async def read_region() -> str:
        return kept(await _pixels(ctx).read_region(target))

    if target.drawn and not may_be_drawn(target):
        return await retry(ctx, read_region)
    return await reach(ctx, target, "read", read, read_drawn)


@_handles(steps.Table)
async def _table(ctx: HandlerContext, step: steps.Table) -> list[dict[str, str]]:
    return await read_table.read_table(ctx, step)


@_handles(steps.Screenshot)
async def _screenshot(ctx: HandlerContext, step: steps.Screenshot) -> Path:
    path = files.free_path(ctx.record.folder, f"{step.output or 'screenshot'}.png")
    secrets, whole_page = ctx.record.secrets.values, step.screenshot == "page"
    if not whole_page:
        await retry(ctx, lambda: _pixels(ctx).remember_screen(path))
    return await retry(ctx, lambda: screenshot(ctx, path, secrets, whole_page=whole_page))


@_handles(steps.Pdf)
async def _pdf(ctx: HandlerContext, step: steps.Pdf) -> Path:
    path = files.free_path(ctx.record.folder, f"{step.output or 'page'}.pdf")
    return await retry(ctx, lambda: print_to_pdf(ctx, path, ctx.record.secrets.values))


@_handles(steps.Examine)
async def _examine(ctx: HandlerContext, step: steps.Examine) -> str:
    return await _pixels(ctx).examine(step)


@_handles(steps.Expect)
async def _expect(ctx: HandlerContext, step: steps.Expect) -> None:
    """Every step's `expect` is awaited by the attempt that runs it."""
