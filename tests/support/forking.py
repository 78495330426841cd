"""The `surefoot` command in a process of its own, forked from one that has done the second of importing already.

It cannot show what a command imports, or how it treats a terminal; those tests start the real thing.
"""

import gc
import multiprocessing
import os
import sys
import tempfile
import warnings
from pathlib import Path

_LOADED = ["pytest", "surefoot.cli", "surefoot.cli.running", "surefoot.api", "surefoot.journal.sqlite"]
_LOADED += [
    "surefoot.cli.app",
    "surefoot.cli.output.progress",
    "surefoot.journal.journal",
    "sqlalchemy.dialects.sqlite",
]
_LOADED += ["surefoot.session.executor", "surefoot.flows.running.interpreter"]
_FORKING = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
_FORKING.set_forkserver_preload(_LOADED)


class Forked:
    """As much of `subprocess.Popen` as the tests use. The process leads a group of its own, as under a shell."""

    def __init__(self, arguments, cwd, env):
        self._folder = tempfile.TemporaryDirectory()
        self._outputs = [Path(self._folder.name, name) for name in ("out", "err")]
        for output in self._outputs:
            output.touch()
        self._process = _FORKING.Process(target=_command, args=(list(map(str, arguments)), cwd, env, self._outputs))
        self._process.start()
        self.pid, self.kill, self.wait = self._process.pid, self._process.kill, self._process.join

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.wait()
        self._folder.cleanup()

    @property
    def returncode(self):
        return self._process.exitcode

    def communicate(self):
        self.wait()
        return [output.read_bytes() for output in self._outputs]


def _command(arguments, cwd, env, outputs):
    from surefoot.cli import main

    # Or the collector would copy every shared page by walking it.
    gc.freeze()
    if os.name != "nt":
        os.setsid()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for stream, output in zip((sys.stdout, sys.stderr), outputs, strict=True):
        with output.open("ab") as file:
            os.dup2(file.fileno(), stream.fileno())
        stream.reconfigure(encoding="utf-8")
    warnings.simplefilter("error")
    sys.argv = ["surefoot", *arguments]
    main()
