"""The back office over HTTP."""

import contextlib
import socketserver
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qsl

from surefoot.demo import pages
from surefoot.demo.shop import Shop

_SEARCH_SECONDS = 0.8
_LARGEST_FORM = 4096
_STATIC = {"/style.css": "text/css", "/office.js": "text/javascript"}


class Server(socketserver.ThreadingTCPServer):
    """Not `HTTPServer`, whose reverse DNS look-up can hold up the start for seconds."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 32

    def __init__(self, shop: Shop, handler: "type[Handler] | None" = None, *, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), handler or Handler)
        self.shop = shop
        self.closing = threading.Event()


class Handler(BaseHTTPRequestHandler):
    server: Server
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if path in _STATIC:
            self.send((Path(__file__).with_name("static") / path[1:]).read_bytes(), _STATIC[path])
        elif f"session={self.server.shop.session}" in self.headers.get("Cookie", "").split("; "):
            self.show(path, dict(parse_qsl(query)))
        elif path == "/":
            self.send(pages.sign_in())
        else:
            self._go_home()

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > _LARGEST_FORM:
            self.send_error(HTTPStatus.BAD_REQUEST, f"A form has a length, of at most {_LARGEST_FORM} bytes")
            return
        form = dict(parse_qsl(self.rfile.read(int(length)).decode(errors="replace")))
        shop = self.server.shop
        if self.path == "/sign-out":
            self._go_home({"Set-Cookie": "session=; Max-Age=0"})
        elif self.path != "/":
            self.send(pages.missing(), status=HTTPStatus.NOT_FOUND)
        elif shop.sign_in(form.get("user", ""), form.get("password", "")):
            self._go_home({"Set-Cookie": f"session={shop.session}; HttpOnly; SameSite=Lax"})
        else:
            self.send(pages.sign_in(refused=True))

    def show(self, path: str, query: dict[str, str]) -> None:
        shop = self.server.shop
        match path:
            case "/":
                self.send(pages.books())
            case "/search":
                # Slow on purpose, as real ones are.
                self.server.closing.wait(_SEARCH_SECONDS)
                words = query.get("words", "")
                self.send(pages.results(words, shop.search(words)))
            case "/orders":
                number = query.get("number", "")
                self.send(pages.orders(number, shop.look_up(number)))
            case "/export":
                attachment = {"Content-Disposition": 'attachment; filename="orders.csv"'}
                self.send(shop.export(query.get("state", "")), "text/csv", headers=attachment)
            case _:
                self.send(pages.missing(), status=HTTPStatus.NOT_FOUND)

    def _go_home(self, headers: dict[str, str] | None = None) -> None:
        self.send("", status=HTTPStatus.SEE_OTHER, headers={"Location": "/", **(headers or {})})

    def send(
        self,
        content: str | bytes,
        kind: str = "text/html",
        status: HTTPStatus = HTTPStatus.OK,
        headers: dict[str, str] | None = None,
    ) -> None:
        body = content.encode() if isinstance(content, str) else content
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", "default-src 'self'; img-src data:")
        for name, value in {"Cache-Control": "no-store", **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is for the run's progress."""
