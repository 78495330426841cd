"""The process that keeps a browser open between shell commands, until it is closed or left idle."""

import asyncio
import contextlib
import json
import os
import re
import signal
import sqlite3
import sys
import threading
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from surefoot.flows.language.document import parse_document
from surefoot.flows.language.source import FlowError, Source
from surefoot.locks import Lock
from surefoot.mcp.channel import VERSION, SessionFiles, receive_message, send_message
from surefoot.mcp.dispatcher import Dispatcher, ToolReply
from surefoot.policy.flags import policy_of
from surefoot.vocabulary.base import Duration
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import EXIT_CODES
from surefoot.vocabulary.settings import Settings

_DEFAULT_IDLE = "30m"
_SECONDS_FOR_PREDECESSOR = 5
# A quoted string is matched too, so that it is passed over.
_BARE_REF = re.compile(r"""("(?:\\.|[^"\\])*"|(?<!\w)'[^']*')|(?<=: )(@\d+)(?=\s*(?:[,}]|$))""", re.MULTILINE)


def parsed(text: str) -> Any:
    """YAML or JSON. A ref may go without the quotes that YAML wants around it."""
    with_quotes = _BARE_REF.sub(lambda found: found[1] or f'"{found[2]}"', text)
    return text if re.fullmatch(r"@\d+", text) else parse_document(Source("step", with_quotes)).data


class Daemon:
    def __init__(self, files: SessionFiles, flags: dict[str, Any]) -> None:
        settings = Settings.load(**flags.get("settings", {}))
        try:
            self._idle = TypeAdapter(Duration).validate_python(flags.get("idle", _DEFAULT_IDLE))
        except ValueError:
            raise Invalid("--idle is written like 90s, 30m or 2h") from None
        self._files, self._flags = files, flags
        self._dispatcher = Dispatcher(settings, policy_of(**flags.get("policy", {})), settings.home / "flows")
        self._callers: asyncio.Queue[Connection] = asyncio.Queue()

    async def serve(self) -> None:
        key, loop, task = os.urandom(32), asyncio.get_running_loop(), asyncio.current_task()
        assert task
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(task.cancel))
        with Listener(authkey=key, backlog=16) as listener:
            threading.Thread(target=self._accept, args=(listener, loop), daemon=True).start()
            self._files.address_file.touch(mode=0o600)
            self._files.address_file.write_text(
                json.dumps({"version": VERSION, "address": listener.address, "key": key.hex()})
            )
            _report_startup(None)
            try:
                with contextlib.suppress(TimeoutError, asyncio.CancelledError):
                    while self._files.address_file.exists():
                        with await asyncio.wait_for(self._callers.get(), self._idle) as caller:
                            await self._serve_caller(caller)
            finally:
                self._files.address_file.unlink(missing_ok=True)
                await self._dispatcher.serve("close", {}, None)

    def _accept(self, listener: Listener, loop: asyncio.AbstractEventLoop) -> None:
        with contextlib.suppress(OSError, RuntimeError):  # The listener or the loop has closed.
            while True:
                with contextlib.suppress(AuthenticationError, EOFError, ConnectionError):
                    loop.call_soon_threadsafe(self._callers.put_nowait, listener.accept())

    async def _serve_caller(self, caller: Connection) -> None:
        async def ask(question: str) -> bool:
            with contextlib.suppress(EOFError, OSError):
                send_message(caller, {"question": question})
                return await asyncio.to_thread(caller.poll, self._idle) and receive_message(caller) is True
            return False

        # A command may be interrupted at any time; its steps are still completed.
        with contextlib.suppress(EOFError, OSError):
            request = await asyncio.to_thread(receive_message, caller)
            name, to = request["call"], request.get("save_to")
            try:
                arguments = self._arguments(request)
            except Invalid as error:
                reply = ToolReply(f"invalid: {error.problem if isinstance(error, FlowError) else error}", "invalid")
            else:
                reply = await self._dispatcher.serve(
                    name, arguments, ask if request["can_ask"] else None, save_to=to and Path(to)
                )
            if name == "close" or not self._dispatcher.is_open:
                self._files.address_file.unlink(missing_ok=True)
            await asyncio.to_thread(send_message, caller, {"text": reply.text, "code": EXIT_CODES[reply.status]})
            self._dispatcher.on_delivered()

    def _arguments(self, request: dict[str, Any]) -> dict[str, Any]:
        if request.get("flags") not in (None, {}, self._flags):
            raise Invalid("a browser is open with other flags; close it first, or leave the flags out")
        arguments: dict[str, Any] = request["arguments"]
        if "written" in arguments:
            data = [parsed(text) for text in arguments.pop("written")]
            arguments["steps"] = [step for each in data for step in (each if isinstance(each, list) else [each])]
        if arguments.get("within", "").startswith("{"):
            arguments["within"] = parsed(arguments["within"])
        return arguments


def _report_startup(problem: str | None) -> None:
    print(json.dumps(problem), flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())


def main(name: str, flags: str) -> None:
    files = SessionFiles.named(name)
    try:
        daemon, lock = Daemon(files, json.loads(flags)), Lock(files.lock, wait=_SECONDS_FOR_PREDECESSOR)
    except Invalid as error:
        return _report_startup(str(error))
    except sqlite3.OperationalError:
        return _report_startup("another command is opening or closing this browser; try again")
    with contextlib.closing(lock):
        asyncio.run(daemon.serve())


if __name__ == "__main__":
    main(*sys.argv[1:])
