"""Three workers, each in a network namespace of its own, share runs on PostgreSQL through four faults.

Each run makes one write, with no `once` key and no `verify`. The site's own record of writes is the judge. It needs
Linux, root and iproute2. All of it runs inside new namespaces, which end with their processes.
"""

import contextlib
import json
import os
import queue
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psycopg

from support.console import TOKEN, Api, ServeProcess, answer
from support.postgres import Postgres
from support.processes import wait_until
from support.services import WorkerProcess
from support.serving import InBackground

NETWORKS = {"database": "10.77.1", "site": "10.77.2"}
CUT_SECONDS, DOWN_SECONDS = 30, 20
"""Both are longer than a worker's lease."""
PAY = """
    inputs: {number: {}}
    steps:
      - open: $SITE/?{{ number }}
      - {click: Pay, irreversible: true, expect: Paid}
"""
PAGE = b"""<link rel=icon href="data:,"><button onclick="fetch('/pay', {method: 'POST', body: location.search.slice(1)})
    .then(() => this.outerHTML = 'Paid')">Pay</button>"""


def ip(command, *prefix):
    subprocess.run([*prefix, "ip", *command.split()], check=True)


class Site(InBackground, ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__((f"{NETWORKS['site']}.1", 0), _Handler)
        self.url = "http://{}:{}".format(*self.server_address)
        self.writes, self.senders, self.faults = [], Counter(), []

    def at_next_write(self, fault):
        """The fault strikes when the site has taken a write and not yet answered, which is the worst moment.

        It is given the sender's address, which is also returned.
        """
        struck = queue.Queue()
        self.faults.append(lambda sender: (fault(sender), struck.put(sender)))
        return struck.get(timeout=180)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self, content=PAGE):
        with contextlib.suppress(OSError):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def do_POST(self):
        site, sender = self.server, self.client_address[0]
        site.writes.append(int(self.rfile.read(int(self.headers["Content-Length"]))))
        site.senders[sender] += 1
        with contextlib.suppress(IndexError):
            site.faults.pop()(sender)
        self.do_GET(b"Paid")

    def log_message(self, *_):
        pass


class Machine:
    """A namespace, with one link to the database's network and one to the site's."""

    def __init__(self, number, stack):
        self.number, self.address, self.worker = number, f"{NETWORKS['site']}.{10 + number}", None
        holder = stack.enter_context(
            subprocess.Popen(
                ["unshare", "--net", "sh", "-c", "echo; cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
        )
        holder.stdout.readline()
        self.inside = ("nsenter", f"--net=/proc/{holder.pid}/ns/net")
        ip("link set dev lo up", *self.inside)
        for name, network in NETWORKS.items():
            ip(f"link add name {name}{number} up master {name} type veth peer name {name} netns {holder.pid}")
            ip(f"address add {network}.{10 + number}/24 dev {name}", *self.inside)
            ip(f"link set dev {name} up", *self.inside)

    def link(self, networks, *, is_up):
        """Packets are dropped in silence, and no connection is reset."""
        for name in networks:
            ip(f"link set dev {name}{self.number} " + (f"master {name}" if is_up else "nomaster"))


class Fleet:
    def __init__(self, stack, folder, earlier):
        ip("link set dev lo up")
        for name, network in NETWORKS.items():
            ip(f"link add name {name} up type bridge")
            ip(f"address add {network}.1/24 dev {name}")
        self.stack, self.folder, self.runs = stack, folder, []
        self.postgres = stack.enter_context(Postgres(f"{NETWORKS['database']}.1"))
        self.site, self.url = stack.enter_context(Site()), self.postgres.new_database()
        self.shared = {"SUREFOOT_HOME": str(folder / "home"), "SUREFOOT_DATABASE": self.url}
        self.machines = [Machine(number, stack) for number in range(3)]
        first = {"PYTHONPATH": str(earlier.resolve() / "src")} if earlier else {}
        self.start_console(first)
        for machine in self.machines:
            self.start_worker(machine, first)
        self.api.publish("Pay", PAY.replace("$SITE", self.site.url))

    def log(self, name):
        return self.folder / f"{name}-{time.monotonic_ns()}.log"

    def start_console(self, source):
        process = ServeProcess(self.log("console"), "--slots", "0", SUREFOOT_TOKEN=TOKEN, **self.shared, **source)
        self.console = self.stack.enter_context(process)
        self.api = self.stack.enter_context(Api(process.link().rstrip("/")))

    def start_worker(self, machine, source):
        log = self.log(f"worker{machine.number}")
        process = WorkerProcess(log, "--slots", "2", inside=machine.inside, **self.shared, **source)
        machine.worker = self.stack.enter_context(process)
        process.ready()

    def query(self, sql):
        with psycopg.connect(self.url) as connection:
            return connection.execute(sql).fetchall()

    def submit(self, until):
        while len(self.runs) < until:
            number = str(len(self.runs))
            request = {"flow": "Pay", "inputs": {"number": number}}
            response = self.api.post("/api/runs", json=request, headers={"Idempotency-Key": number})
            if response.status_code == 503:
                time.sleep(1)
            else:
                self.runs.append(response.json()["run"])

    def wait_for_queue(self):
        """Gives up when nothing has moved for three minutes."""
        left, moved = None, time.monotonic()
        while left != 0 and time.monotonic() - moved < 180:
            time.sleep(1)
            ((now,),) = self.query("SELECT count(*) FROM runs WHERE status IN ('queued', 'running')")
            left, moved = now, moved if now == left else time.monotonic()

    def upgrade(self):
        """The workers one by one, and the console last."""
        for machine in self.machines:
            machine.worker.terminate()
            assert machine.worker.wait(120) == 0, machine.worker.log.read_text()
            self.start_worker(machine, {})
        self.console.terminate()
        self.console.wait(60)
        self.start_console({})

    def partition(self, *networks):
        machines = {machine.address: machine for machine in self.machines}
        sender = self.site.at_next_write(lambda sender: machines[sender].link(networks, is_up=False))
        time.sleep(CUT_SECONDS)
        machines[sender].link(networks, is_up=True)

    def restart_database(self):
        self.site.at_next_write(lambda _: self.postgres.stop("immediate"))
        time.sleep(DOWN_SECONDS)
        self.postgres.start()

    def judge(self):
        """Prints each run's status against the site's record. Gives whether nothing was doubled or lost unreported."""
        written, statuses = Counter(self.site.writes), dict(self.query("SELECT id, status FROM runs"))
        asked = {item["run"] for item in self.api.read("/api/inbox")["items"]}
        confirmed = {run for (run,) in self.query("SELECT run FROM intents WHERE outcome = 'confirmed'")}
        table, unreported = Counter(), 0
        for number, run in enumerate(self.runs):
            status, was_written = statuses.get(run), written[number] > 0
            table[f"{status}, {written[number]} at the site"] += 1
            is_told = {"ok": was_written, "unknown": run in asked, "failed": was_written == (run in confirmed)}
            unreported += not is_told.get(status)
        doubled = sum(count > 1 for count in written.values())
        print(f"  {json.dumps(table)}; doubled: {doubled}; lost or sent unreported: {unreported}", flush=True)
        return not (doubled or unreported)

    def settle(self):
        """As a person would, who looks each one up on the site."""
        for item in self.api.read("/api/inbox")["items"]:
            reply = "sent" if self.runs.index(item["run"]) in self.site.writes else "not_sent"
            self.api.post(f"/api/inbox/{item['id']}/answer", json={"reply": reply}).raise_for_status()
        for run, result in self.query("SELECT id, result FROM runs WHERE status = 'failed'"):
            print(f"  resuming after: {result['error']['message']}")
            self.api.post(f"/api/runs/{run}/resume").raise_for_status()
        self.wait_for_queue()


def measure(count: int, earlier: Path | None, logs: Path | None) -> int:
    if not os.environ.get("BENCH_IN_NAMESPACE"):
        command = ["unshare", "--net", *sys.orig_argv]
        return subprocess.run(command, env=os.environ | {"BENCH_IN_NAMESPACE": "1"}, check=False).returncode
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    with contextlib.ExitStack() as stack:
        folder = Path(tempfile.mkdtemp(dir=logs) if logs else stack.enter_context(tempfile.TemporaryDirectory()))
        fleet, began = Fleet(stack, folder, earlier), time.monotonic()
        faults = {
            f"a rolling {'upgrade' if earlier else 'restart'}": fleet.upgrade,
            "a worker cut off from the database": lambda: fleet.partition("database"),
            "a worker cut off from everything": lambda: fleet.partition(*NETWORKS),
            "a crash of the database": fleet.restart_database,
        }
        for number, (title, fault) in enumerate(faults.items(), 1):
            feeder = threading.Thread(target=fleet.submit, args=(count * number // len(faults),))
            # The others wait for a write, which must not have come already.
            if number == 1:
                feeder.run()
            else:
                feeder.start()
            before, start = len(fleet.site.writes), time.monotonic()
            fault()
            took, writes = time.monotonic() - start, len(fleet.site.writes) - before
            print(f"{title}: {took:.0f} s, {writes} writes meanwhile, load {os.getloadavg()[0]:.1f}", flush=True)
            wait_until(lambda: not feeder.is_alive(), 300)  # noqa: B023
            fleet.wait_for_queue()
            wait_until(lambda: answer(fleet.api.get("/api/health"))["workers"] == len(fleet.machines), 180)
        ((taken,),) = fleet.query("SELECT count(*) FROM run_events WHERE kind = 'lost'")
        print(f"{len(fleet.runs)} runs in {time.monotonic() - began:.0f} s; taken over: {taken}")
        print(f"writes by machine: {sorted(fleet.site.senders.values())}\nwith no person:")
        is_sound = fleet.judge()
        print("after settling doubts and resuming failures:")
        fleet.settle()
        return 0 if fleet.judge() and is_sound and sorted(fleet.site.writes) == list(range(count)) else 1
