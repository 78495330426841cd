"""One handler for each verb. A handler returns the step's output, once the page has reacted."""

import re
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

from surefoot.page import checking, choosing, dragging, files, filling, keyboard, navigating, pointer, tables
from surefoot.page.locating import with_target
from surefoot.page.patience import NotYet, patiently
from surefoot.page.pictures import screenshot
from surefoot.page.settling import settle
from surefoot.page.world import Thing
from surefoot.session.stage import Stage
from surefoot.vocabulary import steps
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import quoted

_PASSWORD = re.compile(r"(?i)(\w+ )?password\W*|\w{0,4}(密\s*码|口令)\W*")
_S = TypeVar("_S", bound=steps.Step)
_Handler = Callable[[Stage, _S], Awaitable[object]]
HANDLERS: dict[type[steps.Step], _Handler[Any]] = {}


def _handles(kind: type[_S]) -> Callable[[_Handler[_S]], _Handler[_S]]:
    def register(handler: _Handler[_S]) -> _Handler[_S]:
        HANDLERS[kind] = handler
        return handler

    return register


@_handles(steps.Open)
async def _open(stage: Stage, step: steps.Open) -> None:
    await navigating.open_page(stage.window, step.open)


@_handles(steps.Back)
async def _back(stage: Stage, step: steps.Back) -> None:
    await navigating.go_back(stage.window)


@_handles(steps.Reload)
async def _reload(stage: Stage, step: steps.Reload) -> None:
    await navigating.reload(stage.window)


@_handles(steps.Click)
async def _click(stage: Stage, step: steps.Click) -> None:
    window = stage.window
    await with_target(
        window,
        step.click,
        "click",
        lambda thing: pointer.click(window, thing, button=step.button),
        wants_effect=step.button == "left",
    )
    await settle(window)


@_handles(steps.DoubleClick)
async def _double_click(stage: Stage, step: steps.DoubleClick) -> None:
    window = stage.window
    await with_target(window, step.double_click, "click", lambda thing: pointer.click(window, thing, count=2))
    await settle(window)


@_handles(steps.Hover)
async def _hover(stage: Stage, step: steps.Hover) -> None:
    window = stage.window

    async def hover(thing: Thing) -> None:
        await pointer.aim(thing, must_work=False, room_below=True)
        await window.before_input()
        await pointer.point_at(window, thing)
        window.inputs_sent += 1

    await with_target(window, step.hover, "click", hover)
    await settle(window)


@_handles(steps.Drag)
async def _drag(stage: Stage, step: steps.Drag) -> None:
    await dragging.drag(stage.window, step.drag, step.to)
    await settle(stage.window)


@_handles(steps.Fill)
async def _fill(stage: Stage, step: steps.Fill) -> None:
    # Known before the field is, in case that is never found.
    if _PASSWORD.fullmatch(step.fill.name or step.fill.contains or ""):
        stage.record.secrets.add(step.value[0])
    stage.entry = await filling.fill(stage.window, step.fill, step.value, stage.record.secrets)
    stage.entry_number = stage.number


@_handles(steps.Type)
async def _type(stage: Stage, step: steps.Type) -> None:
    await filling.type_at_caret(stage.window, step.type, stage.record.secrets)


@_handles(steps.Press)
async def _press(stage: Stage, step: steps.Press) -> None:
    stage.window.begin_action()
    await keyboard.press(stage.window, step.press)
    await settle(stage.window)


@_handles(steps.Select)
async def _select(stage: Stage, step: steps.Select) -> None:
    await choosing.select(stage.window, step.select, step.value, read_back=not step.resets)


@_handles(steps.Check)
async def _check(stage: Stage, step: steps.Check) -> None:
    await checking.set_checked(stage.window, step.check, True)


@_handles(steps.Uncheck)
async def _uncheck(stage: Stage, step: steps.Uncheck) -> None:
    await checking.set_checked(stage.window, step.uncheck, False)


@_handles(steps.Upload)
async def _upload(stage: Stage, step: steps.Upload) -> None:
    await files.upload(stage.window, step.upload, [_existing(stage.folder, name) for name in step.file])


def _existing(folder: Path, name: str) -> Path:
    path = (folder / Path(name).expanduser()).absolute()
    if not path.is_file():
        raise Refusal("invalid", f"there is no file {path}")
    return path


@_handles(steps.Download)
async def _download(stage: Stage, step: steps.Download) -> None:
    await files.download(stage.window, step.download)


@_handles(steps.Scroll)
async def _scroll(stage: Stage, step: steps.Scroll) -> None:
    await navigating.scroll(stage.window, step.scroll, step.over)


@_handles(steps.SwitchTab)
async def _switch_tab(stage: Stage, step: steps.SwitchTab) -> None:
    await navigating.switch_tab(stage.window, step.switch_tab)


@_handles(steps.CloseTab)
async def _close_tab(stage: Stage, step: steps.CloseTab) -> None:
    await navigating.close_tab(stage.window)


@_handles(steps.Read)
async def _read(stage: Stage, step: steps.Read) -> str:
    async def read(thing: Thing) -> str:
        answer = await thing.call("readOut")
        text: str = answer["text"]
        if answer["password"]:
            raise Refusal("blocked", f"{thing.what} holds a password, which is never read")
        if step.pattern is None:
            return text
        if match := re.search(step.pattern, text):
            return next((group for group in match.groups() if group is not None), match[0])
        raise NotYet("unexpected", f"{quoted(text)} has no match for the pattern {step.pattern}")

    return await with_target(stage.window, step.read, "read", read)


@_handles(steps.Table)
async def _table(stage: Stage, step: steps.Table) -> list[dict[str, str]]:
    return await tables.read_table(stage.window, step)


@_handles(steps.Screenshot)
async def _screenshot(stage: Stage, step: steps.Screenshot) -> Path:
    path = files.free_path(stage.record.folder, f"{step.output or 'screenshot'}.png")
    secrets, whole_page = stage.record.secrets.values, step.screenshot == "page"
    return await patiently(stage.window, lambda: screenshot(stage.window, path, secrets, whole_page=whole_page))


@_handles(steps.Expect)
async def _expect(stage: Stage, step: steps.Expect) -> None:
    """Every step's `expect` is awaited by the attempt that runs it."""
