"""`python -m surefoot.browser` prints the browser that Surefoot would start, and fetches one if there is none."""

import asyncio
import sys
from pathlib import Path

from playwright.async_api import async_playwright

from surefoot.browser.discovery import fetched_browser, installed_browser
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.settings import Settings


async def _fetched() -> Path:
    async with async_playwright() as playwright:
        return await fetched_browser(playwright)


if __name__ == "__main__":
    try:
        print(installed_browser(Settings.load().browser) or asyncio.run(_fetched()))
    except Invalid as error:
        sys.exit(str(error))
