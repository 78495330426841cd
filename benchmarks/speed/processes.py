"""Child processes that leave nothing behind."""

import contextlib
import os
import select
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import psutil

PATIENCE = 120
"""The seconds that anything may take."""


class Failed(Exception):
    """A tool did not start, did not answer in time, or gave a wrong answer."""


def with_descendants(pid: int) -> list[psutil.Process]:
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


class Child:
    """A process that is read line by line. It has its own process group, so that Ctrl-C ends it in order."""

    def __init__(self, command: Sequence[str | Path], environment: Mapping[str, str], folder: Path) -> None:
        self._errors = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self.process = subprocess.Popen(
            command,
            env=environment,
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            start_new_session=True,
        )
        self._unread = bytearray()

    def send(self, line: str) -> None:
        assert self.process.stdin
        try:
            self.process.stdin.write(line.encode() + b"\n")
            self.process.stdin.flush()
        except BrokenPipeError:
            raise self._ended() from None

    def line(self) -> str:
        assert self.process.stdout
        while (end := self._unread.find(b"\n")) < 0:
            if not select.select([self.process.stdout], [], [], PATIENCE)[0]:
                raise Failed(f"timed out after {PATIENCE} s")
            if not (more := os.read(self.process.stdout.fileno(), 1 << 20)):
                raise self._ended()
            self._unread += more
        line = self._unread[:end].decode()
        del self._unread[: end + 1]
        return line

    def finish(self) -> None:
        """Waits for it to end well."""
        try:
            self.process.communicate(timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            raise Failed(f"timed out after {PATIENCE} s") from None
        if self.process.returncode:
            raise self._ended()

    def stop(self, grace: float) -> None:
        """Closes its input, and kills whatever has not ended by itself after `grace` seconds."""
        family = with_descendants(self.process.pid) if self.process.poll() is None else []
        try:
            if family:
                with contextlib.suppress(subprocess.TimeoutExpired, ValueError):
                    self.process.communicate(timeout=grace)
        finally:
            kill(family)
            self.process.wait()
            for stream in filter(None, (self.process.stdin, self.process.stdout, self._errors)):
                with contextlib.suppress(BrokenPipeError):
                    stream.close()

    def _ended(self) -> Failed:
        self._errors.seek(0)
        last_words = self._errors.read().decode(errors="replace").strip()[-400:]
        return Failed(f"the process ended: {last_words}")


@contextlib.contextmanager
def running(
    command: Sequence[str | Path], environment: Mapping[str, str], folder: Path, grace: float = 0
) -> Iterator[Child]:
    child = Child(command, environment, folder)
    try:
        yield child
    finally:
        child.stop(grace)
