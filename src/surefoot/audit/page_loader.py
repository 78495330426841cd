"""Putting an action's page on show, and keeping it there for the next action on the same page."""

from dataclasses import dataclass
from typing import Any

from PIL import Image

from surefoot.page.snapshot.image_similarity import opened
from surefoot.page.snapshot.saved_pages import SavedPage
from surefoot.page.vision.screenshots import quick_picture
from surefoot.session.capture.replay import Replica
from surefoot.vocabulary.geometry import Point, Size


@dataclass(frozen=True)
class Setting:
    """How a page is shown."""

    viewport: Size
    scroll: Point | None
    runs_scripts: bool = True


@dataclass
class Stage:
    replica: Replica
    page: SavedPage | str
    setting: Setting
    is_scrolled_as_told: bool = True
    is_spoilt: bool = False
    """A guess has changed the page."""
    _picture: Image.Image | None = None

    @classmethod
    async def set_up(cls, replica: Replica, page: SavedPage | str, setting: Setting) -> "Stage":
        stage = cls(replica, page, setting)
        await replica.show(page, stage.viewport, runs_scripts=setting.runs_scripts)
        if setting.scroll and not stage.capture:
            stage.is_scrolled_as_told = await replica.scroll_to(setting.scroll)
        return stage

    @property
    def capture(self) -> dict[str, Any] | None:
        return None if isinstance(self.page, str) else self.page.capture

    @property
    def viewport(self) -> Size:
        """A capture's is without its scroll bars, which are not drawn here."""
        width, height = self.capture["inner"] if self.capture else self.setting.viewport
        return width, height

    @property
    def is_alive(self) -> bool:
        return self.replica.has_scripts

    async def picture(self, *, afresh: bool = False) -> Image.Image:
        if afresh:
            return opened(await quick_picture(self.replica.tab))
        if self._picture is None or self.is_alive:
            self._picture = opened(await quick_picture(self.replica.tab))
        return self._picture
