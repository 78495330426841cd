"""`surefoot token`: the named tokens of the console and the HTTP API."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from surefoot.cli import options
from surefoot.cli.output.terminal import say, say_aside, say_json

if TYPE_CHECKING:
    from surefoot.service.tokens import Tokens

token = typer.Typer(rich_markup_mode=None, help="Add, list and revoke the tokens of the console and the HTTP API.")

_Name = Annotated[str, Argument(metavar="NAME", help="The person or program that it is for.")]


@token.command()
def add(
    name: _Name,
    role: Annotated[Literal["viewer", "operator", "admin"], Option("--role", help="viewer, operator or admin.")],
    database: options.Database = None,
) -> int:
    """Print a new token. A viewer reads; an operator also starts, settles and takes over; an admin does all."""
    with _tokens(database, "add_token") as tokens:
        say(tokens.add(name, role))
    say_aside("Only its hash is stored, so it cannot be shown again.")
    return 0


@token.command("list")
def list_tokens(database: options.Database = None, as_json: options.Json = False) -> int:
    """List the names and their roles."""
    with _tokens(database) as tokens:
        found = tokens.all()
    if as_json:
        say_json({"status": "ok", "tokens": [each.model_dump(mode="json") for each in found], "error": None})
        return 0
    for each in found:
        revoked = f"  revoked {each.revoked_at.astimezone():%Y-%m-%d}" if each.revoked_at else ""
        say(f"{each.name}  {each.role}  added {each.created_at.astimezone():%Y-%m-%d}{revoked}")
    if not found:
        say_aside("There is no named token.")
    return 0


@token.command()
def revoke(name: _Name, database: options.Database = None) -> int:
    """End a token at once, on every server. What it did stays recorded under its name."""
    with _tokens(database, "revoke_token") as tokens:
        tokens.revoke(name)
    say_aside(f'The token of "{name}" is revoked.')
    return 0


@contextmanager
def _tokens(database: str | None, action: str | None = None) -> Iterator["Tokens"]:
    """`action` is recorded in the audit log, as the route of that name would."""
    from surefoot.journal.journal import Journal
    from surefoot.service.options import Options
    from surefoot.service.storage.actor import acting_as
    from surefoot.service.tokens import COMMAND_LINE, Tokens
    from surefoot.vocabulary.settings import Settings

    with (
        closing(Journal(Settings.load().home, Options.load(database=database).database)) as journal,
        acting_as(COMMAND_LINE, action),
    ):
        yield Tokens(journal.database)
