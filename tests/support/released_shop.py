"""The site of the fixtures in tests/released.

Stored files hold its address, so that cannot have a free port in it. It is a proxy that answers for shop.test itself.
"""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from support.serving import InBackground

LOGIN = """<form method=post action=/login><label>Username <input name=user></label>
<label>Password <input name=password type=password></label><button>Log in</button></form>"""
ORDERS = """<link rel=stylesheet href=/shop.css><h1>Orders</h1>
<a href=/out>Log out</a><form action=/orders><label>Order <input name=order></label>
<button id=main>{}</button><button id=help type=button>Help</button></form>"""


class Shop(InBackground, ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.proxy = f"http://127.0.0.1:{self.server_address[1]}"
        self.events, self.search_button, self.faults = [], "Search", {}

    def answer(self, method, path, fields, cookies):
        """The status, the content and a cookie to set."""
        if status := self.faults.get((method, fields.get("to"))):
            return status, "Out of order", None
        if path == "/shop.css":
            return 200, "form { margin-top: 80px }", None
        if path == "/start":
            self.events.append("start")
            return 200, "<h1>三月</h1>", "basket=1"
        if path == "/pay" and "basket=1" not in cookies:
            return 403, "No basket", None
        if path == "/pay" and method == "POST":
            self.events.append(f"paid {fields['to']}")
            return 200, f"<p role=status>Paid {fields['to']}", None
        if path == "/pay":
            return 200, "<form method=post><button>Pay</button></form>", None
        if path == "/login" and fields == {"user": "王芳", "password": "open-sesame"}:
            self.events.append("login")
            return 200, ORDERS.format(self.search_button), "session=1"
        if "session=1" not in cookies:
            return 200, LOGIN, None
        found = f"<p role=status>{fields['order']} 已发货" if "order" in fields else ""
        return 200, ORDERS.format(self.search_button) + found, None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_CONNECT(self):
        self.send_response(200 if self.path == "shop.test:80" else 403)
        self.end_headers()
        self.close_connection = self.path != "shop.test:80"

    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        fields = dict(parse_qsl(url.query) + parse_qsl(body))
        status, text, cookie = self.server.answer(self.command, url.path, fields, self.headers.get("Cookie", ""))
        kind, start = ("css", "") if url.path.endswith(".css") else ("html", "<!doctype html><meta charset=utf-8>")
        content = (start + text).encode()
        self.send_response(status)
        headers = {"Content-Type": f"text/{kind}", "Content-Length": len(content), "Set-Cookie": cookie}
        for name, value in headers.items():
            if value:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass
