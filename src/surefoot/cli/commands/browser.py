"""`surefoot browser`: the MCP server's calls as commands, against a browser that stays open between them."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from surefoot.cli import options
from surefoot.cli.output.terminal import say
from surefoot.cli.shell import DEFAULT_SESSION, SESSION_VARIABLE, call_act, call_daemon

browser = typer.Typer(rich_markup_mode=None, help="Drive a browser that stays open between commands.")

Session = Annotated[
    str, Option("--session", metavar="NAME", envvar=SESSION_VARIABLE, help="Which browser, if you keep several.")
]


@browser.command("open")
@options.browser_flags("allow", "headed", "cdp", "insecure", "timeout")
def open_page(
    url: Annotated[str, Argument(metavar="URL")],
    sites: options.Sites = None,
    files: options.Files = None,
    secrets: options.SecretNames = None,
    read_only: options.ReadOnly = False,
    yes: options.Yes = False,
    *,
    given: options.Given,
    idle: Annotated[str | None, Option("--idle", metavar="TIME", help="Close when left alone; 30m unless set.")] = None,
    session: Session = DEFAULT_SESSION,
) -> int:
    """Start the browser unless it is open, and load a page. The flags hold until it is closed."""
    policy = {"sites": sites, "files": files, "secrets": secrets, "read_only": read_only, "yes": yes}
    flags = _those_set({"policy": _those_set(policy), "settings": _those_set(given), "idle": idle})
    return call_daemon(session, "act", {"steps": [{"open": url}]}, flags=flags)


@browser.command()
def look(
    within: Annotated[str | None, Option("--within", metavar="TARGET", help="Only this part of the page.")] = None,
    query: Annotated[str | None, Option("--query", metavar="WORDS", help="Prefer what is about these words.")] = None,
    page: Annotated[int, Option("--page", metavar="N", min=1, help="Go on with what the budget left out.")] = 1,
    session: Session = DEFAULT_SESSION,
) -> int:
    """Print the page, with refs such as @12."""
    return call_daemon(session, "look", _those_set({"within": within, "query": query, "page": page}))


@browser.command()
def act(
    steps: Annotated[list[str], Argument(metavar="STEP...", help="YAML or JSON; - reads a list from standard input.")],
    again: Annotated[bool, Option("--again", help="Send once more what the last such command sent.")] = False,
    session: Session = DEFAULT_SESSION,
) -> int:
    """Do steps, such as 'click: Save' '{fill: Name, value: Ada}', and stop at the first refusal."""
    return call_act(session, steps, again=again)


@browser.command()
def screenshot(
    within: Annotated[str | None, Option("--within", metavar="TARGET", help="Only this part of the page.")] = None,
    marks: Annotated[bool, Option("--marks", help="Mark the controls with their refs, and list their points.")] = False,
    session: Session = DEFAULT_SESSION,
) -> int:
    """Take a picture of the viewport, and print its path."""
    return call_daemon(session, "screenshot", _those_set({"within": within, "marks": marks}))


@browser.command()
def save(
    flow: Annotated[Path, Argument(metavar="FLOW", help="The YAML file to write.")],
    inputs: Annotated[
        list[str] | None, Option("--input", metavar="NAME=VALUE", help="Name a value that was used and will vary.")
    ] = None,
    task: Annotated[str | None, Option("--task", metavar="WORDS", help="The request, in the user's own words.")] = None,
    session: Session = DEFAULT_SESSION,
) -> int:
    """Save the steps so far as a flow."""
    arguments = {"name": flow.stem, "description": task, "inputs": options.named_values(inputs)}
    return call_daemon(session, "save", arguments, save_to=str(flow.absolute()))


@browser.command()
def close(session: Session = DEFAULT_SESSION) -> int:
    """Close the browser."""
    return call_daemon(session, "close", {})


@browser.command()
def skill() -> int:
    """Print a skill file that teaches an agent these commands."""
    from importlib.resources import files

    say((files("surefoot.mcp") / "SKILL.md").read_text(encoding="utf-8").rstrip())
    return 0


def _those_set(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}
