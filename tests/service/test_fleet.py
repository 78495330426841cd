"""Worker processes that share a real PostgreSQL. This process only submits, and the server says what was done."""

import contextlib
import signal
import threading
import time
from collections import Counter

import pytest
from sqlalchemy import func, select

from support.office import Office
from support.postgres import PASSWORD
from support.processes import wait_until, wait_until_gone
from support.services import Client, WorkerProcess
from surefoot.journal.tables import runs
from surefoot.service.options import Options
from surefoot.service.requests import Gesture, Rows, SiteLimit
from surefoot.service.service import Service

pytestmark = [pytest.mark.timeout(1200), pytest.mark.slow]

PAYING = """
    inputs: {n: {}}
    steps:
      - open: $OFFICE/pay/{{ n }}
      - {click: Pay, irreversible: true, expect: Paid}
"""


def pay_page(number, first="", delay=0):
    post = f"fetch('/new', {{method: 'POST', body: 'number={number}', redirect: 'manual'}})"
    paying = f"{first}; setTimeout(() => {post}.then(() => this.outerHTML = 'Paid'), {delay})"
    return f'<link rel=icon href="data:,"><button onclick="{paying}">Pay</button>'


class Fleet(Client):
    def __init__(self, service, office, url, logs, stack):
        super().__init__(service, {"$OFFICE": office.url})
        self.office, self.url, self.workers = office, url, {}
        self._logs, self._stack = logs, stack

    def make_two(self):
        missing = 2 - sum(worker.poll() is None for worker in self.workers.values())
        flags = ("--database", self.url, "--slots", "2", "--lease", "6s", "--drain", "4s")
        logs = (self._logs / f"{len(self.workers) + number}.log" for number in range(missing))
        for worker in [self._stack.enter_context(WorkerProcess(log, *flags)) for log in logs]:
            self.workers[worker.ready()] = worker

    def worker_of(self, run):
        return self.workers[self.row(run).worker]

    def kinds(self, run):
        return [event.kind for event in self.events(run)]


@pytest.fixture(scope="module")
def shared(postgres, tmp_path_factory):
    home, url = tmp_path_factory.mktemp("shared"), postgres.new_database()
    with contextlib.ExitStack() as stack:
        service = stack.enter_context(Service(Options(home=home, database=url, slots=0)))
        office = stack.enter_context(Office(needs_login=False))
        yield Fleet(service, office, url, tmp_path_factory.mktemp("logs"), stack)


@pytest.fixture
def fleet(shared, monkeypatch):
    monkeypatch.setenv("SUREFOOT_HOME", str(shared.service.database.home))
    shared.make_two()
    office = shared.office
    office.saved, office.on_save, office.on_request = [], lambda _: None, lambda: None
    return shared


def test_two_workers_share_200_runs_through_a_kill_and_a_freeze_with_nothing_doubled_or_lost(fleet):
    office, name, ids, hit = fleet.office, fleet.publish(PAYING, "Pay"), {}, {}
    office.pages = {f"/pay/{n}": pay_page(n) for n in range(200)}

    def strike(number, how):
        wait_until(lambda: number in ids)
        worker = fleet.worker_of(ids[number])
        family = worker.children(recursive=True)
        worker.send_signal(how)
        hit[number] = worker, family

    # One dies with a step that has arrived and is not confirmed, and one freezes just before its own.
    office.on_save = lambda number: number == "40" and strike("40", signal.SIGKILL)
    office.before["GET /pay/140"] = lambda: strike("140", signal.SIGSTOP)
    for n in map(str, range(100)):
        ids[n] = fleet.submit(name, {"n": n})
    wait_until(lambda: "40" in hit, 400)
    wait_until_gone(hit["40"][1])
    fleet.make_two()
    for n in map(str, range(100, 200)):
        ids[n] = fleet.submit(name, {"n": n})
    wait_until(lambda: "140" in hit, 400)
    assert fleet.ended(ids["140"]).status == "ok"
    frozen = hit["140"][0]
    frozen.send_signal(signal.SIGCONT)
    wait_until(lambda: "taken from this worker" in frozen.log.read_text())
    statuses = {n: fleet.ended(run).status for n, run in ids.items()}

    saved = Counter(office.saved)
    assert max(saved.values()) == 1
    assert set(statuses.values()) == {"ok", "unknown"}
    doubtful = {n for n, status in statuses.items() if status == "unknown"}
    assert statuses.keys() - saved.keys() <= doubtful
    assert ("40" in doubtful, "40" in saved, len(doubtful) <= 4) == (True, True, True)
    assert all("lost" in fleet.kinds(ids[n]) for n in {*doubtful, "140"})
    assert {item.run for item in fleet.service.inbox.open()} == {ids[n] for n in doubtful}
    with fleet.service.database.reading() as connection:
        shares = connection.execute(select(runs.c.worker, func.count()).group_by(runs.c.worker)).all()
    assert sorted(worker for worker, count in shares if count >= 5) == sorted(fleet.workers)


def test_a_worker_that_froze_with_its_click_made_delivers_nothing_after_the_step_was_settled_and_sent_anew(fleet):
    office, frozen = fleet.office, []
    office.pages["/pay/late"] = pay_page("late", "fetch('/clicked')", delay=1500)

    def freeze():
        frozen.append(fleet.worker_of(run))
        frozen[0].send_signal(signal.SIGSTOP)

    office.before["GET /clicked"] = freeze
    run = fleet.submit(fleet.publish(PAYING, "Pay"), {"n": "late"})
    assert (fleet.ended(run).status, office.saved) == ("unknown", [])
    fleet.service.inbox.answer(fleet.item(run).id, "not_sent")
    assert (fleet.ended(run).status, office.saved) == ("ok", ["late"])
    frozen[0].send_signal(signal.SIGCONT)
    assert any(f"WARNING run {run}: worker " in each.log.read_text() for each in fleet.workers.values())
    wait_until(lambda: f"{run} (Pay): taken from this worker" in frozen[0].log.read_text())
    assert (fleet.row(run).status, office.saved) == ("ok", ["late"])
    wait_until(lambda: fleet.service.health().workers == 2)


def test_a_sites_concurrency_holds_across_workers_and_keeps_no_other_site_waiting(fleet, site):
    office, inside, most, release = fleet.office, [], [], threading.Event()

    def serve():
        inside.append(1)
        most.append(len(inside))
        release.wait()
        time.sleep(0.3)
        inside.pop()

    office.on_request = serve
    fleet.service.limits.put(SiteLimit(host="127.0.0.1", concurrency=1))
    try:
        limited = [fleet.submit(fleet.publish("steps: [{open: $OFFICE/}]", "Limited")) for _ in range(5)]
        wait_until(lambda: inside)
        free = fleet.publish(f"steps: [{{open: '{site.other}/reply?body=ok'}}]", "Free")
        assert fleet.ended(fleet.submit(free)).status == "ok"
        assert sorted(fleet.row(run).status for run in limited) == ["queued"] * 4 + ["running"]
        release.set()
        assert ({fleet.ended(run).status for run in limited}, most) == ({"ok"}, [1] * 5)
    finally:
        release.set()
        fleet.service.limits.put(SiteLimit(host="127.0.0.1"))


def test_a_takeover_reaches_a_browser_in_another_process_and_leaves_nothing_typed_or_secret_behind(fleet, postgres):
    fleet.office.pages["/code"] = "<form method=post action=/new><input name=number type=password autofocus></form>"
    flow = "inputs: {pin: {secret: true}}\nsteps:\n- open: $OFFICE/code\n- {human: Enter it, expect: Invoice saved}"
    item = fleet.item(run := fleet.submit(fleet.publish(flow, "Code"), {"pin": "pin-60417"}))
    wait_until(lambda: fleet.service.inbox.frame(item.id))
    assert fleet.service.inbox.frame(item.id).jpeg.startswith(b"\xff\xd8")
    waiting = postgres.dump(fleet.url)
    fleet.service.inbox.send(item.id, [Gesture(kind="text", text="typed-93817"), Gesture(kind="key", text="Enter")])
    assert (fleet.ended(run).status, fleet.office.saved) == ("ok", ["typed-93817"])
    everything = waiting + postgres.dump(fleet.url) + "".join(each.log.read_text() for each in fleet.workers.values())
    assert run in waiting
    for secret in ("pin-60417", "typed-93817", PASSWORD, "py_pickle"):
        assert secret not in everything
        assert secret.encode().hex() not in everything


def test_workers_outlive_a_restart_of_the_database_and_send_nothing_while_it_is_away(fleet, postgres):
    office, away = fleet.office, threading.Event()
    office.pages["/pay/outage"] = pay_page("outage")
    office.before["GET /pay/outage"] = lambda: (postgres.stop(), away.set())
    run = fleet.submit(fleet.publish(PAYING, "Pay"), {"n": "outage"})
    assert away.wait(60)
    try:
        wait_until(lambda: any(f"{run} (Pay): " in each.log.read_text() for each in fleet.workers.values()))
        assert office.saved == []
    finally:
        postgres.start()
    assert (fleet.ended(run).status, office.saved) == ("ok", ["outage"])


def test_a_worker_that_is_told_to_stop_hands_on_a_batch_that_does_not_end_in_time(fleet):
    office, release, stopped = fleet.office, threading.Event(), []
    office.pages |= {f"/pay/{n}": pay_page(n) for n in "abc"}

    def stop():
        stopped.append(fleet.worker_of(run))
        stopped.extend(stopped[0].children(recursive=True))
        stopped[0].terminate()
        wait_until(lambda: "draining" in stopped[0].log.read_text())

    office.before |= {"GET /pay/a": stop, "GET /pay/b": release.wait}
    run = fleet.submit(fleet.publish(PAYING, "Pay"), rows=Rows(name="rows.csv", content=b"n\na\nb\nc\n"))
    try:
        details = fleet.ended(run)
    finally:
        release.set()
    assert (details.status, office.saved, stopped[0].wait(60)) == ("ok", ["a", "b", "c"], 0)
    assert fleet.kinds(run) == ["queued", "picked_up", "queued", "picked_up"]
    wait_until_gone(stopped)
    assert [worker.state for worker in fleet.service.workers() if worker.pid == stopped[0].pid] == ["stopped"]
    assert "Traceback" not in stopped[0].log.read_text()
