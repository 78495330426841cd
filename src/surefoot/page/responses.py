"""The body of an answer that the page itself leaves unread."""

import contextlib

from surefoot.page.world import Gone, World


async def drain(world: World, url: str) -> None:
    """Chromium finishes a fetch, and lets its body be seen, only once something in its frame has read it."""
    await world.call("drainResponse", url)
    for child in list(world.children.values()):
        with contextlib.suppress(Gone):
            await drain(child, url)
