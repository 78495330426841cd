"""Audits lines one after another in one tab, and outlives any page that hangs or crashes."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from PIL import Image

from surefoot.audit.action_verdict import ActionCheck, Measurement
from surefoot.audit.lines import ActionLine
from surefoot.audit.page_loader import LoadedPage, PageSetup
from surefoot.audit.results import AuditedAction
from surefoot.audit.screenshots import fitted, for_report, read_screenshot, viewports_for
from surefoot.audit.sources import file_named, is_address
from surefoot.browser.chromium import Chromium
from surefoot.page.snapshot.saved_pages import SavedPage, read_saved_page
from surefoot.page.view.budget import fit
from surefoot.page.view.collect import see
from surefoot.session.capture.replay import TROUBLES, ReplayTab
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.settings import Settings
from surefoot.vocabulary.verdicts import ruled

_VIEW_TOKENS = 1500
_GRACE_SECONDS = 5


class LineAuditor:
    def __init__(self, browser: Callable[[], Awaitable[Chromium]], settings: Settings, *, keeps_views: bool) -> None:
        self._browser, self._settings, self._keeps_views = browser, settings, keeps_views
        self._replicas: dict[bool, ReplayTab] = {}
        self._loaded: LoadedPage | None = None
        self._read: tuple[Path, SavedPage] | None = None
        self._broken: tuple[SavedPage | str, str] | None = None
        self._shrunk: tuple[Image.Image, bytes] | None = None

    async def judge(self, line: ActionLine) -> AuditedAction:
        """A fault of the line or its page gives the rule "unreadable_page". Raises only if no browser starts."""
        action = line.action
        verdict = ruled("unreadable_page", point=action.point)
        judged = AuditedAction(
            action.id, line.number, action.page, action.written_target(), bool(action.claim), verdict
        )
        try:
            page = self._page_of(line)
            screenshot = await asyncio.to_thread(_screenshot_of, line, page)
        except Invalid as error:
            judged.verdict = ruled("unreadable_page", str(error), verdict)
            return judged
        if not (self._broken and self._broken[0] == page):
            self._broken = None
            await self._try(judged, line, page, screenshot)
        if self._broken:
            judged.verdict = ruled("unreadable_page", self._broken[1], verdict)
        return judged

    async def close(self) -> None:
        replicas, self._replicas, self._loaded = self._replicas, {}, None
        for replica in replicas.values():
            await replica.close()

    async def _try(
        self, judged: AuditedAction, line: ActionLine, page: SavedPage | str, screenshot: Image.Image | None
    ) -> None:
        browser, is_sealed = await self._browser(), not isinstance(page, str)
        try:
            if is_sealed not in self._replicas:
                self._replicas[is_sealed] = await ReplayTab.open(browser, self._settings, is_sealed=is_sealed)
            await self._check(judged, line, page, screenshot)
        except TROUBLES as trouble:
            if isinstance(trouble, Refusal) and trouble.reason == "invalid":
                judged.verdict = ruled("unreadable_page", f"target: {trouble.message}", judged.verdict)
                return
            cause = str(trouble).partition("\n")[0] or f"it did not answer within {self._settings.timeout:g} s"
            self._broken = page, cause
            await self.close()
        except (KeyError, IndexError, TypeError, ValueError):
            if isinstance(page, str) or page.capture is None:
                raise
            self._broken, self._loaded = (page, "the capture is damaged"), None

    async def _check(
        self, judged: AuditedAction, line: ActionLine, page: SavedPage | str, screenshot: Image.Image | None
    ) -> None:
        """Where the line leaves it open how the page was shown, each way is tried until one agrees with the rest."""
        action, capture = line.action, None if isinstance(page, str) else page.capture
        given = (capture["viewport"][0], capture["viewport"][1]) if capture else action.viewport
        viewports = [given] if given else viewports_for(screenshot, self._settings.viewport)
        settings = [PageSetup(viewport, action.scroll) for viewport in viewports]
        tried: list[tuple[Measurement, Image.Image | None]] = []
        for setup in settings:
            async with asyncio.timeout(self._settings.timeout + _GRACE_SECONDS):
                loaded = await self._load(page, setup)
                shown = await asyncio.to_thread(_as_shown, screenshot, loaded)
                measured = await ActionCheck(loaded, action, shown).decide()
                if screenshot and shown is None:
                    sizes = ("×".join(map(str, size)) for size in (screenshot.size, setup.viewport))
                    reason = "a screenshot of {} does not have the shape of a viewport of {}".format(*sizes)
                    measured = Measurement(ruled("screenshot_differs", reason, measured.verdict), measured.picture)
                if self._keeps_views and (measured.verdict.verdict == "invisible" or action.claim):
                    judged.view = fit(await see(loaded.replica.ctx, most_per_list=_VIEW_TOKENS), _VIEW_TOKENS).text
            tried.append((measured, shown))
            if measured.verdict.rule != "screenshot_differs":
                break
            # Scripts that run again may undo what they had done when the page was saved.
            if loaded.is_alive and not isinstance(page, str):
                settings.append(PageSetup(setup.viewport, setup.scroll, runs_scripts=False))
        # That a page without its scripts lacks the target proves nothing.
        measured, shown = tried[0 if tried[-1][0].verdict.rule in ("screenshot_differs", "absent") else -1]
        judged.verdict, judged.viewport = measured.verdict, measured.picture.size
        if screenshot:
            judged.screenshot = await asyncio.to_thread(for_report, shown or screenshot)
        if not screenshot or measured.verdict.rule == "screenshot_differs":
            judged.rendering = await self._shrink(measured.picture)

    async def _load(self, page: SavedPage | str, setup: PageSetup) -> LoadedPage:
        loaded = self._loaded
        if not (loaded and loaded.page == page and loaded.setup == setup and not loaded.is_modified):
            self._loaded = None
            loaded = self._loaded = await LoadedPage.set_up(self._replicas[not isinstance(page, str)], page, setup)
        return loaded

    async def _shrink(self, picture: Image.Image) -> bytes:
        if not (self._shrunk and self._shrunk[0] is picture):
            self._shrunk = picture, await asyncio.to_thread(for_report, picture)
        return self._shrunk[1]

    def _page_of(self, line: ActionLine) -> SavedPage | str:
        if is_address(line.action.page):
            return line.action.page.strip()
        path = file_named(line.action.page, line.folder)
        if not (self._read and self._read[0] == path):
            self._read = path, read_saved_page(path)
        return self._read[1]


def _screenshot_of(line: ActionLine, page: SavedPage | str) -> Image.Image | None:
    if line.action.screenshot:
        return read_screenshot(file_named(line.action.screenshot, line.folder))
    if not isinstance(page, str) and page.capture:
        return read_screenshot(file_named(line.action.page, line.folder).with_suffix(".png"))
    return None


def _as_shown(screenshot: Image.Image | None, loaded: LoadedPage) -> Image.Image | None:
    whole = screenshot and fitted(screenshot, loaded.setup.viewport, loaded.setup.scroll)
    return whole.crop((0, 0, *loaded.viewport)) if whole and whole.size != loaded.viewport else whole
