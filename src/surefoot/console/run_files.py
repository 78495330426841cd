"""A run's own files, and no others."""

import itertools
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from surefoot.console.schemas import RunFile
from surefoot.journal.database import storable
from surefoot.service.errors import NotFound

_MOST_LISTED = 1000


def own_file(folder: Path, name: str) -> Path:
    """Neither `..` nor a link leads out of the folder."""
    with suppress(OSError, ValueError, RuntimeError):
        home = folder.parent.resolve() / folder.name
        if (path := (home / name).resolve()).is_relative_to(home) and path.is_file():
            return path
    raise NotFound(f'run {folder.name} has no file "{name}"')


def own_files(folder: Path) -> list[RunFile]:
    return list(itertools.islice(_walk(folder), _MOST_LISTED))


def _walk(folder: Path) -> Iterator[RunFile]:
    for place, _, names in os.walk(folder):
        # Screenshots last, so that a long run's do not crowd out its downloads.
        for last in sorted(names, key=lambda name: (name.startswith("step-"), name)):
            name = (Path(place) / last).relative_to(folder).as_posix()
            with suppress(NotFound, OSError):
                yield RunFile(name=storable(name), bytes=own_file(folder, name).stat().st_size)


def name_within(run: str, path: object) -> str:
    """A worker may know the shared folder by another path than this process does."""
    return str(path).replace("\\", "/").rpartition(f"/runs/{run}/")[2]
