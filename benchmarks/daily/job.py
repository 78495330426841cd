"""The example on a schedule of the service, and the check of each run against the applications' records."""

import contextlib
import runpy
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import psutil

from benchmarks.daily.records import Records
from benchmarks.daily.shop_proxy import ShopProxy
from support.processes import wait_until
from support.services import Client, WorkerProcess
from surefoot.service.requests import ResumeRequest, ScheduleRequest
from surefoot.service.service import Service

EXAMPLE = Path(__file__).parents[2] / "examples/daily-orders"
SUPPLIER = runpy.run_path(str(EXAMPLE / "make_workbook.py"))
_SCHEDULE = "daily"
_LONGEST_RUN = 1200


class Job:
    def __init__(
        self, service: Service, shop: ShopProxy, records: Records, folder: Path, stack: contextlib.ExitStack
    ) -> None:
        self.shop, self.records = shop, records
        self.faults: list[str] = []
        self._service, self._folder, self._stack = service, folder, stack
        self._workbook, self._orders = folder / "orders.xlsx", {}
        self._run, self._before_run = "", set()

    def publish(self, edit: Callable[[str], str] = str) -> str:
        files = {str(path.relative_to(EXAMPLE)): path.read_bytes() for path in EXAMPLE.glob("**/*.yaml")}
        files["flow.yaml"] = edit(files["flow.yaml"].decode()).encode()
        return self._service.flows.publish(files, "flow.yaml").name

    def schedule(self, inputs: dict[str, str]) -> None:
        """Every five seconds, but paused between the days."""
        self.receive(SUPPLIER["sample_orders"](self.records.prefix))
        inputs = {**inputs, "workbook": str(self._workbook), "shop.url": self.shop.url}
        request = ScheduleRequest(name=_SCHEDULE, cron="*/5 * * * * *", flow=self.publish(), inputs=inputs)
        self._service.schedules.put(request)
        self._service.schedules.pause(_SCHEDULE)

    def start_worker(self) -> None:
        self._worker = self._stack.enter_context(WorkerProcess(self._folder / f"{time.monotonic_ns()}.log"))
        self._worker.ready()

    def replace_worker(self) -> None:
        """SIGKILL, to the worker alone."""
        for orphan in self._worker.children(recursive=True):
            self._stack.callback(_kill, orphan)
        self._worker.kill()
        self._worker.wait()
        self.start_worker()

    def receive(self, orders: Sequence) -> None:
        SUPPLIER["write_workbook"](self._workbook, orders)
        self._orders = {order.number: order for order in orders}

    def fire(self, title: str, status: str, entered: int) -> None:
        """Lets the schedule start one run, which should end so."""
        schedules = self._service.schedules

        def start() -> None:
            schedules.pause(_SCHEDULE, paused=False)
            wait_until(lambda: (schedules.get(_SCHEDULE).last_run or "") != self._run, 60)
            self._run = schedules.pause(_SCHEDULE).last_run

        self._before_run = set(self.records.orders())
        self._judge(title, start, status, entered)

    def resume(self, title: str, status: str, entered: int) -> None:
        asked = ResumeRequest(version="latest")
        self._judge(title, lambda: self._service.runs.resume(self._run, asked), status, entered)

    def _judge(self, title: str, start: Callable[[], None], status: str, entered: int) -> None:
        records, client, began = self.records, Client(self._service), time.monotonic()
        old_orders, old_tickets, old_mails = records.orders(), records.tickets(), records.mails()
        start()
        wait_until(lambda: client.row(self._run).status not in ("queued", "running"), _LONGEST_RUN)
        run, stored, mails = client.ended(self._run), records.orders(), records.mails() - old_mails
        added = stored.keys() - old_orders.keys()
        wrong = sorted(
            number for number, it in self._orders.items() if number in stored and stored[number][2] != it.total
        )
        checks = {
            "status": (run.status, status),
            "orders entered": (len(added), entered),
            "their values": ({it: stored[it] for it in added}, {it: _values(self._orders[it]) for it in added}),
            "orders sent after they were saved": (self.shop.resent, []),
            "tickets": (records.tickets(), sorted({*old_tickets, *wrong})),
            "mails": (len(mails), 1),
        }
        for summary in map(records.summary, mails):
            new = self._orders.keys() - self._before_run if self.shop.is_up else set()
            tickets = {number: "opened earlier" if number in old_tickets else "ok" for number in wrong}
            checks |= {
                "the summary's status": (summary.status, run.status),
                "its count of entered orders": (summary.entered, len(stored.keys() - self._before_run)),
                "its count of new orders": (summary.new, len(new) if self.shop.is_up else None),
                "its orders": (summary.orders, {it: "ok" if it in stored else "failed" for it in new}),
                "its count of mismatches": (summary.mismatches, len(wrong) if self.shop.is_up else None),
                "its tickets": (summary.tickets, tickets),
            }
        faults = [f"{title}: {what}: {got}, not {due}" for what, (got, due) in checks.items() if got != due]
        self.faults += [*faults, f"{title}: the run's error: {run.error}"] if faults else []
        counts = (len(self._orders), len(added), len(records.tickets()) - len(old_tickets), len(mails))
        cells = (title, f"`{run.status}`", *counts, f"{time.monotonic() - began:.0f}", "MISSED" if faults else "met")
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def _values(order) -> tuple:
    return order.customer, order.due.isoformat(), order.total


def _kill(process: psutil.Process) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        process.kill()
