"""`surefoot browser`: the MCP server's calls as commands, against a browser that stays open between them."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from surefoot.cli import options, policy_options
from surefoot.cli.commands import app
from surefoot.cli.terminal import say, say_aside
from surefoot.vocabulary.errors import Invalid

browser = typer.Typer(rich_markup_mode=None, help="Drive a browser that stays open between commands.")
app.add_typer(browser, name="browser")

Session = Annotated[
    str, Option("--session", metavar="NAME", envvar="SUREFOOT_SESSION", help="Which browser, if you keep several.")
]


@browser.command("open")
def open_page(
    url: Annotated[str, Argument(metavar="URL")],
    sites: policy_options.Sites = None,
    files: policy_options.Files = None,
    secrets: policy_options.SecretNames = None,
    read_only: policy_options.ReadOnly = False,
    yes: policy_options.Yes = False,
    allow: options.Allow = None,
    headed: options.Headed = False,
    cdp: options.Cdp = None,
    insecure: options.Insecure = False,
    timeout: options.Timeout = None,
    idle: Annotated[str | None, Option("--idle", metavar="TIME", help="Close when left alone; 30m unless set.")] = None,
    session: Session = "default",
) -> int:
    """Start the browser unless it is open, and load a page. The flags hold until it is closed."""
    policy = {"sites": sites, "files": files, "secrets": secrets, "read_only": read_only, "yes": yes}
    settings = {"allow": options.hosts(allow), "headed": headed, "cdp": cdp, "insecure": insecure, "timeout": timeout}
    flags = _given({"policy": _given(policy), "settings": _given(settings), "idle": idle})
    return _call(session, "act", {"steps": [{"open": url}]}, flags=flags)


@browser.command()
def look(
    within: Annotated[str | None, Option("--within", metavar="TARGET", help="Only this part of the page.")] = None,
    query: Annotated[str | None, Option("--query", metavar="WORDS", help="Prefer what is about these words.")] = None,
    page: Annotated[int, Option("--page", metavar="N", min=1, help="Go on with what was left out.")] = 1,
    session: Session = "default",
) -> int:
    """Print the page, with refs such as @12."""
    return _call(session, "look", _given({"within": within, "query": query, "page": page}))


@browser.command()
def act(
    steps: Annotated[list[str], Argument(metavar="STEP...", help="YAML or JSON; - reads a list from standard input.")],
    session: Session = "default",
) -> int:
    """Do steps, such as 'click: Save' '{fill: Name, value: Ada}', and stop at the first refusal."""
    return _call(session, "act", {"written": [_standard_input() if step == "-" else step for step in steps]})


@browser.command()
def screenshot(
    within: Annotated[str | None, Option("--within", metavar="TARGET", help="Only this part of the page.")] = None,
    marks: Annotated[bool, Option("--marks", help="Number the controls, and list their points.")] = False,
    session: Session = "default",
) -> int:
    """Take a picture of the viewport, and print its path."""
    return _call(session, "screenshot", _given({"within": within, "marks": marks}))


@browser.command()
def save(
    flow: Annotated[Path, Argument(metavar="FLOW", help="The YAML file to write.")],
    inputs: Annotated[
        list[str] | None, Option("--input", metavar="NAME=VALUE", help="Name a value that was used and will vary.")
    ] = None,
    session: Session = "default",
) -> int:
    """Save the steps so far as a flow."""
    arguments = {"name": flow.stem, "inputs": options.named_values(inputs)}
    return _call(session, "save", arguments, save_to=str(flow.absolute()))


@browser.command()
def close(session: Session = "default") -> int:
    """Close the browser."""
    return _call(session, "close", {})


@browser.command()
def skill() -> int:
    """Print a skill file that teaches an agent these commands."""
    from importlib.resources import files

    say((files("surefoot.mcp") / "SKILL.md").read_text(encoding="utf-8").rstrip())
    return 0


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}


def _standard_input() -> str:
    data = sys.stdin.buffer.read()
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("gb18030", errors="replace")


def _call(session: str, call: str, arguments: dict[str, Any], **extras: Any) -> int:
    from surefoot.mcp.channel import Slot, connect, hear, start_keeper, tell

    slot = Slot.named(session)
    connection = connect(slot) or (start_keeper(slot, session, extras["flags"]) if "flags" in extras else None)
    if connection is None and call == "close":
        say("No browser was open.")
        return 0
    if connection is None:
        raise Invalid("no browser is open, or it was idle too long; start with: surefoot browser open URL")
    can_ask = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    with connection:
        try:
            tell(connection, {"call": call, "arguments": arguments, "can_ask": can_ask, **extras})
            while "question" in (message := hear(connection)):
                say_aside(f"{message['question']}\nAllow it? [y/N]")
                tell(connection, sys.stdin.readline().strip().lower() in ("y", "yes", "是"))
        except (EOFError, OSError):
            say(f"unknown: the browser ended before it answered; see `surefoot show last` and {slot.log}")
            return 3
    say(message["text"])
    return int(message["code"])
