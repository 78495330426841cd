import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.script import ScriptDirectory
from sqlalchemy import NullPool, create_engine, inspect

from surefoot.journal import formats, migrations, tables
from surefoot.journal.journal import Journal
from surefoot.vocabulary.errors import Invalid


def run_sql(place, script):
    place.mkdir(exist_ok=True)
    with closing(sqlite3.connect(place / "journal.sqlite")) as connection:
        connection.executescript(script)


def layout(connection):
    seen = inspect(connection)
    parts = (seen.get_columns, seen.get_pk_constraint, seen.get_foreign_keys, seen.get_indexes)
    statements = connection.exec_driver_sql("SELECT name, sql FROM sqlite_master WHERE type = 'table'").all()
    found = {name: (repr([part(name) for part in parts]), "AUTOINCREMENT" in sql) for name, sql in statements}
    return found, connection.exec_driver_sql("SELECT * FROM alembic_version").all()


def test_the_migrations_give_the_same_journal_as_a_new_one(journal):
    with create_engine("sqlite://", poolclass=NullPool).begin() as migrated, journal.database.reading() as new:
        formats.upgrade(migrated)
        assert layout(migrated) == layout(new)
    assert ScriptDirectory(Path(migrations.__file__).parent).get_heads() == [tables.REVISION]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permission bits")
def test_only_the_owner_can_read_the_journal_and_a_runs_files(begin, place):
    paths = [begin().folder, place, *place.iterdir()]
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


def test_a_journal_from_a_newer_release_is_refused(journal, place):
    run_sql(place, "UPDATE alembic_version SET version_num = '9000'")
    with pytest.raises(Invalid, match="newer Surefoot"):
        Journal(place)


def test_a_journal_of_a_format_that_was_never_released_is_refused(journal, place):
    run_sql(place, "UPDATE alembic_version SET version_num = '0002'")
    with pytest.raises(Invalid, match="unknown format"):
        Journal(place)


def test_a_damaged_journal_is_refused_and_left_as_it_is(place):
    place.mkdir()
    (place / "journal.sqlite").write_text("not a database " * 100)
    with pytest.raises(Invalid, match="is damaged"):
        Journal(place)
    assert (place / "journal.sqlite").read_text() == "not a database " * 100


def test_a_home_that_cannot_be_written_is_refused(place):
    place.write_text("a file")
    with pytest.raises(Invalid, match="SUREFOOT_HOME must be a folder"):
        Journal(place / "below")
