import json
import os
import subprocess
import sys
import textwrap
from contextlib import ExitStack

import pytest

from support.forking import Forked

COMMAND = [sys.executable, "-W", "error", "-m", "surefoot.cli"]


class Finished:
    def __init__(self, process):
        out, err = process.communicate()
        self.code, self.bytes = process.returncode, out
        self.out, self.err = out.decode(errors="replace"), (err or b"").decode(errors="replace")
        assert "Traceback" not in self.err

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def start(tmp_path):
    """Starts the real command in its own process group, as a shell does."""
    with ExitStack() as stack:

        def start_command(*arguments, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, **variables):
            process = subprocess.Popen(
                [*COMMAND, *arguments],
                cwd=tmp_path,
                env=os.environ | {"PYTHONIOENCODING": "utf-8"} | variables,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
                start_new_session=True,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            process.finish = lambda: Finished(process)
            return process

        yield start_command


@pytest.fixture
def surefoot(start):
    return lambda *arguments, **variables: start(*arguments, **variables).finish()


@pytest.fixture
def fork(tmp_path, quick_start):
    """Like `start`, at half the cost; see support/forking.py."""
    with ExitStack() as stack:

        def fork_command(*arguments, **variables):
            process = stack.enter_context(Forked(arguments, tmp_path, os.environ | variables))
            process.finish = lambda: Finished(process)
            return process

        yield fork_command


@pytest.fixture
def forked(fork):
    """Like `surefoot`, by `fork`."""
    return lambda *arguments, **variables: fork(*arguments, **variables).finish()


@pytest.fixture
def flow(tmp_path, site):
    """Writes flow.yaml in the folder that the command runs in; $SITE is the test's server."""

    def write(text):
        text = textwrap.dedent(text).lstrip("\n").replace("$SITE", site.url)
        (tmp_path / "flow.yaml").write_text(text, encoding="utf-8")
        return "flow.yaml"

    return write
