"""`upload`: giving files to an input, a picker or a drop zone. js/widgets/files.js watches what becomes of them."""

import base64
import contextlib
import mimetypes
import time
from collections.abc import Sequence
from pathlib import Path

from playwright.async_api import FileChooser, FilePayload

from surefoot.page.core.frame_context import ElementHandle, Gone, send
from surefoot.page.core.step_context import StepContext
from surefoot.page.input.pointer import aim, click
from surefoot.page.locate.search import with_target
from surefoot.page.wait.retry import NotYet
from surefoot.page.wait.settle import raise_for_trouble, settle
from surefoot.page.widgets.fields import inspect
from surefoot.text.words import word_pattern
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target, quoted

_MOST_IN_MEMORY = 30_000_000
_PICKER_SECONDS = 1
# More new lines than this are a preview of the file, whose words are not the site's.
_LONGEST_ANSWER = 8
_FILE_REFUSED = word_pattern("file_refused")


async def upload(ctx: StepContext, target: Target, paths: list[Path], expected: Sequence[str] = ()) -> None:
    """`expected` is the text that the step expects, which may be the site's complaint."""
    page = ctx.tab.page
    choosers: list[FileChooser] = []
    # An attached browser may be on another machine, and its requests can be guarded only with files in memory.
    contents = _contents(paths) if ctx.window.context.shared else []

    def on_chooser(chooser: FileChooser) -> None:
        choosers.append(chooser)

    async def give(element: ElementHandle) -> tuple[ElementHandle, bool]:
        if hidden_input := await element.call("fileInputOver"):
            element = element.part(hidden_input)
        state = await inspect(element)
        if state.kind != "file":
            if await element.call("onlySubmits"):
                raise NotYet(
                    "not_found",
                    f"{element.what} sends the form; name the file field, or use {{css: 'input[type=file]'}}",
                )
            await click(ctx, element)
            return element, False
        await aim(element)
        _refuse_several(element, paths, state.multiple)
        node = await element.frame.remote_object(element.handle)
        await element.frame.call("watchUpload")
        ctx.begin_action()
        await ctx.about_to_send(element)
        if contents:
            await element.call("setFiles", _encoded(contents))
        else:
            await send(element.frame.session, "DOM.setFileInputFiles", objectId=node, files=list(map(str, paths)))
        return element, True

    page.on("filechooser", on_chooser)
    try:
        element, is_given = await with_target(ctx, target, "upload", give)
        if not is_given and not await _drop_unless_picking(ctx, element, paths, choosers):
            _refuse_several(element, paths, choosers[0].is_multiple())
            await element.frame.call("watchUpload")
            await choosers[0].set_files(contents or paths)
    finally:
        page.remove_listener("filechooser", on_chooser)
    await settle(ctx)
    with contextlib.suppress(Gone):  # the file was sent with its form
        await _read_back(ctx, element, paths, expected)


async def _drop_unless_picking(
    ctx: StepContext, zone: ElementHandle, paths: list[Path], choosers: list[FileChooser]
) -> bool:
    """Awaits the picker that the click opens. True if none came, and the files were dropped there instead."""
    ctx.clock.restart()
    drop_at: float | None = time.monotonic() + min(_PICKER_SECONDS, ctx.clock.timeout / 2)
    while not choosers:
        raise_for_trouble(ctx)
        if drop_at and time.monotonic() > drop_at:
            drop_at = None
            await settle(ctx)
            with contextlib.suppress(Gone):
                if not choosers and (contents := _contents(paths)) and await zone.call("dropFiles", _encoded(contents)):
                    return True
        elif not ctx.clock.left:
            raise Refusal("unexpected", f"{zone.what} opened no file picker, and took no dropped file")
        await ctx.window.next_event(0.02)
    return False


async def _read_back(ctx: StepContext, element: ElementHandle, paths: list[Path], expected: Sequence[str]) -> None:
    """An emptied input alone says nothing, since kits empty theirs once they have the file."""
    seen = await element.frame.call("uploadOutcome")
    if any(each.request.method != "GET" for each in ctx.activity.since(ctx.since)):
        return
    names = ", ".join(quoted(path.name) for path in paths)
    for line in seen["lines"] if len(seen["lines"]) <= _LONGEST_ANSWER else ():
        words = line
        for path in paths:
            words = words.replace(path.name, " ")
        if _FILE_REFUSED.search(words):
            if any(text.casefold() in line.casefold() for text in expected):
                return
            raise Refusal("rejected", f"{element.what} refused {names}: {quoted(line)}")
    if seen["isHeld"] or ctx.activity.dialogs or ctx.activity.since(ctx.since):
        return
    if not seen["hasChanged"]:
        raise Refusal("rejected", f"{element.what} did not keep {names}")
    if seen["accepts"] and not expected:
        raise Refusal("rejected", f"{element.what} did not keep {names}; it takes {seen['accepts']}")


def _encoded(contents: list[FilePayload]) -> list[dict[str, object]]:
    return [{**each, "buffer": base64.b64encode(each["buffer"]).decode()} for each in contents]


def _contents(paths: list[Path]) -> list[FilePayload]:
    if sum(path.stat().st_size for path in paths) > _MOST_IN_MEMORY:
        return []
    kinds = [mimetypes.guess_type(path)[0] or "application/octet-stream" for path in paths]
    return [
        {"name": path.name, "mimeType": kind, "buffer": path.read_bytes()}
        for path, kind in zip(paths, kinds, strict=True)
    ]


def _refuse_several(element: ElementHandle, paths: list[Path], takes_several: bool) -> None:
    if len(paths) > 1 and not takes_several:
        raise Refusal("rejected", f"{element.what} takes one file, not {len(paths)}")
