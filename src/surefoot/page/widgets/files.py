"""Downloads, and the names of the files that a run keeps."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from playwright.async_api import Download, Error

from surefoot.page.core.frame_context import ElementHandle, Gone, send
from surefoot.page.core.step_context import StepContext
from surefoot.page.input.pointer import click
from surefoot.page.locate.search import with_target
from surefoot.page.scripts import save_picker
from surefoot.page.wait.rest import Rest
from surefoot.page.wait.settle import raise_for_trouble, settle
from surefoot.text.file_contents import JUDGED_BYTES, why_no_file
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.targets import Target, quoted

_LONGEST_NAME = 200


async def download(ctx: StepContext, target: Target) -> None:
    """Returns once the file of this click has begun to arrive, and is the first of the step's downloads."""
    start, downloads = ctx.tab, ctx.activity.downloads
    asked_for: set[str] = set()
    rest = Rest(ctx)

    async def press(element: ElementHandle) -> None:
        await send(element.frame.session, "Runtime.evaluate", expression=save_picker())
        await click(ctx, element)

    async with _pdfs_as_attachments(ctx):
        await with_target(ctx, target, "click", press, wants_effect=True)
        await settle(ctx)
        while not (own := _own_download(ctx)):
            raise_for_trouble(ctx)
            if (ctx.activity.status or 0) >= 400:
                raise Refusal("navigation", f"{ctx.url} answered with HTTP {ctx.activity.status}, not with a file")
            if not ctx.clock.left:
                other = f"; {quoted(downloads[0].suggested_filename)} came of something earlier" if downloads else ""
                raise Refusal(
                    "timeout", f"no download began within {ctx.clock.timeout:g} s of the click on {target}{other}"
                )
            for url in _blobs_on_show(ctx) - asked_for:
                asked_for.add(url)
                with contextlib.suppress(Gone):
                    await (await start.top()).call("saveBlob", url)
            with contextlib.suppress(Gone):
                if ctx.activity.status and await rest.has_lasted():
                    raise Refusal("navigation", f"the click on {target} led to {ctx.url}, not to a file")
            await ctx.window.next_event(min(0.1, ctx.clock.left))
    downloads.sort(key=lambda each: each is not own)
    # A tab that opened only to fetch the file is of no further use.
    if start in ctx.window.tabs:
        ctx.window.switch_to(start)


def _own_download(ctx: StepContext) -> Download | None:
    """An older poll or a push may deliver what this click ordered, unless the click has a delivery of its own."""
    activity, earlier = ctx.activity, ctx.activity.earlier_causes
    own = [each for each in activity.downloads if each not in earlier]
    is_under_way = any(each.is_open or (each.cause and each.cause.is_repeated) for each in activity.own)
    if not (own or is_under_way or ctx.window.openings.addresses_since(activity.began)):
        own = [each for each, cause in earlier.items() if cause.is_repeated]
    return own[0] if own else None


def _blobs_on_show(ctx: StepContext) -> set[str]:
    """The files that the click had the page make, and show in a new tab or in a frame."""
    announced = ctx.window.openings.addresses_since(ctx.activity.began)
    framed = [frame.url for frame in ctx.tab.page.frames if frame.url in announced]
    return {url for url in (*framed, *(tab.page.url for tab in ctx.activity.tabs)) if url.startswith("blob:")}


@contextlib.asynccontextmanager
async def _pdfs_as_attachments(ctx: StepContext) -> AsyncIterator[None]:
    """The viewer does not give its bytes up, and a second request might not be answered alike.

    On the browser's own session, since a new tab has none until its first response.
    """
    browser = ctx.window.context.playwright.browser
    assert browser
    session = await browser.new_browser_cdp_session()

    async def on_response(event: dict[str, Any]) -> None:
        headers = event.get("responseHeaders", [])
        values = {header["name"].lower(): header["value"] for header in headers}
        is_ours = any(each.request.url == event["request"]["url"] for each in ctx.activity.own)
        with contextlib.suppress(Gone):
            if not (is_ours and values.get("content-type", "").lower().startswith("application/pdf")):
                await send(session, "Fetch.continueRequest", requestId=event["requestId"])
                return
            name = re.sub(r"^\s*(inline|attachment)?\s*;?", "", values.get("content-disposition", ""), flags=re.I)
            others = [header for header in headers if header["name"].lower() != "content-disposition"]
            await send(
                session,
                "Fetch.continueResponse",
                requestId=event["requestId"],
                responseCode=event["responseStatusCode"],
                responseHeaders=[*others, {"name": "Content-Disposition", "value": f"attachment; {name}"}],
            )

    session.on("Fetch.requestPaused", on_response)
    try:
        await send(session, "Fetch.enable", patterns=[{"resourceType": "Document", "requestStage": "Response"}])
        yield
    finally:
        with contextlib.suppress(Error):
            await session.detach()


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
    with path.open("rb") as file:
        start = file.read(JUDGED_BYTES)
    if why := why_no_file(path.suffix, start) or _failed_response(ctx, path.stat().st_size):
        path.unlink()
        raise Refusal("rejected", f"the download of {name} is no such file: {why}")
    return path


def _failed_response(ctx: StepContext, size: int) -> str | None:
    """A script may save whatever its request was answered with. The browser keeps no such body, so sizes tell."""
    responses = [each.response for each in ctx.activity.own if each.is_call and each.response]
    for response in responses:
        if response.status >= 400 and response.headers.get("content-length") == str(size):
            return f"{response.url} answered with HTTP {response.status}"
    return None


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
