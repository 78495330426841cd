import os
import random
import re
import threading
from collections import Counter

import pytest

from support.office import PASSWORD, SITE_FILE

pytestmark = pytest.mark.slow

ROWS, KILLS = 12, 7
ENTER = """
    sites: [shop.yaml]
    timeout: 20s
    steps:
      - open: shop/new
      - {fill: Number, value: "{{ number }}"}
      - {click: Save, irreversible: true, expect: Invoice saved}
"""


@pytest.fixture(autouse=True)
def shop(office, tmp_path, monkeypatch):
    (tmp_path / "shop.yaml").write_text(SITE_FILE.replace("$OFFICE", office.url) + "logged_out: Password")
    monkeypatch.setenv("SUREFOOT_INPUT_SHOP_PASSWORD", PASSWORD)


class Killer:
    """Kills the process some requests from now: as the request arrives, or a moment into what follows it."""

    def __init__(self, process, chance):
        self._process, self._left = process, chance.randint(1, 7)
        self._delay = chance.choice([0, chance.uniform(0, 0.05), chance.uniform(0, 0.3)])

    def __call__(self):
        self._left -= 1
        if self._left == 0 and self._delay:
            threading.Timer(self._delay, self._process.kill).start()
        elif self._left == 0:
            self._process.kill()


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.timeout(600)
def test_a_batch_that_is_killed_again_and_again_doubles_nothing_and_hides_no_loss(office, flow, fork, forked, tmp_path):
    numbers = [f"A{n}" for n in range(1, ROWS + 1)]
    (tmp_path / "rows.csv").write_text("\n".join(["number", *numbers]))
    chance, command = random.Random(4), ["run", flow(ENTER), "--each", "rows.csv", "--concurrency", "2"]
    process = fork(*command, "--json")
    office.before["POST /new"] = process.kill
    assert process.finish().code == -9
    command = ["resume", "last"]
    for _ in range(KILLS):
        process = fork(*command, "--json")
        office.on_request = Killer(process, chance)
        process.finish()
    office.on_request = lambda: None

    rows = forked(*command, "--json").json["rows"]
    ended = {
        status: [numbers[row["row"] - 1] for row in rows if row["status"] == status] for status in ("ok", "unknown")
    }
    assert [number for number, count in Counter(office.saved).items() if count > 1] == []
    assert sorted(ended["ok"] + ended["unknown"]) == sorted(numbers)
    assert set(ended["ok"]) <= set(office.saved)
    assert ended["unknown"]

    for number in ended["unknown"]:
        verdict = "--sent" if number in office.saved else "--not-sent"
        assert forked("settle", "last", "--row", number[1:], verdict).code == 0
    assert (forked(*command).code, sorted(office.saved)) == (0, sorted(numbers))


def test_a_batch_is_checked_reported_and_shown(office, flow, forked, tmp_path):
    (tmp_path / "rows.csv").write_text("Number\nA1\nA2\n")
    office.on_save = lambda number: number == "A2" and "drop"
    assert "3 steps, for each of 2 rows" in forked("check", flow(ENTER), "--each", "rows.csv").out
    ran = forked("run", "flow.yaml", "--each", "rows.csv", "--results", "out.csv")
    assert (ran.code, ran.out) == (3, f"results: {tmp_path / 'out.csv'}\n")
    assert "unknown row 2/2 (line 3)" in ran.err and "rows: 1 ok, 1 unknown" in ran.err
    row = re.search(r"row 2 \(run (\S+)\)", forked("show", "last").out)[1]
    assert 'click "Save"): in doubt' in forked("show", row).out
    assert "either --sent or --not-sent" in forked("settle", row).err


def test_rows_are_read_by_their_options_and_previewed(flow, forked, tmp_path):
    (tmp_path / "rows.csv").write_text("n,pin,sum\nA1,s3cret,1\nA2,s3cret,4\nSubtotal,,5\nB1,s3cret,2\nB2,s3cret,2\n")
    name = flow("inputs: {pin: {secret: true}}\nsteps: [{set: {got: '{{ n }}'}}]")
    assert "rows.csv:4: " in forked("check", name, "--each", "rows.csv").err
    given = ("--each", "rows.csv", "--subtotals", "skip", "--skip", "last")
    shown = forked("check", name, *given).out
    assert "5  B1 | *** | 2" in shown and "left out (subtotal): line 4" in shown and "s3cret" not in shown
    assert [row["outputs"]["got"] for row in forked("run", name, *given, "--json").json["rows"]] == ["A1", "A2", "B1"]
    (tmp_path / "mine.csv").write_text("mine")
    assert "did not write it" in forked("run", name, *given, "--results", "mine.csv").err
    name = flow("steps: [{load: rows.csv, subtotals: skip, skip: [B], as: rows}, {save: mine.csv, data: '{{ rows }}'}]")
    result = forked("run", name, "--json").json
    assert (len(result["outputs"]["rows"]), result["status"], (tmp_path / "mine.csv").read_text()) == (
        2,
        "failed",
        "mine",
    )


def test_what_a_function_prints_stays_out_of_the_result(flow, forked, tmp_path):
    (tmp_path / "tools.py").write_text("def greet():\n    print('hello')\n    return 1")
    assert forked("run", flow("steps: [{call: 'tools.py:greet', as: n}]"), "--json").json["outputs"] == {"n": 1}
