"""Tells the journeys that a person makes with the browser's own controls from those that a page makes."""

import contextlib
from typing import Any

from surefoot.page.tab import Tab
from surefoot.page.world import Gone
from surefoot.recording.moves import Move
from surefoot.recording.timeline import Timeline


class Journeys:
    """Of one tab. The browser and the page report side by side, so either may be heard first."""

    def __init__(self, timeline: Timeline, number: int, tab: Tab, frame_id: str) -> None:
        self._timeline, self._number, self._tab, self._frame_id = timeline, number, tab, frame_id
        self._asked_for: set[str] = set()
        self._under_way: Move | None = None
        self._place = 0

    def on_request(self, event: dict[str, Any]) -> None:
        """The page wants to go somewhere."""
        if event["frameId"] != self._frame_id or event["disposition"] != "currentTab":
            return
        if self._under_way and self._under_way.value == [event["url"]]:
            self._under_way.verb = ""
        else:
            self._asked_for.add(event["url"])

    def on_start(self, event: dict[str, Any]) -> None:
        kind, url, timeline = event["navigationType"], event["url"], self._timeline
        is_top, is_history = event["frameId"] == self._frame_id, kind.startswith(("history", "restore"))
        if not (is_top or is_history) or (self._under_way and self._under_way.value == [url]):
            return
        if url in self._asked_for and not is_history:
            self._asked_for.clear()
            return
        if is_history and self._under_way and self._under_way is timeline.moves[-1] and not is_top:
            return
        verb = "reload" if kind.startswith("reload") else "back" if is_history else "open"
        self._under_way = timeline.begin(self._number, verb, url)
        if not is_top:
            self._under_way.caveats.append("went back or forward inside a frame, which a run may not do alike")

    def on_traverse(self, *, by_script: bool) -> None:
        if by_script and self._under_way and self._under_way.verb == "back":
            self._under_way.verb = ""

    def on_stop(self, event: dict[str, Any]) -> None:
        if event["frameId"] == self._frame_id:
            self._under_way = None

    async def on_arrival(self) -> None:
        """Only one page back is `back`; any other jump in the history is an address."""
        move, self._under_way = self._under_way, None
        with contextlib.suppress(Gone):
            place = (await self._tab.send("Page.getNavigationHistory"))["currentIndex"]
            if move and move.verb == "back" and place != self._place - 1 and not move.caveats:
                move.verb = "open"
            self._place = place
