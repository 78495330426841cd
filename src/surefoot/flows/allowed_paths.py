"""Keeps a templated file name within the places that the flow's author has named."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from surefoot.flows.flow import Flow
from surefoot.flows.language.flow_steps import AnyStep, Save
from surefoot.flows.language.inputs import value_of
from surefoot.flows.language.written_step import WrittenStep
from surefoot.flows.preview import files_read
from surefoot.text.messages import Translatable
from surefoot.vocabulary.base import listed
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.steps import Open

_KEYS_WITH_PATHS = ("file", "load", "attach", "save", "for_each")


@dataclass(frozen=True)
class AllowedPaths:
    roots: tuple[str | Path, ...]
    """Files and folders."""
    home: Path
    """It holds the key and the logins, so a root above it does not open it."""

    def with_roots(self, *roots: str | Path) -> Self:
        return replace(self, roots=(*self.roots, *roots))

    def __contains__(self, path: Path) -> bool:
        with suppress(ValueError):
            path, home = _real(path), _real(self.home)
            # A run's own trace is in its folder, and holds passwords.
            if path.name == "trace.zip" and path.is_relative_to(home):
                return False
            roots = (root for root in map(_real, self.roots) if path.is_relative_to(root))
            return any(not (path.is_relative_to(home) and home.is_relative_to(root)) for root in roots)
        return False

    def check_step(self, written: WrittenStep, step: AnyStep, flow: Flow) -> None:
        """Raises `Refusal`."""
        names = [(key, name) for key, _, name in files_read(step)]
        names += [("save", step.save)] if isinstance(step, Save) else []
        if isinstance(step, Open) and urlsplit(step.open).scheme == "file":
            from urllib.request import url2pathname

            names.append(("open", url2pathname(urlsplit(step.open).path).replace("\\", "/")))
        for key, name in names:
            folder = flow.folder if key == "file" else Path(written.document.source.file).parent
            is_templated = any(place[0] == key for place in written.own.templates)
            if is_templated and folder / os.path.expanduser(name) not in self:
                raise Refusal("blocked", not_allowed(name))


def not_allowed(name: str) -> str:
    return Translatable(
        '"{name}" names a file of the worker, which only an admin may do; upload the file instead', name=name[:200]
    )


def paths_named_by(flow: Flow) -> list[str]:
    """In its steps' file names and its sub-flows' inputs, and by its inputs' own values."""
    texts: list[object] = []
    for written in flow.steps:
        data = written.own.data
        given = data.get("with")
        texts += [text for key in _KEYS_WITH_PATHS for text in listed(data.get(key))]  # type: ignore[attr-defined]
        texts += given.values() if isinstance(given, dict) else ()
        texts += [spec.default for spec in written.routine.inputs.values()] if written.routine else ()
    for name, spec in flow.inputs.items():
        with suppress(Invalid):
            texts += [] if spec.secret else [value_of(name, spec, None, flow.folder_of(name))]
    return list(fixed_paths(texts))


def fixed_paths(texts: Iterable[object]) -> Iterator[str]:
    """Of each that is a whole path, the part that no template changes."""
    for text in (it for it in texts if isinstance(it, str)):
        start, is_templated, _ = text.partition("{")
        path = Path(os.path.expanduser(start + "x" * bool(is_templated)))
        path = path.parent if is_templated else path
        if path.is_absolute() and path.name:
            yield str(path)


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))
