"""Keeps `read` and `table` from giving data that a request has yet to replace, or has failed to."""

import contextlib
from dataclasses import dataclass, field

from playwright.async_api import Error

from surefoot.network.request_log import Exchange
from surefoot.outcome.answers import AnswerVerdict, verdict_on
from surefoot.page.core.frame_context import SOLE_MATCH, ElementHandle, Query
from surefoot.page.core.step_context import StepContext
from surefoot.page.locate.search import TargetListener
from surefoot.page.wait.retry import NotYet
from surefoot.text.encoding import decode
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.reasons import Reason
from surefoot.vocabulary.targets import Target, Verb
from surefoot.vocabulary.writes import Envelope

_READING = ("read", "table")
_MOST_BODIES = 8


@dataclass
class DataRequests:
    """What the latest action that asked for any data asked for."""

    exchanges: list[Exchange] = field(default_factory=list)
    since: float = 0
    """When that action began, by the page's clock."""
    came_with_page: bool = False
    """A loading page asks for much that it can do without."""
    latest_action: float = 0


class CurrentData(TargetListener):
    def __init__(self, requests: DataRequests, envelope: Envelope | None) -> None:
        self._requests, self._envelope = requests, envelope
        self._query = (requests.latest_action, requests.since if requests.exchanges else None)
        self._is_current = False

    def queries(self, verb: Verb) -> list[Query]:
        return [("freshnessOf", SOLE_MATCH, *self._query)] if verb in _READING and not self._is_current else []

    async def on_target(self, ctx: StepContext, target: Target, verb: Verb, element: ElementHandle) -> None:
        """Only until the first reading: a table's later pages are its pager's concern."""
        if verb not in _READING or self._is_current:
            return
        # Before the page is asked, or an answer could come in between.
        was_open = any(each.is_open and not each.response for each in self._requests.exchanges)
        region = await element.call("freshnessOf", *self._query)
        if region["busy"]:
            raise NotYet("timeout", f"{element.what} was not current within {ctx.clock.timeout:g} s: {region['busy']}")
        if not (self._requests.came_with_page or region["isMessage"]):
            verdicts = await self._verdicts(ctx, reads_bodies=not region["isWritten"])
            trouble = next((each for each in verdicts if each.state != "accepted"), None)
            # Rows can be drawn anew from old data, so there must also be an answer that they could have come from.
            has_source = verb == "read" or any(each.state == "accepted" for each in verdicts)
            if trouble and not (region["isWritten"] and has_source):
                raise NotYet(*_reason(trouble, element.what))
            if was_open and not trouble and not region["isWritten"]:
                raise NotYet("timeout", f"the data of {element.what} came only as the step's time ran out")
        self._is_current = True

    async def require_real(self, ctx: StepContext, output: object, what: str) -> None:
        """A page shows a failed request as a list with nothing in it."""
        if output in ([], ""):
            for verdict in await self._verdicts(ctx, reads_bodies=True):
                if verdict.state != "accepted" and not (verdict.state == "open" and self._requests.came_with_page):
                    raise Refusal(*_reason(verdict, what))

    async def _verdicts(self, ctx: StepContext, *, reads_bodies: bool) -> list[AnswerVerdict]:
        """On the latest request to each address, which may be a poll's."""
        latest = {each.address: each for each in self._requests.exchanges}
        latest |= {
            each.address: each
            for each in ctx.activity.exchanges
            if each.address in latest
            and each.is_fine
            and each.cause
            and each.cause.at >= min(one.caused_at for one in self._requests.exchanges)
        }
        verdicts = []
        for at, each in enumerate(reversed(latest.values())):
            status, body = each.response.status if each.response else None, b""
            # A 404 is how some sites say "nothing found", and an abort makes way for a newer request.
            if each.is_called_off or (status in (401, 404) and self._requests.came_with_page):
                continue
            if reads_bodies and at < _MOST_BODIES and each.response and not each.is_open:
                with contextlib.suppress(Error):
                    body = await each.response.body()
            what = f"{each.request.method} {each.address}"
            verdicts.append(verdict_on(what, status, decode(body, "replace"), each.failure, self._envelope))
        return verdicts


def _reason(verdict: AnswerVerdict, what: str) -> tuple[Reason, str]:
    return "timeout" if verdict.state == "open" else "unexpected", f"{what} may not be current: {verdict.why}"
