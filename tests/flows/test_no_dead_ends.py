"""Seeded histories of run, fail, crash, edit, settle, resume and close, judged by the ledger that the writes go to.

Each order takes two writes. A crash is the journal as it was at that moment, which is put back when the run has ended.
"""

import random
import sqlite3
import sys
import types
from collections import Counter
from contextlib import closing

import pytest

from surefoot.flows.starting import close_run, each_of
from surefoot.vocabulary.errors import Invalid

STEPS = """
- {call: "ledger:write", with: {kind: order, number: "{{ O.number }}"}, irreversible: true ONCE}
#EDIT
- assert: "{{ O.amount != 'bad' }}"
- {call: "ledger:write", with: {kind: payment, number: "{{ O.number }}", amount: "{{ O.amount }}"}, irreversible: true ONCE}
"""
FAULTS = ("answer lost", "request lost", "crash before", "crash after")


class World:
    def __init__(self, run, journal, folder, seed, shape, has_keys):
        self.run, self.journal, self.folder, self.random = run, journal, folder, random.Random(seed)
        self.shape, self.has_keys = shape, has_keys
        self.orders = [{"number": f"N{n}", "amount": self.random.choice(["20.00", "bad"])} for n in range(3)]
        self.ledger, self.truths, self.runs, self.given_up = Counter(), [], [], set()
        self.edits, self.stale, self.fault_rate, self.crash = 0, 0, 0.3, None

    def write(self, kind, number, amount=None):
        if self.crash:
            raise ConnectionError
        self.stale += amount not in (None, *(each["amount"] for each in self.orders if each["number"] == number))
        fault = self.random.choice(FAULTS) if self.random.random() < self.fault_rate else None
        is_sent = fault not in ("request lost", "crash before")
        self.ledger[kind, number] += is_sent
        with closing(sqlite3.connect(self.journal.database.home / "journal.sqlite")) as live:
            self.truths.append((*live.execute("SELECT run, number FROM intents ORDER BY id DESC").fetchone(), is_sent))
            if fault and fault.startswith("crash"):
                live.backup(crash := sqlite3.connect(":memory:", check_same_thread=False))
                self.crash = crash
        if fault:
            raise ConnectionError

    def save_files(self):
        lines = ["number,amount", *(",".join(each.values()) for each in self.orders)]
        (self.folder / "orders.csv").write_text("\n".join(lines))
        steps = STEPS.replace("#EDIT", "\n".join(f"- set: {{added{n}: x}}" for n in range(self.edits)))
        steps = steps.replace(" ONCE", ', once: "{{ O.number }} a"' * self.has_keys, 1)
        steps = steps.replace(" ONCE", ', once: "{{ O.number }} b"' * self.has_keys)
        if self.shape == "batch":
            return "steps:" + steps.replace("O.", "")
        head = f'steps:\n- {{load: orders.csv, as: lines}}\n- for_each: "{{{{ lines }}}}"\n  on_error: {self.shape}\n  steps:'
        return head + steps.replace("O.", "item.").replace("\n", "\n  ")

    def took(self, result):
        if self.crash:
            with closing(sqlite3.connect(self.journal.database.home / "journal.sqlite")) as live, closing(self.crash):
                self.crash.backup(live)
            self.crash = None
        elif result.status == "ok":
            unfinished = {each["number"] for each in self.orders if not self.ledger["payment", each["number"]]}
            # A later run leaves an order that another has begun to that one.
            assert all(self.ledger["order", number] and len(self.runs) > 1 for number in unfinished)
        assert (max(self.ledger.values(), default=0) <= 1, self.stale) == (True, 0)
        return result

    @property
    def open_runs(self):
        origins = map(self.journal.origin, self.runs)
        return [each.run for each in origins if each.status != "ok" and not each.closed_at]

    def start(self):
        # With no keys, a loop may send again after a run that is ok or closed.
        if self.shape == "batch" or self.has_keys or not self.runs or (self.open_runs and self.ledger.total()):
            each = each_of(self.folder / "orders.csv", skip_sent=True) if self.shape == "batch" else None
            result = self.run(self.save_files(), each=each)
            self.runs.append(result.run)
            self.took(result)

    def resume(self, run=None):
        self.run.write(self.save_files())
        if self.open_runs:
            return self.took(self.run.resume(run=run or self.random.choice(self.open_runs)))
        return None

    def edit_flow(self):
        self.edits += 1

    def edit_file(self):
        self.random.shuffle(self.orders)
        for order in self.orders:
            if not self.ledger["payment", order["number"]] and self.random.random() < 0.5 and order["amount"] == "bad":
                order["amount"] = "900"
            order["amount"] = order["amount"].replace("20.00", "20")

    def settle(self):
        for run, step, is_sent in self.truths:
            if any((it.number, it.outcome) == (step, "in_doubt") for it in self.journal.details(run).intents):
                self.journal.settle(run, None, "confirmed" if is_sent else "not_sent", step)

    def close(self):
        if self.open_runs and (self.has_keys or self.shape == "batch"):
            self.given_up |= {number for kind, number in self.ledger if not self.ledger["payment", number]}
            closed = close_run(self.random.choice(self.open_runs), {})
            with pytest.raises(Invalid, match="was closed"):
                self.run.resume(run=closed)

    def finish(self):
        self.fault_rate = 0
        for order in self.orders:
            order["amount"] = order["amount"].replace("bad", "900")
        self.settle()
        for run in self.open_runs:
            result = self.resume(run)
            assert result.status == "ok" or (len(self.runs) > 1 and result.error.reason == "blocked"), result.error
        if self.has_keys or self.shape == "batch":
            self.start()


@pytest.mark.parametrize("has_keys", [False, True])
@pytest.mark.parametrize("shape", ["stop", "continue", "batch"])
@pytest.mark.parametrize("seed", [2, 6, 9])
def test_from_every_state_there_is_a_way_on_that_sends_nothing_twice(
    run, journal, tmp_path, monkeypatch, seed, shape, has_keys
):
    world = World(run, journal, tmp_path, f"{seed} {shape} {has_keys}", shape, has_keys)
    ledger = types.ModuleType("ledger")
    ledger.write, ledger.__spec__ = world.write, types.SimpleNamespace(name="ledger")
    monkeypatch.setitem(sys.modules, "ledger", ledger)
    world.start()
    moves = [world.start, *[world.resume] * 4, world.edit_flow, *[world.edit_file, world.settle] * 2, world.close]
    for _ in range(10):
        world.random.choice(moves)()
    world.finish()
    expected = {(kind, f"N{n}") for kind in ("order", "payment") for n in range(3) if f"N{n}" not in world.given_up}
    assert expected <= set(+world.ledger)
