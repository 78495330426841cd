"""File locks that end with their process, however it dies. SQLite's own work on every platform."""

import sqlite3
from contextlib import closing
from pathlib import Path


class Lock:
    def __init__(self, path: Path, *, wait: float = 0) -> None:
        self.path = path
        self._holder = sqlite3.connect(path, timeout=wait, isolation_level=None, check_same_thread=False)
        try:
            self._holder.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error:
            self._holder.close()
            raise

    def close(self) -> None:
        self._holder.close()


def is_held(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=0)) as probe:
            probe.execute("PRAGMA schema_version")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
