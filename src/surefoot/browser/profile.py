"""A folder in which the browser keeps its cookies and storage from run to run."""

import contextlib
import json
import os
import sqlite3
from pathlib import Path

from playwright.async_api import BrowserContext, Error

from surefoot.browser.discovery import BrowserUnavailable
from surefoot.locks import Lock


class ProfileInUse(BrowserUnavailable):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            f"the profile {folder} is in use by another run or browser; close that, or name another folder"
        )


class Profile:
    """Held until it is closed, since the headless shell would share a profile and damage it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._session_cookies = folder / "surefoot-session-cookies.json"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock = Lock(folder / "surefoot.lock")
        except (OSError, sqlite3.Error) as error:
            if isinstance(error, sqlite3.Error) and error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise ProfileInUse(folder) from None
            raise BrowserUnavailable(f"the profile {folder} is not a folder that can be written: {error}") from None

    async def restore_session_cookies(self, context: BrowserContext) -> None:
        """The browser drops them as it ends, and most logins are such cookies. A damaged file only costs a login."""
        with contextlib.suppress(OSError, ValueError, Error):
            await context.add_cookies(json.loads(self._session_cookies.read_bytes()))
            # Or a run that crashes would leave them for the next, although the site has replaced them.
            self._session_cookies.unlink()

    async def keep_session_cookies(self, context: BrowserContext) -> None:
        cookies = [cookie for cookie in await context.cookies() if cookie["expires"] < 0]
        with contextlib.suppress(OSError):
            descriptor = os.open(self._session_cookies, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
            with os.fdopen(descriptor, "w", encoding="ascii") as stream:
                json.dump(cookies, stream)

    def close(self) -> None:
        self._lock.close()
