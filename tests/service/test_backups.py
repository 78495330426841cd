"""Backups of what the service of 0.1.0 wrote, with a doubt in its inbox and work in its queue; see released/write.py."""

import shutil
import sqlite3
import threading
import zipfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from sqlalchemy import insert, select

from support.processes import wait_until
from support.released_shop import Shop
from support.services import Client, browser_environment
from support.sessions import PATIENT
from surefoot.cli.app import invoke
from surefoot.journal.entries import in_utc
from surefoot.journal.journal import Journal
from surefoot.journal.once_keys import list_keys
from surefoot.journal.record import AlreadySent
from surefoot.journal.service_tables import service_facts
from surefoot.journal.tables import intents, metadata, runs
from surefoot.service.backups.archive import write_backup
from surefoot.service.backups.restoring import confirm, move_to_postgres, restore
from surefoot.service.options import Options
from surefoot.service.requests import RunRequest, SiteLimit
from surefoot.service.service import Service
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import RunResult
from surefoot.vocabulary.secrets import Secrets

pytestmark = pytest.mark.slow

STORED = Path(__file__).parents[1] / "released/0.1.0-service"


@pytest.fixture
def old(tmp_path, monkeypatch):
    """The release's home, as it left it."""
    home = shutil.copytree(STORED / "home", tmp_path / "old")
    with closing(sqlite3.connect(home / "journal.sqlite")) as connection:
        connection.executescript((STORED / "journal.sql").read_text("utf-8").replace("$FOLDER", tmp_path.as_posix()))
    for name, value in {"SUREFOOT_TIMEOUT": str(PATIENT), **browser_environment()}.items():
        monkeypatch.setenv(name, value)
    return home


@pytest.fixture
def shop(monkeypatch):
    with Shop() as shop:
        monkeypatch.setenv("SUREFOOT_PROXY", shop.proxy)
        yield shop


def contents(home, url=None):
    """But for what a restore adds to: the history of runs that queue again, and the state of the workers."""
    with closing(Journal(home, url)) as journal, journal.database.reading() as connection:
        tables = {
            name: sorted(
                repr([in_utc(it) if isinstance(it, datetime) else it for it in row])
                for row in connection.execute(
                    select(*(column for column in table.c if column.name != "changed_at")).where(
                        *([table.c.kind != "limited"] if name == "run_events" else [])
                    )
                )
            )
            for name, table in metadata.tables.items()
        }
    files = (path for path in home.rglob("*") if path.is_file() and "journal.sqlite" not in path.name)
    return tables, {path.relative_to(home): path.read_bytes() for path in files if path.parent.name != "locks"}


def run_of(service, flow):
    return next(run.run for run in reversed(service.journal.recent(20)) if run.name == flow)


def test_a_backup_of_the_last_release_restores_whole_through_postgresql_and_its_work_goes_on(old, shop, postgres):
    there, home, url = old.with_name("there"), old.with_name("home"), postgres.new_database()
    write_backup(old, None, old.with_name("first.zip"))
    with closing(sqlite3.connect(old / "journal.sqlite")) as connection:
        assert connection.execute("SELECT * FROM alembic_version").fetchall() == [("0003",)]
    restore(old.with_name("first.zip"), there, url, nothing_ran_since=True)
    write_backup(there, url, old.with_name("second.zip"))
    assert restore(old.with_name("second.zip"), home, None, nothing_ran_since=True).runs == 5
    assert contents(old) == contents(there, url) == contents(home)
    assert [
        path for path in (home, *home.rglob("*")) if path.stat().st_mode & 0o077 and "locks" not in path.parts
    ] == []

    # So that the published flow needs its sealed password.
    shutil.rmtree(there / "logins")
    with Service(Options(home=there, database=url, slots=1)) as service:
        client = Client(service)
        lookup = service.runs.submit(RunRequest(flow="查询", inputs={"order": "B2"}), key="k")
        assert (lookup.is_new, client.ended(lookup.id).outputs) == (False, {"found": {"state": "B2 已发货"}})
        assert client.ended(run_of(service, "Tag")).rows[0].outputs == {"tagged": "A16+"}
        wait_until(lambda: service.chains.runs("Twice")[0].status == "ok")
        assert client.ended(service.schedules.run_now("Leap")).outputs == {"tagged": "A18+"}
        assert service.limits.all() == [SiteLimit(host="shop.test", concurrency=1, rate="600/m")]
        (doubt,) = service.inbox.open()
        assert doubt.screenshot.is_file()
        service.inbox.answer(doubt.id, "not_sent")
        assert client.ended(doubt.run).status == "ok"
        client.ended(client.submit("付款", {"month": "四月"}))
    assert [event for event in shop.events if event.startswith("paid")] == ["paid Bo", "paid Cy"]


def test_after_a_restore_nothing_is_sent_or_goes_on_until_a_person_says_so(old, shop, home, capsys):
    assert invoke(["restore", str(old)]) == 0
    printed = capsys.readouterr()
    assert sorted(line.split()[1] for line in printed.out.splitlines()) == ["queued"] * 3 + ["unknown"]
    assert "restore --confirm" in printed.err
    with Service(Options(slots=1)) as service:
        client, items = Client(service), service.inbox.open()
        assert [item.kind for item in items] == ["unknown", "held", "held", "held"]
        assert "may have gone on" in service.journal.details(items[0].run).notes[-1]
        service.inbox.answer(items[0].id, "not_sent")
        refused = client.ended(items[0].run)
        assert (refused.status, refused.error.reason, shop.events) == ("failed", "blocked", [])
        assert "restore --confirm" in refused.error.message
        assert invoke(["restore", "--confirm"]) == 0
        service.runs.resume(items[0].run)
        assert (client.ended(items[0].run).status, shop.events) == ("ok", ["paid Bo", "paid Cy"])
        assert service.inbox.open() == items[1:]
        service.inbox.answer(items[-1].id, "resume")
        wait_until(lambda: service.chains.runs("Twice")[0].status == "ok")


def test_a_move_keeps_keys_and_doubts_and_the_old_journal_sends_no_more(old, postgres, monkeypatch):
    with closing(Journal(old)) as journal, journal.database.writing() as connection:
        # As if later intents had been pruned.
        connection.execute(runs.update().values(known=40))
    before, url = contents(old), postgres.new_database()
    monkeypatch.setenv("SUREFOOT_HOME", str(old))
    assert invoke(["restore", "--from-sqlite", "--database", url]) == 0
    assert contents(old, url) == before
    with closing(Journal(old, url)) as moved, closing(Journal(old)) as left:
        assert [key.outcome for key in list_keys(moved.database)] == ["in_doubt", "confirmed"]
        record, stray = (each.begin(name="New", inputs={}, secrets=Secrets()) for each in (moved, left))
        assert record.record_intent(1, "click") == 41
        with pytest.raises(AlreadySent, match="SUREFOOT_DATABASE"):
            stray.record_intent(1, "click")
        for each in (record, stray):
            each.finish(RunResult(status="failed", run=each.id))
    with pytest.raises(Invalid, match="was moved"):
        move_to_postgres(old, postgres.new_database())


def test_a_move_waits_for_the_workers_to_stop(idle, postgres, home):
    idle.service.fleet.join("w1", 1, 60)
    with pytest.raises(Invalid, match="worker w1 is running"):
        move_to_postgres(home, postgres.new_database())


def test_a_backup_beside_a_writer_has_whole_transactions(anywhere, home, tmp_path, monkeypatch):
    database, stop, count = anywhere.service.database, threading.Event(), [0]

    def write():
        while not stop.wait(0.002):
            run, now = f"run{count[0]}", database.now()
            with database.writing() as connection:
                connection.execute(insert(runs).values(id=run, inputs={}, again=False, status="ok", started_at=now))
                connection.execute(insert(intents).values(run=run, number=1, step="click", recorded_at=now))
                connection.execute(insert(service_facts).values(name=run, value=1))
            count[0] += 1

    (writer := threading.Thread(target=write)).start()
    try:
        wait_until(lambda: count[0])
        write_backup(home, None, home / "inside.zip")
    finally:
        stop.set()
        writer.join()
    monkeypatch.delenv("SUREFOOT_DATABASE", raising=False)
    restore(home / "inside.zip", tmp_path / "new", None, nothing_ran_since=True)
    tables, _ = contents(tmp_path / "new")
    assert 0 < len(tables["runs"]) == len(tables["intents"]) == len(tables["service_facts"]) - 1 < count[0]


def test_what_would_lose_something_is_refused(old, tmp_path, monkeypatch):
    backup, new = tmp_path / "backup.zip", tmp_path / "new"
    write_backup(old, None, backup)
    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:5000])
    zipfile.ZipFile(tmp_path / "other.zip", "w").close()
    for message, refused in {
        "replaces nothing": lambda: write_backup(old, None, backup),
        "there is no journal": lambda: write_backup(tmp_path / "typo", None, tmp_path / "empty.zip"),
        "would forget what it has sent": lambda: restore(backup, old, None, nothing_ran_since=False),
        "damaged": lambda: restore(tmp_path / "cut.zip", new, None, nothing_ran_since=False),
        "not a backup": lambda: restore(tmp_path / "other.zip", new, None, nothing_ran_since=False),
        "no restore to confirm": lambda: confirm(new, None),
    }.items():
        with pytest.raises(Invalid, match=message):
            refused()
    monkeypatch.setenv("SUREFOOT_KEY", "another key" * 4)
    with pytest.raises(Invalid, match="another key"):
        restore(backup, new, None, nothing_ran_since=False)
    monkeypatch.delenv("SUREFOOT_KEY")
    assert restore(backup, new, None, nothing_ran_since=False).runs == 5
