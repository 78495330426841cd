"""A flow with the files that it needs, apart from any disk."""

import ast
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath

from ruamel.yaml import YAML

from surefoot.flows.flow import Flow, load_flow
from surefoot.flows.language.document import Document
from surefoot.flows.language.flow_steps import CallFunction, Load, Notify
from surefoot.flows.language.inputs import Input
from surefoot.flows.language.source import FlowError, read_source
from surefoot.flows.language.written_step import Routine, WrittenStep, steps_in
from surefoot.journal.vault import Vault
from surefoot.service.publishing.secret_defaults import with_sealed_defaults
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.steps import Upload

MAX_FILES = 200
MAX_BYTES = 20_000_000


@dataclass(frozen=True)
class Bundle:
    entry: str
    files: Mapping[str, bytes]
    """By relative path, with forward slashes."""
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The inputs that were in files of their own, which are not among `files`."""

    def __post_init__(self) -> None:
        for name in self.files:
            path = PurePosixPath(name)
            is_plain = name.isprintable() and str(path) == name and "\\" not in name and path.name
            if not is_plain or PureWindowsPath(name).anchor or ".." in path.parts:
                raise Invalid(f"{name!r} is not a path inside the flow's folder; write it like sites/shop.yaml")
        if self.entry not in self.files:
            raise Invalid(f'the flow "{self.entry}" is not among the files')
        _check_size(len(self.files), sum(map(len, self.files.values())))

    def unpack(self, folder: Path) -> Path:
        """Gives the flow's path. A file that is there is kept, since an earlier attempt may have saved it."""
        for name, content in self.files.items():
            try:
                if not (path := folder / name).exists():
                    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    draft = path.with_name(f".{os.getpid()}.draft")
                    draft.write_bytes(content)
                    draft.replace(path)
            except OSError as error:
                raise Invalid(f"{name} cannot be written: {error.strerror}") from None
        return folder / self.entry


def gather(path: Path) -> Bundle:
    """The flow, its sites and sub-flows, and the files that they name by a relative path. Raises `Invalid`."""
    flow = load_flow(path)
    needed = {_normalized(file) for file in (*_documents(flow), *_named_files(flow))} - _secret_files(flow)
    _check_size(len(needed), sum(file.stat().st_size for file in needed))
    root = Path(os.path.commonpath([file.parent for file in needed]))
    try:
        files = {file.relative_to(root).as_posix(): file.read_bytes() for file in sorted(needed)}
    except OSError as error:
        raise Invalid(f"{error.filename} cannot be read: {error.strerror}") from None
    return Bundle(_normalized(path).relative_to(root).as_posix(), files, _secrets(flow))


def check(bundle: Bundle, folder: Path) -> tuple[Bundle, Flow]:
    """Unpacks and reads it. What it gives has its secrets set apart."""
    folder = _normalized(folder)
    with named_within(folder):
        flow = load_flow(bundle.unpack(folder))
        for document in _documents(flow):
            if not _normalized(document).is_relative_to(folder):
                raise Invalid(f"{document} is outside the flow's files; name it by a relative path, and include it")
        hidden = _secret_files(flow)
        files = {name: content for name, content in bundle.files.items() if folder / name not in hidden}
        # An edit may have dropped an input, or made it public.
        kept = {
            name: it
            for name, it in bundle.secrets.items()
            if (spec := flow.inputs.get(name)) and spec.secret and spec.file
        }
        return Bundle(bundle.entry, files, kept | _secrets(flow)), flow


def sealed_documents(flow: Flow, folder: Path, vault: Vault) -> dict[str, bytes]:
    """Those of a flow in `folder` that have secret defaults, with these encrypted."""
    return {
        _normalized(path).relative_to(_normalized(folder)).as_posix(): text.encode()
        for path, document in _documents(flow).items()
        if (text := with_sealed_defaults(document, vault))
    }


def with_name(text: str, name: str) -> str:
    """The text of a flow that has been checked, under another name."""
    root, quoted = YAML(typ="safe", pure=True).compose(text), json.dumps(name, ensure_ascii=False)
    for key, value in root.value:
        if key.value == "name":
            start = value.start_mark.index
            return text[:start] + quoted + text[start + len(text[start : value.end_mark.index].rstrip()) :]
    first = root.value[0][0].start_mark
    separator = ", " if root.flow_style else "\n" + " " * first.column
    return f"{text[: first.index]}name: {quoted}{separator}{text[first.index :]}"


@contextmanager
def named_within(folder: Path) -> Iterator[None]:
    """Errors name the flow's files as its author does, and not by where a copy of them is."""
    prefix = f"{folder}{os.sep}"
    try:
        yield
    except FlowError as error:
        raise FlowError(error.file.replace(prefix, ""), error.line, error.problem.replace(prefix, "")) from None
    except Invalid as error:
        if prefix not in str(error):
            raise
        raise type(error)(str(error).replace(prefix, "")) from None


def _check_size(count: int, size: int) -> None:
    if count > MAX_FILES or size > MAX_BYTES:
        advice = "put large data in the shared folder, and name it by its whole path"
        raise Invalid(f"a flow may bring {MAX_FILES} files and {MAX_BYTES:,} bytes; {advice}")


def _normalized(path: Path) -> Path:
    """Not `resolve`: a file behind a link must keep the name that the flow knows it by."""
    return Path(os.path.normpath(path.absolute()))


def _steps(flow: Flow) -> list[WrittenStep]:
    blocks = [block for site in flow.sites.values() if site.login for block in site.login.blocks]
    blocks += [each.steps for site in flow.sites.values() for each in site.interruptions]
    return [*flow.steps, *steps_in(sum(blocks, ()), with_called=True)]


def _routines(flow: Flow) -> list[Routine]:
    return [flow.routine, *(step.routine for step in _steps(flow) if step.routine)]


def _documents(flow: Flow) -> dict[Path, Document]:
    documents = [routine.document for routine in _routines(flow)] + [site.document for site in flow.sites.values()]
    return {Path(document.source.file): document for document in documents}


def _inputs(flow: Flow) -> Iterator[tuple[Input, Path]]:
    for inputs, folder in [(it.inputs, it.folder) for it in _routines(flow)] + [
        (it.inputs, it.folder) for it in flow.sites.values()
    ]:
        yield from ((spec, folder) for spec in inputs.values())


def _beside(folder: Path, name: str | None) -> Iterator[Path]:
    """The file, if the name is a relative one and there is such a file."""
    with suppress(OSError, ValueError):
        if name and not name.startswith("~") and not Path(name).is_absolute() and (folder / name).is_file():
            yield _normalized(folder / name)


def _named_files(flow: Flow) -> Iterator[Path]:
    for written in _steps(flow):
        step, folder = written.outline, Path(written.document.source.file).parent
        if isinstance(step, Upload):
            yield from (file for name in step.file for place in {folder, flow.folder} for file in _beside(place, name))
        elif isinstance(step, Notify | Load):
            names = step.attach if isinstance(step, Notify) else (step.load,)
            yield from (file for name in names for file in _beside(folder, name))
        elif isinstance(step, CallFunction):
            yield from (it for file in _beside(folder, step.call.rpartition(":")[0]) for it in _with_neighbours(file))
    for spec, folder in _inputs(flow):
        if not spec.secret:
            yield from (*_beside(folder, spec.file), *_beside(folder, spec.default))


def _with_neighbours(script: Path) -> set[Path]:
    """A script can import the modules and packages beside it."""
    found, unread = {script}, [script]
    while unread:
        with suppress(OSError, SyntaxError, ValueError):
            for node in ast.walk(ast.parse(unread.pop().read_bytes())):
                names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
                names += [node.module] if isinstance(node, ast.ImportFrom) and node.module else []
                for top in (script.parent / name.partition(".")[0] for name in names):
                    fresh = {*_beside(script.parent, f"{top.name}.py"), *top.glob("**/*.py")} - found
                    found |= fresh
                    unread += fresh
    return found


def _secret_files(flow: Flow) -> set[Path]:
    return {file for spec, folder in _inputs(flow) if spec.secret for file in _beside(folder, spec.file)}


def _secrets(flow: Flow) -> dict[str, str]:
    return {
        name: read_source(file).text.rstrip("\n")
        for name, spec in flow.inputs.items()
        if spec.secret
        for file in _beside(flow.folder_of(name), spec.file)
    }
