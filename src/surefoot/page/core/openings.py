"""What each new tab and file goes back to, as js/probe.js announces it ahead of them."""

import contextlib
import json
import time
from collections import deque
from dataclasses import dataclass
from urllib.parse import urldefrag

from surefoot.network.request_log import Cause, Exchange

ANNOUNCEMENT = "surefoot:opening "
TAB_IS_COMING = "surefoot:tab-is-coming"
_ANNOUNCED_URL = 2000
_MOST_KEPT = 200


@dataclass(eq=False)
class _Opening:
    kind: str
    """A "tab" or a "page" may turn out to be a file too."""
    url: str
    name: str
    cause: Cause
    heard: float


def _key(url: str) -> str:
    return urldefrag(url[:_ANNOUNCED_URL]).url


class Openings:
    def __init__(self) -> None:
        self._awaited: deque[_Opening] = deque(maxlen=_MOST_KEPT)

    def announce(self, message: str, skew: float) -> None:
        with contextlib.suppress(ValueError, TypeError):
            kind, url, name, root, is_repeated = json.loads(message.removeprefix(ANNOUNCEMENT))
            cause = Cause(root / 1000 - skew, bool(is_repeated))
            self._awaited.append(_Opening(kind, _key(url), name, cause, time.time()))

    def on_navigation(self, exchange: Exchange) -> None:
        """Follows redirects, and gives the first request of a new tab its cause."""
        request = exchange.request
        if opening := self._latest((request.redirected_from or request).url):
            opening.url = _key(request.url)
            if opening.kind == "tab" and exchange.frame is None:
                exchange.cause = opening.cause

    def cause_of_tab(self, url: str, since: float) -> Cause | None:
        """A blank tab may have been given its address since it was announced."""
        tabs = [each for each in reversed(self._awaited) if each.kind == "tab"]
        alike = [each for each in tabs if each.url == _key(url)] or [each for each in tabs if each.heard >= since]
        return self._take(alike[0] if alike else None)

    def awaits_tab(self, url: str, since: float) -> bool:
        return any(each.kind == "tab" and each.url == _key(url) and each.cause.at >= since for each in self._awaited)

    def cause_of_file(self, url: str, name: str) -> Cause | None:
        """The browser tells of no redirect for a link with `download`, so those go by name, and then in turn."""
        links = [each for each in self._awaited if each.kind == "file"]
        named = [each for each in links if each.name == name]
        return self._take(self._latest(url) or next(iter(named or links), None))

    def addresses_since(self, moment: float) -> list[str]:
        return [each.url for each in self._awaited if each.cause.at >= moment]

    def _latest(self, url: str) -> _Opening | None:
        return next((each for each in reversed(self._awaited) if each.url == _key(url)), None)

    def _take(self, opening: _Opening | None) -> Cause | None:
        if opening is None:
            return None
        self._awaited.remove(opening)
        return opening.cause
