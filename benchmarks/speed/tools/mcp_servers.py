"""The tools that are MCP servers, on stdio, through the official client."""

import contextlib
import json
import os
import re
import time
from abc import abstractmethod
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import psutil
from anyio.from_thread import start_blocking_portal
from mcp.client.stdio import stdio_client
from mcp.shared.exceptions import MCPError
from mcp_types import TextContent

from benchmarks.installing import npm_package
from benchmarks.speed.processes import PATIENCE, Failed, kill, with_descendants
from benchmarks.speed.tools.base import HEIGHT, LOOPBACK_ONLY, SUREFOOT, WIDTH, Action, Answer, Purpose, Tool, ref_in
from mcp import Client, StdioServerParameters


class _Server(Tool):
    @abstractmethod
    def _command(self) -> tuple[list[str], dict[str, str]]:
        """With its environment."""

    def _start(self, running: contextlib.ExitStack) -> None:
        (program, *arguments), environment = self._command()
        server = StdioServerParameters(command=program, args=arguments, env=environment, cwd=self.setup.folder)
        log = running.enter_context((self.setup.folder / f"{self.name}.log").open("a"))
        self._portal = running.enter_context(start_blocking_portal())
        client = Client(stdio_client(server, log), read_timeout_seconds=PATIENCE)
        before = set(with_descendants(os.getpid()))
        family: list[psutil.Process] = []
        running.callback(kill, family)
        try:
            self._client = running.enter_context(self._portal.wrap_async_context_manager(client))
        except (MCPError, OSError, ExceptionGroup) as error:
            raise Failed(f"it did not start: {error!r}") from None
        # The client ends only the server, whose browser is in another process group.
        started = [process.pid for process in set(with_descendants(os.getpid())) - before]
        running.callback(lambda: family.extend(process for pid in started for process in with_descendants(pid)))

    def _call(self, tool: str, **arguments: object) -> str:
        try:
            result = self._portal.call(self._client.call_tool, tool, arguments)
        except MCPError as error:
            raise Failed(str(error)) from None
        text = "\n".join(part.text for part in result.content if isinstance(part, TextContent))
        if result.is_error:
            raise Failed(text)
        return text


def _timed(work: Callable[[], str]) -> Answer:
    started = time.perf_counter()
    text = work()
    return Answer(text, time.perf_counter() - started, time.time())


class SurefootMcp(_Server):
    name, version, is_peer = "Surefoot over MCP", version("surefoot"), False

    def _command(self) -> tuple[list[str], dict[str, str]]:
        return [str(SUREFOOT), "mcp", "--yes"], self.setup.for_surefoot()

    def open(self, url: str) -> str:
        return self._call("act", steps=[{"open": url}])

    def view(self, purpose: Purpose) -> Answer:
        return _timed(lambda: self._call("look"))

    def act(self, action: Action, view: str) -> Answer:
        keys = {action.verb: ref_in(view, action, r" (@\d+)"), "value": action.value, "expect": action.leads_to}
        step = {key: value for key, value in keys.items() if value}
        return _timed(lambda: self._call("act", steps=[step]))


class PlaywrightMcp(_Server):
    name, version, is_slow = "Playwright MCP", "0.0.86", True

    def install(self) -> None:
        self._script = npm_package("@playwright/mcp", self.version) / "cli.js"

    def _command(self) -> tuple[list[str], dict[str, str]]:
        config = self.setup.folder / "playwright-mcp.json"
        config.write_text(json.dumps({"browser": {"launchOptions": {"args": LOOPBACK_ONLY}}}))
        flags = [
            *("--headless", "--isolated", "--no-sandbox", "--codegen=none"),
            *(f"--executable-path={self.setup.browser}", f"--viewport-size={WIDTH}x{HEIGHT}", f"--config={config}"),
        ]
        return ["node", str(self._script), *flags], self.setup.environment()

    def open(self, url: str) -> str:
        return self._with_snapshot(self._call("browser_navigate", url=url))

    def view(self, purpose: Purpose) -> Answer:
        return _timed(lambda: self._call("browser_snapshot"))

    def act(self, action: Action, view: str) -> Answer:
        target = ref_in(view, action, r"[^\n]*?\[ref=(\w+)\]")
        calls: dict[str, tuple[str, dict[str, object]]] = {
            "fill": ("browser_type", {"text": action.value}),
            "select": ("browser_select_option", {"values": [action.value]}),
        }
        tool, arguments = calls.get(action.verb, ("browser_click", {}))
        return _timed(lambda: self._with_snapshot(self._call(tool, target=target, **arguments)))

    def _with_snapshot(self, reply: str) -> str:
        """An action's snapshot is left in a file, or is not taken at all."""
        if link := re.search(r"\[Snapshot\]\((.+)\)", reply):
            return reply.replace(link[0], Path(self.setup.folder, link[1]).read_text())
        return f"{reply}\n{self._call('browser_snapshot')}"
