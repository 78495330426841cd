"""Screenshots, with secrets blanked out."""

import base64
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from surefoot.page.core.frame_context import Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.core.tab import Tab
from surefoot.page.vision.surfaces import surfaces
from surefoot.vocabulary.secrets import Secrets


async def screenshot(ctx: StepContext, path: Path, secrets: list[str], *, whole_page: bool = False) -> Path:
    tab = ctx.tab
    async with blanked(tab, secrets):
        area = {}
        if whole_page:
            size = (await tab.send("Page.getLayoutMetrics"))["cssContentSize"]
            area = {"clip": size | {"scale": 1, "height": min(size["height"], 16_000)}, "captureBeyondViewport": True}
        picture = await tab.send("Page.captureScreenshot", format="png", **area)
    content = base64.b64decode(picture["data"])
    write_private(path, await with_drawn_secrets_blanked(ctx, content, secrets, whole_page=whole_page))
    return path


async def with_drawn_secrets_blanked(
    ctx: StepContext, png: bytes, secrets: list[str], *, whole_page: bool = False
) -> bytes:
    if not (secrets and await surfaces(ctx)):
        return png
    from surefoot.page.vision.secret_masking import without_drawn_secrets

    return await without_drawn_secrets(ctx, png, whole_page=whole_page)


@contextlib.asynccontextmanager
async def blanked(tab: Tab, secrets: list[str]) -> AsyncIterator[None]:
    """While it lasts, the elements that show these secrets are grey."""
    frames = [await tab.top()] if secrets else []
    known = Secrets(secrets)
    try:
        for frame in frames:
            spellings = known.found_in(await frame.call("textToCheckForSecrets"))
            await frame.call("blankOut", secrets + spellings)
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
