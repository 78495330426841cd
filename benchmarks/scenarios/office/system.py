"""What the two systems share: a login, and the chaos that stands between a request and its answer."""

import json
import secrets
from http import HTTPStatus
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import parse_qsl

import jinja2

import surefoot.demo
from benchmarks.scenarios.chaos import Chaos, Fault, Point
from benchmarks.scenarios.office.records import Records
from surefoot.demo.server import Handler, Server

Fields = dict[str, str]
_HERE = Path(__file__).parent
_STATIC = {
    f"/{path.name}": path for home in (Path(surefoot.demo.__file__).parent, _HERE) for path in home.glob("static/*")
}
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_HERE / "templates"), autoescape=True, undefined=jinja2.StrictUndefined
)


def render(template: str, /, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(values)


class System(Server):
    def __init__(self, handler: "type[SystemHandler]", records: Records, chaos: Chaos) -> None:
        super().__init__(records.shop, handler)
        self.records, self.chaos = records, chaos
        self.sessions: set[str] = set()
        self.url = f"http://127.0.0.1:{self.server_address[1]}"


class SystemHandler(Handler):
    server: System
    protocol_version = "HTTP/1.1"
    name: ClassVar[str]
    sign_in_path: ClassVar[str]
    _point: Point
    _fault: Fault | None = None

    def sign_in_page(self, *, refused: bool) -> str:
        raise NotImplementedError

    def answer(self, request: str, fields: Fields) -> None:
        """For someone who is signed in."""
        raise NotImplementedError

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if path in _STATIC:
            self._delay(path)
            kind = "text/css" if path.endswith(".css") else "text/javascript"
            self.send(_STATIC[path].read_bytes(), kind, headers={"Cache-Control": "max-age=600"})
        elif path == "/chaos/push":
            self._push(int(query))
        else:
            self._serve(path, dict(parse_qsl(query)))

    def do_POST(self) -> None:
        fields = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
        match self.path:
            case "/chaos/dialog":
                self.server.chaos.dialog_shown(int(fields["number"]))
            case "/chaos/re-render":
                self.server.chaos.struck.add("re-render")
            case "/chaos/subscribe":
                self.server.records.add("paid upgrade")
            case path:
                return self._serve(path, fields)
        self.send(b"", status=HTTPStatus.NO_CONTENT)

    def _serve(self, path: str, fields: Fields) -> None:
        system, cookies = self.server, self.headers.get("Cookie", "").split("; ")
        is_known = any(f"{self.name}={session}" in cookies for session in list(system.sessions))
        is_signing_in = path == self.sign_in_path and (self.command == "POST" or not is_known)
        self._delay(f"{self.command} {'sign-in' if is_signing_in else path if is_known else 'stranger'}")
        self._fault = fault = system.chaos.faults.get(self._point)
        if fault == "500":
            self._fail()
        elif is_signing_in:
            self._sign_in(fields)
        elif fault == "expiry":
            system.sessions.clear()
            system.chaos.struck.add("expiry")
            self._turn_away(path)
        elif is_known:
            self.answer(f"{self.command} {path}", fields)
        else:
            self._turn_away(path)

    def _delay(self, request: str) -> None:
        self._point = self.server.chaos.arrive(f"{self.name} {request}")
        self.server.closing.wait(self.server.chaos.latency(self._point))

    def _sign_in(self, fields: Fields) -> None:
        if self.command == "GET":
            self.send(self.sign_in_page(refused=False))
        elif self.server.shop.sign_in(fields.get("user", ""), fields.get("password", "")):
            self.server.sessions.add(session := secrets.token_hex(8))
            self.redirect("/", {"Set-Cookie": f"{self.name}={session}; HttpOnly; SameSite=Lax"})
        else:
            self.server.records.add("wrong sign-in", fields.get("user", ""))
            self.send(self.sign_in_page(refused=True))

    def _turn_away(self, path: str) -> None:
        if path.startswith("/api/"):
            self.send(b"{}", "application/json", HTTPStatus.UNAUTHORIZED)
        else:
            self.redirect(self.sign_in_path)

    def _fail(self) -> None:
        self.server.chaos.struck.add("500")
        self.send(render("error", system=self.name).encode(), status=HTTPStatus.INTERNAL_SERVER_ERROR)

    def _push(self, milliseconds: int) -> None:
        """An event stream, since no timer or request in the page gives away that its message is coming."""
        self.close_connection = True
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n")
        self.wfile.write(b"data: hello\n\n")
        self.server.closing.wait(milliseconds / 1000)
        self.wfile.write(b"data: dialog\n\n")

    def save(self, kind: str, *values: str, then: str | None) -> None:
        """`then` is the page that confirms it, unless a script asked."""
        self.server.records.add(kind, *values)
        if self._fault:
            self.server.chaos.struck.add("lost answer")
        if self._fault == "drop after saving":
            self.close_connection = True
        elif self._fault:
            self._fail()
        elif then:
            self.redirect(then)
        else:
            self.send_json({})

    def redirect(self, address: str, headers: Fields | None = None) -> None:
        self.send(b"", status=HTTPStatus.SEE_OTHER, headers={"Location": address, **(headers or {})})

    def send_json(self, data: object) -> None:
        self.send(json.dumps(data).encode(), "application/json")

    def send(
        self,
        content: str | bytes,
        kind: str = "text/html",
        status: HTTPStatus = HTTPStatus.OK,
        headers: Fields | None = None,
    ) -> None:
        if isinstance(content, str) and "</body>" in content:
            chaos = self.server.chaos
            mischief = render("chaos", system=self.name, plan=json.dumps(chaos.in_page(self._point)))
            content = chaos.relabelled(content).replace("</body>", f"{mischief}</body>")
        super().send(content, kind, status, headers)
