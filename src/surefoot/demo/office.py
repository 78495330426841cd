"""Runs the back office, and holds a run's outputs against its records."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from surefoot.demo.pages import BOOK_COLUMNS
from surefoot.demo.server import Server
from surefoot.demo.shop import Shop


class BackOffice:
    """Serves on this loopback port, or a free one, while its `with` block lasts."""

    url: str
    inputs: dict[str, str]
    """For the bundled flow."""

    def __init__(self, port: int = 0) -> None:
        self.shop, self._port = Shop(), port

    def __enter__(self) -> Self:
        self._server = Server(self.shop, port=self._port)
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        self.inputs = {"site": self.url, "user": self.shop.user, "password": self.shop.password}
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def disagreements(self, outputs: Mapping[str, Any]) -> list[str]:
        """Where the bundled flow's outputs differ from what the server last answered."""
        record = self.shop.record
        tables = [[dict(zip(BOOK_COLUMNS, book, strict=True)) for book in found] for found in record.searches]
        problems = (
            None if record.sign_ins else "nobody signed in",
            _difference("books", "search", outputs.get("books"), tables),
            _difference("state", "order lookup", outputs.get("state"), [order.state for order in record.lookups]),
            _difference("export", "export", _content(outputs.get("export")), record.exports),
        )
        return [problem for problem in problems if problem]


def _difference(output: str, request: str, got: object, answers: list[Any]) -> str | None:
    if not answers:
        return f"{output}: the server saw no {request}"
    return None if got == answers[-1] else f"{output}: the run has {got!r}, but the server sent {answers[-1]!r}"


def _content(path: object) -> bytes | None:
    return Path(path).read_bytes() if isinstance(path, str | Path) and Path(path).is_file() else None
