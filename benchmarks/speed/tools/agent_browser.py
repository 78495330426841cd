"""agent-browser, by its native command, as a global install runs it."""

import contextlib
import itertools
import platform
import subprocess
import sys
import time

from benchmarks.installing import NotInstalled, npm_package
from benchmarks.speed.processes import PATIENCE, Failed, kill, with_descendants
from benchmarks.speed.tools.base import HEIGHT, IS_ROOT, LOOPBACK_ONLY, WIDTH, Action, Answer, Purpose, Tool, ref_in

# The interactive snapshot has every cell, but no plain text. With --delta, later snapshots have only what changed.
_FLAGS = {"read": ("-i",), "fill": ("-i", "--delta"), "watch": ("--delta",)}
_sessions = itertools.count()


class AgentBrowser(Tool):
    name, version = "agent-browser", "0.41.2"

    def install(self) -> None:
        processor = "x64" if platform.machine() == "x86_64" else "arm64"
        self._program = npm_package("agent-browser", self.version) / f"bin/agent-browser-{sys.platform}-{processor}"
        if not self._program.exists():
            raise NotInstalled(f"agent-browser has no {self._program.name}")
        self._program.chmod(0o755)

    def _start(self, running: contextlib.ExitStack) -> None:
        self._session = f"s{next(_sessions)}"
        self._environment = self.setup.environment(
            HOME=str(self.setup.folder),
            AGENT_BROWSER_NO_VERSION_CHECK="1",
            AGENT_BROWSER_SESSION=self._session,
            AGENT_BROWSER_SOCKET_DIR=str(self.setup.folder),
            AGENT_BROWSER_EXECUTABLE_PATH=str(self.setup.browser),
            AGENT_BROWSER_ARGS=",".join([*LOOPBACK_ONLY, *(["--no-sandbox"] if IS_ROOT else [])]),
            AGENT_BROWSER_IDLE_TIMEOUT_MS="900000",
        )
        running.callback(self._close)
        self._run("set", "viewport", str(WIDTH), str(HEIGHT))

    def _close(self) -> None:
        """Its daemon is not our child, but leaves its id in a file."""
        pid = self.setup.folder / f"{self._session}.pid"
        family = with_descendants(int(pid.read_text())) if pid.exists() else []
        try:
            with contextlib.suppress(Failed):
                self._run("close", seconds=10)
        finally:
            kill(family)

    def open(self, url: str) -> str:
        self._run("open", url)
        return ""

    def view(self, purpose: Purpose) -> Answer:
        self._snapshot = ("snapshot", *_FLAGS[purpose])
        return self._timed((*self._snapshot, "--full") if "--delta" in self._snapshot else self._snapshot)

    def act(self, action: Action, view: str) -> Answer:
        ref = "@" + ref_in(view, action, r" \[[^\]\n]*ref=(\w+)")
        command = (action.verb, ref, action.value) if action.value else (action.verb, ref)
        if action.leads_to:
            return self._timed(command, ("wait", "--text", action.leads_to), ("snapshot",))
        return self._timed(command, self._snapshot)

    def _timed(self, *commands: tuple[str, ...]) -> Answer:
        started = time.perf_counter()
        text = "".join(self._run(*command) for command in commands)
        return Answer(text, time.perf_counter() - started, time.time())

    def _run(self, *arguments: str, seconds: float = PATIENCE) -> str:
        try:
            done = subprocess.run(
                [self._program, *arguments],
                env=self._environment,
                cwd=self.setup.folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=seconds,
            )
        except subprocess.TimeoutExpired:
            raise Failed(f"timed out after {seconds} s") from None
        if done.returncode:
            raise Failed(done.stderr + done.stdout)
        return done.stdout
