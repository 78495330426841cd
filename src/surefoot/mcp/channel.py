"""How a shell command reaches the process that keeps its browser. Light to import, since every command does.

The two talk JSON over a Unix socket in a private folder, or a named pipe on Windows. Each proves that it has the key
in the address file, which only its owner can read.
"""

import contextlib
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any

import platformdirs

from surefoot.vocabulary.errors import Invalid

VERSION = 1


@dataclass(frozen=True)
class SessionFiles:
    """The files of one named browser."""

    address_file: Path
    lock: Path
    log: Path

    @classmethod
    def named(cls, name: str) -> "SessionFiles":
        if not re.fullmatch(r"[\w-]{1,60}", name):
            raise Invalid("a session's name is letters, digits, - and _")
        home = os.environ.get("SUREFOOT_HOME") or platformdirs.user_data_path("surefoot", appauthor=False)
        folder = Path(home).expanduser().absolute() / "browsers"
        return cls(*(folder / f"{name}.{kind}" for kind in ("json", "lock", "log")))


def send_message(connection: Connection, message: object) -> None:
    connection.send_bytes(json.dumps(message).encode())


def receive_message(connection: Connection) -> Any:
    return json.loads(connection.recv_bytes())


def connect(files: SessionFiles) -> Connection | None:
    """None if no daemon is running."""
    with contextlib.suppress(OSError, EOFError, ValueError, AuthenticationError):
        contact = json.loads(files.address_file.read_bytes())
        if contact["version"] != VERSION:
            raise Invalid(
                f"another release of Surefoot opened this browser; close it with that, or delete {files.address_file}"
            )
        return Client(contact["address"], authkey=bytes.fromhex(contact["key"]))
    return None


def start_daemon(files: SessionFiles, name: str, flags: dict[str, Any]) -> Connection:
    """Raises `Invalid`."""
    for folder in (files.address_file.parent.parent, files.address_file.parent):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    files.log.touch(mode=0o600)
    with files.log.open("wb") as log:
        daemon = subprocess.Popen(
            [sys.executable, "-P", "-m", "surefoot.mcp.daemon", name, json.dumps(flags)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0)
            | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    assert daemon.stdout
    with daemon.stdout:
        problem = json.loads(daemon.stdout.readline() or "null")
    # It is meant to outlive this process, which Python would otherwise warn of.
    daemon.returncode = 0
    if connection := connect(files):
        return connection
    raise Invalid(problem or f"the browser's background process did not start; see {files.log}")
