"""Stands between the browser and Django admin, to count the orders that it saves and to cause the troubles."""

import http.client
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self
from urllib.parse import parse_qs, urlsplit

_DEFAULT_STATUS = b'<option value="new" selected>'
_NO_DEFAULT_STATUS = b'<option value="" selected>---------</option><option value="new">'


class ShopProxy:
    def __init__(self, shop_url: str) -> None:
        self._shop, self._port = urlsplit(shop_url), 0
        self._saved: set[str] = set()
        self.resent: list[str] = []
        """Orders that came again once saved. The database would hide those, since its numbers are unique."""
        self.is_up = False
        self.requires_status = False
        """Takes the field's default away, so that Django itself refuses a form that leaves it out."""
        self.after_saving: dict[str, Callable[[], None]] = {}
        """By order number; called before the browser gets the answer."""

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self._port}{self._shop.path}"

    def start(self) -> None:
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                proxy._forward(self)

            def do_POST(self) -> None:
                proxy._forward(self)

            def log_message(self, *_: object) -> None:
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 64

            def handle_error(self, *_: object) -> None:
                """A killed browser leaves broken connections."""

        self._server = Server(("127.0.0.1", self._port), Handler)
        self._port, self.is_up = self._server.server_port, True
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def stop(self) -> None:
        self.is_up = False
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _forward(self, request: BaseHTTPRequestHandler) -> None:
        form = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        kind = http.client.HTTPSConnection if self._shop.scheme == "https" else http.client.HTTPConnection
        connection = kind(self._shop.netloc)
        connection.request(request.command, request.path, form, {**request.headers, "Connection": "close"})
        with connection.getresponse() as response:
            body = response.read()
        if urlsplit(request.path).path.endswith("/order/add/"):
            if self.requires_status and request.command == "GET":
                body = body.replace(_DEFAULT_STATUS, _NO_DEFAULT_STATUS)
            for number in parse_qs(form.decode()).get("number", ()):
                if number in self._saved:
                    self.resent.append(number)
                if response.status == http.client.FOUND:
                    self._saved.add(number)
                self.after_saving.pop(number, lambda: None)()
        request.send_response_only(response.status)
        for name, value in response.getheaders():
            if name.lower() not in ("content-length", "transfer-encoding"):
                request.send_header(name, value)
        request.send_header("Content-Length", str(len(body)))
        request.end_headers()
        request.wfile.write(body)
