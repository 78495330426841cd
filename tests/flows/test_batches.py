import asyncio

import openpyxl
import pytest

from surefoot.flows.language.rate_limits import RateLimiter
from surefoot.flows.starting import each_of, start_run
from surefoot.vocabulary.errors import Invalid

pytestmark = pytest.mark.shared_tab

ENTER = """
    sites: [shop.yaml]
    inputs: {number: {}, amount: {default: "1"}}
    steps:
      - open: shop/new
      - {fill: Number, value: "{{ number }}"}
      - {fill: Amount, value: "{{ amount }}"}
      - {click: Save, irreversible: true, expect: Invoice saved, refused: must be positive}
      - {read: {role: status}, as: receipt}
"""


@pytest.fixture
def rows(tmp_path, shop):
    shop("logged_out: Password")

    def write(text, encoding="utf-8", **options):
        (tmp_path / "rows.csv").write_bytes(text.encode(encoding))
        return each_of(tmp_path / "rows.csv", **options)

    return write


def statuses(result):
    return [row.status for row in result.rows]


@pytest.mark.fresh
def test_rows_share_one_login_and_a_bad_one_does_not_stop_the_rest(office, run, rows):
    each = rows("三月发票清单\n\n NUMBER ;Amount;备注\n007;5;甲\n\nA2;-5;=1+1\n发票3;;丙\n", "gbk", concurrency=2)
    result = run(ENTER, each=each)
    assert (result.status, statuses(result), len(office.logins)) == ("failed", ["ok", "failed", "ok"], 1)
    assert (sorted(office.saved), [row.line for row in result.rows]) == (["007", "发票3"], [4, 6, 7])
    assert result.error.message.startswith("1 of 3 rows did not end ok; row 2: the site refused")
    headers, *cells = openpyxl.load_workbook(result.outputs["results"]).active.values
    written = [dict(zip(headers, row, strict=True)) for row in cells]
    assert [(row["NUMBER"], row["备注"], row["reason"]) for row in written[:2]] == [
        ("007", "甲", None),
        ("A2", "=1+1", "rejected"),
    ]
    assert written[0]["receipt"] == f"R{office.saved.index('007') + 1}"


def test_resume_skips_finished_rows_takes_corrections_and_leaves_a_doubt(office, run, rows, journal):
    office.on_save = lambda number: number == "A3" and "drop"
    first = run(ENTER, each=rows("number,amount\nA1,1\nA2,-2\nA3,3\n"))
    assert (first.status, statuses(first)) == ("unknown", ["ok", "failed", "unknown"])
    rows("number,amount\nA1,9\nA2,2\nA3,3\n")
    assert "row 1 of" in run.resume().error.message
    rows("number,amount\nA1,1\nA2,2\nA3,3\nA4,4\n")
    second = run.resume()
    assert (statuses(second), second.rows[0].outputs) == (["ok", "ok", "unknown", "ok"], {"receipt": "R1"})
    with pytest.raises(Invalid, match="the rows in doubt are 3"):
        journal.settle("last", None, "confirmed")
    assert (office.saved, [each.run for each in journal.recent(9)]) == (["A1", "A3", "A2", "A4"], [first.run])


def test_a_file_that_is_run_again_is_blocked_until_the_user_says_what_to_do(office, run, rows):
    first = run(ENTER, each=rows("number,amount\nA1,20.00\nA2,-2\n"))
    corrected = "number,amount\nA2,2\nA1,20\n"
    blocked = run(ENTER, each=rows(corrected))
    assert (blocked.status, blocked.error.reason, office.saved) == ("failed", "blocked", ["A1"])
    assert f"row 2: row 1 of run {first.run} sent it" in blocked.error.message
    second = run(ENTER, each=rows(corrected, skip_sent=True))
    assert (second.status, statuses(second), office.saved) == ("ok", ["ok", "skipped"], ["A1", "A2"])
    resumed = run.resume(run=first.run)
    assert (resumed.status, [(row.row, row.status) for row in resumed.rows]) == ("ok", [(2, "skipped"), (1, "ok")])
    assert (run(ENTER, each=rows(corrected)).error.reason, office.saved) == ("blocked", ["A1", "A2"])
    assert (statuses(run(ENTER, each=rows(corrected), again=True)), len(office.saved)) == (["ok", "ok"], 4)


def test_a_row_in_doubt_makes_a_later_batch_unknown_and_can_be_skipped_once_settled(office, run, rows, journal):
    office.on_save = lambda number: number == "A1" and "drop"
    first = run(ENTER, each=rows("number\nA1\n"))
    assert run(ENTER, each=rows("number\nA1\nA2\n")).status == "unknown"
    assert statuses(run(ENTER, each=rows("number\nA1\nA2\n", skip_sent=True))) == ["unknown", "ok"]
    assert "in doubt" in run.resume(run=first.run, skip_rows=[1]).error.message
    journal.settle(first.run, 1, "confirmed")
    assert (statuses(run.resume(run=first.run, skip_rows=[1])), office.saved) == (["skipped"] * 2, ["A1", "A2"])


def test_equal_rows_are_both_sent_unless_they_share_a_once_key(office, run, rows):
    assert statuses(run(ENTER, each=rows("number\nA1\nA1\n", concurrency=2))) == ["ok", "ok"]
    keyed, each = ENTER.replace("true,", "true, once: '{{ number }}',"), rows("number\nB1\nB1\n", concurrency=2)
    results = [run(keyed, each=each) for _ in range(2)]
    assert [(it.status, sorted(statuses(it))) for it in results] == [("ok", ["ok", "skipped"]), ("ok", ["skipped"] * 2)]
    assert office.saved == ["A1", "A1", "B1"]


def test_rows_that_differ_only_in_a_secret_column_are_told_apart_after_reordering(office, run, rows):
    flow = ENTER.replace("number: {}", "number: {secret: true}")
    office.on_save = lambda number: office.pages.update({"/new": "Log out. Closed."})
    assert statuses(run("    timeout: 2s" + flow, each=rows("number\ncard-1111\ncard-2222\n"))) == ["ok", "failed"]
    office.pages.clear()
    rows("number\ncard-2222\ncard-1111\n")
    assert (run.resume(timeout=20).status, office.saved) == ("ok", ["card-1111", "card-2222"])


def test_a_file_that_changes_in_mid_batch_stops_it_and_keeps_its_results(office, run, rows):
    office.on_save = lambda number: rows("number,amount\nA1,1\nA2,900\n") and None
    result = run(ENTER, each=rows("number,amount\nA1,1\nA2,9000\n"))
    assert (statuses(result), office.saved, "changed" in result.error.message) == (["ok", "failed"], ["A1"], True)
    assert openpyxl.load_workbook(result.outputs["results"]).active.max_row == 3


def test_a_group_of_lines_is_one_run_and_must_agree_in_what_it_uses_once(run, rows):
    flow = """steps: [set: {line: "{{ key }} {{ customer }} {{ rows | total('Qty') }}"}]"""
    text = "Order,Customer,Qty\nSO-1,甲,1\nSO-2,乙,5\nＳＯ－１,,2\nSO-2,丙,1\n"
    result = run(flow, each=rows(text, group_by=["order"]))
    assert (result.rows[0].outputs, statuses(result)) == ({"line": "SO-1 甲 3"}, ["ok", "invalid"])
    assert openpyxl.load_workbook(result.outputs["results"]).active.max_row == 5


@pytest.mark.fresh
def test_a_login_that_runs_out_is_renewed_once_for_all_rows(office, run, rows):
    office.on_save = lambda number: number == "A1" and office.before.update({"GET /new": office.expire})
    result = run(ENTER, each=rows("number\nA1\nA2\nA3\n"))
    assert (result.error, office.saved, len(office.logins)) == (None, ["A1", "A2", "A3"], 2)


def test_a_wrong_password_stops_the_batch_before_it_locks_the_account(office, run, rows):
    result = run(
        "    timeout: 4s" + ENTER, {"shop.password": "nope!"}, each=rows("number\nA1\nA2\nA3\n", concurrency=2)
    )
    assert (statuses(result), len(office.logins), result.rows[2].run) == (["failed"] * 3, 1, None)


def test_columns_need_no_declaring_and_a_row_that_does_not_suit_is_invalid(site, run, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Key", "Order No", "items"], ["Enter", 13800138000, "{{ 1 }}"], ["Entr", 2, ""]):
        book.active.append(row)
    book.save(tmp_path / "rows.xlsx")
    site.page("")
    flow = "steps: [open: '$SITE/?event={{ order_no }} {{ row.items }}', press: '{{ key }}']"
    result = run(flow, each=each_of(tmp_path / "rows.xlsx", results=tmp_path / "out.xlsx"))
    assert (result.status, statuses(result), site.events) == ("failed", ["ok", "invalid"], ["13800138000 {{ 1 }}"])
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["E3"].value == "invalid"


@pytest.mark.parametrize(
    ("text", "inputs", "options", "message"),
    [
        ("id,amount\nA1,1\n", {}, {}, 'input "number" is required'),
        ("a,b\nx,y\n", {}, {}, "no column is one of the flow's inputs"),
        ("number,Amuont\nA1,1\n", {}, {}, 'looks like a misspelling of the input "amount"'),
        ("number\n", {}, {}, "has a header and no rows"),
        ("number\nA1\n", {"number": "A2"}, {}, "is also the column"),
        ("number\nA1\n", {}, {"rates": ["fast"]}, "write it like 2/s"),
        ("number\nA1\n", {}, {"results": "out.txt"}, "must end in .csv"),
    ],
)
def test_a_wrong_batch_is_refused_before_any_row(run, rows, text, inputs, options, message):
    with pytest.raises(Invalid, match=message):
        start_run(run.write(ENTER), inputs, {}, each=rows(text, **options))


def test_each_host_has_its_own_rate(run, rows, shop):
    shop("rate: 1/h")
    spacings = start_run(run.write(ENTER), {}, {}, each=rows("number\nA1\n", rates=["*.b.example=1/h"])).rows.spacings

    async def let_through():
        rate_limiter, hosts = RateLimiter(spacings), ["127.0.0.1", "a.b.example", "c.example"] * 2
        waits = [asyncio.create_task(rate_limiter.wait(host, "send")) for host in hosts]
        await waits[-1]
        return [wait.done() for wait in waits]

    assert asyncio.run(let_through()) == [True, True, True, False, False, True]


def test_a_row_takes_its_turn_to_open_a_host_and_again_to_send(office, run, rows, monkeypatch):
    turns, wait = [], RateLimiter.wait
    monkeypatch.setattr(
        RateLimiter,
        "wait",
        lambda rate_limiter, *turn: turns.append((*turn, len(office.saved))) or wait(rate_limiter, *turn),
    )
    run(ENTER, each=rows("number\nA1\n", rates=["1/h"]))
    assert turns == [("127.0.0.1", "open", 0), ("127.0.0.1", "send", 0)]


def test_an_empty_required_cell_or_an_odd_file_name_spoils_only_its_row(run, rows):
    flow = "inputs: {file: {}}\nsteps: [load: '{{ file }}']"
    result = run(flow, each=rows("id,file\n1,\n2,~$rows.csv\n3,rows.csv\n"))
    assert (statuses(result), result.rows[0].error.message[:15]) == (["invalid", "invalid", "ok"], '"file" is empty')


def test_a_column_that_turns_out_to_be_a_secret_is_not_in_the_results(run, rows, tmp_path):
    run.write("inputs: {password: {secret: true}}\nsteps: [set: {a: b}]", "inner.yaml")
    run(
        "steps: [{run: inner.yaml, with: {password: '{{ pw }}'}}]",
        each=rows("id,pw\n1,hunter2\n", results=tmp_path / "out.csv"),
    )
    assert (tmp_path / "out.csv").read_text(encoding="utf-8-sig").split() == [
        "row,id,status,reason,message",
        "1,1,ok,,",
    ]
