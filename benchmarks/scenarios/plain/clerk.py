"""What the plain scripts share: notices, signing in, checked entries, and trying again."""

import asyncio
import contextlib
import re
from collections.abc import Awaitable, Callable
from typing import TypeVar

from playwright.async_api import Error, Locator, Page, Route, expect

_T = TypeVar("_T")
# As a flow has: a first try, three retries and one after a fresh login, and ten seconds for each wait.
_TRIES = 5
TIMEOUT = 10_000
_BRIEF = 1000
_SLOWEST_ANSWER = 3
_CELLS = "table => [...table.rows].map(row => [...row.cells].map(cell => cell.textContent.trim()))"


class Setback(Exception):
    """An error page or the sign-in page came instead."""


FAILURES = (Setback, Error, AssertionError)


class Clerk:
    def __init__(self, page: Page, password: str) -> None:
        self.page, self._password = page, password
        self.setbacks: list[str] = []
        self._password_field = page.get_by_label(re.compile("Password|密码"))
        self._error = page.get_by_text(re.compile("Something went wrong|The search failed|服务器错误|加载失败"))
        self._error = self._error.filter(visible=True)
        self.trouble = self._error.or_(self._password_field).first

    async def get_ready(self) -> None:
        page = self.page
        page.set_default_timeout(TIMEOUT)
        notice = page.get_by_role("dialog", name=re.compile("News from your supplier|系统公告"))
        await page.add_locator_handler(notice, _decline, no_wait_after=True)

    async def never_resend(self, address: str) -> None:
        """Chromium itself sends a POST again when a connection that it has used before is dropped."""

        async def send_once(route: Route) -> None:
            try:
                await route.fulfill(response=await route.fetch(max_retries=0, max_redirects=0))
            except Error:
                await route.abort()

        await self.page.route(address, send_once)

    async def persist(self, work: Callable[[], Awaitable[_T]]) -> _T:
        """Work that writes must begin by looking whether it has been done."""
        for _ in range(_TRIES - 1):
            try:
                return await work()
            except FAILURES as failure:
                self.setbacks.append(str(failure).partition("\n")[0])
        return await work()

    async def open(self, address: str) -> None:
        await self._load(address)
        if await self._password_field.is_visible():
            await self._sign_in()
            if self.page.url != address:
                await self._load(address)
        if await self.trouble.is_visible():
            raise Setback(f"{address} did not open")

    async def _load(self, address: str) -> None:
        try:
            answer = await self.page.goto(address)
        except Error as error:
            if "interrupted by another navigation" not in error.message:
                raise
            # Ours may still arrive, and would interrupt the next try in its turn.
            await asyncio.sleep(_SLOWEST_ANSWER)
            answer = await self.page.goto(address)
        if answer and not answer.ok:
            raise Setback(f"{address} answered with HTTP {answer.status}")

    async def _sign_in(self) -> None:
        page = self.page
        await self.fill(page.get_by_label(re.compile("User name|用户名")), "clerk")
        await self.fill(self._password_field, self._password)
        await page.get_by_role("main").get_by_role("button").click()
        await self.until(page.get_by_role("navigation"), self._error)
        await page.wait_for_load_state()

    def button(self, name: str, markup: str, within: Locator | None = None) -> Locator:
        """By its name, or if that has changed, by its markup."""
        scope = within or self.page
        return scope.get_by_role("button", name=name, exact=True).or_(scope.locator(markup))

    async def fill(self, field: Locator, value: str) -> None:
        """A notice or a re-render can take the focus just as the text goes in."""
        for _ in range(_TRIES):
            await field.fill(value)
            if await field.input_value() == value:
                return
        raise Setback("a field does not keep its value")

    async def choose(self, field: Locator, label: str) -> None:
        await field.select_option(label=label)
        await expect(field).to_have_value(label, timeout=TIMEOUT)

    async def until(self, wanted: Locator, trouble: Locator | None = None) -> None:
        """Trouble ends the wait at once."""
        await expect(wanted.or_(trouble or self.trouble).first).to_be_visible(timeout=TIMEOUT)
        if not await wanted.first.is_visible():
            raise Setback("an error or the sign-in page came instead")

    async def click(self, target: Locator) -> None:
        """For a target that trouble may take away."""
        await self.until(target)
        await target.click()

    async def rows(self, table: Locator) -> list[dict[str, str]]:
        """Read in one go, and from the markup, which a table keeps even if a re-render has just replaced it."""
        await self.until(table)
        header, *rows = await table.evaluate(_CELLS)
        return [dict(zip(header, row, strict=True)) for row in rows]


async def _decline(notice: Locator) -> None:
    """Its page may be about to go. If it stays, Playwright calls this again."""
    with contextlib.suppress(Error):
        await notice.get_by_role("button", name=re.compile("Maybe later|稍后再说")).click(timeout=_BRIEF)
