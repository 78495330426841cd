"""Taking cookies and web storage out of the browser, and putting them in."""

from typing import Any, cast

from playwright.async_api import Route

from surefoot.page.core.tab import Tab
from surefoot.page.core.window import Window
from surefoot.vocabulary.browser_state import BrowserState, WebStorage


async def web_storage(window: Window, *, with_databases: bool = False) -> list[WebStorage]:
    """That of the page that is open, if it has any."""
    top = await window.tab.top()
    found = await top.call("storageOf")
    if not (found and found["origin"].startswith("http")):
        return []
    storage = WebStorage(**found, databases=await top.call("databasesOf") if with_databases else [])
    return [storage] if storage.local or storage.session or storage.databases else []


async def take_state(window: Window, *, with_storage: bool = True, with_databases: bool = False) -> BrowserState:
    """Nothing is taken from the user's own profile, which holds every login that they have."""
    if window.context.shared:
        return BrowserState()
    cookies = [dict(cookie) for cookie in await window.context.playwright.cookies()]
    return BrowserState(
        cookies=cookies, storage=await web_storage(window, with_databases=with_databases) if with_storage else []
    )


async def put_state(window: Window, state: BrowserState) -> None:
    """Adds to what the browser has. The tab may be left on a blank page."""
    if not window.context.shared:
        await window.context.playwright.add_cookies(cast(Any, state.cookies))
        await put_web_storage(window, state.storage)


async def put_web_storage(window: Window, storages: list[WebStorage]) -> None:
    await window.recover()
    for storage in storages:
        await open_blank(window.tab, storage.origin)
        await (await window.tab.top()).call("putStorage", storage.local, storage.session)
        if storage.databases:
            await (await window.tab.top()).call("putDatabases", storage.databases)


async def open_blank(tab: Tab, origin: str) -> None:
    """Only a document of an origin can write its storage. This one asks nothing of the server."""

    async def blank(route: Route) -> None:
        await route.fulfill(content_type="text/html", body='<!doctype html><link rel="icon" href="data:,">')

    address = f"{origin}/.surefoot-blank"
    await tab.page.route(address, blank)
    try:
        await tab.page.goto(address)
    finally:
        await tab.page.unroute(address)
