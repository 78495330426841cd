"""From the arguments to the command that they name."""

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


def invoke(arguments: list[str]) -> int:
    command = typer.main.get_command(app)
    try:
        with command.make_context("surefoot", list(arguments) or ["--help"]) as context:
            return int(command.invoke(context))
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        from surefoot.cli.reports import report_error

        return report_error(Invalid(_usage_problem(error)), as_json="--json" in arguments)


def _usage_problem(error: typer.TyperException) -> str:
    problem = error.format_message()
    if "unexpected extra argument" in problem:
        # Not repeated, since it may be the rest of a password with a space in it.
        problem = "There are too many arguments; put quotes around a value that has spaces"
    context = getattr(error, "ctx", None)
    return f"{problem.rstrip('.')} (see `{context.command_path if context else 'surefoot'} --help`)"
