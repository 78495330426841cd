"""The `surefoot` command. Each command imports what it needs when it is called, so that help comes at once."""

import io
import os
import sys
from typing import NoReturn

import typer

from surefoot.cli import (  # noqa: F401 (they add their commands)
    audit_command,
    browsing,
    do_command,
    heal_command,
    long_jobs,
    record_command,
    serve_command,
    serving_mcp,
    worker_command,
)
from surefoot.cli.commands import app
from surefoot.vocabulary.errors import Invalid


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A GBK or ASCII console cannot show all that a page says.
            stream.reconfigure(errors="backslashreplace")
    try:
        code = _run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has left, as `head` does; Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 1
    sys.exit(code)


def _run(arguments: list[str]) -> int:
    command = typer.main.get_command(app)
    try:
        with command.make_context("surefoot", list(arguments) or ["--help"]) as context:
            return int(command.invoke(context))
    except typer.Exit as stop:
        return stop.exit_code
    except BrokenPipeError:
        raise
    except typer.TyperException as error:
        return _report(Invalid(_usage_problem(error)), arguments)
    except (KeyboardInterrupt, Exception) as error:
        if os.environ.get("SUREFOOT_DEBUG"):
            raise
        return _report(error, arguments)


def _usage_problem(error: typer.TyperException) -> str:
    problem = error.format_message()
    if "unexpected extra argument" in problem:
        # Not repeated, since it may be the rest of a password with a space in it.
        problem = "There are too many arguments; put quotes around a value that has spaces"
    context = getattr(error, "ctx", None)
    return f"{problem.rstrip('.')} (see `{context.command_path if context else 'surefoot'} --help`)"


def _report(error: BaseException, arguments: list[str]) -> int:
    from surefoot.cli.reports import report_error

    return report_error(error, as_json="--json" in arguments)
