"""A line for each step as it ends, and on a terminal a spinner for the one that is running."""

import sys
from contextlib import suppress

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from surefoot.cli.terminal import one_line
from surefoot.vocabulary.results import StepResult

_COLOURS = {"ok": "green", "failed": "red", "unknown": "yellow"}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """rich would exit, in the middle of a run."""
        self.quiet = True


class Progress:
    def __init__(self, total: int) -> None:
        self._total = total
        self._console = _Console(stderr=True, highlight=False)
        self._spinner = Spinner("line", Text("starting the browser"))
        self._live = Live(self._spinner, console=self._console, transient=True, redirect_stdout=False)

    def __enter__(self) -> "Progress":
        if sys.stderr.isatty():
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self._live.stop()

    def step_started(self, number: int, step: str) -> None:
        self._spinner.update(text=Text(f"      {self._position(number)} {one_line(step)}"))

    def step_ended(self, result: StepResult) -> None:
        self._spinner.update(text=Text("finishing"))
        line = Text.assemble(
            (f"{result.status:8}", _COLOURS[result.status]),
            f"{self._position(result.number)} {one_line(result.step)}",
            (f"  {result.seconds:.2f}s", "dim"),
        )
        # A terminal that has gone away is no reason to stop between two steps.
        with suppress(OSError):
            self._console.print(line, soft_wrap=True)

    def _position(self, number: int) -> str:
        return f"{number:>{len(str(self._total))}}/{self._total}"
