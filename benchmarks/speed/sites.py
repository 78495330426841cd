"""The pages that are measured, and the two loopback servers that have them."""

import contextlib
import functools
import itertools
import json
import sqlite3
import sys
import time
from pathlib import Path
from typing import Any

from benchmarks.speed.completeness import Inventory, Row
from benchmarks.speed.processes import Failed, running
from benchmarks.speed.tools.base import Setup, Tool
from support.site import Site

ROOT = Path(__file__).parents[2]
_HERE = Path(__file__).parent
_QUIET_SECONDS = 0.3
"""For a page's own work after it is drawn, which is not the tool's time."""


class Sites:
    def __init__(self, setup: Setup, lasting: contextlib.ExitStack) -> None:
        self._setup, self._lasting = setup, lasting
        self._database = setup.folder / "shop.db"
        self._visits = itertools.count()
        self._site = lasting.enter_context(Site())
        self._site.mount("npm", ROOT / "node_modules")
        self._announce = (_HERE / "pages/announce.js").read_text().replace("$SITE", self._site.url)

    def page(self, name: str) -> str:
        return self._serve(name, (_HERE / f"pages/{name}.html").read_text())

    def table(self, rows: int) -> str:
        head = "".join(f"<th>{name}" for name in ("Order", "Customer", "Status", "Total", "Due", "Actions"))
        body = "".join(
            f"<tr><td><a href=/orders/{n}>SO-{10001 + n}</a><td>Customer {n * 7 % 311}"
            f"<td>{('New', 'Paid', 'Shipped')[n % 3]}<td>{11.5 * n + 3:.2f}<td>2026-04-{n % 28 + 1:02}"
            "<td><button>Edit</button>"
            for n in range(rows)
        )
        table = f"<table><thead><tr>{head}<tbody>{body}</table>"
        return self._serve(f"table-{rows}", f"<title>Orders</title><main><h1>Orders</h1>{table}</main>")

    def _serve(self, name: str, html: str) -> str:
        page = f"<!doctype html><meta charset=utf-8>{html}<script>{self._announce}</script>"
        return str(self._site.file(name, page))

    @functools.cached_property
    def django(self) -> str:
        command: list[str | Path] = [sys.executable, _HERE / "admin_site.py", self._database, self._announce]
        server = self._lasting.enter_context(running(command, self._setup.environment(), self._setup.folder))
        return server.line().split()[0]

    def admin(self, path: str) -> str:
        return f"{self.django}/enter?next=/admin/shop/{path}"

    def query(self, sql: str) -> list[Any]:
        with contextlib.closing(sqlite3.connect(self._database)) as connection, connection:
            return connection.execute(sql).fetchall()

    def take_posts(self) -> list[bytes]:
        """The bodies that were posted since the last call."""
        bodies = [request.body for request in self._site.requests if request.method == "POST"]
        self._site.requests.clear()
        return bodies

    def load(self, tool: Tool, url: str, asking: str = "loaded") -> None:
        """Gets the page into the tool's browser behind its back: some tools take a view as part of opening one."""
        visit = next(self._visits)
        self._site.file(f"next/{visit}", "")
        tool.open(f"{self.page('lobby')}?{visit}")
        self._site.events.clear()
        self._site.requests.clear()
        self._site.file(f"next/{visit}", f"{url}#{asking}")
        try:
            self._site.wait_for("loaded")
        except AssertionError:
            raise Failed("the page did not load in 30 s") from None
        time.sleep(_QUIET_SECONDS)

    def leave(self, tool: Tool) -> None:
        """So that a large page does not weigh on the other tools' turns."""
        tool.open(self.page("late"))

    def inventory(self, tool: Tool, url: str) -> Inventory:
        """What the page itself says that it shows."""
        self.load(tool, url, "inventory")
        found = json.loads(self.take_posts()[0])
        return Inventory([Row(**row) for row in found["rows"]], found["others"])
