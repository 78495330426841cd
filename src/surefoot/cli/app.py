"""The argument parser, which loads only the command that is named."""

from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer
from typer import Option

from surefoot.cli.output.terminal import say
from surefoot.vocabulary.errors import Invalid

COMMANDS = (
    *("run", "check", "look", "runs", "show", "demo", "audit", "do", "heal", "resume", "settle", "close", "keys"),
    *("login", "schema", "record", "import", "worker", "serve", "token", "backup", "restore"),
    *("mcp", "browser"),
)
"""In the order of the help. Each is the function, or group of commands, of that name in commands/NAME.py."""


def make_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    # Plain help, since loading rich would double the time that it takes.
    app = typer.Typer(
        add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
    )
    app.callback()(_root)
    for name in names:
        module, function = ("record", "import_file") if name == "import" else (name, name)
        command = getattr(import_module(f"surefoot.cli.commands.{module}"), function)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def invoke(arguments: list[str]) -> int:
    named = [name for name in arguments[:1] if name in COMMANDS]
    command = typer.main.get_command(make_app(named or COMMANDS))
    try:
        with command.make_context("surefoot", list(arguments) or ["--help"]) as context:
            return int(command.invoke(context))
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        from surefoot.cli.output.results import report_error

        return report_error(Invalid(_usage_problem(error)), as_json="--json" in arguments)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"surefoot {version('surefoot')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Dependable browser automation: every step is seen, checked and read back."""


def _usage_problem(error: typer.TyperException) -> str:
    problem = error.format_message()
    if "unexpected extra argument" in problem:
        # Not repeated, since it may be the rest of a password with a space in it.
        problem = "There are too many arguments; put quotes around a value that has spaces"
    context = getattr(error, "ctx", None)
    return f"{problem.rstrip('.')} (see `{context.command_path if context else 'surefoot'} --help`)"
