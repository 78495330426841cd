"""`call` steps in a process that runs many flows, whose scripts may import neighbours of the same names."""

import sys
import threading
from pathlib import Path
from types import ModuleType

from surefoot.flows.functions import Functions, without_exit

# One run's script at a time, since `sys.path` and `sys.modules` are the whole process's.
_IMPORTING = threading.Lock()
_IMPORT_WAIT_SECONDS = 300


class IsolatedFunctions(Functions):
    def __init__(self, folder: Path, others: Path) -> None:
        """`folder` has this run's files, and `others` those of all runs."""
        super().__init__()
        self._folder, self._others = folder, others

    async def _load(self, home: str, folder: Path) -> ModuleType:
        """In a thread, or a slow import would hold up the worker's other runs and lose its lease."""
        return self._modules.get(folder / home) or await without_exit(lambda: self._module(home, folder))

    def _module(self, home: str, folder: Path) -> ModuleType:
        if not home.endswith(".py"):
            return super()._module(home, folder)
        if not _IMPORTING.acquire(timeout=_IMPORT_WAIT_SECONDS):
            raise TimeoutError("another script on this worker is still being imported")
        try:
            _forget(self._others, but=self._folder)
            return super()._module(home, folder)
        finally:
            _IMPORTING.release()

    def close(self) -> None:
        """It does not wait for another run's import; the next import forgets this run's modules anyway."""
        if (self._modules or str(self._folder) in sys.path) and _IMPORTING.acquire(blocking=False):
            try:
                _forget(self._folder)
            finally:
                _IMPORTING.release()


def _forget(folder: Path, but: Path | None = None) -> None:
    """What has imported these modules keeps them."""

    def is_meant(place: object) -> bool:
        is_inside = isinstance(place, str) and place.startswith(str(folder))
        return is_inside and not (but and str(place).startswith(str(but)))

    for name, module in list(sys.modules.items()):
        if is_meant(getattr(module, "__dict__", {}).get("__file__")):
            del sys.modules[name]
    sys.path[:] = [place for place in sys.path if not is_meant(place)]
    for place in list(filter(is_meant, sys.path_importer_cache)):
        del sys.path_importer_cache[place]
