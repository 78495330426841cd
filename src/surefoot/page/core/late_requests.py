"""The scripts and data that a page is still waiting for, whichever step asked for them."""

import re
import time

from surefoot.network.request_log import Exchange

# A quicker script was awaited by the step that loaded it.
_SLOW_SECONDS = 2.5
_START_UP_SECONDS = 1
_JSONP = re.compile(r"[?&](callback|jsonp|cb)=", re.IGNORECASE)


class LateRequests:
    def __init__(self) -> None:
        self._exchanges: list[Exchange] = []

    def on_request(self, exchange: Exchange) -> None:
        if exchange.is_call or (exchange.request.resource_type == "script" and not _JSONP.search(exchange.request.url)):
            self._exchanges = [*filter(_is_late, self._exchanges), exchange]

    def scripts(self) -> list[Exchange]:
        """Also a slow one that has only just come, and may not have done its work."""
        return [each for each in self._exchanges if not each.is_call and _is_late(each)]

    def calls(self) -> list[Exchange]:
        """Those with no response yet, but for polls."""
        unanswered = [each for each in self._exchanges if each.is_call and each.is_open and not each.response]
        return [each for each in unanswered if not (each.cause and each.cause.is_repeated)]


def _is_late(exchange: Exchange) -> bool:
    was_slow = not exchange.failure and exchange.ended - exchange.started > _SLOW_SECONDS
    return exchange.is_open or (was_slow and time.time() - exchange.ended < _START_UP_SECONDS)
