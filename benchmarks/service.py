"""A worker, as a process of its own on a real PostgreSQL or on SQLite."""

import argparse
import contextlib
import os
import signal
import statistics
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

import psutil

from benchmarks import fleet
from support.office import PASSWORD, SITE_FILE, Office
from support.postgres import Postgres
from support.services import Client, WorkerProcess
from surefoot.browser.discovery import browser_to_start
from surefoot.journal.entries import in_utc
from surefoot.service.options import Options
from surefoot.service.service import Service

INVOICE = """
    sites: [shop.yaml]
    inputs: {number: {}}
    steps:
      - open: shop/new
      - {fill: Number, value: "{{ number }}"}
      - {click: Save, irreversible: true, expect: Invoice saved}
      - {read: {role: status}, as: receipt}
"""
PAY = """
    inputs: {number: {}, pin: {secret: true}}
    steps:
      - open: $OFFICE/pay?number={{ number }}
      - {click: Pay, irreversible: true, expect: Paid}
"""
PAY_PAGE = """<button onclick="fetch('/new', {method: 'POST', body: location.search.slice(1), redirect: 'manual'})
    .then(() => this.outerHTML = 'Paid')">Pay</button>"""


def start(client, office, new_worker, count=40):
    new_worker()
    office.needs_login = False
    plain = client.publish(INVOICE.replace("sites: [shop.yaml]", "").replace("shop/", "$OFFICE/"), "Plain")
    with_login = client.publish(INVOICE, "With a login", {"shop.yaml": SITE_FILE})
    for flow, inputs in ((plain, {}), (with_login, {"shop.password": PASSWORD})):
        delays = []
        for number in range(count):
            details = client.ended(run := client.submit(flow, {"number": str(number), **inputs}))
            assert details.status == "ok", details.error
            (pick_up,) = client.service.store.queues.client.list_workflows(name="pick_up", sort_desc=True, limit=1)
            assert pick_up.input["args"][0] == run
            began = details.steps[0].ended_at.timestamp() - details.steps[0].result.seconds
            delays.append(began * 1000 - pick_up.dequeued_at)
            time.sleep(0.5)
        first, rest = delays[0], sorted(delays[1:])
        print(f"{flow}: first {first:.0f} ms; then median {statistics.median(rest):.0f} ms, worst {rest[-1]:.0f} ms")


def takeover(client, office, new_worker):
    office.needs_login, workers = False, dict([new_worker()])
    flow = client.publish("steps: [{open: $OFFICE/}]", "Open")
    for how in (signal.SIGKILL, signal.SIGSTOP) * 2:
        workers |= [new_worker()]
        arrived, release = threading.Event(), threading.Event()
        office.before["GET /"] = lambda: (arrived.set(), release.wait())  # noqa: B023
        run = client.submit(flow)
        arrived.wait()
        workers[client.row(run).worker].send_signal(how)
        struck = time.time()
        release.set()
        assert client.ended(run).status == "ok"
        print(f"{how.name}: {in_utc(client.events(run)[-1].at).timestamp() - struck:.1f} s")


def memory(client, office, new_worker, count):
    _, worker = new_worker()
    office.needs_login, office.pages = False, {"/pay": PAY_PAGE}
    flow, began = client.publish(PAY, "Pay"), time.monotonic()
    print("runs  worker MB  driver and browser MB (PSS)  threads  open files  load")
    for done in range(0, count, 100):
        runs = [
            client.submit(flow, {"number": str(done + n), "pin": f"pin-{done + n}"})
            for n in range(min(100, count - done))
        ]
        while (health := client.service.health()).queued or health.running:
            time.sleep(1)
        assert {client.ended(run).status for run in runs} == {"ok"}
        time.sleep(3)
        own, rest = worker.memory_info().rss, sum(it.memory_full_info().pss for it in worker.children(recursive=True))
        counts = f"{worker.num_threads():7}  {worker.num_fds():10}  {os.getloadavg()[0]:4.1f}"
        print(f"{done + len(runs):4}  {own / 2**20:9.1f}  {rest / 2**20:27.0f}  {counts}", flush=True)
    assert sorted(map(int, office.saved)) == list(range(count))
    print(f"{time.monotonic() - began:.0f} s; browsers replaced: {worker.log.read_text().count('is replaced')}")


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench service", description=__doc__)
    parser.add_argument(
        "what",
        choices=("start", "takeover", "memory", "fleet"),
        help="from a pick-up to the first step; from a kill or a freeze to another pick-up; over many runs; "
        "three workers through partitions, a crash of the database and an upgrade",
    )
    parser.add_argument("--runs", type=int, default=1000, help="for memory and fleet")
    parser.add_argument("--upgrade-from", type=Path, metavar="CHECKOUT", help="the release that the fleet starts on")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where the fleet's home and logs are left")
    parser.add_argument("--database", choices=("postgresql", "sqlite"), default="postgresql")
    given = parser.parse_args(arguments)
    what, database = given.what, given.database
    if what == "fleet":
        return fleet.measure(given.runs, given.upgrade_from, given.keep)
    # The browser that users get, and not the tests' lighter one.
    os.environ.setdefault("SUREFOOT_BROWSER", str(browser_to_start(None)))
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ["SUREFOOT_HOME"] = str(folder / "home")
        os.environ["SUREFOOT_DATABASE"] = "" if database == "sqlite" else stack.enter_context(Postgres()).new_database()
        office, service = stack.enter_context(Office()), stack.enter_context(Service(Options(slots=0)))

        def new_worker():
            worker = stack.enter_context(WorkerProcess(folder / f"{time.monotonic_ns()}.log"))
            return worker.ready(), worker

        print(
            f"{database}, {os.environ['SUREFOOT_BROWSER']}, {psutil.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
        )
        measure = {"start": start, "takeover": takeover, "memory": partial(memory, count=given.runs)}[what]
        measure(Client(service, {"$OFFICE": office.url}), office, new_worker)
        print(f"load {os.getloadavg()[0]:.1f}")
    return 0
