"""The user's own Python functions, which a `call` step names."""

import ast
import asyncio
import concurrent.futures
import contextvars
import functools
import importlib
import importlib.util
import inspect
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from surefoot.vocabulary.base import did_you_mean

_T = TypeVar("_T")


def check_function(reference: str, folder: Path) -> None:
    """Raises `ValueError`. It runs none of the user's code."""
    home, _, name = reference.rpartition(":")
    if not (home and name.isidentifier()):
        raise ValueError("write it like tools.py:lookup or my_package.tools:lookup")
    if not home.endswith(".py"):
        if not all(map(str.isidentifier, home.split("."))) or not importlib.util.find_spec(home.partition(".")[0]):
            raise ValueError(f'there is no module "{home}"; for a file beside the flow, write {home}.py:{name}')
        return
    try:
        tree = ast.parse((folder / home).read_bytes())
    except OSError as error:
        raise ValueError(f"{home} cannot be read: {error.strerror}") from None
    except SyntaxError as error:
        raise ValueError(f"{home}:{error.lineno}: {error.msg}") from None
    names = {getattr(node, key, None) for node in ast.walk(tree) for key in ("name", "asname", "id")}
    if not names & {name, "*"}:
        defined = [node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
        raise ValueError(f'{home} has no function "{name}"{did_you_mean(name, defined)}')


class Functions:
    """Each file is loaded once for a whole batch."""

    def __init__(self) -> None:
        self._modules: dict[Path, ModuleType] = {}

    async def bound(self, reference: str, folder: Path, arguments: dict[str, Any]) -> Callable[[], Any]:
        """Raises whatever the user's code does, and `TypeError` for arguments that do not fit."""
        home, _, name = reference.rpartition(":")
        function = getattr(await self._load(home, folder), name)
        inspect.signature(function).bind(**arguments)
        return functools.partial(function, **arguments)

    async def _load(self, home: str, folder: Path) -> ModuleType:
        """On the event loop's thread, where a script may set a signal handler."""
        return self._module(home, folder)

    def _module(self, home: str, folder: Path) -> ModuleType:
        return self._file(folder / home) if home.endswith(".py") else importlib.import_module(home)

    def _file(self, path: Path) -> ModuleType:
        if path not in self._modules:
            spec = importlib.util.spec_from_file_location(f"surefoot_user_{abs(hash(path)):x}", path)
            assert spec and spec.loader
            # As for a script: it can import its neighbours, and dataclasses can find their module.
            if str(path.parent) not in sys.path:
                sys.path.append(str(path.parent))
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            self._modules[path] = module
        return self._modules[path]


async def result_of(function: Callable[[], Any]) -> Any:
    result = function() if inspect.iscoroutinefunction(function) else await without_exit(function)
    return await result if inspect.isawaitable(result) else result


async def without_exit(work: Callable[[], _T]) -> _T:
    """In a thread. A script that calls `sys.exit` fails its step, and does not end the process."""
    try:
        return await in_thread(work)
    except SystemExit as error:
        raise RuntimeError(f"it raised {error!r}") from None


async def in_thread(work: Callable[[], _T]) -> _T:
    """Unlike `asyncio.to_thread`, work that never ends does not keep the process from ending."""
    future: concurrent.futures.Future[_T] = concurrent.futures.Future()
    future.set_running_or_notify_cancel()

    def serve() -> None:
        try:
            future.set_result(work())
        except StopIteration as error:  # a future cannot carry it
            future.set_exception(RuntimeError(f"it raised {error!r}"))
        except BaseException as error:  # noqa: BLE001 - handed on to whoever awaits
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(serve,), name="surefoot-call", daemon=True).start()
    return await asyncio.wrap_future(future)
