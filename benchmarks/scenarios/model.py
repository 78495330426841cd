"""The model of a run: a scripted one unless a real one is set, behind a relay that sees all that passes."""

import asyncio
import json
import re
import socketserver
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any, Self

import requests

from benchmarks.scenarios.matching import closest
from support.providers import Asked
from surefoot.models.adviser import NONE_OF_THESE

_NOT_PASSED_ON = ("host", "content-length", "connection", "accept-encoding")
_MOST_SECONDS = 120


def scripted_answer(asked: Asked) -> dict[str, Any]:
    """Works from the prompt alone: its question, its options, and the lines of the page that name them."""
    question = re.search(r"(?m)^Question: .*?\? (.*)$", asked.text)
    if question is None:
        # It knows no meanings, so it is no help with a renamed control.
        return dict.fromkeys(asked.schema["properties"], "unsure")
    page, _, listed = asked.text.rpartition("Options:")
    rows = [[cell.strip() for cell in line.split("|")] for line in page.splitlines()]
    names = re.findall(r"(?m)^- (.+)$", listed)
    described = {name: " ".join(cells) for name in names for cells in rows if name in cells}
    return {"choice": closest(question[1], described) if described else NONE_OF_THESE}


class Relay(socketserver.ThreadingTCPServer):
    """Serves on loopback while its `async with` block lasts."""

    daemon_threads = True

    def __init__(self, upstream: str) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream, self.url = upstream.rstrip("/"), f"http://127.0.0.1:{self.server_address[1]}"
        self.calls = 0
        self.bodies: list[str] = []
        """Of each request and each reply, whole."""

    async def __aenter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.shutdown)
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Relay

    def do_POST(self) -> None:
        relay, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        relay.calls += 1
        relay.bodies.append(_as_text(body))
        headers = {name: value for name, value in self.headers.items() if name.lower() not in _NOT_PASSED_ON}
        try:
            reply = requests.post(relay.upstream + self.path, body, headers=headers, timeout=_MOST_SECONDS)
        except requests.RequestException as error:
            return self.send_error(HTTPStatus.BAD_GATEWAY, type(error).__name__)
        relay.bodies.append(_as_text(reply.content))
        self.send_response(reply.status_code)
        for name in ("Content-Type", "Retry-After"):
            if name in reply.headers:
                self.send_header(name, reply.headers[name])
        self.send_header("Content-Length", str(len(reply.content)))
        self.end_headers()
        self.wfile.write(reply.content)

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is for the benchmark's progress."""


def _as_text(body: bytes) -> str:
    """JSON is counted without its padding, and with Chinese as characters instead of escapes."""
    try:
        return json.dumps(json.loads(body), ensure_ascii=False, separators=(",", ":"))
    except ValueError:
        return body.decode(errors="replace")
