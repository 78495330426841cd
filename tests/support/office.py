"""A small application with a login and a form. Tests judge by its `saved` and `logins`.

`before` maps "METHOD /path" to a function that is called once, before that request is served, and
`on_request` is called before the others. `on_save` is called with
each invoice's number after it is saved; if it returns "drop", the connection closes with no answer.
`pages` replaces the page at a path, or adds to the login page. `errors` says how many of the first such requests get a 500.
"""

import html
import secrets
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pyotp

from support.serving import InBackground

PASSWORD = "correct horse 42"
SITE_FILE = """
url: $OFFICE/
inputs:
  user: {default: clerk}
  password: {secret: true}
login:
  - {fill: User, value: "{{ user }}"}
  - {fill: Password, value: "{{ password }}"}
  - click: {name: Sign in, role: button}
logged_in: Log out
"""
_MENU = '<nav><a href="/new">New invoice</a> <a href="/invoices">Invoices</a> <a href="/logout">Log out</a></nav>'
_LOGIN = """<h1>Sign in</h1><form method=post action=/login><label>User <input name=user></label>
<label>Password <input name=password type=password></label><label>Code <input name=code></label><button>Sign in</button></form>"""
_FORM = """<h1>Invoice form</h1><form method=post action=/new><label>Number <input name=number></label>
<label>Amount <input name=amount maxlength=6></label><button>Save</button></form>"""


class Office(InBackground, ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, *, needs_login=True):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.cookie = f"session{self.server_port}"
        self.needs_login, self.totp_key = needs_login, None
        self.saved, self.logins, self.served, self.sessions = [], [], [], set()
        self.before, self.pages, self.errors = {}, {}, {}
        self.on_save = lambda number: None
        self.on_request = lambda: None

    def expire(self):
        self.sessions.clear()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        office, path = self.server, urlsplit(self.path).path
        form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
        if path == "/favicon.ico":
            return self._send(204)
        request = f"{self.command} {path}"
        office.served.append(request)
        office.before.pop(request, office.on_request)()
        if office.served.count(request) <= office.errors.get(request, 0):
            return self._send(500, "Server error")
        token = SimpleCookie(self.headers.get("Cookie", "")).get(office.cookie)
        if request == "POST /login":
            return self._log_in(form)
        if path == "/login":
            return self._send(200, _LOGIN + office.pages.get(path, ""))
        if office.needs_login and not (token and token.value in office.sessions):
            return self._send(302, Location=f"/login?next={path}")
        if path == "/logout":
            office.expire()
            return self._send(302, Location="/login")
        if request == "POST /new":
            return self._save(form)
        self._send(200, office.pages.get(path) or _MENU + self._content(path))

    do_GET = do_POST = answer

    def _content(self, path):
        if path == "/invoices":
            rows = "".join(
                f"<tr><td>{html.escape(number)}<td>R{index}" for index, number in enumerate(self.server.saved, 1)
            )
            return f"<h1>All invoices</h1><table><tr><th>Number<th>Receipt{rows}</table>"
        if path.startswith("/receipt/"):
            return f"<h1>Invoice saved</h1><p role=status>R{path.rpartition('/')[2]}</p>"
        return _FORM if path == "/new" else "<h1>Home</h1>"

    def _log_in(self, form):
        office = self.server
        has_code = not office.totp_key or pyotp.TOTP(office.totp_key).verify(form.get("code", ""), valid_window=2)
        office.logins.append(form.get("user"))
        if form.get("password") != PASSWORD or not has_code:
            return self._send(200, "<p>Wrong password</p>" + _LOGIN)
        office.sessions.add(token := secrets.token_hex(8))
        self._send(302, Location="/", **{"Set-Cookie": f"{office.cookie}={token}; HttpOnly"})

    def _save(self, form):
        if form.get("amount", "").startswith("-"):
            return self._send(200, _MENU + "<p>Amount must be positive</p>" + _FORM)
        self.server.saved.append(form.get("number", ""))
        receipt = len(self.server.saved)
        if self.server.on_save(form.get("number")) == "drop":
            self.close_connection = True
        else:
            self._send(302, Location=f"/receipt/{receipt}")

    def _send(self, status, body="", **headers):
        content = body and f"<!doctype html><meta charset=utf-8>{body}"
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", "Cache-Control": "no-store", **headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(content.encode())))
        self.end_headers()
        self.wfile.write(content.encode())

    def log_message(self, *_):
        pass
