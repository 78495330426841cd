"""examples/daily-orders on a schedule, against your own test installations of Django admin, Redmine and Roundcube.

It adds customers, orders, tickets and mails there. Passwords come from SUREFOOT_INPUT_SHOP_PASSWORD,
SUREFOOT_INPUT_TRACKER_PASSWORD and SUREFOOT_INPUT_MAIL_PASSWORD.
"""

import argparse
import contextlib
import os
import secrets
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.daily.job import SUPPLIER, Job
from benchmarks.daily.records import Records
from benchmarks.daily.shop_proxy import ShopProxy
from surefoot.service.options import Options
from surefoot.service.service import Service

_SAVE = "          - click: Save\n"
_STATUS = "          - select: Status\n            value: New\n"


def five_days(job: Job, orders: list) -> None:
    book_wrongly(job, orders[0])
    job.receive([orders[0], replace(orders[1], customer="无此客户"), orders[2]])
    job.fire("1: an unknown customer, and a mismatch", "failed", entered=1)

    job.receive(orders[:4])
    job.fire("2: yesterday's orders again, corrected, and a new one", "ok", entered=2)

    job.receive(orders[4:5])
    job.shop.requires_status = True
    job.fire("3: a new required field", "failed", entered=0)
    job.publish(lambda flow: flow.replace(_SAVE, _STATUS + _SAVE))
    job.resume("3: resumed with the corrected flow", "ok", entered=1)

    job.receive(orders[5:8])
    job.shop.after_saving[orders[6].number] = job.replace_worker
    job.fire("4: the worker is killed as the second order is saved", "ok", entered=3)

    job.receive(orders[7:9])
    job.shop.stop()
    job.fire("5: the shop is down", "failed", entered=0)
    job.shop.start()
    job.resume("5: resumed when it is back", "ok", entered=1)


def whole_workbook(job: Job, orders: list) -> None:
    for order in orders[:2]:
        book_wrongly(job, order)
    job.receive(orders)
    job.fire("the whole workbook, with two mismatches", "ok", entered=len(orders) - 2)


def book_wrongly(job: Job, order) -> None:
    job.records.add_order(order.number, order.customer, order.due.isoformat(), order.total + 100)


def _existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench daily", description=__doc__)
    parser.add_argument("--shop", required=True, metavar="URL", help="Django admin, ending in /admin/")
    parser.add_argument("--shop-database", required=True, type=_existing, metavar="FILE", help="its SQLite file")
    parser.add_argument("--tracker", required=True, metavar="URL", help="Redmine, with the project `backoffice`")
    parser.add_argument("--tracker-database", required=True, type=_existing, metavar="FILE", help="its SQLite file")
    parser.add_argument("--mail", required=True, metavar="URL", help="Roundcube")
    parser.add_argument("--maildir", required=True, type=_existing, metavar="FOLDER", help="where its mail arrives")
    parser.add_argument("--whole", action="store_true", help="one run of all 30 orders, in place of the five days")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder for the journal and the logs")
    given = parser.parse_args(arguments)
    records = Records(given.shop_database, given.tracker_database, given.maildir, f"SO{secrets.randbelow(10**6)}-")
    for name in SUPPLIER["CUSTOMERS"]:
        records.add_customer(name)
    with contextlib.ExitStack() as stack:
        folder = (given.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        folder.mkdir(parents=True, exist_ok=not given.keep)
        os.environ.update(SUREFOOT_HOME=str(folder / "home"), SUREFOOT_DATABASE="", SUREFOOT_MODEL="none")
        shop, service = stack.enter_context(ShopProxy(given.shop)), stack.enter_context(Service(Options(slots=0)))
        job = Job(service, shop, records, folder, stack)
        job.schedule({"tracker.url": given.tracker, "mail.url": given.mail})
        job.start_worker()
        print("| day | status | orders in the file | entered | new tickets | mails | seconds | checks |")
        print("| --- " * 8 + "|")
        (whole_workbook if given.whole else five_days)(job, SUPPLIER["sample_orders"](records.prefix))
    print("", *job.faults, f"load {os.getloadavg()[0]:.1f}", sep="\n")
    return 1 if job.faults else 0
