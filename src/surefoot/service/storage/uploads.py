"""Files that people give as inputs. They travel through the database, encrypted, and so reach any worker."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path, PureWindowsPath

from sqlalchemy import Text, cast, delete, select

from surefoot.flows.language.input_types import file_path
from surefoot.journal.service_tables import chain_runs, schedules, submissions, uploads
from surefoot.service.errors import NotFound
from surefoot.service.storage.actor import audited_change, note_target
from surefoot.service.storage.store import Store, upsert
from surefoot.text.messages import Translatable
from surefoot.text.uploads import UPLOAD
from surefoot.vocabulary.errors import Invalid

MAX_BYTES = 20_000_000
_MAX_NAME_BYTES = 200


def add(store: Store, name: str, content: bytes) -> str:
    """Gives the value for a file input. The same file gives the same value, so holds on reruns apply to it."""
    name = re.sub(r'[<>:"|?*\x00-\x1f]', "_", PureWindowsPath(name).name).rstrip(". ")
    if not name or len(name.encode()) > _MAX_NAME_BYTES:
        raise Invalid(Translatable("the file's name is missing or too long; rename it"))
    if not content:
        raise Invalid(Translatable('the file "{name}" is empty', name=name))
    if len(content) > MAX_BYTES:
        raise Invalid(Translatable('the file "{name}" is larger than {size} MB', name=name, size=MAX_BYTES // 10**6))
    id, sealed = store.vault.fingerprint(hashlib.sha256(content).hexdigest())[:32], store.vault.seal_bytes(content)
    note_target(file=name)
    with audited_change(store.database) as connection:
        upsert(connection, uploads.c.id, id, {"used_at": store.database.now()}, sealed=sealed)
    return f"upload:{id}/{name}"


def content_of(store: Store, value: str) -> bytes:
    upload = UPLOAD.fullmatch(value)
    with store.database.reading() as connection:
        sealed = upload and connection.scalar(select(uploads.c.sealed).where(uploads.c.id == upload[1]))
    if not sealed:
        name = value.rpartition("/")[2]
        raise NotFound(Translatable('the file "{name}" is no longer kept; upload it again', name=name))
    return store.vault.open_bytes(sealed)


def fetch(store: Store, values: Iterable[str]) -> list[Path]:
    """Puts them on this machine's disk, as they were uploaded, and gives their paths."""
    home, paths = store.database.home, []
    for value in values:
        content = content_of(store, value)
        paths.append(path := file_path(value, home, home))
        with store.database.translating_errors():
            if not (path.is_file() and path.read_bytes() == content):
                (home / "uploads").mkdir(mode=0o700, exist_ok=True)
                path.parent.mkdir(exist_ok=True)
                with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
                    draft.write(content)
                Path(draft.name).replace(path)
    return paths


def remove_unused(store: Store, before: datetime) -> None:
    """Those that no stored run, schedule or run of a chain names, and this machine's copies of any that are gone."""
    copies = list((store.database.home / "uploads").glob("*"))
    with store.database.writing() as connection:
        unused = set(connection.scalars(select(uploads.c.id).where(uploads.c.used_at < before)))
        for column in (submissions.c.terms, schedules.c.definition, chain_runs.c.definition) if unused else ():
            for text in connection.scalars(select(cast(column, Text)).where(cast(column, Text).contains("upload:"))):
                unused -= set(re.findall("upload:([0-9a-f]+)", text))
        for id in unused:
            connection.execute(delete(uploads).where(uploads.c.id == id))
        kept = set(connection.scalars(select(uploads.c.id)))
    for folder in copies:
        if re.fullmatch("[0-9a-f]{32}", folder.name) and folder.name not in kept:
            shutil.rmtree(folder, ignore_errors=True)
