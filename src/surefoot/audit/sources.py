"""From what a person names to the lines that are judged, and from a line to its files."""

import os
import re
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from surefoot.audit.lines import AuditInput, read_lines
from surefoot.session.capture.folder import LINES_FILE, RUN_SUBFOLDER
from surefoot.vocabulary.errors import Invalid


def read_input(source: str, home: Path) -> AuditInput:
    """`source` is an actions file, a folder of captures, or a run as for `surefoot show`. Raises `Invalid`."""
    path = Path(os.path.expanduser(source))
    if not os.path.exists(path):  # noqa: PTH110 (pathlib raises for a name that is too long)
        if re.search(r"[/\\]|\.[A-Za-z]\w*$", source) or not source.strip():
            raise Invalid(f'there is no file "{source}"')
        return _input_of_run(source, home)
    if path.is_dir():
        files = [file for file in (path / LINES_FILE, path / RUN_SUBFOLDER / LINES_FILE) if file.is_file()]
        if not files:
            raise Invalid(f"{source} is a folder with no {LINES_FILE} in it")
        path = files[0]
    audit_input = AuditInput(f"{path.absolute().parent.name}/{path.name}" if path.name == LINES_FILE else path.name)
    read_lines(path, audit_input)
    return audit_input


def _input_of_run(run: str, home: Path) -> AuditInput:
    from surefoot.journal.journal import Journal

    with closing(Journal(home)) as journal:
        details = journal.details(run)
        folders = {"": details.folder} | {f"row-{row.row}-": journal.details(row.run).folder for row in details.rows}
    audit_input = AuditInput(f"{details.name} (run {details.run})" if details.name else f"run {details.run}")
    captures = {prefix: folder / RUN_SUBFOLDER for prefix, folder in folders.items() if folder}
    if not any(folder.is_dir() for folder in captures.values()):
        raise Invalid(f"run {details.run} kept no captures; run it with --capture")
    for prefix, folder in captures.items():
        if (folder / LINES_FILE).is_file():
            read_lines(folder / LINES_FILE, audit_input, prefix)
    return audit_input


def is_address(page: str) -> bool:
    return page.strip().lower().startswith(("http://", "https://"))


def file_named(name: str, folder: Path) -> Path:
    """Raises `Invalid` for an address of another kind."""
    if name.lower().startswith("file:"):
        return Path(url2pathname(urlsplit(name).path))
    if re.match(r"[a-z][a-z\d+.-]+:(//|[a-z]+/[\w+.-]+[;,])", name, re.IGNORECASE) or "\0" in name:
        raise Invalid(f'"{name[:60]}" is not the path of a file')
    spellings = [folder / os.path.expanduser(each) for each in (name, name.strip().replace("\\", "/"))]
    return next(filter(os.path.exists, spellings), spellings[0])
