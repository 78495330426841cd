"""Watches a person in a browser: their tabs, requests and downloads here, and their input through the listeners."""

import asyncio
import contextlib
from collections.abc import Coroutine, Iterable
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Download, Error, Page

from surefoot.browser.context import IsolatedContext
from surefoot.network.request_log import Exchange
from surefoot.page.core.frame_context import Gone
from surefoot.page.core.tab import Tab
from surefoot.page.core.window import Window
from surefoot.page.wait.settle import unreachable
from surefoot.page.widgets.files import free_path
from surefoot.recording.listener import RecorderState, TabListener
from surefoot.recording.moves import Move
from surefoot.vocabulary.errors import Refusal

_START_SECONDS = 60
_END_SECONDS = 5
_MOST_EXTENSIONS = 8


class Recorder:
    def __init__(self, context: IsolatedContext, downloads: Path, known: Iterable[str] = ()) -> None:
        self.is_finished = asyncio.Event()
        """Set once the person has pressed Finish, or closed the last tab."""
        self.faults: list[BaseException] = []
        self.window = Window(context, None)
        self._shared = RecorderState(self.window, self._start, self._sync_pages, self.is_finished.set)
        self.timeline = self._shared.timeline
        self._context, self._downloads, self._given = context, downloads, list(known)
        self.listeners: dict[Page, TabListener] = {}
        self._open: set[Exchange] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._tabs = 0
        self._cookies = 0
        self._is_syncing = False

    async def begin(self, url: str) -> None:
        """Raises `Refusal` if the page does not load."""
        window, context = self.window, self._context.playwright
        window.is_with_person = True
        await window.open()
        # The blank page has a toolkit without the recorder, and is left before anybody uses it.
        self._shared.state["known"] = self._given
        await self._adopt(window.tab).begin()
        context.on("page", lambda page: self._start(self._on_page(page)))
        self._context.requests.subscribe(self._on_exchange)
        context.on("close", lambda _: self.is_finished.set())
        try:
            await window.tab.page.goto(url, wait_until="commit", timeout=_START_SECONDS * 1000)
        except Error as error:
            raise unreachable(window, url, error.message.splitlines()[0].removeprefix("Page.goto: ")) from None

    async def end(self) -> None:
        """Collects the last events of the pages that still respond."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_END_SECONDS):
                # The last click may be waiting for its response, which is the evidence that it worked.
                while self.listeners and any(map(self._is_awaited, self._open)):
                    await self.window.next_event(0.1)
                for page in list(self.listeners):
                    with contextlib.suppress(Error):
                        await page.wait_for_load_state("domcontentloaded")
        self._shared.state["isOver"] = True
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_END_SECONDS):
                await self._sync_all()
                await self.caught_up()
        for task in self._tasks:
            task.cancel()

    async def caught_up(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        def done(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            error = None if task.cancelled() else task.exception()
            # A person leaves pages whenever they like.
            if error and not isinstance(error, Gone | Error | Refusal):
                self.faults.append(error)

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(done)

    def _sync_pages(self) -> None:
        if not self._is_syncing:
            self._is_syncing = True
            self._start(self._sync_all())

    async def _sync_all(self) -> None:
        self._is_syncing = False
        entered = [move for move in self.timeline.moves if move.verb in ("fill", "select", "read") and not move.secret]
        values = [*self._given, *(value for move in entered[-50:] for value in move.value if len(value) < 200)]
        self._shared.state["known"] = list(dict.fromkeys(values))
        await asyncio.gather(*(listener.sync() for listener in list(self.listeners.values())))

    def _adopt(self, tab: Tab) -> TabListener:
        self._tabs += 1
        listener = self.listeners[tab.page] = TabListener(self._shared, self._tabs, tab)
        self.timeline.urls[listener.number] = tab.page.url
        tab.page.on("close", self._on_close)
        tab.page.on("download", self._on_download)
        tab.page.on("domcontentloaded", lambda _: self._start(self._compare_cookies()))
        return listener

    async def _on_page(self, page: Page) -> None:
        timeline = self.timeline
        cause, effects = timeline.moves[-1], timeline.effects
        is_popup = await page.opener() in self.listeners
        is_by_link = timeline.is_reacting and _opens_in_background(cause)
        # In their own browser, a person's other tabs are not recorded.
        if self._context.shared and not (is_popup or is_by_link):
            return
        tab = next((tab for tab in self.window.tabs if tab.page is page), None) or Tab(page, lambda: None, lambda: None)
        listener = self._adopt(tab)
        if is_popup and not is_by_link:
            effects.opened.append(listener.number)
        elif is_by_link:
            cause.verb = ""
        await listener.begin()

    def _on_close(self, page: Page) -> None:
        listener, timeline = self.listeners.pop(page), self.timeline
        if not self.listeners:
            self.is_finished.set()
            return
        was_used = any(move.tab == listener.number for move in timeline.moves)
        origins = [urlsplit(url)[:2] for url in timeline.urls.values()]
        if listener.closes_itself or (not was_used and timeline.effects.downloads):
            timeline.effects.closed.append(listener.number)
        elif was_used and origins.count(urlsplit(page.url)[:2]) > 1:
            # Any other may have been closed by a script unnoticed, so a run only switches away from it.
            timeline.begin(listener.number, "close_tab")
        del timeline.urls[listener.number]

    def _is_awaited(self, exchange: Exchange) -> bool:
        return (exchange.request.method != "GET" or exchange.is_for_top) and not self.timeline.effects.is_poll(exchange)

    def _on_exchange(self, exchange: Exchange) -> None:
        timeline = self.timeline
        if exchange not in self._open:
            is_new = not (exchange.response or exchange.ended)
            is_ours = not self._context.shared or exchange.frame is None or exchange.frame.page in self.listeners
            if is_new and is_ours and (exchange.is_call or exchange.is_navigation) and timeline.add_request(exchange):
                self._open.add(exchange)
        elif exchange.ended:
            self._open.remove(exchange)
            own = (each for each in timeline.effects.exchanges if not timeline.effects.is_poll(each))
            if exchange in islice(own, _MOST_EXTENSIONS):
                timeline.extend_reaction()
        elif exchange.response and "www-authenticate" in exchange.response.headers and not exchange.is_call:
            timeline.moves[-1].caveats.append("led to the browser's own login box, which cannot be recorded")

    def _on_download(self, download: Download) -> None:
        """The person really downloaded it, so the file is kept."""
        self._downloads.mkdir(parents=True, exist_ok=True)
        path = free_path(self._downloads, download.suggested_filename)
        path.touch()
        self.timeline.effects.downloads.append(path)
        self._start(download.save_as(path))

    async def _compare_cookies(self) -> None:
        effects = self.timeline.effects
        jar = await self._context.playwright.cookies()
        digest = hash(frozenset((each.get("domain"), each.get("name"), each.get("value")) for each in jar))
        effects.changed_cookies |= self._cookies not in (0, digest)
        self._cookies = digest


def _opens_in_background(move: Move) -> bool:
    return move.verb == "click" and (move.button == "middle" or bool(move.held))
