"""A line for each step or row as it ends, and on a terminal a spinner or a bar for what is running."""

import sys
from collections import Counter
from contextlib import suppress
from typing import Self

from rich import progress
from rich.console import Console, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from surefoot.cli.output.prompts import TerminalWatcher
from surefoot.cli.output.terminal import one_line
from surefoot.vocabulary.results import RowResult, StepResult

_COLOURS = {
    "ok": "green",
    "skipped": "dim",
    "failed": "red",
    "invalid": "red",
    "unknown": "yellow",
    "waiting": "yellow",
}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """rich would exit, in the middle of a run."""
        self.quiet = True


class _Display(TerminalWatcher):
    def __init__(self, shown: RenderableType) -> None:
        super().__init__()
        self._console = _Console(stderr=True, highlight=False)
        self._live = Live(shown, console=self._console, transient=True, redirect_stdout=False)
        self._is_live = sys.stderr.isatty()

    def __enter__(self) -> Self:
        if self._is_live:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self._live.stop()

    def _show(self, text: str, style: str = "") -> None:
        self._print(Text(text, style))

    def _print(self, line: Text) -> None:
        # A terminal that has gone away is no reason to stop between two steps.
        with suppress(OSError):
            self._console.print(line, soft_wrap=True)


class Progress(_Display):
    def __init__(self, total: int | None) -> None:
        """`total` is None if the number of steps is not known."""
        self._total, self._stage = total, ""
        self._spinner = Spinner("line", Text("starting the browser"))
        super().__init__(self._spinner)

    def step_started(self, step: str) -> None:
        self._spinner.update(text=Text(f"      {one_line(step)}"))

    def step_ended(self, result: StepResult) -> None:
        self._spinner.update(text=Text("finishing"))
        if (result.stage or "") != self._stage:
            self._print(Text(f"{one_line(result.stage or 'steps')}:", "bold"))
        self._stage = result.stage or ""
        position = f"{result.number:>{len(str(self._total))}}/{self._total}" if self._total else f"{result.number:>3}"
        word = "waiting" if result.error and result.error.reason == "needs_person" else result.status
        status = (f"{word:8}", _COLOURS[word])
        self._print(Text.assemble(status, f"{position} {one_line(result.step)}", (f"  {result.seconds:.2f}s", "dim")))


class Bar(_Display):
    def __init__(self, total: int) -> None:
        self._total, self._counts = total, Counter[str]()
        columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
        self._bar = progress.Progress(*columns, progress.TextColumn("{task.description}"))
        self._task = self._bar.add_task("starting the browser", total=total)
        super().__init__(self._bar)

    def _advance(self, summary: str) -> None:
        self._bar.update(self._task, advance=1, description=summary)


class RowProgress(Bar):
    def row_ended(self, result: RowResult) -> None:
        self._counts[result.status] += 1
        self._advance(", ".join(f"{count} {status}" for status, count in self._counts.items()))
        if result.error or not self._is_live:
            why = f" (line {result.line}): {one_line(result.error.message)}" if result.error else ""
            self._print(
                Text.assemble((f"{result.status:8}", _COLOURS[result.status]), f"row {result.row}/{self._total}{why}")
            )
