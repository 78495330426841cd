"""A real web server on loopback. Tests judge by what it recorded, never by what Surefoot says that it did.

`/reply?body=TEXT` answers with that text, and `/stream` is an endless event stream. Any address takes:

    event=NAME    records the event, as a page's record(NAME) does
    ms=800        answers that much later
    status=500    answers with that status
    to=URL        redirects
    attach=NAME   answers as a download
    csp=POLICY    sends that Content-Security-Policy
    header=A: B   sends that header, or with no value leaves it out; may be repeated
    drop=1        closes the connection without an answer; also drop=reset, and for HTTPS drop=notify
"""

import contextlib
import mimetypes
import socket
import socketserver
import ssl
import struct
import threading
from email.message import Message
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, quote, unquote, urlsplit

import trustme

from support.serving import InBackground

PREAMBLE = '<!doctype html><meta charset=utf-8><script src="/record.js"></script>'
# Synchronous, so that the server has the event before the action that caused it returns.
RECORDER = """function record(name) {
  const request = new XMLHttpRequest();
  request.open("GET", "/record?event=" + encodeURIComponent(name), false);
  request.send();
}"""


class Request(NamedTuple):
    method: str
    path: str
    """With its query."""
    headers: Message
    body: bytes


def tls_context(version=None):
    """With a certificate that no browser trusts: use the `insecure` setting."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1", "localhost").configure_cert(context)
    if version:
        context.minimum_version = context.maximum_version = version
    return context


class Site(InBackground, socketserver.ThreadingTCPServer):
    """Serves while its `with` block lasts. `url` and `other` are two cross-site origins of the same pages."""

    request_queue_size = 128
    caching = "no-store"
    authorization = None
    """If set, a request without this Authorization header is answered with 401."""
    scripts_from = ""
    """The origin that pages take their /npm/ scripts from, if not this one."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.tls = tls
        self.port = self.server_address[1]
        scheme = "https" if tls else "http"
        self.url = f"{scheme}://127.0.0.1:{self.port}"
        self.other = f"{scheme}://localhost:{self.port}"
        self.events = []
        self.requests = []
        self.closing = threading.Event()
        self._news = threading.Condition()
        self._files = {"/record.js": RECORDER.encode(), "/record": b"", "/favicon.ico": b""}
        self._mounts = {}
        self._connections = set()

    def page(self, html, path="/"):
        """Serves a page that can call `record(name)`, and gives its address."""
        return self.file(path, PREAMBLE + html)

    def file(self, path, content):
        """Serves bytes as they are, or text with $SITE and $OTHER expanded, and gives the address."""
        if isinstance(content, str):
            content = content.replace("<script src=/npm/", f"<script src={self.scripts_from}/npm/")
            content = content.replace("$SITE", self.url).replace("$OTHER", self.other).encode()
        path = "/" + path.lstrip("/")
        self._files[path] = content
        return self.url + path

    def mount(self, prefix, folder):
        self._mounts[f"/{prefix.strip('/')}/".replace("//", "/")] = Path(folder)

    def wait_for(self, event, times=1):
        """Blocks until the event was recorded that often."""
        with self._news:
            arrived = self._news.wait_for(lambda: self.events.count(event) >= times, timeout=30)
        assert arrived, f"{event!r} is not {times} times in {self.events}"

    def note(self, request, events):
        with self._news:
            self.requests.append(request)
            self.events.extend(events)
            self._news.notify_all()

    def content(self, path):
        if path in self._files:
            return self._files[path]
        for prefix, folder in self._mounts.items():
            file = folder / path.removeprefix(prefix)
            if path.startswith(prefix) and ".." not in path.split("/") and file.is_file():
                return file.read_bytes()
        return None

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.hang_up()
        self.server_close()

    def hang_up(self):
        """Ends every open connection, as a server does with idle ones."""
        for connection in list(self._connections):
            with contextlib.suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)

    def get_request(self):
        connection, address = super().get_request()
        if self.tls:
            connection = self.tls.wrap_socket(connection, server_side=True, do_handshake_on_connect=False)
        self._connections.add(connection)
        return connection, address

    def shutdown_request(self, request):
        # Not the default's shutdown(), which would send a FIN ahead of drop=reset.
        self._connections.discard(request)
        request.close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        address = urlsplit(self.path)
        lists = parse_qs(address.query)
        query = {name: values[-1] for name, values in lists.items()}
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_refused = self.server.authorization not in (None, self.headers["Authorization"])
        self.server.note(
            Request(self.command, self.path, self.headers, sent), [] if is_refused else lists.get("event", [])
        )
        if is_refused:
            return self._reply("/reply", {"status": 401, "body": "Who?"}, ['WWW-Authenticate: Basic realm="office"'])
        self.server.closing.wait(int(query.get("ms", 0)) / 1000)
        if "drop" in query:
            self._drop(query["drop"])
        elif address.path == "/stream":
            self._stream()
        else:
            self._reply(unquote(address.path), query, lists.get("header", []))

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer

    def _reply(self, path, query, extra_headers):
        body = query.get("body", "").encode() if path == "/reply" else self.server.content(path)
        status = int(query.get("status", 302 if "to" in query else 404 if body is None else 200))
        kind = mimetypes.guess_type(path)[0] or ("text/plain" if path == "/reply" else "text/html")
        body = b"" if body is None or status in (204, 304) else body
        headers = {
            "Content-Type": f"{kind}; charset=utf-8",
            "Content-Length": str(len(body)),
            "Cache-Control": self.server.caching,
            "Location": query.get("to"),
            "Content-Security-Policy": query.get("csp"),
            "Content-Disposition": "attach" in query and f"attachment; filename*=UTF-8''{quote(query['attach'])}",
        }
        headers |= {name: value.strip() for name, value in (header.split(":", 1) for header in extra_headers)}
        self.send_response(status)
        for name, value in headers.items():
            if value:
                self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def _drop(self, how):
        self.close_connection = True
        if how == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        elif how == "notify":
            # Not blocking, so that it sends close_notify without waiting for the browser's.
            self.connection.setblocking(False)
            with contextlib.suppress(ssl.SSLWantReadError):
                self.connection.unwrap()

    def _stream(self):
        self.close_connection = True
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        while not self.server.closing.wait(0.2):
            self.wfile.write(b"data: tick\n\n")

    def log_message(self, *_):
        pass
