"""Going to pages, between tabs, and up and down."""

import re
from collections.abc import Awaitable, Callable
from urllib.parse import urljoin, urlsplit

from playwright.async_api import Error
from playwright.async_api import TimeoutError as PlaywrightTimeout

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.window import Window
from surefoot.page.locate.search import with_target
from surefoot.page.wait.retry import NotYet, retry
from surefoot.page.wait.settle import raise_for_trouble, settle, unreachable
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.hosts import is_allowed, refuse_other_host
from surefoot.vocabulary.targets import Target, quoted


async def open_page(window: Window, url: str) -> None:
    if url.startswith("/"):
        if not window.url.startswith("http"):
            raise Refusal("invalid", f"{url} is relative, and no site is open")
        url = urljoin(window.url, url)
    host = urlsplit(url).hostname
    if window.allow is not None and url != "about:blank" and not (host and is_allowed(host, window.allow)):
        raise Refusal("blocked", f"{host or url} is not among the allowed hosts")
    if window.typing_hosts is not None:
        refuse_other_host(url, window.typing_hosts)
    await window.recover()
    page = window.tab.page
    await _travel(window, url, lambda: page.goto(url, wait_until="commit", timeout=window.clock.timeout * 1000))


async def go_back(window: Window) -> None:
    history = await window.tab.send("Page.getNavigationHistory")
    earlier = history["entries"][: history["currentIndex"]]
    if not earlier or earlier[-1]["url"] == "about:blank":
        raise Refusal("navigation", "there is no page to go back to")
    page = window.tab.page
    await _travel(
        window, earlier[-1]["url"], lambda: page.go_back(wait_until="commit", timeout=window.clock.timeout * 1000)
    )


async def reload(window: Window) -> None:
    if window.shows_answer_to_post:
        raise Refusal("blocked", "this page is the answer to a form, and reloading would send the form again")
    page = window.tab.page
    await _travel(window, page.url, lambda: page.reload(wait_until="commit", timeout=window.clock.timeout * 1000))


async def _travel(window: Window, url: str, go: Callable[[], Awaitable[object]]) -> None:
    window.begin_action()
    await window.about_to_send()
    try:
        await go()
    except PlaywrightTimeout:
        raise Refusal("timeout", f"{url} did not load within {window.clock.timeout:g} s") from None
    except Error as error:
        raise_for_trouble(window)
        code = re.search(r"net::\w+", error.message)
        answers = [each.response for each in window.activity.since(window.since) if each.is_for_top and each.response]
        if answers and answers[-1].status >= 400:
            raise Refusal("navigation", f"{answers[-1].url} answered with HTTP {answers[-1].status}") from None
        is_handed_on = "Download is starting" in error.message or "interrupted by another" in error.message
        if not is_handed_on:
            raise unreachable(window, url, code[0] if code else error.message.splitlines()[0]) from None
        while "Download" in error.message and not window.activity.downloads and window.clock.left:
            await window.next_event(0.1)
    await settle(window, follow_tabs=False)


async def switch_tab(window: Window, wanted: str) -> None:
    async def attempt() -> None:
        tabs = [(tab, await tab.title(), tab.page.url) for tab in list(window.tabs)]
        words = wanted.strip().casefold()
        by_number = [tab for number, (tab, _, _) in enumerate(tabs, 1) if str(number) == words]
        by_title = [tab for tab, title, _ in tabs if title.casefold() == words]
        by_part = [tab for tab, title, url in tabs if words in f"{title}\n{url}".casefold() and not words.isdigit()]
        found = by_number or by_title or by_part
        if len(found) != 1:
            listed = ", ".join(f"{number} {quoted(title or url)}" for number, (_, title, url) in enumerate(tabs, 1))
            count = f"{len(found)} tabs match" if found else "no tab matches"
            raise NotYet("ambiguous" if found else "not_found", f"{count} {quoted(wanted)}; the tabs are {listed}")
        window.switch_to(found[0])

    await retry(window, attempt)
    window.begin_action()
    await window.tab.page.bring_to_front()
    await settle(window, follow_tabs=False)


async def close_tab(window: Window) -> None:
    if len(window.tabs) < 2:
        raise Refusal("rejected", "this is the only tab")
    window.begin_action()
    await window.about_to_send()
    await window.tab.page.close()
    await settle(window, follow_tabs=False)


async def scroll(window: Window, direction: str, over: Target | None) -> bool:
    """Whether anything moved."""

    async def turn(element: ElementHandle | None) -> bool:
        frame = element.frame if element else await window.tab.top()
        window.begin_action()
        await window.before_input()
        answer = await frame.call("scroll", element, direction)
        while answer["frame"]:
            frame = await window.tab.inside(frame.element(answer["frame"]))
            answer = await frame.call("scroll", None, direction)
        return bool(answer["moved"])

    moved = await (with_target(window, over, "any", turn) if over else retry(window, lambda: turn(None)))
    await settle(window)
    return moved
