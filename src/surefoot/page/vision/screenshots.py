"""Screenshots and PDFs, with secrets blanked out."""

import base64
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from surefoot.page.core.frame_context import Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.core.tab import Tab
from surefoot.page.vision.surfaces import surfaces
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.secrets import Secrets


async def screenshot(ctx: StepContext, path: Path, secrets: list[str], *, whole_page: bool = False) -> Path:
    async with blanked(ctx.tab, secrets):
        content = await _picture(ctx.tab, whole_page=whole_page)
    write_private(path, await with_drawn_secrets_blanked(ctx, content, secrets, whole_page=whole_page))
    return path


async def print_to_pdf(ctx: StepContext, path: Path, secrets: list[str]) -> Path:
    """On A4 paper, unless the page's style sheet says otherwise."""
    if secrets and await surfaces(ctx):
        picture = await _picture(ctx.tab, whole_page=True)
        if await with_drawn_secrets_blanked(ctx, picture, secrets, whole_page=True) != picture:
            raise Refusal("blocked", "the page draws a secret in a canvas, which a PDF would keep; take a screenshot")
    async with blanked(ctx.tab, secrets, removes=True):
        printed = await ctx.tab.send(
            "Page.printToPDF", printBackground=True, preferCSSPageSize=True, paperWidth=8.27, paperHeight=11.69
        )
    write_private(path, base64.b64decode(printed["data"]))
    return path


async def _picture(tab: Tab, *, whole_page: bool) -> bytes:
    area = {}
    if whole_page:
        size = (await tab.send("Page.getLayoutMetrics"))["cssContentSize"]
        area = {"clip": size | {"scale": 1, "height": min(size["height"], 16_000)}, "captureBeyondViewport": True}
    return base64.b64decode((await tab.send("Page.captureScreenshot", format="png", **area))["data"])


async def with_drawn_secrets_blanked(
    ctx: StepContext, png: bytes, secrets: list[str], *, whole_page: bool = False
) -> bytes:
    if not (secrets and await surfaces(ctx)):
        return png
    from surefoot.page.vision.secret_masking import without_drawn_secrets

    return await without_drawn_secrets(ctx, png, whole_page=whole_page)


@contextlib.asynccontextmanager
async def blanked(tab: Tab, secrets: list[str], *, removes: bool = False) -> AsyncIterator[None]:
    """While it lasts, the elements that show these secrets are grey, or with `removes` not drawn at all."""
    frames = [await tab.top()] if secrets else []
    known = Secrets(secrets)
    try:
        for frame in frames:
            spellings = known.found_in(await frame.call("textToCheckForSecrets"))
            await frame.call("blankOut", secrets + spellings, removes)
            iframes = [iframe for iframe in await frame.call("framesIn") if not iframe["unseen"]]
            frames += [await tab.inside(frame.element(iframe["id"])) for iframe in iframes]
        for frame in frames[1:]:
            await frame.call("nextPaint")
        yield
    finally:
        for frame in frames:
            with contextlib.suppress(Gone):
                await frame.call("blankOut", [])


def write_private(path: Path, content: bytes) -> None:
    path.touch(mode=0o600)
    path.write_bytes(content)
