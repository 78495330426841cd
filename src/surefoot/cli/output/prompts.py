"""Prompts at the terminal, for a run that needs a person."""

import asyncio
import io
import sys
from contextlib import suppress
from typing import Self

from surefoot.cli.output.results import ending_lines
from surefoot.cli.output.terminal import one_line, printable, say_aside
from surefoot.flows.functions import in_thread
from surefoot.flows.state.run_state import Watcher
from surefoot.vocabulary.results import Failure

_APPROVAL_SECONDS = 120


class TerminalWatcher(Watcher):
    """Shows no progress. One that does is entered while it may draw."""

    def __init__(self) -> None:
        self._asking = asyncio.Lock()
        self._approvals: dict[str, bool] = {}
        """So that each row of a batch does not ask the same again."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def needs_person(self, request: str) -> None:
        self._show(f"Over to you, in the browser: {one_line(request)}", "bold")

    async def confirmed(self, request: str, seconds: float) -> bool:
        choice = 'Type "done" to go on, or anything else to leave the run waiting:'
        return await self._answer(f"Over to you, in the browser: {request}", choice, seconds) == "done"

    async def approves(self, question: str) -> bool:
        if question not in self._approvals:
            answer = await self._answer(question, 'Type "yes" to approve, or anything else to stop:', _APPROVAL_SECONDS)
            self._approvals[question] = answer == "yes"
        return self._approvals[question]

    def paused(self, status: str, failure: Failure) -> None:
        self.tell("\n".join(ending_lines(status, failure)))

    def tell(self, text: str) -> None:
        self._show(printable(text))

    async def next_command(self) -> str | None:
        if sys.stdin is None:
            return None
        self.__exit__()
        with suppress(OSError):
            print("debug> ", end="" if sys.stdin.isatty() else "\n", file=sys.stderr, flush=True)
        # Unbuffered, since Python cannot exit while a thread waits in a buffered read.
        line = await in_thread(io.FileIO(sys.stdin.fileno(), closefd=False).readline)
        self.__enter__()
        return line.decode(sys.stdin.encoding, "replace").strip() if line else None

    async def _answer(self, question: str, choice: str, seconds: float) -> str:
        if not (sys.stdin and sys.stdin.isatty()):
            return ""
        async with self._asking:
            self.__exit__()
            self._show(one_line(question), "bold")
            self._show(choice)
            try:
                answer = await asyncio.wait_for(in_thread(sys.stdin.readline), seconds)
            except TimeoutError:
                answer = ""
            self.__enter__()
        return answer.strip().casefold()

    def _show(self, text: str, style: str = "") -> None:
        # A terminal that has gone away is no reason to stop between two steps.
        with suppress(OSError):
            say_aside(text)
