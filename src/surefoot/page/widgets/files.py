"""Uploads and downloads."""

import asyncio
import base64
import mimetypes
import re
from pathlib import Path

from playwright.async_api import Download, Error, FileChooser, FilePayload

from surefoot.page.core.frame_context import ElementHandle, send
from surefoot.page.core.step_context import StepContext
from surefoot.page.input.pointer import aim, click
from surefoot.page.locate.search import with_target
from surefoot.page.wait.retry import NotYet
from surefoot.page.wait.settle import raise_for_trouble, settle
from surefoot.page.widgets.fields import inspect
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.targets import Target, quoted

_LONGEST_NAME = 200
_MOST_IN_MEMORY = 30_000_000


async def upload(ctx: StepContext, target: Target, paths: list[Path]) -> None:
    page = ctx.tab.page
    choosers: list[FileChooser] = []
    # An attached browser may be on another machine, and its requests can be guarded only with files in memory.
    contents = _contents(paths) if ctx.window.context.shared else []

    def on_chooser(chooser: FileChooser) -> None:
        choosers.append(chooser)

    async def give(element: ElementHandle) -> ElementHandle | None:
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
            return element
        await aim(element)
        _refuse_several(element, paths, state.multiple)
        node = await element.frame.remote_object(element.handle)
        ctx.begin_action()
        await ctx.about_to_send(element)
        if contents:
            encoded = [{**each, "buffer": base64.b64encode(each["buffer"]).decode()} for each in contents]
            await element.call("setFiles", encoded)
        else:
            await send(element.frame.session, "DOM.setFileInputFiles", objectId=node, files=list(map(str, paths)))
        return None

    page.on("filechooser", on_chooser)
    try:
        button = await with_target(ctx, target, "upload", give)
        ctx.clock.restart()
        while button and not choosers:
            raise_for_trouble(ctx)
            if not ctx.clock.left:
                raise Refusal("unexpected", f"{button.what} opened no file picker")
            await ctx.window.next_event(0.02)
        if button:
            _refuse_several(button, paths, choosers[0].is_multiple())
            await choosers[0].set_files(contents or paths)
    finally:
        page.remove_listener("filechooser", on_chooser)
    await settle(ctx)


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


async def download(ctx: StepContext, target: Target) -> None:
    """Returns once a file has begun to arrive."""
    start = ctx.tab
    await with_target(ctx, target, "click", lambda element: click(ctx, element), wants_effect=True)
    await settle(ctx)
    while not ctx.activity.downloads:
        raise_for_trouble(ctx)
        if (ctx.activity.status or 0) >= 400:
            raise Refusal("navigation", f"{ctx.url} answered with HTTP {ctx.activity.status}, not with a file")
        if not ctx.clock.left:
            raise Refusal("timeout", f"no download began within {ctx.clock.timeout:g} s of the click on {target}")
        await ctx.window.next_event(min(0.1, ctx.clock.left))
    # A tab that opened only to fetch the file is of no further use.
    if start in ctx.window.tabs:
        ctx.window.switch_to(start)


async def save(ctx: StepContext, arriving: Download, folder: Path, secrets: Secrets) -> Path:
    name = quoted(arriving.suggested_filename)
    ctx.clock.restart()
    try:
        async with asyncio.timeout(ctx.clock.timeout):
            failure = await arriving.failure()
    except TimeoutError:
        await arriving.cancel()
        raise Refusal("timeout", f"the download of {name} did not end within {ctx.clock.timeout:g} s") from None
    if failure:
        raise Refusal("navigation", f"the download of {name} broke off: {failure}")
    path = free_path(folder, secrets.mask(arriving.suggested_filename))
    try:
        await arriving.save_as(path)
    except Error as error:
        raise Refusal("navigation", f"the download of {name} could not be saved: {error.message}") from error
    return path


def free_path(folder: Path, name: str) -> Path:
    """A new file in the folder, whatever the site put in the name."""
    plain = Path(re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).strip(". ") or "download")
    suffix = plain.suffix[:20]
    stem = plain.stem.encode(errors="replace")[:_LONGEST_NAME].decode(errors="ignore")
    path, number = folder / f"{stem}{suffix}", 1
    while path.exists():
        number += 1
        path = folder / f"{stem} ({number}){suffix}"
    return path
