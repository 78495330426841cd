"""Serves one episode on loopback, and keeps what its page reports."""

import json
import sys
import threading
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self

_SCRIPT = Path(__file__).with_name("episode.js")


class EpisodeServer(ThreadingHTTPServer):
    """Serves while its `with` block lasts."""

    request_queue_size = 64

    def __init__(self, pages: Path, task: str, seed: int) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.seed = pages, seed
        self.task_path = f"/miniwob/{task}.html"
        self.url = f"http://127.0.0.1:{self.server_port}{self.task_path}"
        self.utterance = ""
        self.reward = 0.0
        """The page's raw reward, which has no penalty for time; 0 until the episode ends."""
        self.ended_at: float | None = None

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def hear(self, news: dict[str, Any]) -> None:
        if self.ended_at is not None:
            return
        if "utterance" in news and not self.utterance:
            self.utterance = news["utterance"]
            return
        # A page that loads again would be a second try at the same problem, so that is an end with no reward.
        self.reward, self.ended_at = float(news.get("reward") or 0), time.monotonic()

    def handle_error(self, request: Any, client_address: Any) -> None:
        # The browser hangs up whenever it likes.
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class _Handler(SimpleHTTPRequestHandler):
    server: EpisodeServer

    def __init__(self, request: Any, address: Any, server: EpisodeServer) -> None:
        super().__init__(request, address, server, directory=str(server.pages))

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if path == self.server.task_path:
            tag = f'<script src="/episode.js" data-seed="{self.server.seed}"></script>'
            self._send((self.server.pages / path.lstrip("/")).read_bytes() + tag.encode(), "text/html")
        elif path == "/episode.js":
            self._send(_SCRIPT.read_bytes(), "text/javascript")
        else:
            super().do_GET()

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != "/episode":
            return self.send_error(404)
        self.server.hear(json.loads(body))
        self._send(b"", "text/plain")

    def log_message(self, *_: Any) -> None:
        pass

    def _send(self, body: bytes, kind: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
