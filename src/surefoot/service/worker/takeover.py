"""The worker's end of a takeover: pictures of the page go out, and a person's clicks and keys come in."""

import asyncio
import contextlib
import time
from base64 import b64decode
from collections.abc import Awaitable
from datetime import timedelta
from mimetypes import guess_type
from typing import Any

from playwright.async_api import Dialog, Error, FileChooser, FilePayload, Page
from sqlalchemy import delete, select, update

from surefoot.journal.entries import in_utc
from surefoot.journal.service_tables import gestures, screens
from surefoot.page.core.frame_context import Gone
from surefoot.page.core.tab import Tab
from surefoot.page.core.window import Window
from surefoot.service.errors import DatabaseUnavailable
from surefoot.service.requests import Gesture
from surefoot.service.storage.store import Store
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.keys import chord
from surefoot.vocabulary.secrets import Secrets

_WATCHED_FOR = timedelta(seconds=5)
_POLL_SECONDS, _UNWATCHED_POLL_SECONDS, _FRAME_SECONDS = 0.04, 0.25, 0.12
_BUSY_SECONDS, _PICTURE_SECONDS = 3, 10
_Input = Gesture | list[FilePayload]


class TakeoverRelay:
    def __init__(self, store: Store, item: int, window: Window, secrets: Secrets) -> None:
        self._store, self._item, self._window, self._secrets = store, item, window, secrets
        self._earlier_tabs = list(window.tabs)
        self._dialog: Dialog | None = None
        self._chooser: FileChooser | None = None
        self._pages: list[Page] = []
        self.early_returns = 0
        self._dialog_opened = asyncio.Event()
        self._shown: dict[str, Any] = {"jpeg": "", "url": ""}
        self._shown_at = 0.0
        self._capture: tuple[asyncio.Task[str | None], Tab, str] | None = None
        """The picture that is being taken, and of what."""
        self._calls: set[asyncio.Task[Any]] = set()

    def __enter__(self) -> "TakeoverRelay":
        self._window.context.playwright.on("dialog", self._on_dialog)
        self._window.context.playwright.on("page", self._watch)
        for tab in self._window.tabs:
            self._watch(tab.page)
        return self

    def __exit__(self, *_: object) -> None:
        self._window.context.playwright.remove_listener("dialog", self._on_dialog)
        self._window.context.playwright.remove_listener("page", self._watch)
        for page in self._pages:
            page.remove_listener("filechooser", self._on_chooser)
        for call in self._calls:
            call.cancel()

    async def exchange(self) -> None:
        """One round, which takes a moment even if nothing happens."""
        is_watched = False
        with contextlib.suppress(DatabaseUnavailable):
            done, is_watched = await asyncio.to_thread(self._fetch)
            for gesture in done:
                await self._await_or_dialog(self._perform(gesture))
            if is_watched and time.monotonic() - self._shown_at > _FRAME_SECONDS:
                await self._show()
        await asyncio.sleep(_POLL_SECONDS if is_watched else _UNWATCHED_POLL_SECONDS)

    async def finish(self) -> None:
        """What was sent just before the browser was handed back still counts. A dialog that was left is dismissed."""
        with contextlib.suppress(DatabaseUnavailable):
            for gesture in (await asyncio.to_thread(self._fetch))[0]:
                await self._await_or_dialog(self._perform(gesture))
        await self._await_or_dialog(self._perform(Gesture(kind="dismiss")))

    @property
    def _tab(self) -> Tab:
        """A popup that the person opens, as for a single sign-on, is shown until it closes."""
        opened = [tab for tab in self._window.tabs if tab not in self._earlier_tabs]
        return opened[-1] if opened else self._window.tab

    def _on_dialog(self, dialog: Dialog) -> None:
        self._dialog = dialog
        self._dialog_opened.set()

    def _watch(self, page: Page) -> None:
        self._pages.append(page)
        page.on("filechooser", self._on_chooser)

    def _on_chooser(self, chooser: FileChooser) -> None:
        self._chooser = chooser

    def _fetch(self) -> tuple[list[_Input], bool]:
        database, own = self._store.database, gestures.c.item == self._item
        with database.reading() as connection:
            sent = connection.execute(select(gestures).where(own).order_by(gestures.c.id)).all()
            watched = connection.scalar(select(screens.c.watched_at).where(screens.c.item == self._item))
            is_watched = watched is not None and self._store.now(connection) - in_utc(watched) < _WATCHED_FOR
        if sent:
            with database.writing(exclusive=False) as connection:
                connection.execute(delete(gestures).where(gestures.c.id.in_([row.id for row in sent])))
        return [_input(each) for row in sent for each in self._store.vault.open(row.sealed)], is_watched

    def _start(self, work: Awaitable[Any]) -> "asyncio.Task[Any]":
        """A key that does not exist, or a page that has gone, is no reason to end the takeover."""

        async def quietly(running: Awaitable[Any]) -> Any:
            with contextlib.suppress(Error, Gone, Refusal, ValueError, TimeoutError):
                return await running

        running = asyncio.ensure_future(work)
        call = asyncio.create_task(quietly(running))
        call.add_done_callback(lambda _: running.cancel())
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)
        return call

    async def _await_or_dialog(self, work: Awaitable[None]) -> None:
        """A click that opens a dialog does not return until that is answered."""
        self._dialog_opened.clear()
        call, opened = self._start(work), self._start(self._dialog_opened.wait())
        await asyncio.wait((call, opened), timeout=_BUSY_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        opened.cancel()

    async def _perform(self, gesture: _Input) -> None:
        if isinstance(gesture, list):
            chooser, self._chooser = self._chooser, None
            if chooser:
                await chooser.set_files(gesture)
        elif self._dialog is None:
            if gesture.kind in ("down", "dismiss"):
                self._chooser = None
            await _use(self._tab.page, gesture)
        elif gesture.kind in ("accept", "dismiss"):
            dialog, self._dialog = self._dialog, None
            # A default that holds a secret was shown masked.
            text = dialog.default_value if gesture.text == self._secrets.mask(dialog.default_value) else gesture.text
            await (dialog.accept(text) if gesture.kind == "accept" else dialog.dismiss())

    async def _show(self) -> None:
        """A picture that is slow to come holds up no gesture, and is shown when it does."""
        tab, frame = self._tab, dict(self._shown)
        if self._capture and self._capture[1:] != (tab, tab.page.url):
            # One that was asked of a page that has gone may never come.
            self._capture[0].cancel()
            self._capture = None
        if self._capture is None and self._dialog is None:
            self._capture = self._start(_screenshot_of(tab)), tab, tab.page.url
        if self._capture and (await asyncio.wait([self._capture[0]], timeout=_POLL_SECONDS))[0]:
            (taking, _, url), self._capture, self._shown_at = self._capture, None, time.monotonic()
            frame |= {"jpeg": taking.result(), "url": self._secrets.mask(url)} if taking.result() else {}
        wanted = self._chooser and ("several" if self._chooser.is_multiple() else "one")
        frame |= {"dialog": None, "default_text": "", "wants_files": wanted, "early_returns": self.early_returns}
        frame |= tab.page.viewport_size or {}
        if dialog := self._dialog:
            frame["dialog"] = {"kind": dialog.type, "message": self._secrets.mask(dialog.message), "accepted": False}
            frame["default_text"] = self._secrets.mask(dialog.default_value)
        if frame != self._shown and (frame["jpeg"] or dialog):
            await asyncio.to_thread(self._publish, frame)
            self._shown = frame

    def _publish(self, frame: dict[str, Any]) -> None:
        values = {"number": screens.c.number + 1, "sealed": self._store.vault.seal(frame)}
        with self._store.database.writing(exclusive=False) as connection:
            connection.execute(update(screens).where(screens.c.item == self._item).values(values))


def _input(sent: dict[str, Any]) -> _Input:
    if "files" not in sent:
        return Gesture.model_validate(sent)
    return [
        FilePayload(name=name, mimeType=guess_type(name)[0] or "application/octet-stream", buffer=b64decode(content))
        for name, content in sent["files"]
    ]


async def _screenshot_of(tab: Tab) -> str:
    async with asyncio.timeout(_PICTURE_SECONDS):
        return str((await tab.send("Page.captureScreenshot", format="jpeg", quality=70))["data"])


async def _use(page: Page, gesture: Gesture) -> None:
    if gesture.kind in ("move", "down", "up", "wheel"):
        await page.mouse.move(gesture.x, gesture.y)
    match gesture.kind:
        case "down":
            await page.mouse.down(button=gesture.button, click_count=gesture.clicks)
        case "up":
            await page.mouse.up(button=gesture.button, click_count=gesture.clicks)
        case "wheel":
            await page.mouse.wheel(gesture.dx, gesture.dy)
        case "key":
            await page.keyboard.press("Space" if gesture.text == " " else chord(gesture.text))
        case "text":
            await page.keyboard.insert_text(gesture.text)
