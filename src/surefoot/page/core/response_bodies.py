"""The body of an answer that the page itself leaves unread."""

import asyncio
import contextlib

from playwright.async_api import Error, Response

from surefoot.page.core.frame_context import FrameContext, Gone
from surefoot.page.core.tab import Tab

_READING_SECONDS = 2


async def drain(frame: FrameContext, url: str) -> None:
    """Chromium finishes a fetch, and lets its body be seen, only once something in its frame has read it."""
    await frame.call("drainResponse", url)
    for child in list(frame.children.values()):
        with contextlib.suppress(Gone):
            await drain(child, url)


async def body_of(tab: Tab, response: Response) -> bytes:
    """Empty for a stream, and if its page has gone."""
    with contextlib.suppress(Error, Gone, TimeoutError):
        async with asyncio.timeout(_READING_SECONDS):
            await drain(await tab.top(), response.url)
            return await response.body()
    return b""
