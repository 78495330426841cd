"""One handler for each verb. A handler returns the step's output, once the page has reacted."""

import os
import re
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
from surefoot.page.vision.screenshots import screenshot
from surefoot.page.vision.surfaces import as_surface, surfaces
from surefoot.page.wait.retry import NotYet, retry
from surefoot.page.wait.settle import settle
from surefoot.page.widgets import checking, dragging, files, filling, selecting
from surefoot.page.widgets.fields import Field
from surefoot.session.desk import Desk
from surefoot.text.secret_words import is_password_label
from surefoot.vocabulary import steps
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target, quoted

if TYPE_CHECKING:
    from surefoot.page.vision.pixel_targets import Aim
    from surefoot.session.pixel_steps import PixelSteps

_T = TypeVar("_T")
_S = TypeVar("_S", bound=steps.Step)
_Handler = Callable[[Desk, _S], Awaitable[object]]
HANDLERS: dict[type[steps.Step], _Handler[Any]] = {}


def _handles(kind: type[_S]) -> Callable[[_Handler[_S]], _Handler[_S]]:
    def register(handler: _Handler[_S]) -> _Handler[_S]:
        HANDLERS[kind] = handler
        return handler

    return register


def _pixels(desk: Desk) -> "PixelSteps":
    """Late, so that a page of elements loads nothing for pictures."""
    from surefoot.session.pixel_steps import PixelSteps

    return PixelSteps(desk)


async def _itself(place: _T) -> _T:
    return place


@_handles(steps.Open)
async def _open(desk: Desk, step: steps.Open) -> None:
    await navigation.open_page(desk.window, step.open)


@_handles(steps.Back)
async def _back(desk: Desk, step: steps.Back) -> None:
    await navigation.go_back(desk.window)


@_handles(steps.Reload)
async def _reload(desk: Desk, step: steps.Reload) -> None:
    await navigation.reload(desk.window)


@_handles(steps.Click)
async def _click(desk: Desk, step: steps.Click) -> None:
    window = desk.window
    await reach(
        window,
        step.click,
        "click",
        lambda element: pointer.click(window, element, button=step.button),
        lambda aim: _pixels(desk).click(aim, step, button=step.button),
        wants_effect=step.button == "left",
    )
    await settle(window)


@_handles(steps.DoubleClick)
async def _double_click(desk: Desk, step: steps.DoubleClick) -> None:
    window = desk.window
    await reach(
        window,
        step.double_click,
        "click",
        lambda element: pointer.click(window, element, count=2),
        lambda aim: _pixels(desk).click(aim, step, count=2),
    )
    await settle(window)


@_handles(steps.Hover)
async def _hover(desk: Desk, step: steps.Hover) -> None:
    window = desk.window

    async def hover(element: ElementHandle) -> None:
        spot = await pointer.aim(element, must_work=False, room_below=True)
        await window.on_aim(element, spot.screen)
        await window.before_input()
        await pointer.point_at(window, element)
        window.inputs_sent += 1

    await reach(window, step.hover, "click", hover, lambda aim: _pixels(desk).hover(aim))
    await settle(window)


@_handles(steps.Drag)
async def _drag(desk: Desk, step: steps.Drag) -> None:
    window = desk.window
    source: ElementHandle | Aim = await reach(window, step.drag, "click", _itself, _itself)
    destination: ElementHandle | Aim = await reach(window, step.to, "click", _itself, _itself)
    if isinstance(source, ElementHandle) and isinstance(destination, ElementHandle):
        await dragging.drag(window, step.drag, step.to)
    else:
        await _pixels(desk).drag(source, destination, step)
    await settle(window)


@_handles(steps.Fill)
async def _fill(desk: Desk, step: steps.Fill) -> None:
    # Known before the field is, in case that is never found.
    if is_password_label(step.fill.name or step.fill.contains or ""):
        desk.record.secrets.add(step.value[0])
    window, target = desk.window, step.fill
    fill = filling.Filling(window, step.value, desk.record.secrets)
    field: tuple[ElementHandle, Field] | Target | None
    field = await reach(window, target, "fill", fill.prepare, lambda aim: _pixels(desk).fill(aim, step))
    if isinstance(field, Target):
        target, field = field, await with_target(window, field, "fill", fill.prepare)
    if field:
        desk.entry, desk.entry_number = await fill.complete(target, *field), desk.number


@_handles(steps.Type)
async def _type(desk: Desk, step: steps.Type) -> None:
    keys = await retry(desk.window, lambda: keys_go_to(desk.window))
    if keys and keys.surface:
        return await _pixels(desk).type(keys, step)
    await filling.type_at_caret(desk.window, step.type, desk.record.secrets)


@_handles(steps.Press)
async def _press(desk: Desk, step: steps.Press) -> None:
    window = desk.window
    if window.eyes.clicked and (keys := await retry(window, lambda: keys_go_to(window))) and keys.surface:
        return await _pixels(desk).press(step)
    window.begin_action()
    await keyboard.press(window, step.press)
    await settle(window)


@_handles(steps.Select)
async def _select(desk: Desk, step: steps.Select) -> None:
    await selecting.select(desk.window, step.select, step.value, read_back=not step.resets)


@_handles(steps.Check)
async def _check(desk: Desk, step: steps.Check) -> None:
    await checking.set_checked(desk.window, step.check, True)


@_handles(steps.Uncheck)
async def _uncheck(desk: Desk, step: steps.Uncheck) -> None:
    await checking.set_checked(desk.window, step.uncheck, False)


@_handles(steps.Upload)
async def _upload(desk: Desk, step: steps.Upload) -> None:
    await files.upload(desk.window, step.upload, [_existing(desk.folder, name) for name in step.file])


def _existing(folder: Path, name: str) -> Path:
    path = (folder / os.path.expanduser(name)).absolute()
    if not path.is_file():
        raise Refusal("invalid", f"there is no file {path}")
    return path


@_handles(steps.Download)
async def _download(desk: Desk, step: steps.Download) -> None:
    await files.download(desk.window, step.download)


@_handles(steps.Scroll)
async def _scroll(desk: Desk, step: steps.Scroll) -> None:
    window, over = desk.window, step.over

    async def turn_pane(_: ElementHandle | None) -> bool:
        return await navigation.scroll(window, step.scroll, over)

    if over:
        moved = await reach(window, over, "any", turn_pane, lambda aim: _pixels(desk).wheel(aim, step))
    else:
        moved = await turn_pane(None) or (bool(await surfaces(window)) and await _pixels(desk).wheel(None, step))
    if not moved:
        window.activity.note("there was nothing further to scroll to")


@_handles(steps.SwitchTab)
async def _switch_tab(desk: Desk, step: steps.SwitchTab) -> None:
    await navigation.switch_tab(desk.window, step.switch_tab)


@_handles(steps.CloseTab)
async def _close_tab(desk: Desk, step: steps.CloseTab) -> None:
    await navigation.close_tab(desk.window)


@_handles(steps.Read)
async def _read(desk: Desk, step: steps.Read) -> str:
    window, target = desk.window, step.read

    def kept(text: str) -> str:
        if step.pattern is None:
            return text
        if match := re.search(step.pattern, text):
            return next((group for group in match.groups() if group is not None), match[0])
        raise NotYet("unexpected", f"{quoted(text)} has no match for the pattern {step.pattern}")

    async def read(element: ElementHandle) -> str:
        answer = await element.call("readOutOrSurface")
        if answer["password"]:
            raise Refusal("blocked", f"{element.what} holds a password, which is never read")
        surface = await as_surface(element) if answer["is_surface"] else None
        return kept(await _pixels(desk).read_all(surface) if surface else answer["text"])

    async def read_drawn(aim: "Aim") -> str:
        return kept(_pixels(desk).read(aim))

    async def read_region() -> str:
        return kept(await _pixels(desk).read_region(target))

    if target.drawn and not may_be_drawn(target):
        return await retry(window, read_region)
    return await reach(window, target, "read", read, read_drawn)


@_handles(steps.Table)
async def _table(desk: Desk, step: steps.Table) -> list[dict[str, str]]:
    return await read_table.read_table(desk.window, step)


@_handles(steps.Screenshot)
async def _screenshot(desk: Desk, step: steps.Screenshot) -> Path:
    path = files.free_path(desk.record.folder, f"{step.output or 'screenshot'}.png")
    secrets, whole_page = desk.record.secrets.values, step.screenshot == "page"
    if not whole_page:
        await retry(desk.window, lambda: _pixels(desk).remember_screen(path))
    return await retry(desk.window, lambda: screenshot(desk.window, path, secrets, whole_page=whole_page))


@_handles(steps.Examine)
async def _examine(desk: Desk, step: steps.Examine) -> str:
    return await _pixels(desk).examine(step)


@_handles(steps.Expect)
async def _expect(desk: Desk, step: steps.Expect) -> None:
    """Every step's `expect` is awaited by the attempt that runs it."""
