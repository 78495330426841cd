import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support.processes import wait_until
from support.services import Client, browser_environment
from surefoot.service.options import Options
from surefoot.service.requests import Rows, RunRequest, SiteLimit
from surefoot.service.service import Service

DUMPS = [dump for dump in sorted(Path(__file__).parents[1].glob("journal/fixtures/*.sql")) if dump.stem >= "0003"]


@pytest.mark.parametrize("dump", DUMPS, ids=lambda dump: dump.stem)
def test_what_an_earlier_release_left_queued_or_scheduled_still_runs(dump, home, monkeypatch):
    for name, value in {"SUREFOOT_KEY": "the key of the fixtures, 32 characters", **browser_environment()}.items():
        monkeypatch.setenv(name, value)
    with closing(sqlite3.connect(home / "journal.sqlite")) as connection:
        connection.executescript(dump.read_text(encoding="utf-8"))
    with Service(Options(slots=1)) as service:
        client, rows = Client(service), Rows(name="rows.csv", content=b"order\nA16\n")
        batch = service.runs.submit(RunRequest(flow="查询", inputs={"pin": "four"}, rows=rows), key="k")
        assert (batch.is_new, client.ended(batch.id).rows[0].outputs) == (False, {"seen": "A16-4"})
        wait_until(lambda: service.chains.runs("Twice")[0].status == "ok")
        assert client.ended(service.chains.runs()[0].links[1].run).outputs == {"seen": "A17-4-4"}
        assert client.ended(service.schedules.run_now("Daily")).outputs == {"seen": "A18-4"}
        assert service.limits.all() == [SiteLimit(host="shop.example.com", concurrency=1, rate="30/m")]
