"""A session's tabs, the one that is current, and the record of what happens in them."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from playwright.async_api import ConsoleMessage, Error, Frame, Page, Request, Response
from playwright.async_api import Dialog as OpenDialog

from surefoot.browser.context import Context
from surefoot.page.core.activity import Activity, Exchange
from surefoot.page.core.clock import Clock
from surefoot.page.core.frame_context import ElementHandle, Gone, Query
from surefoot.page.core.tab import Tab
from surefoot.page.core.vision_state import Eyes
from surefoot.page.scripts import probe
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Dialog


async def _nothing(*_: object) -> None:
    pass


class Window:
    def __init__(self, context: Context, allow: tuple[str, ...] | None) -> None:
        self.context = context
        self.allow = allow
        self.tabs: list[Tab] = []
        self.activity = Activity()
        self.clock = Clock(10)
        self.eyes = Eyes()
        self.before_input: Callable[[], Awaitable[None]] = _nothing
        """Awaited ahead of each input that can have an effect."""
        self.while_waiting: Callable[[], Awaitable[None]] = _nothing
        """Awaited each time that something is not there yet; it may end the wait with a refusal."""
        self.on_target: Callable[..., Awaitable[None]] = _nothing
        """Awaited with a target, its verb and the thing that it means, before that is used; it may refuse."""
        self.asked_on_target: Callable[..., Sequence[Query]] = lambda _: ()
        """What `on_target` will ask the page, given the verb."""
        self.on_search: Callable[..., Awaitable[None]] = _nothing
        """Awaited with each search for a step's target, before that is judged; it may refuse."""
        self.on_aim: Callable[..., Awaitable[None]] = _nothing
        """Awaited ahead of an input, with the thing that it is aimed at and the point on screen, if it has one."""
        self.may_confirm: Callable[[str], bool] = lambda _: True
        """Whether a step's plan may accept a confirm or prompt with this message."""
        self.typing_hosts: tuple[str, ...] | None = None
        """The only hosts that may get the step's text, when that holds a secret."""
        self.inputs_sent = 0
        self.found: ElementHandle | None = None
        """What the step's target last matched."""
        self.may_repeat = True
        """Whether a press that was cut short may be made again."""
        self.since = time.time()
        """When the latest action began."""
        self.acted_in: Tab | None = None
        self.skew = 0.0
        """How far the browser's clock is ahead, when it runs on another machine."""
        self.last_ref = 0
        self.is_dead = False
        self.is_with_person = False
        """While a person works in it, dialogs are theirs to answer."""
        self._posted: dict[Page, bool] = {}
        self._recent: list[Tab] = []
        self._news = asyncio.Event()

    async def open(self) -> None:
        context = self.context.playwright
        await context.add_init_script(probe())
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", self._on_end)
        context.on("requestfailed", self._on_end)
        context.on("dialog", self._on_dialog)
        context.on("close", lambda _: self._die())
        await self.new_tab()
        now = await self.tab.send("Runtime.evaluate", expression="Date.now()")
        ahead = now["result"]["value"] / 1000 - time.time()
        self.skew = ahead if abs(ahead) > 1 else 0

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
        return bool(self._recent) and self._posted.get(self._recent[-1].page, False)

    async def new_tab(self) -> None:
        self.switch_to(self._adopt(await self.context.new_page()))

    async def recover(self) -> None:
        """Replaces a tab that has crashed, hung or closed itself."""
        broken = self._recent[-1] if self._recent else None
        if not self.is_dead and (broken is None or broken.crashed or broken.is_hung):
            await self.new_tab()
            if broken:
                await broken.page.close()

    def switch_to(self, tab: Tab) -> None:
        self._recent = [*(other for other in self._recent if other is not tab), tab]

    def begin_action(self) -> None:
        """What the page starts from now on is its reaction."""
        # Pages count in whole milliseconds.
        self.since = time.time() - 0.002
        self.acted_in = self.tab

    async def about_to_send(self) -> None:
        await self.before_input()
        self.inputs_sent += 1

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
        tab = Tab(page, self._news.set, lambda: self.activity.popups_announced.append(time.time()))
        tab.opened_since = self.since
        self.tabs.append(tab)
        self._recent.insert(0, tab)
        page.on("popup", self._on_popup)
        page.on("close", lambda _: self._on_close(tab))
        page.on("crash", lambda _: self._on_crash(tab))
        page.on("framenavigated", self._on_arrival)
        page.on("download", lambda download: self._add(self.activity.downloads, download))
        page.on("console", self._on_console)
        page.on("pageerror", lambda error: self.activity.on_console_error(f"{error.name}: {error.message}"))
        return tab

    def _add(self, elements: list[Any], element: object) -> None:
        elements.append(element)
        self._news.set()

    def _is_ours(self, page: Page | None) -> bool:
        return not self.context.shared or page is None or any(tab.page == page for tab in self.tabs)

    def _on_popup(self, page: Page) -> None:
        self._add(self.activity.tabs, self._adopt(page))

    def _on_close(self, tab: Tab) -> None:
        self.tabs.remove(tab)
        self._recent.remove(tab)
        self._posted.pop(tab.page, None)
        self._news.set()

    def _on_crash(self, tab: Tab) -> None:
        tab.crashed = True
        if self._recent and self._recent[-1] is tab:
            self.clock.abort()

    def _die(self) -> None:
        self.is_dead = True
        self.clock.abort()

    def _on_request(self, request: Request) -> None:
        frame = Exchange(request).frame
        if self._is_ours(frame.page if frame else None):
            self.activity.on_request(request)
            self._news.set()

    def _on_response(self, response: Response) -> None:
        self.activity.on_response(response)
        self._news.set()

    def _on_end(self, request: Request) -> None:
        self.activity.on_end(request)
        self._news.set()

    def _on_arrival(self, frame: Frame) -> None:
        self.activity.on_arrival(frame)
        loads = [each for each in self.activity.exchanges.values() if each.is_for_top and each.frame in (frame, None)]
        if loads and frame.parent_frame is None:
            self._posted[frame.page] = loads[-1].request.method == "POST"
        self._news.set()

    def _on_console(self, message: ConsoleMessage) -> None:
        if message.type == "error" and not message.location["url"].endswith("/favicon.ico"):
            self.activity.on_console_error(message.text)

    async def _on_dialog(self, dialog: OpenDialog) -> None:
        opener = await dialog.page.opener() if dialog.page else None
        if self.is_with_person or not (self._is_ours(dialog.page) or (opener and self._is_ours(opener))):
            return
        activity = self.activity
        # A plan answers one question. Alerts ask nothing, so any number may come with it.
        was_asked = any(earlier.kind != "alert" for earlier in activity.dialogs)
        plan = activity.plan if dialog.type == "alert" or not was_asked else None
        if plan and plan.accept and dialog.type in ("confirm", "prompt") and not self.may_confirm(dialog.message):
            plan = None
        seen = Dialog(kind=dialog.type, message=dialog.message, accepted=bool(plan and plan.accept))
        if plan is None and activity.unplanned is None:
            activity.unplanned = seen
            activity.requested_before_dialog = bool(activity.since(self.since))
        self._add(activity.dialogs, seen)
        with contextlib.suppress(Error):  # its page may be gone already
            if plan and plan.accept:
                await dialog.accept(dialog.default_value if plan.answer is None else plan.answer)
            else:
                await dialog.dismiss()
