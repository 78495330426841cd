"""One lane of an audit: it takes lines one after another, and outlives any page that hangs or crashes."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from PIL import Image

from surefoot.audit.action_verdict import Hearing, Look
from surefoot.audit.lines import Line
from surefoot.audit.page_loader import Setting, Stage
from surefoot.audit.results import Judged
from surefoot.audit.screenshots import fitted, for_report, read_screenshot, viewports_for
from surefoot.audit.sources import file_named, is_address
from surefoot.browser.chromium import Chromium
from surefoot.page.snapshot.saved_pages import SavedPage, read_saved_page
from surefoot.page.view.budget import fit
from surefoot.page.view.collect import see
from surefoot.session.capture.replay import TROUBLES, Replica
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.settings import Settings
from surefoot.vocabulary.verdicts import ruled

_VIEW_TOKENS = 1500
_GRACE_SECONDS = 5


class Judge:
    def __init__(self, browser: Callable[[], Awaitable[Chromium]], settings: Settings, *, keeps_views: bool) -> None:
        self._browser, self._settings, self._keeps_views = browser, settings, keeps_views
        self._replicas: dict[bool, Replica] = {}
        self._stage: Stage | None = None
        self._read: tuple[Path, SavedPage] | None = None
        self._broken: tuple[SavedPage | str, str] | None = None
        self._shrunk: tuple[Image.Image, bytes] | None = None

    async def judge(self, line: Line) -> Judged:
        """A fault of the line or its page gives the rule "unreadable_page". Raises only if no browser starts."""
        action = line.action
        verdict = ruled("unreadable_page", point=action.point)
        judged = Judged(action.id, line.number, action.page, action.written_target(), bool(action.claim), verdict)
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
        replicas, self._replicas, self._stage = self._replicas, {}, None
        for replica in replicas.values():
            await replica.close()

    async def _try(self, judged: Judged, line: Line, page: SavedPage | str, screenshot: Image.Image | None) -> None:
        browser, is_sealed = await self._browser(), not isinstance(page, str)
        try:
            if is_sealed not in self._replicas:
                self._replicas[is_sealed] = await Replica.open(browser, self._settings, is_sealed=is_sealed)
            await self._hear(judged, line, page, screenshot)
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
            self._broken, self._stage = (page, "the capture is damaged"), None

    async def _hear(self, judged: Judged, line: Line, page: SavedPage | str, screenshot: Image.Image | None) -> None:
        """Where the line leaves it open how the page was shown, each way is tried until one agrees with the rest."""
        action, capture = line.action, None if isinstance(page, str) else page.capture
        given = (capture["viewport"][0], capture["viewport"][1]) if capture else action.viewport
        viewports = [given] if given else viewports_for(screenshot, self._settings.viewport)
        settings = [Setting(viewport, action.scroll) for viewport in viewports]
        heard: list[tuple[Look, Image.Image | None]] = []
        for setting in settings:
            async with asyncio.timeout(self._settings.timeout + _GRACE_SECONDS):
                stage = await self._staged(page, setting)
                shown = await asyncio.to_thread(_as_shown, screenshot, stage)
                look = await Hearing(stage, action, shown).decide()
                if screenshot and shown is None:
                    sizes = ("×".join(map(str, size)) for size in (screenshot.size, setting.viewport))
                    reason = "a screenshot of {} does not have the shape of a viewport of {}".format(*sizes)
                    look = Look(ruled("screenshot_differs", reason, look.verdict), look.picture)
                if self._keeps_views and (look.verdict.verdict == "invisible" or action.claim):
                    judged.view = fit(await see(stage.replica.window, most_per_list=_VIEW_TOKENS), _VIEW_TOKENS).text
            heard.append((look, shown))
            if look.verdict.rule != "screenshot_differs":
                break
            # Scripts that run again may undo what they had done when the page was saved.
            if stage.is_alive and not isinstance(page, str):
                settings.append(Setting(setting.viewport, setting.scroll, runs_scripts=False))
        # That a page without its scripts lacks the target proves nothing.
        look, shown = heard[0 if heard[-1][0].verdict.rule in ("screenshot_differs", "absent") else -1]
        judged.verdict, judged.viewport = look.verdict, look.picture.size
        if screenshot:
            judged.screenshot = await asyncio.to_thread(for_report, shown or screenshot)
        if not screenshot or look.verdict.rule == "screenshot_differs":
            judged.rendering = await self._shrink(look.picture)

    async def _staged(self, page: SavedPage | str, setting: Setting) -> Stage:
        stage = self._stage
        if not (stage and stage.page == page and stage.setting == setting and not stage.is_spoilt):
            self._stage = None
            stage = self._stage = await Stage.set_up(self._replicas[not isinstance(page, str)], page, setting)
        return stage

    async def _shrink(self, picture: Image.Image) -> bytes:
        if not (self._shrunk and self._shrunk[0] is picture):
            self._shrunk = picture, await asyncio.to_thread(for_report, picture)
        return self._shrunk[1]

    def _page_of(self, line: Line) -> SavedPage | str:
        if is_address(line.action.page):
            return line.action.page.strip()
        path = file_named(line.action.page, line.folder)
        if not (self._read and self._read[0] == path):
            self._read = path, read_saved_page(path)
        return self._read[1]


def _screenshot_of(line: Line, page: SavedPage | str) -> Image.Image | None:
    if line.action.screenshot:
        return read_screenshot(file_named(line.action.screenshot, line.folder))
    if not isinstance(page, str) and page.capture:
        return read_screenshot(file_named(line.action.page, line.folder).with_suffix(".png"))
    return None


def _as_shown(screenshot: Image.Image | None, stage: Stage) -> Image.Image | None:
    whole = screenshot and fitted(screenshot, stage.setting.viewport, stage.setting.scroll)
    return whole.crop((0, 0, *stage.viewport)) if whole and whole.size != stage.viewport else whole
