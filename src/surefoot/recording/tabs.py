"""The tabs as a run will have them, which follows popups by itself and cannot open a tab of its own."""

from typing import Any

from surefoot.recording.moves import Move


class ReplayTabs:
    def __init__(self) -> None:
        self._open = [1]
        self._recent = [1]
        self._shows = {1: 1}
        """For each of the run's tabs, the person's tab whose page it has."""

    def way_to(self, move: Move) -> tuple[list[dict[str, Any]], list[str]]:
        """The steps that bring a run to the move's tab, and the caveats about them."""
        own = next((tab for tab in self._open if self._shows[tab] == move.tab), None)
        way: list[dict[str, Any]] = []
        place = own or (move.tab if move.tab in self._open else self._recent[-1])
        if place != self._recent[-1]:
            way.append({"switch_tab": str(self._open.index(place) + 1)})
            self._recent = [*(tab for tab in self._recent if tab != place), place]
        self._shows[place] = move.tab
        if own or move.verb == "open":
            return way, []
        return [*way, {"open": move.before.url}], [
            "stands for a change to a tab that a run cannot open, and loads its page"
        ]

    def has_own(self, tab: int) -> bool:
        """Whether a run has this tab too, and could close it."""
        return tab in self._open and len(self._open) > 1

    def follow(self, move: Move) -> None:
        for tab in move.effects.opened:
            self._open.append(tab)
            self._recent.append(tab)
            self._shows[tab] = tab
        for tab in [*move.effects.closed, *([move.tab] if move.verb == "close_tab" else [])]:
            if self.has_own(tab):
                self._open.remove(tab)
                self._recent.remove(tab)
