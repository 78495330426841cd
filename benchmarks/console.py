"""Times the console's requests on a large journal.

The runs are made up: ten flows over 30 days, one of which has half of them; 4% fail, and half call a model.
Each has a table of five rows as its output, and three steps.
"""

import argparse
import contextlib
import random
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from support.console import Past, served
from support.postgres import Postgres
from surefoot.journal.database import Database

REQUESTS = {
    "the latest runs": "/api/runs",
    "by flow and status": "/api/runs?flow=Flow 3&status=failed",
    "by a reason that none has": "/api/runs?reason=crashed",
    "text that many have": "/api/runs?text=青山",
    "text that one has": "/api/runs?text=SO-0000007",
    "text that is a key in all": "/api/runs?text=Price",
    "digits in most escapes": "/api/runs?text=9752",
    "one run": "/api/runs/run-0000500",
    "all flows, 7 days": "/api/activity",
    "largest flow, 7 days": "/api/flows/Flow 0/statistics?days=7",
    "largest flow, 30 days by prompt": "/api/flows/Flow 0/statistics?days=30&by=prompt",
    "health": "/api/health",
    "metrics": "/metrics",
}


def fill(database: Database, count: int) -> None:
    chance = random.Random(1)
    for first in range(0, count, 2000):
        past = Past()
        for number in range(first, min(first + 2000, count)):
            run, has_failed = f"run-{number:07}", chance.random() < 0.04
            past.run(
                run,
                f"Flow {0 if number % 2 else chance.randint(1, 9)}",
                ago=timedelta(days=30 * (1 - number / count)),
                seconds=chance.uniform(2, 9),
                inputs={"order": f"SO-{number:07}", "customer": chance.choice(["青山书店", "Harbour Books"])},
                outputs={"lines": [{"Item": f"Book {line}", "Price": "12.50"} for line in range(5)]},
                version=1 + 3 * number // count,
                **({"status": "failed", "error": ("not_found", 'nothing is named "Save"')} if has_failed else {}),
            )
            for step in (1, 2, 3):
                past.step(run, step, 'click "Save"', page="A line of the page\n" * 100 if has_failed else None)
            if chance.random() < 0.5:
                past.call(run, cost=0.0004, prompt_version=str(1 + 2 * number // count), text="A question. " * 40)
        past.write(database)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench console", description=__doc__)
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--postgres", action="store_true")
    given = parser.parse_args(arguments)
    count, on_postgres = given.runs, given.postgres
    with contextlib.ExitStack() as stack:
        url = stack.enter_context(Postgres()).new_database() if on_postgres else None
        api = stack.enter_context(served(Path(stack.enter_context(tempfile.TemporaryDirectory())), url))
        fill(api.service.database, count)
        if on_postgres:
            # As its autovacuum would have by then.
            with api.service.database.writing() as connection:
                connection.exec_driver_sql("ANALYZE")
        for title, path in REQUESTS.items():
            times, used = [], time.process_time()
            for _ in range(5):
                start = time.perf_counter()
                api.get(path).raise_for_status()
                times.append(time.perf_counter() - start)
            # Of this process, so with the client and SQLite but not PostgreSQL.
            cpu = (time.process_time() - used) / len(times)
            print(f"{title:34}{statistics.median(times) * 1000:7.0f} ms{cpu * 1000:7.0f} ms of CPU", flush=True)
    return 0
