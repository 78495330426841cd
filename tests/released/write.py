"""Stores what a release writes: `PYTHONPATH=tests python tests/released/write.py CHECKOUT VERSION`.

It uses only the command line and the HTTP API of the release in CHECKOUT. A version's folder is never edited after.
With --worker, the flows are run by its service instead, and the folder is one for the tests of backups.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from support.console import TOKEN, Api, ServeProcess
from support.released_shop import Shop
from support.services import browser_environment


def run_flows(shop, environment):
    def run(*arguments):
        command = [sys.executable, "-m", "surefoot.cli", "run", *arguments, "--json"]
        done = subprocess.run(command, env=os.environ | environment, stdout=subprocess.PIPE, check=False)
        return json.loads(done.stdout)["status"]

    shop.faults = {("POST", "Bo"): 500, ("GET", "Ed"): 404}
    assert run("lookup.yaml", "--capture", "--viewport", "400x300") == "ok"
    assert run("pay.yaml", "--input", "month=三月", "--viewport", "400x300") == "unknown"
    assert run("refund.yaml", "--each", "refunds.csv", "--viewport", "400x300") == "failed"


def run_in_service(shop, api):
    shop.faults = {("POST", "Bo"): 500}
    for flow, inputs, status in (("查询", {}, "ok"), ("付款", {"month": "三月"}, "unknown")):
        assert api.ended(api.start(flow, inputs=inputs, settings={"viewport": "400x300"}))["status"] == status


@contextmanager
def serving(log, environment, *flags):
    with ServeProcess(log, *flags, SUREFOOT_TOKEN=TOKEN, **environment) as server:
        with Api(server.link().rstrip("/")) as api:
            yield api
        server.terminate()
        server.wait()


def fill_queue(api):
    tag = {"inputs": {"order": "A18", "pin": "four"}}
    first = {"name": "first", "flow": "Tag", "inputs": {"order": "{{ order }}", "pin": "{{ pin }}"}}
    second = {"name": "second", "flow": "Tag", "inputs": {"order": "{{ first.tagged }}", "pin": "{{ pin }}"}}
    batch = {"data": {"request": json.dumps({"flow": "Tag", "inputs": {"pin": "four"}})}}
    for response in (
        api.post("/api/runs", json={"flow": "查询", "inputs": {"order": "B2"}}, headers={"Idempotency-Key": "k"}),
        api.put("/api/limits/shop.test", json={"concurrency": 1, "rate": "600/m"}),
        api.post("/api/batches", files={"file": ("rows.csv", "order\nA16\n")}, **batch),
        api.put("/api/chains/Twice", json={"inputs": {"order": {}, "pin": {"secret": True}}, "links": [first, second]}),
        api.post("/api/chains/Twice/run", json={"inputs": {"order": "A17", "pin": "four"}}),
        api.put("/api/schedules/Leap", json={"cron": "0 8 29 2 *", "timezone": "Asia/Shanghai", "flow": "Tag", **tag}),
    ):
        assert response.ok, response.text


def main(checkout, version, mode=None):
    here, source = Path(__file__).resolve().parent, Path(checkout).resolve() / "src"
    with tempfile.TemporaryDirectory() as scratch, Shop() as shop:
        folder = Path(scratch).resolve() / "stored"
        os.chdir(shutil.copytree(here / "flows", folder / "flows"))
        environment = {"PYTHONPATH": str(source), "SUREFOOT_HOME": str(folder / "home"), "SUREFOOT_PROXY": shop.proxy}
        log, flows = Path(scratch) / "log", ("--flows", "lookup.yaml", "--flows", "tag.yaml")
        if mode == "--worker":
            with serving(log, environment, *flows, "--flows", "pay.yaml") as api:
                run_in_service(shop, api)
        else:
            run_flows(shop, environment | browser_environment())
        with serving(log, environment, "--slots", "0", *flows) as api:
            fill_queue(api)
        with closing(sqlite3.connect(folder / "home/journal.sqlite")) as connection:
            dump = "".join(f"{line}\n" for line in connection.iterdump())
        left_out = shutil.ignore_patterns("journal.sqlite*", "locks", "*.lock")
        stored = shutil.copytree(folder / "home", here / version / "home", ignore=left_out).parent
        (stored / "journal.sql").write_text(dump.replace(str(folder), "$FOLDER"), encoding="utf-8")
        os.chdir(here)


if __name__ == "__main__":
    main(*sys.argv[1:])
