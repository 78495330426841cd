"""What the journal promises on either database, and what retention may forget of it."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from support.postgres import PASSWORD
from support.processes import wait_until
from surefoot.journal import service_tables
from surefoot.journal.claims import Claim, OnceKey
from surefoot.journal.journal import Journal, RowOf
from surefoot.journal.ownership import RunLease, Superseded
from surefoot.journal.record import AlreadySent
from surefoot.journal.tables import runs
from surefoot.journal.vault import Vault
from surefoot.service.runs import retention
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import Heal, RunResult, StepResult
from surefoot.vocabulary.secrets import Secrets

pytestmark = pytest.mark.slow

SENDS_AND_WAITS = """
import pathlib, sys
from surefoot.journal.journal import Journal
from surefoot.vocabulary.secrets import Secrets
record = Journal(pathlib.Path(sys.argv[1]), sys.argv[2]).begin(name="Pay", inputs={}, secrets=Secrets())
record.record_intent(1, "click Pay")
print(record.id, flush=True)
sys.stdin.read()
"""


def begin(journal, name, **options):
    return journal.begin(name=name, inputs={}, secrets=Secrets(), **options)


def test_postgresql_has_the_same_tables_and_knows_whether_a_run_in_another_home_lives(postgres, tmp_path):
    url = postgres.new_database()
    command = [sys.executable, "-c", SENDS_AND_WAITS, tmp_path / "there", url]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other,
        closing(Journal(tmp_path / "here", url)) as journal,
    ):
        run = other.stdout.readline().strip()
        assert journal.details(run).status == "running"
        with pytest.raises(Invalid, match="still going"):
            journal.settle(run, None, "not_sent")
        other.kill()
        wait_until(lambda: journal.details(run).status == "unknown")
        assert journal.details(run).started_at.utcoffset() == timedelta(0)
        with journal.database.reading() as connection:
            assert compare_metadata(MigrationContext.configure(connection), service_tables.metadata) == []


def test_a_run_stays_alive_on_a_server_that_ends_idle_sessions(postgres, home):
    url = postgres.new_database() + "?options=-c%20idle_session_timeout%3D200"
    with closing(Journal(home, url)) as journal, psycopg.connect(postgres.url("postgres"), autocommit=True) as admin:
        record = journal.begin(name="Slow", inputs={}, secrets=Secrets())
        with psycopg.connect(url, autocommit=True) as idle:
            is_there = "SELECT 1 FROM pg_stat_activity WHERE pid = %s"
            wait_until(lambda: not admin.execute(is_there, [idle.info.backend_pid]).fetchall())
        assert journal.details(record.id).status == "running"
        record.finish(RunResult(status="ok", run=record.id))


def test_processes_agree_on_one_key_where_there_are_no_hard_links(tmp_path, monkeypatch):
    monkeypatch.delattr("os.link")
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: Vault(tmp_path).fingerprint("key"), range(8)))) == 1


def test_a_wrong_database_is_refused_without_its_password(postgres, home):
    for url, problem in (
        (postgres.url("absent"), '"absent" does not exist'),
        (f"mysql://a:{PASSWORD}@b/c", "write the"),
    ):
        with pytest.raises(Invalid, match=problem) as refusal:
            Journal(home, url)
        assert PASSWORD not in str(refusal.value)


def test_one_of_many_gets_a_once_key_and_steps_keep_their_heals_and_any_text(anywhere):
    journal = anywhere.service.journal
    heals = (Heal(step=1, was="确定", now="确认", by="lexicon", state="kept"),)

    def send(number):
        record = journal.begin(name="Pay", inputs={"n": str(number)}, secrets=Secrets())
        step = StepResult(status="ok", number=1, step="click", output="\0 \ud800", heals=heals)
        record.add_step({"click": "确定"}, step, view="\0")
        try:
            return record.record_intent(1, "click \0", Claim("place", "mark", OnceKey("Pay", "A17"))) and record.id
        except AlreadySent:
            return None
        finally:
            record.finish(RunResult(status="failed", run=record.id, heals=heals))

    with ThreadPoolExecutor(8) as pool:
        (sender,) = filter(None, pool.map(send, range(8)))
    details = journal.details(sender)
    assert (details.heals, details.steps[0].result.heals, details.steps[0].result.output) == (heals, heals, "\0 \ud800")


def test_a_turn_that_was_handed_on_can_write_nothing_and_a_run_that_kills_workers_is_given_up(anywhere):
    service, run = anywhere.service, anywhere.submit(anywhere.publish("steps: [back]", "Pay"))
    for turn in (1, 2, 3):
        with service.database.writing() as connection:
            connection.execute(runs.update().values(status="running", worker="gone"))
        record = begin(service.journal.for_lease(RunLease(service.database, run, turn)), "Pay")
        service.fleet.take_over()
        for write in (
            lambda it: it.record_intent(1, "click Pay"),
            lambda it: it.finish(RunResult(status="ok", run=run)),
        ):
            with pytest.raises(Superseded):
                write(record)
    details = service.journal.details(run)
    assert (details.status, details.intents, details.error.message[:19]) == ("failed", (), "3 workers were lost")


def test_retention_forgets_old_runs_but_none_that_is_unsettled_or_holds_others_back_and_no_once_key(anywhere):
    service, journal, ids = anywhere.service, anywhere.service.journal, {}

    def ran(name, status, outcome="", once=None, row_of=None, kept_as=None):
        record = begin(journal, name, row_of=row_of)
        (record.folder / "file.txt").write_text("downloaded")
        record.add_step({}, StepResult(status="ok", number=1, step="open"))
        if outcome != "":
            intent = record.record_intent(1, "click Pay", Claim("place", "mark", once and OnceKey("Pay", once)))
            if outcome:
                record.settle_intent(intent, outcome)
        record.finish(RunResult(status=status, run=record.id, outputs={"total": "7"}))
        ids[kept_as or name] = record.id

    ran("plain", "ok")
    ran("sent", "ok", "confirmed")
    ran("refused", "failed", "refused", once="free")
    ran("keyed", "ok", "confirmed", once="A17")
    ran("batch", "ok")
    ran("plain row", "ok", row_of=RowOf(ids["batch"], 1))
    ran("keyed row", "ok", "confirmed", once="A18", row_of=RowOf(ids["batch"], 2))
    ran("in doubt", "unknown", None)
    ran("sent and failed", "failed", "confirmed")
    ran("waiting", "waiting")
    ran("waiting", "ok", "confirmed", kept_as="sent meanwhile")
    flow = anywhere.publish("steps: [back]", "Queued")
    ids["queued"], ids["cancelled"] = anywhere.submit(flow), anywhere.submit(flow)
    service.runs.cancel(ids["cancelled"])
    before = datetime.now(UTC)
    ran("recent", "ok")

    assert retention.prune(service.store, before) == 6
    retention.clean_up(service.store)
    with service.database.reading() as connection:
        left = {row.id: row.pruned_at is not None for row in connection.execute(select(runs))}
    whole, stubs = (
        ("in doubt", "sent and failed", "waiting", "sent meanwhile", "queued", "recent"),
        ("keyed", "batch", "keyed row"),
    )
    assert left == {ids[name]: name in stubs for name in (*whole, *stubs)}
    assert {path.name for path in (service.database.home / "runs").iterdir()} == {
        ids[it] for it in whole if it != "queued"
    }
    assert (journal.details(ids["keyed"]).steps, journal.details(ids["keyed"]).outputs) == ((), {})
    later = begin(journal, "Pay")
    for key in ("A17", "A18"):
        with pytest.raises(AlreadySent, match=key):
            later.check_unclaimed(OnceKey("Pay", key))
    later.finish(RunResult(status="failed", run=later.id))
