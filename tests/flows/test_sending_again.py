"""Ways by which a run could come to the same sending twice, or pass one over. The bank is a file."""

import json

import pytest

from surefoot.flows.starting import each_of, start_resume

pytestmark = pytest.mark.shared_tab

BANK = """
from pathlib import Path
HERE = Path(__file__).parent
def paid():
    return (HERE / "ledger").read_text().split()
def pay(to):
    with (HERE / "ledger").open("a") as ledger:
        ledger.write(to + " ")
    if to == "lost":
        raise ConnectionError
def due():
    return [{"name": "A", "seen": len(paid())}]
def gate(item="B"):
    if item == "B":
        (HERE / "open").stat()
def grow():
    with (HERE / "rows.csv").open("a") as rows:
        rows.write("C\\n")
"""
PAY = "{call: 'bank.py:pay', with: {to: '%s'}, irreversible: true}"


@pytest.fixture
def paid(run, tmp_path):
    run.write(BANK, "bank.py")
    (tmp_path / "ledger").touch()
    return lambda: (tmp_path / "ledger").read_text().split()


def test_a_rerun_that_was_held_back_stays_so_when_the_first_run_is_finished(run, paid, tmp_path):
    flow = f"steps: [{PAY % 'A'}, call: 'bank.py:gate']"
    first, second = run(flow), run(flow)
    (tmp_path / "open").touch()
    assert [(each.run, each.status) for each in (run.resume(), run.resume())] == [(first.run, "ok")] * 2
    assert (run.start(start_resume(second.run, {}, {})).error.reason, paid()) == ("blocked", ["A"])


@pytest.mark.parametrize("key", ["", ", once: A"])
def test_a_sub_flow_does_not_send_again_from_the_fallback(run, paid, key):
    run.write(f"steps: [{(PAY % 'A')[:-1]}{key}}}]", "pay.yaml")
    result = run(
        "fallback: b\nstages: {a: {steps: [run: pay.yaml, call: 'bank.py:gate'], next: end}, b: {steps: [run: pay.yaml]}}"
    )
    assert (result.error.reason, paid()) == ("blocked", ["A"])


def test_a_cycle_does_not_pay_a_record_again_because_another_cell_changed(run, paid):
    result = run(
        """
        stages:
          a:
            steps:
              - {call: "bank.py:due", as: due}
              - {for_each: "{{ due }}", steps: [%s]}
              - {goto: a, when: "{{ due[0].seen == 0 }}"}
    """.replace("%s", PAY % "{{ item.name }}")
    )
    assert (result.error.reason, paid()) == ("blocked", ["A"])


@pytest.mark.parametrize("edited", ["[B, C]", "[A]"])
def test_a_list_that_was_edited_before_a_resume_skips_nothing(run, paid, tmp_path, edited):
    flow = f"steps: [{{for_each: [A, B, C], steps: [{PAY % '{{ item }}'}, {{call: 'bank.py:gate', with: {{item: '{{{{ item }}}}'}}}}]}}]"
    run(flow)
    (tmp_path / "open").touch()
    run.write(flow.replace("[A, B, C]", edited))
    assert ("its item has changed or is gone" in run.resume().error.message, paid()) == (True, ["A", "B"])


def test_an_output_of_verify_replaces_no_other_step_of_that_name(run, paid):
    verify = """verify: [{call: 'bank.py:paid', as: result}, assert: "{{ to in result }}"]"""
    run.write(f"inputs: {{to: {{}}}}\nsteps: [{(PAY % '{{ to }}')[:-1]}, {verify}}}]", "pay.yaml")
    result = run("steps: [{run: pay.yaml, with: {to: lost}}, {run: pay.yaml, with: {to: B}, as: result}]")
    assert (result.error, paid()) == (None, ["lost", "B"])


def test_a_fallback_inside_verify_is_no_evidence(run, paid):
    run.write(
        "fallback: b\nstages: {a: {steps: [assert: '{{ false }}'], next: end}, b: {steps: [set: {x: 1}]}}", "find.yaml"
    )
    assert run(f"steps: [{(PAY % 'lost')[:-1]}, verify: [run: find.yaml]}}]").status == "unknown"


def test_a_notification_is_known_by_its_item_and_not_by_its_place_in_a_list(site, run):
    run.write("tries = []\ndef items():\n    tries.append(1)\n    return ['B', 'A'][-len(tries):]", "list.py")
    run(f"""
        stages:
          a:
            retries: 1
            steps:
              - {{call: "list.py:items", as: names}}
              - for_each: "{{{{ names }}}}"
                steps: [{{notify: "json://127.0.0.1:{site.port}/record", body: "{{{{ item }}}}"}}, assert: "{{{{ names | length > 1 }}}}"]
    """)
    assert [json.loads(request.body)["message"] for request in site.requests] == ["A", "B"]


def test_rows_that_are_added_under_a_running_batch_wait_for_a_resume(run, paid, tmp_path):
    (tmp_path / "rows.csv").write_text("to\nA\nB\n")
    flow = f"steps: [{PAY % '{{ to }}'}, {{call: 'bank.py:grow', when: \"{{{{ to == 'A' }}}}\"}}]"
    assert ("changed while in use" in run(flow, each=each_of(tmp_path / "rows.csv")).error.message, paid()) == (
        True,
        ["A"],
    )
    assert (run.resume().status, paid()) == ("ok", ["A", "B", "C"])
