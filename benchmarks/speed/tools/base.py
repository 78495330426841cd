"""What the measures ask of every tool."""

import contextlib
import json
import os
import re
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from benchmarks.speed.processes import Failed

WIDTH, HEIGHT = 1280, 720
LOOPBACK_ONLY = ("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server")
"""For the peers' browsers, whose own services would otherwise call home. Surefoot passes the same."""
IS_ROOT = os.geteuid() == 0
SUREFOOT = Path(sys.executable).with_name("surefoot")
_PASSED_ON = ("PATH", "HOME", "LANG", "LC_ALL", "PYTHONPATH")

Purpose = Literal["read", "fill", "watch"]
"""Reading controls and cells, filling in a form, or watching any text change. A tool may have a lean view for each."""


class Action(NamedTuple):
    verb: Literal["click", "fill", "select", "check"]
    role: str
    name: str
    value: str = ""
    leads_to: str = ""
    """Text of the page that a click loads, for the tools that have to be told to wait."""


class Answer(NamedTuple):
    text: str
    seconds: float
    ended: float
    """By `time.time()`, which is also the page's clock."""

    @property
    def timing(self) -> dict[str, float]:
        return timing(self.ended - self.seconds, self.ended)


def timing(began: float, ended: float) -> dict[str, float]:
    """The part of a sample that a profile explains."""
    return {"ms": (ended - began) * 1000, "began": began, "ended": ended}


@dataclass(frozen=True)
class Setup:
    browser: Path
    folder: Path
    """For journals, profiles and whatever else the tools write."""
    trace: Path | None = None
    """Where Surefoot's processes log their calls, for a profile."""

    @property
    def launch(self) -> str:
        """The first argument of each script in ../workers."""
        viewport = {"width": WIDTH, "height": HEIGHT}
        return json.dumps(
            {"browser": str(self.browser), "switches": LOOPBACK_ONLY, "viewport": viewport, "sandbox": not IS_ROOT}
        )

    def environment(self, **more: str) -> dict[str, str]:
        """Without the user's keys, proxies and settings."""
        kept = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        if "PYTHONPATH" in kept:
            kept["PYTHONPATH"] = os.pathsep.join(str(Path(p).resolve()) for p in kept["PYTHONPATH"].split(os.pathsep))
        return kept | {"TMPDIR": str(self.folder)} | more

    def for_surefoot(self, **more: str) -> dict[str, str]:
        home = str(self.folder / "surefoot")
        if self.trace:
            more |= {"BENCH_TRACE": str(self.trace), "PYTHONPATH": str(Path(__file__).parents[1] / "traced")}
        return self.environment(SUREFOOT_HOME=home, SUREFOOT_BROWSER=str(self.browser), SUREFOOT_MODEL="none", **more)


class Tool(ABC):
    """Every method raises `Failed` if the tool does."""

    name: str
    version: str
    is_peer = True
    is_slow = False
    """It gets fewer rounds."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._running: contextlib.ExitStack | None = None

    def install(self) -> None:  # noqa: B027
        """Raises `NotInstalled`."""

    def start(self) -> None:
        """Does nothing if it is running."""
        if self._running is None:
            self._running = contextlib.ExitStack()
            self._start(self._running)

    def stop(self) -> None:
        running, self._running = self._running, None
        if running:
            running.close()

    @abstractmethod
    def _start(self, running: contextlib.ExitStack) -> None: ...

    @abstractmethod
    def open(self, url: str) -> str:
        """Gives the view, if the tool takes one unasked."""

    @abstractmethod
    def view(self, purpose: Purpose) -> Answer:
        """The page as the tool shows it."""

    @abstractmethod
    def act(self, action: Action, view: str) -> Answer:
        """Acts and gives the state back. Picking a ref from the earlier `view` is a model's work, and is not timed."""


def ref_in(view: str, action: Action, ref: str) -> str:
    """The ref of the one control with that role and name. `ref` is the pattern of what follows the name."""
    refs = re.findall(rf'\b{action.role} "{re.escape(action.name.rstrip(":"))}:?"{ref}', view)
    if len(refs) != 1:
        raise Failed(f'its view has {len(refs)} refs for {action.role} "{action.name}"')
    return str(refs[0])
