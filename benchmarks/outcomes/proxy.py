"""A reverse proxy that knows a write by what it does to the database, and can spoil one."""

import http.client
import re
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from support.serving import InBackground

FAULTS = ("500", "409", "envelope", "no answer", "lapsed login")
_ANSWERS = {
    "500": (500, "text/html", "<h1>Server Error</h1>"),
    "409": (409, "text/plain", "Someone else has changed this record"),
    "envelope": (200, "application/json", '{"code": 5003, "msg": "系统繁忙，请稍后再试"}'),
}
_LOGIN_COOKIE = re.compile(r"(sessionid|_redmine\w*|Redmine|roundcube_sess\w+)=[^;]*;? ?")
_STATIC = re.compile(r"\.(css|js|png|svg|gif|ico|woff2?|jpg)$")


class Seen(NamedTuple):
    method: str
    path: str
    """With Roundcube's `_action`, since it has only one path."""
    route: str
    """The same for each run's copy of the request."""
    has_written: bool


class SpoilingProxy(InBackground, ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, upstream: str, state: Callable[[], object]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.upstream, self.state = f"http://127.0.0.1:{self.server_port}", urlsplit(upstream).netloc, state
        self.seen: list[Seen] = []
        self.spoil: tuple[str, str] | None = None
        """A route, and what to do to its first request."""
        self.on_write: Callable[[], None] = lambda: None
        self.lock = threading.Lock()


class _Handler(BaseHTTPRequestHandler):
    server: SpoilingProxy
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        proxy, address = self.server, urlsplit(self.path)
        body, headers = self.rfile.read(int(self.headers.get("Content-Length") or 0)), dict(self.headers)
        if _STATIC.search(address.path):
            return self._send(*self._forward(headers, body))
        fields = parse_qs(address.query) | parse_qs(body[:20_000].decode("latin-1"))
        action = [*fields.get("_action", ()), *(["confirmed"] if "post" in fields else [])][:1]
        route = " ".join([self.command, re.sub(r"\d+", "N", address.path), *action])
        # One at a time, so that a change in the database is this request's.
        with proxy.lock:
            fault = proxy.spoil[1] if proxy.spoil and proxy.spoil[0] == route else None
            if fault:
                proxy.spoil = None
            if fault == "lapsed login":
                headers["Cookie"] = _LOGIN_COOKIE.sub("", headers.get("Cookie", ""))
            before = proxy.state()
            answer = None if fault in (*_ANSWERS, "no answer") else self._forward(headers, body)
            proxy.seen.append(
                Seen(
                    self.command,
                    " ".join([address.path, *fields.get("_action", ())[:1]]),
                    route,
                    proxy.state() != before,
                )
            )
        if proxy.seen[-1].has_written:
            proxy.on_write()
        if fault in _ANSWERS:
            status, kind, text = _ANSWERS[fault]
            answer = status, [("Content-Type", f"{kind}; charset=utf-8")], text.encode()
        if answer:
            self._send(*answer)
        else:
            self.close_connection = True

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def _forward(self, headers: dict[str, str], body: bytes) -> tuple[int, list[tuple[str, str]], bytes]:
        connection = http.client.HTTPConnection(self.server.upstream)
        try:
            connection.request(self.command, self.path, body or None, headers)
            answer = connection.getresponse()
            return answer.status, answer.getheaders(), answer.read()
        finally:
            connection.close()

    def _send(self, status: int, headers: list[tuple[str, str]], body: bytes) -> None:
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in ("content-length", "transfer-encoding", "connection"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass
