from concurrent.futures import ThreadPoolExecutor

import pytest

from surefoot.flows.starting import start_resume, start_run
from surefoot.vocabulary.errors import Invalid

pytestmark = [pytest.mark.shared_tab, pytest.mark.smoke]

ENTER = """
    name: Enter an invoice
    sites: [shop.yaml]
    inputs: {number: {default: A1}, note: {default: ""}}
    steps:
      - open: shop/new
      - {fill: Number, value: "{{ number }}"}
      - click: Save
        irreversible: true
        expect: Invoice saved
        %s
      - {read: {role: status}, as: receipt}
"""
VERIFY = """verify:
          - {open: /invoices, expect: "{{ number }}", timeout: 3s}
          - {read: {role: row, within: "{{ number }}"}, pattern: 'R\\d+', as: receipt}"""
ONCE = 'once: "{{ number }}"'


@pytest.fixture(autouse=True)
def logged_out_sign(shop):
    shop("logged_out: Password")


def lose_answers(office):
    office.on_save = lambda number: "drop"


def lose_request(office):
    def lose(number):
        office.saved.pop()
        office.on_save = lambda number: None
        return "drop"

    office.on_save = lose


def test_verify_confirms_a_step_whose_answer_was_lost_and_gives_its_outputs(office, run, journal):
    lose_answers(office)
    result = run(ENTER % VERIFY)
    assert (result.error, result.outputs, office.saved) == (None, {"receipt": "R1"}, ["A1"])
    assert [(each.outcome, each.settled_by) for each in journal.details("last").intents] == [("confirmed", "verify")]


def test_verify_never_clears_a_step_for_resending_but_can_confirm_it_later(office, run):
    lose_request(office)
    assert [run(ENTER % VERIFY).status, run.resume().status] == ["unknown", "unknown"]
    office.saved.append("A1")  # the request arrives after all
    assert (run.resume().outputs, office.served.count("POST /new")) == ({"receipt": "R1"}, 1)


def test_only_a_person_can_say_that_it_was_not_sent(office, run, journal):
    lose_request(office)
    first = run(ENTER % "")
    assert f"surefoot settle {first.run}" in run.resume().error.message
    journal.settle("last", None, "not_sent")
    resumed = run.resume()
    assert (resumed.status, resumed.run, office.saved) == ("ok", first.run, ["A1"])
    with pytest.raises(Invalid, match="has no step in doubt"):
        journal.settle("last", None, "not_sent")
    assert (run.resume().outputs, office.saved) == ({"receipt": "R1"}, ["A1"])


def test_a_page_that_cannot_be_brought_back_is_not_read(office, run, journal):
    lose_answers(office)
    office.pages["/new"] = (
        """Log out <p role=status>Draft</p><form method=post><label>Number <input name=number></label><button>Save</button></form>"""
    )
    run(ENTER % "")
    journal.settle("last", None, "confirmed")
    result = run.resume()
    assert (result.status, result.outputs, office.saved) == ("failed", {}, ["A1"])
    assert "cannot be brought back" in result.error.message
    run.write(ENTER % VERIFY)
    assert run.resume().outputs == {"receipt": "R1"}


def test_an_address_that_did_the_deed_is_never_opened_again(site, run):
    site.page("<a href='/paid?event=paid'>Pay</a>")
    site.page("<p>Thank you", "/paid")
    result = run("""
        stages:
          pay:
            retries: 1
            steps:
              - open: $SITE/
              - {click: Pay, irreversible: true, expect: Thank you}
              - {click: Receipt, timeout: 300ms}
    """)
    assert (result.error.reason, run.resume().error.reason, site.events) == ("not_found", "not_found", ["paid"])


LOOP = """
    sites: [shop.yaml]
    stages:
      count:
        steps: [open: shop/invoices, {read: {role: heading}, as: title}]
      enter:
        steps:
          - for_each: [A1, A2, A3]
            as: made
            steps:
              - click: New invoice
              - {fill: Number, value: "{{ item }}", timeout: 3s}
              - {click: Save, irreversible: true, expect: Invoice saved}
              - {read: {role: status}, as: receipt}
"""


def test_resume_goes_on_in_the_middle_of_a_loop_with_the_earlier_outputs(office, run):
    office.on_save = lambda number: number == "A2" and office.pages.update({"/new": "Log out. Down for repair."})
    assert run(LOOP).error.reason == "not_found"
    office.pages.clear()
    result = run.resume()
    assert result.outputs == {"title": "All invoices", "made": [{"receipt": f"R{n}"} for n in (1, 2, 3)]}
    assert (office.saved, office.served.count("GET /invoices"), len(office.logins)) == (["A1", "A2", "A3"], 1, 1)


def test_a_run_that_has_sent_goes_on_only_with_the_same_writes_and_inputs(office, run):
    flow = ENTER % "" + "      - {click: Invoicez, timeout: 300ms}"
    run(flow)
    assert "other inputs" in run.resume({"number": "A2"}).error.message
    run.write(flow.replace("- click: Save", "- press: Enter"))
    assert "a step that it sent is no longer in the flow" in run.resume().error.message
    run.write(flow.replace("steps:", "steps:\n      - open: shop").replace("Invoicez, timeout: 300ms", "Invoices"))
    assert (run.resume().error, office.saved) == (None, ["A1"])


def test_a_resume_does_not_send_what_a_later_run_has_sent(office, run):
    office.pages["/new"] = "Log out"
    first = run((ENTER % "").replace('"{{ number }}"}', '"{{ number }}", timeout: 300ms}'))
    office.pages.clear()
    run(ENTER % "")
    result = run.start(start_resume(first.run, {}, {}))
    assert (result.error.reason, office.saved) == ("blocked", ["A1"])


def test_a_flow_with_its_own_login_steps_is_still_logged_in_when_resumed(office, run, home):
    flow = """
        inputs: {password: {secret: true}}
        stages:
          login:
            steps: [open: $OFFICE/, {fill: Password, value: "{{ password }}"}, press: Enter]
          work:
            steps: [{click: %s}]
    """
    password = {"password": "correct horse 42"}
    run(flow % "Invoicez, timeout: 300ms", password)
    run.write(flow % "Invoices, expect: All invoices")
    assert (run.resume(password).error, len(office.logins)) == (None, 1)
    assert list((home / "checkpoints").iterdir()) == []


@pytest.mark.parametrize("way_back", ["next: pay", "next: lost"])
def test_neither_a_cycle_nor_the_fallback_sends_a_step_again(office, run, way_back):
    result = run(f"""
        sites: [shop.yaml]
        fallback: {"pay" if "lost" in way_back else "lost"}
        stages:
          pay:
            steps: [open: shop/new, {{click: Save, irreversible: true, expect: Invoice saved}}]
            {way_back}
          lost:
            steps: [{{click: Nowhere, timeout: 300ms}}]
    """)
    assert (result.error.reason, len(office.saved)) == ("blocked", 1)
    assert "this run already sent" in result.error.message


def test_a_once_key_holds_across_runs_whatever_their_other_inputs(office, run):
    first = run(ENTER % ONCE)
    second = run(ENTER % ONCE, {"note": "again"}, again=True)
    assert (second.status, second.error.reason) == ("failed", "blocked")
    assert first.run in second.error.message
    assert (run(ENTER % ONCE, {"number": "A2"}).status, office.saved) == ("ok", ["A1", "A2"])


def test_a_refused_step_leaves_its_key_free_and_one_in_doubt_does_not(office, run):
    flow = (ENTER % f"{ONCE}\n        refused: must be positive").replace(
        "- click: Save", '- {fill: Amount, value: "{{ note }}"}\n      - click: Save'
    )
    assert run(flow, {"note": "-1"}).error.reason == "rejected"
    lose_answers(office)
    assert [run(flow, {"note": note}).status for note in "12"] == ["unknown", "unknown"]
    assert office.saved == ["A1"]


def test_two_runs_at_once_cannot_both_claim_a_key(office, run):
    path = run.write(ENTER % ONCE)
    starts = [start_run(path, {"note": str(note)}, {"timeout": 20}) for note in range(3)]
    with ThreadPoolExecutor(3) as pool:
        statuses = [result.status for result in pool.map(run.start, starts)]
    assert (statuses.count("ok"), office.saved) == (1, ["A1"])


def test_an_irreversible_function_that_raises_is_in_doubt_until_verified(run, tmp_path):
    (tmp_path / "bank.py").write_text(
        "from pathlib import Path\nLEDGER = Path(__file__).with_name('ledger')\n"
        "def pay(to):\n    with LEDGER.open('a') as file: file.write(to)\n    raise ConnectionError('reset')\n"
        "def paid():\n    return LEDGER.read_text()\n"
    )
    flow = "steps:\n- call: bank.py:pay\n  with: {to: Ada}\n  irreversible: true\n"
    assert run(flow).status == "unknown"
    run.write(flow + """  verify: [{call: "bank.py:paid", as: paid}, assert: "{{ paid == 'Ada' }}"]""")
    assert (run.resume().status, (tmp_path / "ledger").read_text()) == ("ok", "Ada")
