"""What each release stored still opens and works. Its folder comes from write.py; neither that nor flows/ is edited."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from support.processes import wait_until
from support.released_shop import Shop
from support.services import Client, browser_environment
from support.sessions import PATIENT
from surefoot.journal.journal import Journal
from surefoot.service.options import Options
from surefoot.service.requests import RunRequest, SiteLimit
from surefoot.service.service import Service

HERE = Path(__file__).parent
RELEASES = sorted(dump.parent.name for dump in HERE.glob("*[0-9]/journal.sql"))
SMALL = ("--viewport", "400x300")


@pytest.fixture(params=RELEASES)
def runs(request, tmp_path, monkeypatch):
    """Restores a release's home and flows, and gives the stored runs by name."""
    stored, home = HERE / request.param, tmp_path / "home"
    shutil.copytree(stored / "home", home)
    monkeypatch.chdir(shutil.copytree(HERE / "flows", tmp_path / "flows"))
    dump = (stored / "journal.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(home / "journal.sqlite")) as connection:
        connection.executescript(dump.replace("$FOLDER", tmp_path.as_posix()))
    for name, value in {"SUREFOOT_HOME": str(home), "SUREFOOT_TIMEOUT": str(PATIENT), **browser_environment()}.items():
        monkeypatch.setenv(name, value)
    with closing(Journal(home)) as journal:
        return {run.name: journal.details(run.run) for run in journal.recent(20) if run.status != "queued"}


@pytest.fixture
def shop(monkeypatch):
    with Shop() as shop:
        monkeypatch.setenv("SUREFOOT_PROXY", shop.proxy)
        yield shop


def surefoot(*arguments):
    command = [sys.executable, "-m", "surefoot.cli", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)


def test_the_journal_reads_back_whole_and_its_keys_and_rows_are_still_not_sent_twice(runs, shop):
    lookup, pay, refund = runs["查询"], runs["付款"], runs["Refund"]
    assert (lookup.status, lookup.outputs) == ("ok", {"found": {"state": "A17 已发货"}})
    assert (pay.status, pay.inputs) == ("unknown", {"month": "三月"})
    assert [intent.outcome for intent in pay.intents] == ["confirmed", "in_doubt"]
    assert pay.steps[-1].screenshot.is_file()
    assert [row.status for row in refund.rows] == ["ok", "failed"]
    rerun = surefoot("run", "pay.yaml", "--input", "month=三月")
    assert (rerun["status"], pay.run in rerun["error"]["message"], shop.events) == ("unknown", True, ["start"])
    again = surefoot("run", "refund.yaml", "--each", "refunds.csv")
    assert (again["error"]["reason"], refund.run in again["error"]["message"]) == ("blocked", True)
    assert surefoot("keys", "付款", "--free", "Ada")["keys"][0]["run"] == pay.run
    assert [key["outcome"] for key in surefoot("keys")["keys"]] == ["in_doubt"]


def test_a_run_in_doubt_goes_on_from_its_checkpoint_with_its_cookies_and_keeps_its_once_keys(runs, shop):
    run = runs["付款"].run
    assert surefoot("settle", run, "--not-sent")["status"] == "ok"
    paid = [{"status": "ok", "receipt": f"Paid {to}"} for to in ("Ada", "Bo", "Cy")]
    assert surefoot("resume", run)["outputs"] == {"title": "三月", "paid": paid}
    assert shop.events == ["paid Bo", "paid Cy"]
    surefoot("run", "pay.yaml", "--input", "month=四月")
    assert shop.events == ["paid Bo", "paid Cy", "start"]


def test_a_batch_goes_on_by_its_recipe(runs, shop):
    assert [row["status"] for row in surefoot("resume", runs["Refund"].run)["rows"]] == ["ok", "ok"]
    assert [event for event in shop.events if event != "start"] == ["paid Ed"]


def test_a_flow_and_its_site_file_use_the_saved_login_and_heal_by_page_memory(runs, shop):
    shop.search_button = "Find"
    result = surefoot("run", "lookup.yaml", "--input", "order=C3", "--timeout", "3s", *SMALL)
    assert (result["outputs"], len(result["heals"]), shop.events) == ({"found": {"state": "C3 已发货"}}, 1, [])


def test_captures_are_audited_and_a_later_or_damaged_one_says_so(runs):
    folder = runs["查询"].folder / "capture"
    kept = [json.loads(line) for line in (folder / "actions.jsonl").read_text(encoding="utf-8").splitlines()]
    capture = json.loads((folder / kept[0]["page"]).read_bytes())
    with (folder / "actions.jsonl").open("a") as lines:
        for name, change in {"later": {"version": 99}, "damaged": {"documents": [{"base": "", "nodes": []}]}}.items():
            (folder / f"{name}.json").write_text(json.dumps(capture | change))
            print(json.dumps(kept[0] | {"id": name, "page": f"{name}.json"}), file=lines)
    result = surefoot("audit", runs["查询"].run)
    assert [action["rule"] for action in result["actions"][:-2]] == ["hit"] * len(kept)
    assert [bad["message"].rpartition(" ")[2] for bad in result["bad_lines"]] == ["Surefoot", "damaged"]


def test_what_the_service_left_queued_or_scheduled_runs_with_its_sealed_values(runs, shop, tmp_path):
    # So that the published flow needs its sealed password.
    shutil.rmtree(tmp_path / "home/logins")
    with Service(Options(slots=1)) as service:
        client = Client(service)
        lookup = service.runs.submit(RunRequest(flow="查询", inputs={"order": "B2"}), key="k")
        assert (lookup.is_new, client.ended(lookup.id).outputs) == (False, {"found": {"state": "B2 已发货"}})
        assert shop.events.count("login") == 1
        (batch,) = (run.run for run in service.journal.recent(20) if "rows.csv" in client.row(run.run).inputs.values())
        assert client.ended(batch).rows[0].outputs == {"tagged": "A16+"}
        wait_until(lambda: service.chains.runs("Twice")[0].status == "ok")
        assert client.ended(service.chains.runs()[0].links[1].run).outputs == {"tagged": "A17++"}
        assert service.chains.get("Twice").inputs["pin"].secret
        assert client.ended(service.schedules.run_now("Leap")).outputs == {"tagged": "A18+"}
        assert service.limits.all() == [SiteLimit(host="shop.test", concurrency=1, rate="600/m")]
