"""The client of the daemon that keeps the browser of `surefoot browser` open."""

import os
import sys
from collections.abc import Callable
from typing import Any

from surefoot.cli.output.terminal import is_interactive, say, say_aside
from surefoot.text.encoding import decode
from surefoot.vocabulary.errors import Invalid

SESSION_VARIABLE, DEFAULT_SESSION = "SUREFOOT_SESSION", "default"


def flagless_call(arguments: list[str]) -> Callable[[], int] | None:
    """An agent gives these two by the dozen, and loading the parser would take longer than most steps do."""
    session = os.environ.get(SESSION_VARIABLE) or DEFAULT_SESSION
    match arguments:
        case ["browser", "look"]:
            return lambda: call_daemon(session, "look", {})
        case ["browser", "act", *steps] if steps and not any(step.startswith("-") for step in steps):
            return lambda: call_act(session, steps)
    return None


def call_act(session: str, steps: list[str], *, again: bool = False) -> int:
    written = [_standard_input() if step == "-" else step for step in steps]
    return call_daemon(session, "act", {"written": written, **({"again": True} if again else {})})


def _standard_input() -> str:
    return decode(sys.stdin.buffer.read(), errors="replace")


def call_daemon(session: str, call: str, arguments: dict[str, Any], **extras: Any) -> int:
    from surefoot.mcp.channel import SessionFiles, connect, receive_message, send_message, start_daemon

    files = SessionFiles.named(session)
    connection = connect(files) or (start_daemon(files, session, extras["flags"]) if "flags" in extras else None)
    if connection is None and call == "close":
        say("No browser was open.")
        return 0
    if connection is None:
        raise Invalid("no browser is open, or it was idle too long; start with: surefoot browser open URL")
    with connection:
        try:
            send_message(connection, {"call": call, "arguments": arguments, "can_ask": is_interactive(), **extras})
            while "question" in (message := receive_message(connection)):
                say_aside(f"{message['question']}\nAllow it? [y/N]")
                send_message(connection, sys.stdin.readline().strip().lower() in ("y", "yes", "是"))
        except (EOFError, OSError):
            say(f"unknown: the browser ended before it answered; see `surefoot show last` and {files.log}")
            return 3
    say(message["text"])
    return int(message["code"])
