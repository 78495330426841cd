"""A backup is a zipped home, with the journal as one SQLite file whichever database it came from."""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import inspect

from surefoot.journal.copying import copy_tables
from surefoot.journal.database import Database
from surefoot.journal.formats import upgrade
from surefoot.journal.journal import open_database
from surefoot.journal.sqlite import FILE_NAME, Sqlite
from surefoot.journal.write_hold import WriteHold, read_hold, set_hold
from surefoot.vocabulary.errors import Invalid

_WORKING = ".backup-"
_NOT_DATA = (FILE_NAME, "locks", "browsers", _WORKING)
"""How names in the home begin, if they are the live journal or mean something only to a running process."""


def write_backup(home: Path, url: str | None, path: Path) -> None:
    """The journal as it is at one moment, and then the files. It is only read, so an older format stays as it is."""
    if path.exists():
        raise Invalid(f"{path} exists, and a backup replaces nothing; choose another name")
    with closing(open_database(home, url, as_found=True)) as database, working_folder(path.parent) as folder:
        _write_snapshot(database, folder)
        draft = folder / "backup.zip"
        draft.touch(0o600)
        with draft.open("wb") as stream:
            with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as backup:
                backup.write(folder / FILE_NAME, FILE_NAME)
                for file in data_files(database.home):
                    # Its run may have ended or been pruned meanwhile.
                    with suppress(FileNotFoundError):
                        backup.write(file, file.relative_to(database.home))
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)


def _write_snapshot(database: Database, folder: Path) -> None:
    taken_at = datetime.now(UTC)
    with database.reading() as source:
        if not (found := database.format(source)):
            raise Invalid(f"there is no journal in {database.title}; set SUREFOOT_HOME and SUREFOOT_DATABASE")
        with closing(Sqlite(folder)) as snapshot, snapshot.writing() as target:
            upgrade(target, found)
            copy_tables(source, target, inspect(target).get_table_names())
            # In the file itself, so that it holds even if the backup is unzipped by hand.
            set_hold(target, read_hold(target) or WriteHold("restored", taken_at))


def unpack(backup: Path, folder: Path) -> None:
    """`backup` may also be a plain copy of a home that had its journal in SQLite."""
    if backup.is_dir():
        for file in (*backup.glob(f"{FILE_NAME}*"), *data_files(backup)):
            (copy := folder / file.relative_to(backup)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    else:
        try:
            with zipfile.ZipFile(backup) as packed:
                packed.extractall(folder)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise Invalid(f"{backup} is not a backup, or is damaged ({error})") from None
    if not (folder / FILE_NAME).is_file():
        raise Invalid(f"{backup} is not a backup: it has no {FILE_NAME}")


def data_files(home: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise error

    for folder, folders, files in os.walk(home, onerror=fail, followlinks=True):
        left_out = _NOT_DATA if Path(folder) == home else (_WORKING,)
        folders[:] = [name for name in folders if not name.startswith(left_out)]
        yield from filter(Path.is_file, (Path(folder, name) for name in files if not name.startswith(left_out)))


@contextmanager
def working_folder(parent: Path) -> Iterator[Path]:
    """Closed to other users. A fault of the disk while it is in use raises `Invalid`."""
    try:
        with tempfile.TemporaryDirectory(prefix=_WORKING, dir=parent.absolute()) as folder:
            yield Path(folder)
    except OSError as error:
        raise Invalid(f"{error.filename or parent} cannot be used: {error.strerror}") from None
