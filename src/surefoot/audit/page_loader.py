"""Loads an action's page, and keeps it for the next action on the same page."""

from dataclasses import dataclass
from typing import Any

from PIL import Image

from surefoot.page.snapshot.image_similarity import opened
from surefoot.page.snapshot.saved_pages import SavedPage
from surefoot.session.capture.replay import ReplayTab
from surefoot.vocabulary.geometry import Point, Size


@dataclass(frozen=True)
class PageSetup:
    """How a page is shown."""

    viewport: Size
    scroll: Point | None
    runs_scripts: bool = True


@dataclass
class LoadedPage:
    replica: ReplayTab
    page: SavedPage | str
    setup: PageSetup
    is_scrolled_as_told: bool = True
    is_modified: bool = False
    """A guess has changed the page."""
    _picture: Image.Image | None = None

    @classmethod
    async def set_up(cls, replica: ReplayTab, page: SavedPage | str, setup: PageSetup) -> "LoadedPage":
        loaded = cls(replica, page, setup)
        await replica.show(page, loaded.viewport, runs_scripts=setup.runs_scripts)
        if setup.scroll and not loaded.capture:
            loaded.is_scrolled_as_told = await replica.scroll_to(setup.scroll)
        return loaded

    @property
    def capture(self) -> dict[str, Any] | None:
        return None if isinstance(self.page, str) else self.page.capture

    @property
    def viewport(self) -> Size:
        """A capture's is without its scroll bars, which are not drawn here."""
        width, height = self.capture["inner"] if self.capture else self.setup.viewport
        return width, height

    @property
    def is_alive(self) -> bool:
        return self.replica.has_scripts

    async def picture(self, *, afresh: bool = False) -> Image.Image:
        if afresh:
            return opened(await self.replica.tab.quick_picture())
        if self._picture is None or self.is_alive:
            self._picture = opened(await self.replica.tab.quick_picture())
        return self._picture
