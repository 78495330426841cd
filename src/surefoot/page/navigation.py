"""Going to pages, between tabs, and up and down."""

import re
from collections.abc import Awaitable, Callable
from urllib.parse import urljoin, urlsplit

from playwright.async_api import Error
from playwright.async_api import TimeoutError as PlaywrightTimeout

from surefoot.browser.open_tabs import tabs_named
from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.step_context import StepContext
from surefoot.page.locate.search import with_target
from surefoot.page.wait.retry import NotYet, retry
from surefoot.page.wait.settle import raise_for_trouble, settle, unreachable
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.hosts import is_allowed, refuse_other_host
from surefoot.vocabulary.targets import Target, quoted


async def open_page(ctx: StepContext, url: str) -> None:
    if url.startswith("/"):
        if not ctx.url.startswith("http"):
            raise Refusal("invalid", f"{url} is relative, and no site is open")
        url = urljoin(ctx.url, url)
    host = urlsplit(url).hostname
    if ctx.window.allow is not None and url != "about:blank" and not (host and is_allowed(host, ctx.window.allow)):
        raise Refusal("blocked", f"{host or url} is not among the allowed hosts")
    if ctx.secret_hosts is not None:
        refuse_other_host(url, ctx.secret_hosts)
    await ctx.window.recover()
    page = ctx.tab.page
    await _travel(ctx, url, lambda: page.goto(url, wait_until="commit", timeout=ctx.clock.timeout * 1000))


async def go_back(ctx: StepContext) -> None:
    history = await ctx.tab.send("Page.getNavigationHistory")
    earlier = history["entries"][: history["currentIndex"]]
    if not earlier or earlier[-1]["url"] == "about:blank":
        raise Refusal("navigation", "there is no page to go back to")
    page = ctx.tab.page
    await _travel(ctx, earlier[-1]["url"], lambda: page.go_back(wait_until="commit", timeout=ctx.clock.timeout * 1000))


async def reload(ctx: StepContext) -> None:
    if ctx.window.shows_answer_to_post:
        raise Refusal("blocked", "this page is the answer to a form, and reloading would send the form again")
    page = ctx.tab.page
    if ctx.tab.was_loaded_unseen and ctx.window.context.is_users(page):
        raise Refusal(
            "blocked", "this page was open already, and may be the answer to a form; open its address instead"
        )
    await _travel(ctx, page.url, lambda: page.reload(wait_until="commit", timeout=ctx.clock.timeout * 1000))


async def _travel(ctx: StepContext, url: str, go: Callable[[], Awaitable[object]]) -> None:
    ctx.begin_action()
    await ctx.about_to_send()
    try:
        await go()
    except PlaywrightTimeout:
        # The step's clock stands still while a request is held back, and Playwright's does not.
        if not ctx.clock.left:
            raise Refusal("timeout", f"{url} did not load within {ctx.clock.timeout:g} s") from None
    except Error as error:
        raise_for_trouble(ctx)
        code = re.search(r"net::\w+", error.message)
        answers = [each.response for each in ctx.activity.since(ctx.since) if each.is_for_top and each.response]
        if answers and answers[-1].status >= 400:
            raise Refusal("navigation", f"{answers[-1].url} answered with HTTP {answers[-1].status}") from None
        is_handed_on = "Download is starting" in error.message or "interrupted by another" in error.message
        if not is_handed_on:
            raise unreachable(ctx.window, url, code[0] if code else error.message.splitlines()[0]) from None
        while "Download" in error.message and not ctx.activity.downloads and ctx.clock.left:
            await ctx.window.next_event(0.1)
    await settle(ctx, follow_tabs=False)


async def switch_tab(ctx: StepContext, wanted: str) -> None:
    async def attempt() -> None:
        tabs = [(tab, await tab.title(), tab.page.url) for tab in list(ctx.window.tabs)]
        by_number = [tab for number, (tab, _, _) in enumerate(tabs, 1) if str(number) == wanted.strip()]
        found = by_number or [tabs[index][0] for index in tabs_named(wanted, [each[1:] for each in tabs])]
        if len(found) != 1:
            listed = ", ".join(f"{number} {quoted(title or url)}" for number, (_, title, url) in enumerate(tabs, 1))
            count = f"{len(found)} tabs match" if found else "no tab matches"
            raise NotYet("ambiguous" if found else "not_found", f"{count} {quoted(wanted)}; the tabs are {listed}")
        ctx.window.switch_to(found[0])

    await retry(ctx, attempt)
    ctx.begin_action()
    await ctx.tab.page.bring_to_front()
    await settle(ctx, follow_tabs=False)


async def close_tab(ctx: StepContext) -> None:
    if len(ctx.window.tabs) < 2:
        raise Refusal("rejected", "this is the only tab")
    if ctx.tab.page is ctx.window.context.users_page:
        raise Refusal("blocked", "this tab was open already, and stays open")
    ctx.begin_action()
    await ctx.about_to_send()
    await ctx.tab.page.close()
    await settle(ctx, follow_tabs=False)


async def scroll(ctx: StepContext, direction: str, over: Target | None) -> bool:
    """Whether anything moved."""

    async def turn(element: ElementHandle | None) -> bool:
        frame = element.frame if element else await ctx.tab.top()
        ctx.begin_action()
        await ctx.prepare_input()
        answer = await frame.call("scroll", element, direction)
        while answer["frame"]:
            frame = await ctx.tab.inside(frame.element(answer["frame"]))
            answer = await frame.call("scroll", None, direction)
        return bool(answer["moved"])

    moved = await (with_target(ctx, over, "any", turn) if over else retry(ctx, lambda: turn(None)))
    await settle(ctx)
    return moved
