"""Checks every flow and site file under a folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from surefoot.flows.language.document import parse_document
from surefoot.flows.language.source import read_source
from surefoot.flows.planning import check_flow
from surefoot.flows.sites import load_site
from surefoot.vocabulary.errors import Invalid

# Any of these marks a file as ours, so that one with a misspelled key is not passed over.
_FLOW_KEYS = frozenset({"steps", "step", "stages", "sites", "inputs", "allow", "http_auth", "finally"})
_SITE_KEYS = frozenset({"url", "login", "logged_in"})


class CheckedFile(NamedTuple):
    path: Path
    kind: str
    """One of flow, site and other."""
    error: Invalid | None = None


def check_folder(folder: Path) -> list[CheckedFile]:
    """Raises `Invalid` if it has no flow or site file."""
    sub_flows: set[Path] = set()
    checked = [_check_file(path, sub_flows) for path in _yaml_files(folder)]
    if all(each.kind == "other" for each in checked):
        raise Invalid(f"{folder} has no flow or site file; their names end in .yaml or .yml")
    # One that has passed as part of another flow need not be able to run alone.
    return [each._replace(error=None) if each.path.resolve() in sub_flows else each for each in checked]


def _yaml_files(folder: Path) -> Iterator[Path]:
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise Invalid(f"{folder} cannot be read: {error.strerror}") from None
    for path in paths:
        if path.is_dir() and not path.is_symlink() and path.name != "node_modules":
            yield from _yaml_files(path)
        elif path.suffix.lower() in (".yaml", ".yml"):
            yield path


def _check_file(path: Path, sub_flows: set[Path]) -> CheckedFile:
    kind = "flow"
    try:
        data = parse_document(read_source(path)).data
        keys = set(data) if isinstance(data, dict) else set()
        if keys & _SITE_KEYS and not keys & {"steps", "stages"}:
            kind = "site"
            load_site(path)
        elif keys & _FLOW_KEYS:
            called = [step.routine for step in check_flow(path, {}, {}).flow.steps if step.routine]
            sub_flows.update(Path(routine.document.source.file).resolve() for routine in called)
        else:
            kind = "other"
    except Invalid as error:
        return CheckedFile(path, kind, error)
    return CheckedFile(path, kind)
