"""How a session or a run gets a browser that is running already. The service and the tests lend theirs."""

from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Protocol

from surefoot.vocabulary.settings import Settings

if TYPE_CHECKING:
    from surefoot.browser.chromium import Chromium
    from surefoot.journal.record import RunRecord
    from surefoot.page.core.window import Window


class BrowserLender(Protocol):
    def lend(
        self, settings: Settings, record: "RunRecord"
    ) -> "AbstractAsyncContextManager[tuple[Chromium | None, Window | None]]":
        """The browser, a window in it, or both. The borrower closes the window, but not the browser."""
