"""The moves in order, with everything that happens attributed to the latest of them."""

import re
import time
from collections.abc import Hashable

from surefoot.network.request_log import Exchange
from surefoot.recording.moves import Effects, Move, TabState
from surefoot.vocabulary.page_content import VisibleText

_REACTION_SECONDS = 2.5
_MOST_SEEN_TEXTS = 40


def without_digits(text: str) -> str:
    """So that a clock or a countdown is no change."""
    return re.sub(r"\d+(?=[:：]\d)|(?<=\d[:：])\d+|\d+\s*(?=s\b|sec|秒)", "", text)


class Timeline:
    def __init__(self) -> None:
        self.moves: list[Move] = []
        self.urls: dict[int, str] = {}
        """Of the open tabs, by their numbers."""
        self._texts: dict[int, dict[Hashable, VisibleText]] = {}

    @property
    def effects(self) -> Effects:
        return self.moves[-1].effects if self.moves else Effects()

    @property
    def is_reacting(self) -> bool:
        return bool(self.moves) and time.monotonic() < self.moves[-1].busy_until

    def tab_states(self) -> dict[int, TabState]:
        return {
            tab: TabState(url, _together(list(self._texts.get(tab, {}).values()))) for tab, url in self.urls.items()
        }

    def begin(self, tab: int, verb: str = "", value: str | None = None) -> Move:
        self.moves.append(Move(tab, self.tab_states(), verb, value=[] if value is None else [value]))
        self.extend_reaction()
        return self.moves[-1]

    def set_start(self, moment: float) -> None:
        """Of the latest move. The browser may report a load before the page has reported the move that began it."""
        self.effects.since = moment
        earlier = self.moves[-2].effects.exchanges if len(self.moves) > 1 else []
        while earlier and (last := earlier[-1]).started > moment and not (last.is_call or last.request.redirected_from):
            self.effects.exchanges.insert(0, earlier.pop())

    def extend_reaction(self) -> None:
        if self.moves:
            self.moves[-1].busy_until = time.monotonic() + _REACTION_SECONDS

    def set_text(self, tab: int, document: Hashable, visible_text: VisibleText) -> None:
        earlier = self._texts.setdefault(tab, {}).get(document, VisibleText())
        self._texts[tab][document] = visible_text
        if self.is_reacting and without_digits(visible_text.text) != without_digits(earlier.text):
            self.effects.changed_text = True
        prose = [line for line in visible_text.prose if line not in earlier.prose]
        if (prose or visible_text.alerts != earlier.alerts) and len(self.effects.seen_text) < _MOST_SEEN_TEXTS:
            self.effects.seen_text.append(VisibleText(prose=prose, alerts=visible_text.alerts))

    def forget(self, tab: int, document: Hashable) -> None:
        self._texts.get(tab, {}).pop(document, None)

    def add_request(self, exchange: Exchange) -> bool:
        """Whether it is attributed to a move."""
        earlier = exchange.request.redirected_from
        for move in reversed(self.moves) if earlier else ():
            if any(each.request is earlier for each in move.effects.exchanges):
                move.effects.exchanges.append(exchange)
                return True
        if exchange.is_call and not self.is_reacting:
            return False
        self.effects.exchanges.append(exchange)
        return True


def _together(texts: list[VisibleText]) -> VisibleText:
    return VisibleText(
        "\n".join(each.text for each in texts),
        [line for each in texts for line in each.prose],
        [line for each in texts for line in each.headings],
        [line for each in texts for line in each.alerts],
    )
