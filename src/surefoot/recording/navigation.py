"""Tells the navigations that a person makes with the browser's own controls from those that a page makes."""

import contextlib
from itertools import pairwise
from typing import Any

from surefoot.page.core.frame_context import Gone
from surefoot.page.core.tab import Tab
from surefoot.recording.moves import Move
from surefoot.recording.timeline import Timeline


class NavigationTracker:
    """Of one tab. The browser and the page report side by side, so either may arrive first."""

    def __init__(self, timeline: Timeline, number: int, tab: Tab, frame_id: str) -> None:
        self._timeline, self._number, self._tab, self._frame_id = timeline, number, tab, frame_id
        self._asked_for: set[str] = set()
        self._under_way: Move | None = None
        self._previous: dict[str, str] = {}
        """For each address that the tab has shown, the one before it in the history."""
        self._traversal: Move | None = None
        """The latest, also after it has arrived."""
        self._scripted_at: int | None = None
        """How many moves there were when a script asked for a traversal that has not begun."""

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
        if is_history:
            self._traversal = self._under_way
            if self._scripted_at == len(timeline.moves) - 1:
                self._under_way.verb = ""
            self._scripted_at = None
        if not is_top and self._under_way.verb:
            self._under_way.caveats.append("went back or forward inside a frame, which a run may not do alike")

    def on_script(self) -> None:
        """A script is about to go back or forward."""
        if self._traversal and self._traversal is self._under_way:
            self.on_traverse()
        else:
            self._scripted_at = len(self._timeline.moves)

    def on_traverse(self) -> None:
        """The traversal that has begun is a script's."""
        if self._traversal and self._traversal is self._timeline.moves[-1]:
            self._traversal.verb = ""
            self._traversal.caveats.clear()

    def on_stop(self, event: dict[str, Any]) -> None:
        if event["frameId"] == self._frame_id:
            self._under_way = None

    async def on_arrival(self) -> None:
        """Only one page back is `back`; any other jump in the history is an address."""
        move, self._under_way = self._under_way, None
        origin = move.before.url if move else ""
        previous = self._previous.get(origin)
        with contextlib.suppress(Gone):
            history = await self._tab.send("Page.getNavigationHistory")
            place = history["currentIndex"]
            entry = history["entries"][place]
            # A frame of another site can send the tab elsewhere without an event on this session.
            is_pages = entry["transitionType"] in ("link", "form_submit")
            if move and move.verb == "open" and is_pages and move.value[0] in (entry["url"], entry["userTypedURL"]):
                move.verb = ""
            # The tab may have moved on since this arrival, so addresses are compared, and not places in the history.
            near = ["", *(each["url"] for each in history["entries"])][place : place + 3]
            self._previous[near[1]] = near[0]
            if previous is None:
                previous = next((one for one, later in pairwise(near) if later == origin), "")
        if move and move.verb == "back" and previous not in (None, move.value[0]) and not move.caveats:
            move.verb = "open"
