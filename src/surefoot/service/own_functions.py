"""`call` steps in a process that runs many flows, whose scripts may import neighbours of the same names."""

import sys
from pathlib import Path
from types import ModuleType

from surefoot.flows.functions import Functions


class OwnFunctions(Functions):
    def __init__(self, folder: Path, others: Path) -> None:
        """`folder` has this run's files, and `others` those of all runs."""
        super().__init__()
        self._folder, self._others = folder, others

    def _file(self, path: Path) -> ModuleType:
        if path not in self._modules:
            _forget(self._others, but=self._folder)
        return super()._file(path)

    def close(self) -> None:
        if self._modules or str(self._folder) in sys.path:
            _forget(self._folder)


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
