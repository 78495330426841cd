"""Stops a window's tabs from loading forbidden pages, while what an allowed page brings along still loads.

The browser itself pauses each request for a document, which unlike a route also catches redirects and popups.
"""

import contextlib
from collections.abc import AsyncIterator, Callable
from typing import Any

from playwright.async_api import CDPSession, Error

from surefoot.page.core.frame_context import Gone, send
from surefoot.page.core.window import Window
from surefoot.vocabulary.errors import Refusal


@contextlib.asynccontextmanager
async def fenced(window: Window, why_not: Callable[[str], str | None]) -> AsyncIterator[None]:
    """`why_not` is given an address, and says why it is forbidden if it is. The step that led there is `blocked`."""
    browser = window.context.playwright.browser
    assert browser
    session = await browser.new_browser_cdp_session()
    own_context = (await window.tab.send("Target.getTargetInfo"))["targetInfo"]["browserContextId"]

    async def judge(event: dict[str, Any]) -> None:
        address = event["request"]["url"]
        with contextlib.suppress(Gone):
            why = why_not(address)
            if why and await _is_fenced_in(window, session, own_context, event["frameId"], address):
                window.activity.forbidden = Refusal("blocked", why)
                # As aborted, so that the tab stays on its page.
                await send(session, "Fetch.failRequest", requestId=event["requestId"], errorReason="Aborted")
            else:
                await send(session, "Fetch.continueRequest", requestId=event["requestId"])

    session.on("Fetch.requestPaused", judge)
    try:
        await send(session, "Fetch.enable", patterns=[{"resourceType": "Document"}])
        yield
    finally:
        with contextlib.suppress(Error):
            await session.detach()


async def _is_fenced_in(window: Window, session: CDPSession, own_context: str, frame: str, address: str) -> bool:
    try:
        target = (await send(session, "Target.getTargetInfo", targetId=frame))["targetInfo"]
    except Gone:
        target = None
    if target is None or target["type"] != "page":
        # A frame is a part of its page, but a local page must not show other local files in one.
        return address.startswith("file:") and any(tab.page.url.startswith("file:") for tab in window.tabs)
    if not window.context.shared:
        return bool(target["browserContextId"] == own_context)
    for tab in list(window.tabs):
        with contextlib.suppress(Gone):
            if (await tab.send("Target.getTargetInfo"))["targetInfo"]["targetId"] in (frame, target.get("openerId")):
                return True
    return False
