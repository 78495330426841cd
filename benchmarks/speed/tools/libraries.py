"""The tools that are Python libraries. Each runs in a script of ../workers, which times its own calls."""

import contextlib
import json
import sys
from importlib.metadata import version
from pathlib import Path

from benchmarks.installing import python_with
from benchmarks.speed.processes import Failed, running
from benchmarks.speed.tools.base import Action, Answer, Purpose, Tool

WORKERS = Path(__file__).parents[1] / "workers"


class _Library(Tool):
    script: str
    python = Path(sys.executable)

    def _environment(self) -> dict[str, str]:
        return self.setup.environment()

    def _start(self, lasting: contextlib.ExitStack) -> None:
        command = [str(self.python), str(WORKERS / self.script), self.setup.launch]
        self._worker = lasting.enter_context(running(command, self._environment(), self.setup.folder, grace=10))

    def open(self, url: str) -> str:
        return self._call("open", url=url).text

    def view(self, purpose: Purpose) -> Answer:
        return self._call("view")

    def act(self, action: Action, view: str) -> Answer:
        return self._call("act", **action._asdict())

    def _call(self, method: str, **arguments: object) -> Answer:
        self._worker.send(json.dumps([method, arguments]))
        reply = json.loads(self._worker.line())
        if "error" in reply:
            raise Failed(reply["error"])
        return Answer(**reply)


class Surefoot(_Library):
    name, version, script, is_peer = "Surefoot", version("surefoot"), "with_surefoot.py", False

    def _environment(self) -> dict[str, str]:
        return self.setup.for_surefoot()


class SurefootWhole(Surefoot):
    name = "Surefoot, whole view"

    def view(self, purpose: Purpose) -> Answer:
        return self._call("view", whole=True)


class Playwright(_Library):
    name, version, script = "Playwright", version("playwright"), "with_playwright.py"


class PlaywrightTyping(Playwright):
    name = "Playwright, typing and checking"

    def act(self, action: Action, view: str) -> Answer:
        return self._call("act", **action._asdict(), carefully=True)


class BrowserUse(_Library):
    name, version, script, is_slow = "browser-use", "0.13.14", "with_browser_use.py", True

    def install(self) -> None:
        self.python = python_with("browser-use", self.version)

    def _environment(self) -> dict[str, str]:
        return self.setup.environment(
            ANONYMIZED_TELEMETRY="false",
            BROWSER_USE_CLOUD_SYNC="false",
            BROWSER_USE_CLOUD_HINTS="false",
            BROWSER_USE_VERSION_CHECK="false",
            BROWSER_USE_CALCULATE_COST="false",
            BROWSER_USE_DISABLE_EXTENSIONS="true",
            BROWSER_USE_LOGGING_LEVEL="result",
            BROWSER_USE_CONFIG_DIR=str(self.setup.folder / "browser-use"),
            PYTHONPATH="",
        )
