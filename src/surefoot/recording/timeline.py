"""The moves in order, with everything that happens put down to the latest of them."""

import re
import time
from collections.abc import Hashable

from surefoot.recording.moves import Effects, Move, Scene, Sent
from surefoot.session.inspector import Saying

_ANSWER_SECONDS = 2.5
_MOST_GLIMPSES = 40


def without_digits(text: str) -> str:
    """So that a clock or a countdown is no change."""
    return re.sub(r"\d+(?=[:：]\d)|(?<=\d[:：])\d+|\d+\s*(?=s\b|sec|秒)", "", text)


class Timeline:
    def __init__(self) -> None:
        self.moves: list[Move] = []
        self.urls: dict[int, str] = {}
        """Of the open tabs, by their numbers."""
        self.polled: set[str] = set()
        """Addresses that pages asked for by their own clocks."""
        self._sayings: dict[int, dict[Hashable, Saying]] = {}

    @property
    def effects(self) -> Effects:
        return self.moves[-1].effects if self.moves else Effects()

    @property
    def is_answering(self) -> bool:
        return bool(self.moves) and time.monotonic() < self.moves[-1].busy_until

    def scenes(self) -> dict[int, Scene]:
        return {tab: Scene(url, _together(list(self._sayings.get(tab, {}).values()))) for tab, url in self.urls.items()}

    def begin(self, tab: int, verb: str = "", value: str | None = None) -> Move:
        self.moves.append(Move(tab, self.scenes(), verb, value=[] if value is None else [value]))
        self.stir()
        return self.moves[-1]

    def claim_loads_since(self, moment: float) -> None:
        """The browser may report a load before the page's word of the move that began it has arrived."""
        earlier = self.moves[-2].effects.sent if len(self.moves) > 1 else []
        while earlier and earlier[-1].started > moment and not (earlier[-1].is_call or earlier[-1].is_redirected):
            self.effects.sent.insert(0, earlier.pop())

    def stir(self) -> None:
        if self.moves:
            self.moves[-1].busy_until = time.monotonic() + _ANSWER_SECONDS

    def hear(self, tab: int, document: Hashable, saying: Saying) -> None:
        earlier = self._sayings.setdefault(tab, {}).get(document, Saying())
        self._sayings[tab][document] = saying
        if self.is_answering and without_digits(saying.text) != without_digits(earlier.text):
            self.effects.changed_text = True
        prose = [line for line in saying.prose if line not in earlier.prose]
        if (prose or saying.alerts != earlier.alerts) and len(self.effects.glimpsed) < _MOST_GLIMPSES:
            self.effects.glimpsed.append(Saying(prose=prose, alerts=saying.alerts))

    def forget(self, tab: int, document: Hashable) -> None:
        self._sayings.get(tab, {}).pop(document, None)

    def send(self, sent: Sent, redirected_from: Sent | None) -> bool:
        """Whether it is put down to a move."""
        for move in reversed(self.moves) if redirected_from else ():
            if any(each is redirected_from for each in move.effects.sent):
                move.effects.sent.append(sent)
                return True
        if sent.is_call and not self.is_answering:
            self.polled.add(sent.url)
        if sent.is_call and sent.url in self.polled and (sent.method == "GET" or not self.is_answering):
            return False
        self.effects.sent.append(sent)
        return True


def _together(sayings: list[Saying]) -> Saying:
    return Saying(
        "\n".join(each.text for each in sayings),
        [line for each in sayings for line in each.prose],
        [line for each in sayings for line in each.headings],
        [line for each in sayings for line in each.alerts],
    )
