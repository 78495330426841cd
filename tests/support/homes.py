"""Making a journal takes longer than most steps, so tests that are not about that get a copy of an empty one."""

import functools
import tempfile
from pathlib import Path

from surefoot.journal.sqlite import Sqlite

_FILE = "journal.sqlite"


@functools.cache
def _empty_journal():
    with tempfile.TemporaryDirectory() as folder:
        database = Sqlite(Path(folder))
        database.prepare()
        database.close()
        return Path(folder, _FILE).read_bytes()


def furnish(home):
    """Only a home that exists and has no journal yet."""
    journal = home / _FILE
    if home.is_dir() and not journal.exists():
        journal.touch(mode=0o600)
        journal.write_bytes(_empty_journal())
