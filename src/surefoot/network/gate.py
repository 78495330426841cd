"""Decides on each request of one browser context before it leaves: pass, ask the step, or stop."""

import asyncio
import contextlib
import ipaddress
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import Protocol
from urllib.parse import urlsplit

from surefoot.network.background_tasks import BackgroundTasks
from surefoot.network.classifier import Party, classify, is_counter, why_it_writes
from surefoot.network.interceptor import PASS, HeldRequest, Interceptor, Passage
from surefoot.network.outgoing import OutgoingRequest
from surefoot.network.proxy.pending_requests import PendingRequests
from surefoot.network.proxy.tunnel import plain_failure
from surefoot.network.request_log import Cause, Exchange, RequestLog
from surefoot.text.encoding import decode
from surefoot.text.file_contents import asks_for_login
from surefoot.text.outcome_words import leaves_open
from surefoot.text.words import word_pattern
from surefoot.vocabulary.observation import WriteRecord
from surefoot.vocabulary.writes import Classification, RequestRules, Trigger

_MOST_IN_DOUBT = 50
_SHORTEST_PATIENCE = 0.2
_LOGIN = word_pattern("login_operations")


@dataclass(eq=False)
class Write(Passage):
    request: OutgoingRequest
    classification: Classification
    exchange: Exchange | None
    """None for a WebSocket's message, and for a request that the browser did not report."""
    body: bytes = b""
    """Of its response."""
    is_stopped: bool = False
    was_held: bool = True
    """False for one that left a shared context between steps. Its response's body has not been read."""
    why_unsent: str | None = None
    """Set if it cannot be sent, unlike one that is stopped because it should not be."""

    @property
    def is_for_frame(self) -> bool:
        return self.exchange is not None and not self.exchange.is_for_top

    def on_body(self, body: bytes) -> None:
        self.body = body

    def record(self, why_unreachable: Callable[[str], str | None]) -> WriteRecord:
        request, exchange = self.request, self.exchange
        record = WriteRecord(
            request.method, request.address, self.classification, request.fields, content=request.content
        )
        record = record._replace(is_navigation=request.is_navigation, is_stopped=self.is_stopped)
        if exchange is None or self.why_unsent:
            return record._replace(why_unreachable=self.why_unsent)
        # A login that renews itself sends the browser on, and the write is lost all the same.
        answer = decode(self.body, "replace")
        last, led_to_login = exchange.request, asks_for_login(answer)
        while last.redirected_to:
            last = last.redirected_to
            led_to_login |= bool(_LOGIN.search(urlsplit(last.url).path))
        # A script gets the answer that the redirects end in. What a tab shows then is judged as a page.
        response = (None if request.is_navigation else last.existing_response) or exchange.response
        never_left = response is None and "ERR_SOCKS_CONNECTION_FAILED" in (exchange.failure or "")
        return record._replace(
            status=response.status if response else None,
            failure=exchange.failure and plain_failure(exchange.failure),
            answer=answer,
            why_unreachable=why_unreachable(request.url) if never_left else None,
            led_to_login=led_to_login,
        )

    def is_sent_again_by(self, later: "Write", *, is_of_its_step: bool) -> bool:
        """For one that is unanswered, has broken, or is a form whose answer may reload itself."""
        first, second = self.request, later.request
        if first.identity == second.identity:
            # Two frames may well load one address at once.
            return self.has_broken or second.method != "GET"
        if not (self.has_broken and is_of_its_step) or self.classification.is_aside or first.method != second.method:
            return False
        # After a failure, a retry may differ in any way, or go to another gateway. It is known by its cause.
        is_alike = first.address == second.address or (bool(first.content) and first.content == second.content)
        return is_alike and (later.classification.is_write or second.method != "GET")

    @property
    def is_open(self) -> bool:
        return self.is_unanswered and not self.has_broken

    @property
    def is_unanswered(self) -> bool:
        return self.exchange is not None and self.exchange.response is None and not self.why_unsent

    @property
    def has_broken(self) -> bool:
        """A gateway's error does not say that the server behind it did nothing."""
        exchange = self.exchange
        if exchange is None or exchange.response is None:
            return exchange is not None and not (exchange.is_open or self.why_unsent)
        status, is_json = exchange.response.status, self.body.startswith(b"{")
        return status >= 500 or status == 408 or (is_json and leaves_open(decode(self.body, "replace")))


class GatedStep(Protocol):
    """The step that the gate puts requests down to, from its first input until the next step's."""

    began: float
    rules: RequestRules
    is_repeatable: bool
    writes: list[Write]

    @property
    def trigger(self) -> Trigger: ...

    async def admit(self, write: Write) -> bool:
        """Records the intent, while the request is held."""

    def note(self, text: str) -> None: ...


@dataclass(eq=False)
class Gate:
    interceptor: Interceptor
    log: RequestLog
    pending: PendingRequests
    tasks: BackgroundTasks
    is_shared: bool
    why_forbidden: Callable[[str], str | None]
    """For an address that the allow-list refuses."""
    sharing: Callable[[], contextlib.AbstractAsyncContextManager[object]] = contextlib.nullcontext
    """Entered while a shared context is gated. It must bring the requests to `decide_on_request`."""
    frame_ids: set[str] = field(default_factory=set)
    step: GatedStep | None = None
    stops_all_writes: bool = False
    """For a dry run and for read-only mode, where what a page writes by its own clock is stopped too."""
    wait_for_host: Callable[[str], Awaitable[None]] | None = None
    """Awaited before a request goes to a host."""
    _is_page_allowed: Callable[[str, bool], bool] | None = None
    _sent: list[tuple[Write, GatedStep]] = field(default_factory=list)
    _data_hosts: set[str] = field(default_factory=set)
    """Those of other sites that have answered the page's calls."""
    _lasting: contextlib.AsyncExitStack | None = None
    _one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)

    @contextlib.asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        """A context of our own stays gated from then on, since a page can send long after its step."""
        if self.is_shared:
            async with self.interceptor.serving(self), self.sharing():
                yield
            return
        if self._lasting is None:
            lasting = contextlib.AsyncExitStack()
            await lasting.enter_async_context(self.interceptor.serving(self))
            self._lasting = lasting
        yield

    @contextlib.asynccontextmanager
    async def guarding_pages(self, is_allowed: Callable[[str, bool], bool]) -> AsyncIterator[None]:
        """`is_allowed` is given a document's address, and whether it is for a whole tab."""
        outer, self._is_page_allowed = self._is_page_allowed, is_allowed
        try:
            async with self.opened():
                yield
        finally:
            self._is_page_allowed = outer

    def forget_steps(self) -> None:
        """Before another run gets the context."""
        self.step, self._sent, self._data_hosts = None, [], set()

    async def close(self) -> None:
        if self._lasting:
            await self._lasting.aclose()

    async def decide(self, held: HeldRequest) -> Passage | None:
        if held.request.is_navigation and self._is_page_allowed:
            is_tab = (await self.interceptor.target_of(held.frame_id)).get("type") == "page"
            if not self.may_show(held.request.url, is_tab=is_tab):
                return None
        # A shared context's routes have brought all but redirects here already.
        return PASS if self.is_shared and not held.is_redirected else await self.decide_on_request(held)

    def may_show(self, url: str, *, is_tab: bool) -> bool:
        return self._is_page_allowed is None or self._is_page_allowed(url, is_tab)

    async def decide_on_request(self, held: HeldRequest) -> Passage | None:
        request, step = held.request, self.step
        if self.wait_for_host and not held.is_beacon and (host := urlsplit(request.url).hostname):
            await self.wait_for_host(host)
        if not request.url.startswith("http") or (step and step.rules.is_login):
            return PASS
        # Nothing awaits a beacon's answer, but a page that is left may save its form by one.
        if held.is_beacon:
            return None if self.stops_all_writes and classify(request, None, "own").is_write else PASS
        # Most requests are reads whatever caused them, and need not wait for the log.
        if request.method == "GET" and (
            held.is_redirected or not classify(request, step.trigger if step else None, "own").is_write
        ):
            return PASS
        exchange = await self.log.claim(request.method, request.url, may_be_foreign=held.may_be_foreign)
        if exchange is None and held.may_be_foreign:
            return PASS
        async with self._one_at_a_time:
            return await self._decide_on(request, exchange, step)

    async def take_note_of(self, request: OutgoingRequest, exchange: Exchange) -> None:
        """For one that has left without being held, so that it is still journalled and judged."""
        if (step := self.step) and not step.rules.is_login:
            write, is_own = self._classified(request, exchange, step)
            write.was_held = False
            if _is_write(write, step) and _put_down_to(step, write, is_own=is_own):
                await step.admit(write)

    @property
    def may_have_to_stop(self) -> bool:
        """Whether the page could send something by itself that must not leave."""
        return self.stops_all_writes or any(each.is_unanswered or each.has_broken for each, _ in self._sent)

    def _classified(
        self, request: OutgoingRequest, exchange: Exchange | None, step: GatedStep | None
    ) -> tuple[Write, bool]:
        """And whether the step caused it."""
        party, reads = "own" if request.is_authorized else party_of(exchange), step.rules.reads if step else ()
        is_own = step is not None and (exchange is None or exchange.caused_at >= step.began)
        cause = exchange.cause if exchange else None
        if step and cause:
            is_poll = cause.is_repeated and any(each.request.identity == request.identity for each in step.writes)
            is_own &= cause.page_began < step.began and not is_poll
        trigger = step.trigger if step and is_own else None
        return Write(request, classify(request, trigger, party, reads), exchange), is_own

    async def _decide_on(
        self, request: OutgoingRequest, exchange: Exchange | None, step: GatedStep | None
    ) -> Passage | None:
        write, is_own = self._classified(request, exchange, step)
        if exchange and (given_up := self._perhaps_given_up(request, exchange)):
            await self.log.hear_of_end(given_up)
        if write.classification.kind != "beacon" and (earlier := self._step_that_sent(write)):
            earlier.note(f"stopped {request.method} {request.address}: the page tried to send it again")
            return self._stop(write)
        if not _is_write(write, step):
            return PASS
        if step is None or not _put_down_to(step, write, is_own=is_own):
            return self._stop(write) if self.stops_all_writes else PASS
        if why := self.why_forbidden(request.url):
            write.why_unsent = why
            return None
        if not await step.admit(write) or self.stops_all_writes:
            return self._stop(write)
        if not step.is_repeatable:
            self._sent = [*self._sent[-_MOST_IN_DOUBT:], (write, step)]
            if exchange:
                self.pending.guard(exchange)
        return write

    def is_for_data(self, exchange: Exchange) -> bool:
        """Whether it is a call whose answer the page may show, unlike a poll or a counter."""
        request, cause = OutgoingRequest(exchange.request.method, exchange.request.url), exchange.cause
        if not exchange.is_call or exchange.is_redirect or (cause and cause.is_repeated) or is_counter(request):
            return False
        party, host = party_of(exchange), urlsplit(request.url).netloc
        if exchange.is_fine and party == "other":
            self._data_hosts.add(host)
        return party == "own" or (party == "other" and host in self._data_hosts)

    def on_message(self, url: str, text: str, cause: Cause) -> None:
        """A WebSocket's message cannot be held, and says too little of itself, so the step's words decide."""
        step = self.step
        if step and cause.at >= step.began and (why := why_it_writes(step.trigger)):
            write = Write(
                OutgoingRequest("WS", url, text.encode(errors="replace")), Classification("unsure", why, True), None
            )
            write.is_stopped = self.stops_all_writes
            step.writes.append(write)
            self.tasks.start(step.admit(write))

    def _stop(self, write: Write) -> Passage | None:
        write.is_stopped = True
        if write.exchange:
            write.exchange.is_stopped = True
        return None

    def _perhaps_given_up(self, request: OutgoingRequest, exchange: Exchange) -> Exchange | None:
        """The unanswered write to that address, unless the two were sent together."""
        earlier = [each.exchange for each, _ in self._sent if each.is_open and each.request.address == request.address]
        return next((each for each in earlier if each and exchange.started - each.started > _SHORTEST_PATIENCE), None)

    def _step_that_sent(self, write: Write) -> GatedStep | None:
        """If the request repeats a write whose outcome is not known. A later step may send it again."""
        self._sent = [
            (each, step)
            for each, step in self._sent
            if each.is_unanswered or each.has_broken or (each.request.is_navigation and step is self.step)
        ]
        caused_at = write.exchange.caused_at if write.exchange else 0
        for earlier, step in self._sent:
            is_of_later_step = self.step is not None and self.step is not step and caused_at >= self.step.began
            if not is_of_later_step and earlier.is_sent_again_by(write, is_of_its_step=caused_at >= step.began):
                return step
        return None


def _is_write(write: Write, step: GatedStep | None) -> bool:
    """Once the write itself has gone, a GET only fetches what follows from it."""
    has_written = step is not None and any(
        each.request.method != "GET" for each in step.writes if not each.classification.is_aside
    )
    is_follow_up = has_written and write.request.method == "GET" and write.classification.is_aside
    return write.classification.is_write and not is_follow_up


def _put_down_to(step: GatedStep, write: Write, *, is_own: bool) -> bool:
    """A page may queue what a click asked for, and send it by a timer that was running already."""
    if not (is_own or why_it_writes(step.trigger)):
        return False
    write.classification = write.classification if is_own else write.classification._replace(is_aside=True)
    step.writes.append(write)
    return True


def party_of(exchange: Exchange | None) -> Party:
    frame = exchange.frame if exchange else None
    if exchange is None or exchange.is_navigation or frame is None or not frame.url.startswith("http"):
        return "own"
    if _site_of(frame.url) == _site_of(exchange.request.url):
        return "own"
    return "opaque" if exchange.cause and exchange.cause.is_opaque else "other"


def _site_of(url: str) -> str:
    """Roughly the registered domain. An address on a private network is the company's own, like any other there."""
    host = urlsplit(url).hostname or ""
    with contextlib.suppress(ValueError):
        address = ipaddress.ip_address(host)
        return "intranet" if address.is_private and not address.is_loopback else host
    labels = host.split(".")
    return ".".join(labels[-3:] if len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3 else labels[-2:])
