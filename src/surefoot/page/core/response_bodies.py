"""The body of an answer that the page itself leaves unread."""

import contextlib

from surefoot.page.core.frame_context import FrameContext, Gone


async def drain(frame: FrameContext, url: str) -> None:
    """Chromium finishes a fetch, and lets its body be seen, only once something in its frame has read it."""
    await frame.call("drainResponse", url)
    for child in list(frame.children.values()):
        with contextlib.suppress(Gone):
            await drain(child, url)
