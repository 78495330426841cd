"""Choosing among open tabs by title or address."""

import asyncio
from collections.abc import Sequence

from playwright.async_api import BrowserContext, Page

from surefoot.text.normalize import quoted
from surefoot.vocabulary.errors import Invalid


def tabs_named(wanted: str, tabs: Sequence[tuple[str, str]]) -> list[int]:
    """Their indexes among these titles and addresses. A whole one beats a part, and a number is no part."""
    words, folded = wanted.strip().casefold(), [(title.casefold(), url.casefold()) for title, url in tabs]
    whole = [index for index, tab in enumerate(folded) if words in tab]
    return whole or [index for index, tab in enumerate(folded) if words in "\n".join(tab) and not words.isdigit()]


async def open_tab(context: BrowserContext, wanted: str) -> Page:
    """Raises `Invalid`, which names no other tab, since the journal keeps it."""
    pages = [page for page in context.pages if not page.url.startswith(("devtools:", "chrome-extension:"))]
    tabs = list(zip(await asyncio.gather(*map(_title, pages)), (page.url for page in pages), strict=True))
    found = tabs_named(wanted, tabs)
    if not found:
        raise Invalid(f"none of the attached browser's {len(tabs)} tabs has {quoted(wanted)} in its title or address")
    if len(found) > 1:
        listed = "; ".join(f"{quoted(tabs[index][0])} at {tabs[index][1].partition('?')[0]}" for index in found)
        raise Invalid(f"{len(found)} tabs match {quoted(wanted)}: {listed}; give more of one's title or address")
    return pages[found[0]]


async def _title(page: Page) -> str:
    """As the browser knows it, so that a busy tab need not answer."""
    session = await page.context.new_cdp_session(page)
    title = (await session.send("Target.getTargetInfo"))["targetInfo"]["title"]
    await session.detach()
    return str(title)
