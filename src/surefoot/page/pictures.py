"""Screenshots, with secrets blanked out."""

import base64
import contextlib
from pathlib import Path

from surefoot.page.window import Window
from surefoot.page.world import Gone


async def screenshot(window: Window, path: Path, secrets: list[str], *, whole_page: bool = False) -> Path:
    tab = window.tab
    worlds = [await tab.top()] if secrets else []
    try:
        for world in worlds:
            await world.call("blankOut", secrets)
            frames = [frame for frame in await world.call("framesIn") if not frame["unseen"]]
            worlds += [await tab.inside(world.thing(frame["id"])) for frame in frames]
        for world in worlds[1:]:
            await world.call("nextPaint")
        area = {}
        if whole_page:
            size = (await tab.send("Page.getLayoutMetrics"))["cssContentSize"]
            area = {"clip": size | {"scale": 1, "height": min(size["height"], 16_000)}, "captureBeyondViewport": True}
        picture = await tab.send("Page.captureScreenshot", format="png", **area)
    finally:
        for world in worlds:
            with contextlib.suppress(Gone):
                await world.call("blankOut", [])
    _write(path, base64.b64decode(picture["data"]))
    return path


def _write(path: Path, content: bytes) -> None:
    path.touch(mode=0o600)
    path.write_bytes(content)
