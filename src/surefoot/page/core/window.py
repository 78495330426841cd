"""A session's tabs, and the one that is current. It passes their events on to the running step."""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, Self

from playwright.async_api import ConsoleMessage, Download, Error, Frame, Page
from playwright.async_api import Dialog as OpenDialog

from surefoot.browser.chromium import BrowserUnavailable, Chromium
from surefoot.browser.context import IsolatedContext
from surefoot.network.request_log import Exchange
from surefoot.page.core.activity import Activity
from surefoot.page.core.clock import Clock
from surefoot.page.core.frame_context import Gone
from surefoot.page.core.late_requests import LateRequests
from surefoot.page.core.openings import ANNOUNCEMENT, TAB_IS_COMING, Openings
from surefoot.page.core.tab import Tab
from surefoot.page.core.vision_state import VisionState
from surefoot.page.scripts import probe
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Dialog
from surefoot.vocabulary.settings import Settings


class Window:
    def __init__(self, context: IsolatedContext, allow: tuple[str, ...] | None) -> None:
        self.context = context
        self.allow = allow
        self.tabs: list[Tab] = []
        self.vision = VisionState()
        self.is_dead = False
        self.is_with_person = False
        """While a person works in it, dialogs are theirs to answer."""
        self._recent: list[Tab] = []
        self._news = asyncio.Event()
        self._outer: list[Activity] = []
        self._clocks: list[Clock] = []
        self._begin()

    def _begin(self) -> None:
        """Sets all that belongs to one run."""
        self.activity = Activity()
        """Where the browser's events go: the running step's, or else one that is dropped when the next begins."""
        self.late_requests = LateRequests()
        self.openings = Openings()
        self.last_action_at = time.time()
        self.last_ref = 0
        self._loads: dict[Page, Exchange] = {}

    @classmethod
    async def opened(cls, browser: Chromium, settings: Settings) -> Self:
        """In a new context. Raises `BrowserUnavailable`."""
        window = cls(await browser.new_context(settings), settings.allow)
        try:
            await window.open()
        except (Error, Gone, Refusal) as error:
            await window.context.close()
            raise BrowserUnavailable(f"the browser started but opened no page: {error}") from error
        return window

    async def open(self) -> None:
        context = self.context
        await context.add_script(probe())
        context.requests.subscribe(self._on_exchange)
        context.answer_dialogs(self._on_dialog)
        context.listen(context.playwright, "page", self._on_page)
        context.listen(context.playwright, "close", lambda _: self._die())
        self.switch_to(self._adopt(context.users_page or await context.new_page()))
        now = await self.tab.send("Runtime.evaluate", expression="Date.now()")
        ahead = now["result"]["value"] / 1000 - time.time()
        self.context.requests.skew = ahead if abs(ahead) > 1 else 0

    async def close(self, trace_to: Path | None = None) -> None:
        try:
            await asyncio.gather(*(tab.detach() for tab in self.tabs if self.context.is_users(tab.page)))
        finally:
            await self.context.close(trace_to)

    @property
    def tab(self) -> Tab:
        if self.is_dead:
            raise Refusal("crashed", "the browser has closed or crashed")
        if not self._recent:
            raise Refusal("crashed", "the last tab was closed")
        if self._recent[-1].crashed:
            raise Refusal("crashed", "the page has crashed")
        return self._recent[-1]

    @property
    def url(self) -> str:
        return self._recent[-1].page.url if self._recent else ""

    @property
    def shows_answer_to_post(self) -> bool:
        return self._load is not None and self._load.request.method == "POST"

    @property
    def refreshes_itself(self) -> bool:
        return self._load is not None and self._load.response is not None and "refresh" in self._load.response.headers

    @property
    def _load(self) -> Exchange | None:
        """The request for the current page."""
        return self._loads.get(self._recent[-1].page) if self._recent else None

    async def new_tab(self) -> None:
        self.switch_to(self._adopt(await self.context.new_page()))

    async def recover(self) -> None:
        """Replaces a tab that has crashed, hung or closed itself."""
        broken = self._recent[-1] if self._recent else None
        if not self.is_dead and (broken is None or broken.crashed or broken.is_hung):
            await self.new_tab()
            if broken and not self.context.is_users(broken.page):
                await broken.page.close()

    def switch_to(self, tab: Tab) -> None:
        self._recent = [*(other for other in self._recent if other is not tab), tab]

    def in_page_time(self, moment: float) -> float:
        """In milliseconds, by the browser's clock."""
        return (moment + self.context.requests.skew) * 1000

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        """Around one step, whose events go to a new `activity`. Steps nest while one is paused."""
        self._outer.append(self.activity)
        self.activity = Activity()
        try:
            yield
        finally:
            outer = self._outer.pop()
            self.activity = outer if self._outer else Activity()

    @contextlib.contextmanager
    def aborting(self, clock: Clock) -> Iterator[None]:
        """A crash ends the clock's time at once, since a call to a dead page may never return."""
        self._clocks.append(clock)
        try:
            yield
        finally:
            self._clocks.remove(clock)

    @contextlib.contextmanager
    def clocks_stopped(self) -> Iterator[None]:
        """Those of whatever is waiting for the page now."""
        with contextlib.ExitStack() as stack:
            for clock in self._clocks:
                stack.enter_context(clock.stopped())
            yield

    async def next_event(self, most: float) -> None:
        self._news.clear()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(most):
                await self._news.wait()

    async def next_change(self) -> None:
        """Returns when the page has changed, or soon anyway."""
        try:
            await (await self.tab.top()).call("nextChange", 80)
        except Gone:
            await self.next_event(0.02)

    def _adopt(self, page: Page) -> Tab:
        tab = Tab(
            page,
            self._news.set,
            lambda: self.activity.popups_announced.append(time.time()),
            self.context.gate.frame_ids,
        )
        tab.opened_since = self.last_action_at
        self.tabs.append(tab)
        self._recent.insert(0, tab)
        on = partial(self.context.listen, page)
        on("popup", self._on_popup)
        on("close", lambda _: self._on_close(tab))
        on("crash", lambda _: self._on_crash(tab))
        on("framenavigated", self._on_arrival)
        on("download", self._on_download)
        on("console", self._on_console)
        on("pageerror", lambda error: self.activity.on_page_error(f"{error.name}: {error.message}"))
        return tab

    def _add(self, elements: list[Any], element: object) -> None:
        elements.append(element)
        self._news.set()

    def _is_ours(self, page: Page | None) -> bool:
        return not self.context.shared or page is None or any(tab.page == page for tab in self.tabs)

    async def _on_page(self, page: Page) -> None:
        """A link that is clicked with Control or Shift opens a tab that has no opener, and may still be blank."""
        activity = self.activity
        is_announced = page.url == "about:blank" and len(activity.popups_announced) > len(activity.tabs)
        is_awaited = not self.is_with_person and (is_announced or self.openings.awaits_tab(page.url, activity.began))
        if is_awaited and not await page.opener() and all(tab.page is not page for tab in self.tabs):
            self._on_popup(page)

    def _on_popup(self, page: Page) -> None:
        tab, activity = self._adopt(page), self.activity
        cause = self.openings.cause_of_tab(page.url, activity.began)
        if cause and cause.at < activity.began:
            del activity.popups_announced[-1:]
            activity.note(f"the page opened {page.url} in a new tab, but not for this step; switch_tab goes there")
        else:
            self._add(activity.tabs, tab)

    def _on_download(self, download: Download) -> None:
        cause = self.openings.cause_of_file(download.url, download.suggested_filename)
        if cause and cause.at < self.activity.began:
            self.activity.earlier_causes[download] = cause
        self._add(self.activity.downloads, download)

    def _on_close(self, tab: Tab) -> None:
        self.tabs.remove(tab)
        self._recent.remove(tab)
        self._loads.pop(tab.page, None)
        self.context.requests.end_with(tab.page)
        self._news.set()

    def _on_crash(self, tab: Tab) -> None:
        tab.crashed = True
        if self._recent and self._recent[-1] is tab:
            self._abort()

    def _die(self) -> None:
        self.is_dead = True
        self._abort()

    def _abort(self) -> None:
        if self._clocks:
            self._clocks[-1].abort()

    def _on_exchange(self, exchange: Exchange) -> None:
        frame = exchange.frame
        if not (exchange.response or exchange.ended) and self._is_ours(frame.page if frame else None):
            if exchange.is_navigation:
                self.openings.on_navigation(exchange)
            self.late_requests.on_request(exchange)
            self.activity.on_request(exchange)
        self._news.set()

    def _on_arrival(self, frame: Frame) -> None:
        self.activity.on_arrival(frame)
        loads = [each for each in self.activity.exchanges if each.is_for_top and each.frame in (frame, None)]
        if loads and frame.parent_frame is None:
            self._loads[frame.page] = loads[-1]
        self._news.set()

    def _on_console(self, message: ConsoleMessage) -> None:
        if message.type == "error" and not message.location["url"].endswith("/favicon.ico"):
            self.activity.on_console_error(message.text)
        elif message.type == "debug" and message.text == TAB_IS_COMING:
            self.activity.popups_announced.append(time.time())
        elif message.type == "debug" and message.text.startswith(ANNOUNCEMENT):
            self.openings.announce(message.text, self.context.requests.skew)

    async def _on_dialog(self, dialog: OpenDialog) -> None:
        opener = await dialog.page.opener() if dialog.page else None
        if self.is_with_person or not (self._is_ours(dialog.page) or (opener and self._is_ours(opener))):
            return
        activity = self.activity
        # Alerts ask nothing, so any number may come with the questions that a plan is for.
        plan, asked = activity.plan, sum(earlier.kind != "alert" for earlier in activity.dialogs)
        if plan and dialog.type != "alert" and asked >= plan.questions:
            plan = None
        if plan and plan.accept and dialog.type in ("confirm", "prompt") and not plan.may_confirm(dialog.message):
            plan = None
        seen = Dialog(kind=dialog.type, message=dialog.message, accepted=bool(plan and plan.accept))
        if plan is None and activity.unplanned is None:
            activity.unplanned = seen
            activity.requested_before_dialog = bool(activity.since(self.last_action_at))
        self._add(activity.dialogs, seen)
        with contextlib.suppress(Error):  # its page may be gone already
            if plan and plan.accept:
                await dialog.accept(dialog.default_value if plan.answer is None else plan.answer)
            else:
                await dialog.dismiss()
