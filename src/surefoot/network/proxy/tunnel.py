"""Carries one connection's bytes, and keeps the browser from resending a request that must arrive at most once.

When a reused connection ends without an answer, Chromium sends the request again, even a POST. It does not
after a malformed answer. So a tunnel that may carry such a request is *tainted*, and never ends cleanly.
"""

import asyncio
import contextlib
import re
import socket
import struct
import sys
import time
from collections.abc import Callable

from surefoot.network.proxy.channels import SocketChannel
from surefoot.network.proxy.pending_requests import HostPort, PendingRequests
from surefoot.network.proxy.upstream import TLS_HANDSHAKE

_MALFORMED_ANSWER = b"HTTP/1.1 502 Dropped\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n"
_CORRUPT_RECORD = b"\x17\x03\x03\x00\x20" + bytes(32)
# Chromium resends after this status, too.
_REQUEST_TIMEOUT = re.compile(rb"HTTP/1\.\d 408")
_RECORD_HEADER = 5
_ALERT = b"\x15"
# TLS 1.3 disguises an alert as two bytes of data.
_ALERT_SIZED = b"\x17\x03\x03\x00\x13"
_HOLD_SECONDS = 0.25
# Chromium gives up on an HTTP/2 connection, and resends, when a ping goes unanswered for ten seconds.
_SILENT_SECONDS = 8
_NO_LINGER = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)
_INSECURE = "--insecure accepts any certificate"
_CERTIFICATE_ADVICE = {
    "CERT_AUTHORITY_INVALID": f"the site's certificate is not trusted; install its issuer as trusted; {_INSECURE}",
    "CERT_COMMON_NAME_INVALID": f"the certificate is for another name; open the site by that name; {_INSECURE}",
    "CERT_DATE_INVALID": f"the certificate is out of date; check your clock, or have it renewed; {_INSECURE}",
    "ERR_CERT_": f"the site's certificate is faulty; have it replaced; {_INSECURE}",
    "CLIENT_AUTH_CERT": "the site wants a client certificate; name one in client_certificates or --client-certificate",
}


def plain_failure(failure: str) -> str:
    """The browser's error for a request, in words that do not blame the server for `_MALFORMED_ANSWER`."""
    if advice := next((words for code, words in _CERTIFICATE_ADVICE.items() if code in failure), None):
        return f"{failure}: {advice}"
    return (
        "the connection was dropped, or its answer was malformed" if "MULTIPLE_CONTENT_LENGTH" in failure else failure
    )


class Tunnel:
    def __init__(
        self,
        browser: SocketChannel,
        server: SocketChannel,
        endpoint: HostPort,
        pending: PendingRequests,
        edit_answer: Callable[[bytes], bytes] | None,
    ) -> None:
        self._browser = browser
        self._server = server
        self._edit_answer = edit_answer
        self._endpoint = endpoint
        self._pending = pending
        self._is_tls: bool | None = None
        self._tainted = False
        self._unanswered_since: float | None = None
        self._was_reset = False
        self._spoiled = False

    async def run(self) -> None:
        self._server.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        directions = (asyncio.create_task(self._carry_requests()), asyncio.create_task(self._carry_answers()))
        try:
            done, _ = await asyncio.wait(directions, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
            if self._spoiled:
                # Closing on a browser that is still writing would reset it, and that it does resend after.
                await directions[0]
        finally:
            await _cancel(*directions)

    async def _carry_requests(self) -> None:
        with contextlib.suppress(OSError):
            data = await self._browser.receive()
            self._is_tls = data.startswith(TLS_HANDSHAKE)
            while data:
                self._note_write()
                if self._pending.clearance:
                    await self._pending.clearance()
                # If the server has gone, the other direction finds out, and decides what the browser hears.
                with contextlib.suppress(OSError):
                    await self._server.send(data)
                data = await self._browser.receive()
        silent_for = time.monotonic() - (self._unanswered_since or time.monotonic())
        if self._tainted and self._is_tls and silent_for > _SILENT_SECONDS:
            self._pending.cut_off(self._endpoint)

    def _note_write(self) -> None:
        still_the_same_request = self._tainted and self._unanswered_since is not None
        self._tainted = still_the_same_request or self._pending.is_watched(self._endpoint)
        self._unanswered_since = self._unanswered_since or time.monotonic()

    async def _carry_answers(self) -> None:
        data = await self._receive()
        if self._edit_answer:
            data = self._edit_answer(data)
        await (self._carry_records(data) if self._is_tls else self._carry_plain(data))
        if self._was_reset and not self._tainted:
            # Passed on as it came, or a download that was cut short would look whole.
            self._browser.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _NO_LINGER)

    async def _carry_plain(self, data: bytes) -> None:
        while data and not (self._tainted and self._unanswered_since and _REQUEST_TIMEOUT.match(data)):
            await self._deliver(data)
            data = await self._receive()
        if self._tainted and self._unanswered_since:
            await self._spoil(_MALFORMED_ANSWER)

    async def _carry_records(self, data: bytes) -> None:
        """Passes on whole records only, so that a corrupt one can follow at any time."""
        held = b""
        while data:
            held += data
            last, end = _last_whole_record(held)
            closing = self._tainted and end > 0 and held.startswith((_ALERT, _ALERT_SIZED), last)
            cut = last if closing else end
            await self._deliver(held[:cut])
            held = held[cut:]
            if not closing:
                data = await self._receive()
                continue
            following = asyncio.create_task(self._receive())
            try:
                if not (await asyncio.wait([following], timeout=_HOLD_SECONDS))[0]:
                    if held.startswith(_ALERT) or self._unanswered_since or self._pending.is_awaited(self._endpoint):
                        break
                    await self._deliver(held[: end - last])
                    held = held[end - last :]
                data = await following
            finally:
                await _cancel(following)
        # Session tickets and HTTP/2 frames look like an answer, so only the browser can say that one came.
        if self._tainted and (self._unanswered_since or not await self._pending.needs_clean_end(self._endpoint)):
            await self._spoil(_CORRUPT_RECORD)
        else:
            await self._deliver(held)

    async def _receive(self) -> bytes:
        try:
            return await self._server.receive()
        except OSError:
            self._was_reset = True
            return b""

    async def _deliver(self, data: bytes) -> None:
        if data:
            self._unanswered_since = None
            await self._browser.send(data)

    async def _spoil(self, ending: bytes) -> None:
        self._spoiled = True
        await self._deliver(ending)
        self._browser.socket.shutdown(socket.SHUT_WR)
        with contextlib.suppress(OSError):
            self._server.socket.shutdown(socket.SHUT_RDWR)


def _last_whole_record(data: bytes) -> tuple[int, int]:
    """Where it starts and ends. What is not TLS at all counts as whole, so that the browser can say so."""
    start = end = 0
    while end + _RECORD_HEADER <= len(data):
        if data[end + 1] != 3:
            return end, len(data)
        following = end + _RECORD_HEADER + int.from_bytes(data[end + 3 : end + _RECORD_HEADER])
        if following > len(data):
            break
        start, end = end, following
    return start, end


async def _cancel(*tasks: asyncio.Task[object]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
