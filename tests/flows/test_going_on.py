"""Loops that go on after a bad record, `finally`, and the ways on from a run that has sent something."""

import json
import sqlite3
from contextlib import closing, nullcontext
from types import SimpleNamespace

import pytest

from support.office import Office
from surefoot.flows.flow import load_flow
from surefoot.flows.starting import close_run, start_run
from surefoot.flows.state.step_ids import StepIds
from surefoot.flows.values import by_value
from surefoot.journal.once_keys import free_key, list_keys
from surefoot.vocabulary.errors import Invalid

DAILY = """
    name: Daily
    sites: [shop.yaml]
    steps:
      - {load: orders.csv, as: lines}
      - for_each: "{{ lines }}"
        item: order
        on_error: continue
        as: entered
        steps:
          - open: shop/new
          - {fill: Number, value: "{{ order.Number }}"}
          - {fill: Amount, value: "{{ order.Amount }}"}
          - {click: Save, expect: Invoice saved, refused: must be positive, once: "{{ order.Number }}"}
          - {read: {role: status}, as: receipt}
      #LATER
    finally:
      - set: {summary: "{{ run.status }}: {{ entered | where('status', '==', 'failed') | length }} of {{ entered | length }} failed"}
"""
KEYLESS = DAILY.replace(', once: "{{ order.Number }}"', "")


@pytest.fixture
def orders(tmp_path, shop):
    shop("logged_out: Password")
    return lambda *lines: (tmp_path / "orders.csv").write_text("\n".join(["Number,Amount", *lines]))


def statuses(result):
    return [each["status"] for each in result.outputs["entered"]]


def test_a_bad_record_stops_neither_the_rest_nor_the_summary_and_tomorrow_skips_what_was_entered(office, run, orders):
    orders("A1,1", "A2,-2", "A3,3")
    first = run(DAILY)
    assert (first.status, statuses(first), first.outputs["summary"]) == (
        "failed",
        ["ok", "failed", "ok"],
        "failed: 1 of 3 failed",
    )
    assert (first.outputs["entered"][1]["error"]["reason"], office.saved) == ("rejected", ["A1", "A3"])
    orders("A1,1", "A2,2", "A4,4")
    opened = office.served.count("GET /new")
    second = run(DAILY)
    assert (second.status, statuses(second), office.saved) == ("ok", ["skipped", "ok", "ok"], ["A1", "A3", "A2", "A4"])
    assert office.served.count("GET /new") == opened + 2


def test_a_failed_group_is_named_by_its_key_and_finally_is_a_stage_of_its_own(run, orders, journal):
    orders("A1,1", "A1,2", "A2,-2")
    result = run("""
        steps:
          - {load: orders.csv, as: lines}
          - for_each: "{{ lines | group_by('Number') }}"
            on_error: continue
            steps: [{assert: "{{ item.rows | total('Amount') > 0 }}", message: Too little}]
        finally: [set: {a: b}]
    """)
    assert result.error.message.startswith("1 of 2 passes did not end ok; pass 2 (A2): ")
    assert journal.details(result.run).steps[-1].result.stage == "finally"


def test_the_summary_counts_the_passes_that_never_ran(office, run, orders):
    orders("A1,1", "A2,-2", "A3,3")
    assert run(DAILY.replace("continue", "stop")).outputs["summary"] == "failed: 2 of 3 failed"
    early = DAILY.replace("      - for_each", "      - {fail: Down, when: '{{ true }}'}\n      - for_each")
    assert run(early).outputs["summary"] == "failed: 3 of 3 failed"


def test_a_resume_takes_the_corrected_file_and_flow_and_sends_no_later_write_again(office, run, orders):
    later = "- open: shop/new\n      - {fill: Number, value: Total}\n      - {click: Save, irreversible: true, expect: Invoice saved}"
    flow = KEYLESS.replace("#LATER", later)
    orders("A1,1", "A2,-9000", "A3,3")
    assert statuses(run(flow)) == ["ok", "failed", "ok"]
    orders("A3,3.00", "A2-fixed,900", "A1,1")
    run.write(
        flow.replace("          - {fill: Amount", "          - {fill: Amount, value: '7'}\n          - {fill: Amount")
    )
    result = run.resume()
    assert (result.error, office.saved) == (None, ["A1", "A3", "Total", "A2-fixed"])
    assert [each["receipt"] for each in result.outputs["entered"]] == ["R2", "R4", "R1"]


def test_a_sent_item_that_was_changed_is_not_taken_for_a_new_one(office, run, orders):
    orders("A1,1", "A2,-2")
    first = run(KEYLESS)
    orders("A1,5", "A2,2")
    assert ("put it back" in run.resume().error.message, office.saved) == (True, ["A1"])
    assert run(KEYLESS).error.reason == "blocked"
    assert close_run("last", {}) == first.run
    with pytest.raises(Invalid, match="was closed"):
        run.resume(run=first.run)
    orders("A2,2")
    assert (run(KEYLESS).status, office.saved) == ("ok", ["A1", "A2"])


def test_a_later_failure_does_not_hide_a_pass_in_doubt(office, run, orders):
    office.on_save = lambda number: "drop"
    orders("A1,1")
    result = run(DAILY.replace("#LATER", "- fail: The export is down"))
    assert (result.status, office.saved) == ("unknown", ["A1"])
    assert 'pass 1: click "Save" was sent' in result.error.message
    assert result.error.message.endswith("then: The export is down")


def test_the_verify_of_one_pass_confirms_no_other(office, run, orders):
    office.on_save = lambda number: "drop"
    orders("A1,1", "A2,2")
    flow = DAILY.replace("          - {read: {role: status}, as: receipt}\n", "")
    assert statuses(run(flow)) == ["unknown", "unknown"]
    office.saved.remove("A2")
    run.write(flow.replace("once:", 'verify: [{open: shop/invoices, expect: "{{ order.Number }}"}], once:'))
    result = run.resume(timeout=2)
    assert (result.status, statuses(result), office.saved) == ("unknown", ["ok", "unknown"], ["A1"])


def test_each_pass_in_doubt_is_settled_by_itself_and_its_key_sends_nothing_meanwhile(office, run, orders, journal):
    office.on_save = lambda number: number != "A2" and "drop"
    orders("A1,1", "A2,2", "A3,3")
    flow = DAILY.replace("          - {read: {role: status}, as: receipt}\n", "")
    first = run(flow)
    assert (first.status, statuses(first)) == ("unknown", ["unknown", "ok", "unknown"])
    assert statuses(run(flow)) == ["unknown", "skipped", "unknown"]
    with pytest.raises(Invalid, match="say which with --step"):
        journal.settle(first.run, None, "confirmed")
    one, three = (each.number for each in journal.details(first.run).intents if each.outcome == "in_doubt")
    office.saved.remove("A3")
    office.on_save = lambda number: None
    journal.settle(first.run, None, "not_sent", three)
    assert statuses(run.resume(run=first.run)) == ["unknown", "ok", "ok"]
    journal.settle(first.run, None, "confirmed", one)
    assert (run.resume(run=first.run).status, office.saved) == ("ok", ["A1", "A2", "A3"])


def test_what_a_failed_pass_left_in_the_form_is_not_sent_with_the_next(site, run):
    site.page(
        "<form action=/><input type=hidden name=event value=x><label>Name <input id=name></label><label>Note <input id=note></label><button type=button onclick=\"fetch('/reply?event=' + document.getElementById('name').value + note.value); this.after('Saved')\">Save</button></form>"
    )
    result = run("""
        steps:
          - open: $SITE/
          - for_each: [bad, good]
            on_error: continue
            steps:
              - {fill: Note, value: stale, when: "{{ item == 'bad' }}"}
              - assert: "{{ item != 'bad' }}"
              - {fill: Name, value: "{{ item }}"}
              - {click: Save, irreversible: true, expect: Saved}
    """)
    assert (result.status, site.events) == ("failed", ["good"])


def test_a_login_that_runs_out_is_no_fault_of_the_pass(office, run, orders):
    orders("A1,-1", "A2,2", "A3,3")
    office.on_save = lambda number: number == "A2" and office.before.update({"GET /new": office.expire})
    assert (statuses(run(KEYLESS)), office.served.count("POST /new"), len(office.logins)) == (
        ["failed", "ok", "ok"],
        3,
        2,
    )


def test_a_line_of_an_order_is_corrected_and_only_it_is_sent(run, tmp_path):
    (tmp_path / "log.py").write_text(
        "def add(text):\n    with open(__file__ + '.txt', 'a') as file: file.write(text + ' ')\n"
    )
    (lines := tmp_path / "lines.csv").write_text("Order,Part\nA,a1\nA,bad\nA,a3\nB,b1\n")
    first = run("""
        steps:
          - {load: lines.csv, as: lines}
          - {call: "log.py:add", with: {text: start}, irreversible: true}
          - for_each: "{{ lines | group_by('Order') }}"
            item: order
            steps:
              - {call: "log.py:add", with: {text: "{{ order.key }}"}, irreversible: true}
              - for_each: "{{ order.rows }}"
                on_error: continue
                steps:
                  - assert: "{{ item.Part != 'bad' }}"
                  - {call: "log.py:add", with: {text: "{{ item.Part }}"}, irreversible: true}
              - {call: "log.py:add", with: {text: end}, irreversible: true}
    """)
    assert (first.status, run.resume().status) == ("failed", "failed")
    lines.write_text("Order,Part\nB,b1\nA,a1\nA,a2\nA,a3\n")
    assert (run.resume().error, (tmp_path / "log.py.txt").read_text()) == (None, "start A a1 a3 end B b1 end a2 ")


def test_a_value_worked_out_from_a_file_before_a_write_is_not_entered_once_the_file_has_changed(office, run, orders):
    orders("A1,9000")
    run("""
        sites: [shop.yaml]
        steps:
          - {load: orders.csv, as: lines}
          - set: {amount: "{{ lines[0].Amount }}"}
          - open: shop/new
          - {click: Save, irreversible: true, expect: Invoice saved}
          - open: shop/new
          - {fail: Not yet, when: "{{ lines[0].Amount == '9000' }}"}
          - {fill: Number, value: "{{ amount }}"}
          - {click: Save, irreversible: true, expect: Invoice saved}
    """)
    orders("A1,900")
    assert ("orders.csv has changed" in run.resume().error.message, office.saved) == (True, [""])


def test_a_key_holds_on_its_own_site_until_it_is_freed(office, run, orders, journal):
    orders("A1,1")
    with Office() as staging:
        assert (statuses(run(DAILY, {"shop.url": staging.url})), staging.saved) == (["ok"], ["A1"])
    assert [statuses(run(DAILY)) for _ in range(2)] == [["ok"], ["skipped"]]
    newest, _ = list_keys(journal.database, "Daily")
    with journal.database.writing() as connection:
        with pytest.raises(Invalid, match="say which site"):
            free_key(connection, "Daily", "A1")
        free_key(connection, "Daily", newest.key, newest.site)
    assert (statuses(run(DAILY)), office.saved) == (["ok"], ["A1", "A1"])


def test_finally_reports_each_new_ending_but_repeats_no_write(run, tmp_path):
    (tmp_path / "log.py").write_text(
        "def add(text):\n    with open(__file__ + '.txt', 'a') as file: file.write(text)\n"
    )
    flow = """
        steps: [assert: "{{ %s }}"]
        finally:
          - {call: "log.py:add", with: {text: "{{ run.status }} "}}
          - {call: "log.py:add", with: {text: "write "}, irreversible: true}
    """
    run(flow % "false")
    run.write(flow % "true")
    assert (run.resume().status, (tmp_path / "log.py.txt").read_text()) == ("ok", "failed write ok ")


@pytest.mark.parametrize("in_sub_flow", [False, True])
def test_finally_sends_a_write_again_only_under_a_new_key(run, tmp_path, in_sub_flow):
    (tmp_path / "log.py").write_text(
        "def add(text):\n    with open(__file__ + '.txt', 'a') as file: file.write(text + ' ')\n"
    )
    sending = '{call: "log.py:add", with: {text: "{{ text }}"}, irreversible: true, once: "{{ text }}"}'
    run.write(f"inputs: {{text: {{}}}}\nsteps: [{sending}]", "send.yaml")
    flow = """
        steps: [{run: send.yaml, with: {text: begun}}, assert: "{{ %s }}"]
        finally: [ALWAYS, STATUS]
    """
    step = '{run: send.yaml, with: {text: "{{ text }}"}}' if in_sub_flow else sending
    flow = flow.replace("ALWAYS", step.replace("{{ text }}", "ended"))
    flow = flow.replace("STATUS", step.replace("{{ text }}", "{{ run.status }}"))
    run(flow % "false")
    assert run.resume().error.reason == "unexpected"
    run.write(flow % "true")
    assert (run.resume().error, (tmp_path / "log.py.txt").read_text()) == (None, "begun ended failed ok ")


def test_a_resume_verifies_a_write_of_finally_that_is_in_doubt(office, run, shop):
    shop("logged_out: Password")
    office.on_save = lambda number: "drop"
    flow = """
        sites: [shop.yaml]
        steps: [set: {a: b}]
        finally:
          - open: shop/new
          - {fill: Number, value: "Run {{ run.status }}"}
          - {click: Save, irreversible: true, expect: Invoice saved, once: "{{ run.status }}"%s}
    """
    assert run(flow % "").status == "unknown"
    run.write(flow % ', verify: [{open: shop/invoices, expect: "Run {{ run.status }}"}]')
    assert (run.resume().status, office.saved) == ("ok", ["Run ok"])


@pytest.mark.parametrize("step", ["call: 'log.py:add'", "notify: '$NOTIFY'"])
def test_a_worker_that_has_lost_its_lease_neither_calls_nor_notifies(run, warm_browser, site, tmp_path, step):
    (tmp_path / "log.py").write_text("def add():\n    open(__file__ + '.txt', 'w').close()\n")

    async def lost():
        raise Invalid("the lease is lost")

    def lend(settings, record):
        return nullcontext((warm_browser.chromium, None))

    host = SimpleNamespace(lend=lend, share_state=lambda state: setattr(state, "wait_for_lease", lost))
    address = site.url.replace("http", "json") + "/reply?-event=notified"
    ready = start_run(run.write(f"steps: [{step.replace('$NOTIFY', address)}]"), {}, {})
    result = warm_browser.loop.finish(ready.job(run_host=host).run())
    assert ("the lease is lost" in result.error.message, site.events, list(tmp_path.glob("*.py.txt"))) == (True, [], [])


def test_the_journal_of_a_loop_grows_in_step_with_its_items(run, home, tmp_path):
    (tmp_path / "tools.py").write_text("def double(text):\n    return text * 2\n")

    def stored(count):
        body = "[{call: 'tools.py:double', with: {text: '{{ item }}'}, as: twice}]"
        result = run(f"steps: [{{for_each: {json.dumps([f'n{n}' for n in range(count)])}, steps: {body}}}, fail: Stop]")
        with closing(sqlite3.connect(home / "journal.sqlite")) as connection:
            return connection.execute(
                "SELECT max(length(state)) FROM checkpoints WHERE run = ?", [result.run]
            ).fetchone()[0]

    assert stored(60) < stored(3) + 20


@pytest.mark.parametrize(
    ("before", "after", "kept"),
    [
        ("fill:A click:Save", "fill:A fill:B click:Save", {0: 0, 2: 1}),
        ("fill:A click:Save", "fill:B fill:C click:Store", {2: 1}),
        ("click:Save read:X", "click:Check read:X click:Save", {1: 1, 2: 0}),
        ("click:Save", "click:More click:Store", {}),
        ("click:Next click:Next", "click:Next click:Next click:Next", {}),
        ("click:A click:B", "click:B click:A", {0: 1, 1: 0}),
    ],
)
def test_a_step_keeps_its_id_through_an_edit_only_where_that_is_sure(write_flow, before, after, kept):
    def flow(text):
        steps = [dict([step.split(":")]) for step in text.split()]
        extras = {"fill": {"value": "1"}, "read": {"as": "x"}}
        return load_flow(write_flow(json.dumps({"steps": [it | extras.get(next(iter(it)), {}) for it in steps]})))

    old, edited = flow(before), flow(after)
    ids = StepIds(edited, json.loads(json.dumps(StepIds(old).outline)))
    assert {at: ids.place(step)[1] for at, step in enumerate(edited.steps) if len(ids.place(step)) == 2} == kept


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("20.00", "20", True),
        ("1,200.50", "1200.5", True),
        ("2026/1/5", "2026-01-05", True),
        ("ＳＯ－１ ", "SO-1", True),
        ("200", "2", False),
        ("007", "7", False),
        ("-5", "5", False),
        ("12345678901234567890", "12345678901234567891", False),
    ],
)
def test_cells_are_compared_by_value(one, other, is_same):
    assert (by_value(one) == by_value(other)) == is_same
