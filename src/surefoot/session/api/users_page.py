"""A session on a Playwright page that the user's own script has opened, and goes on using."""

import contextlib
from collections.abc import AsyncIterator, Collection
from typing import TYPE_CHECKING

from playwright.async_api import Error, Page

from surefoot.browser.context import IsolatedContext
from surefoot.page.core.frame_context import Gone
from surefoot.page.core.window import Window
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.settings import Settings

if TYPE_CHECKING:
    from surefoot.journal.record import RunRecord

_OF_THE_BROWSER = (
    *("browser", "cdp", "tab", "profile", "storage_state", "headed", "proxy"),
    *("locale", "viewport", "insecure", "client_certificates", "trace"),
)


class UsersPage:
    """A `BrowserLender`."""

    def __init__(self, page: object, settings: Settings, given: Collection[str]) -> None:
        """Raises `Invalid` for what could not hold there. `given` are the settings that the caller named."""
        if not isinstance(page, Page):
            raise Invalid("an AsyncSession takes a Page of playwright.async_api; for one of sync_api, use Session")
        if settings.allow is not None or settings.dry_run:
            name = "dry_run" if settings.dry_run else "allow"
            raise Invalid(f"{name} cannot be enforced on a page of your own; leave it out, or leave out page")
        if name := next((each for each in _OF_THE_BROWSER if each in given), "proxy" if settings.proxy else ""):
            raise Invalid(f"{name} cannot be set for a page of your own; set it where you make the browser or context")
        if (browser := page.context.browser) is None or browser.browser_type.name != "chromium":
            raise Invalid("Surefoot works with Chromium, and this page is in another browser")
        self._page = page

    @contextlib.asynccontextmanager
    async def lend(self, settings: Settings, record: "RunRecord") -> AsyncIterator[tuple[None, Window]]:
        if self._page.is_closed():
            raise Invalid("the page is closed")
        window = Window(await IsolatedContext.around(self._page, settings), None)
        try:
            await window.open()
        except BaseException as error:
            await window.close()
            if isinstance(error, Error | Gone | Refusal):
                raise Invalid(f"the page does not answer: {error}") from None
            raise
        yield None, window
