"""A flow that starts again must never act on, or read, a page that is not the one that it had."""

import pytest

pytestmark = pytest.mark.shared_tab

BLIP = "seen = []\ndef once(item=None, at=None):\n    if item == at and not seen:\n        seen.append(1)\n        raise OSError\n"
PAYING = """<h1>Payments</h1><label>Account <select id=account><option>Main<option>Petty</select></label><label>Payee <input id=payee></label>
<button onclick="record(account.value + ':' + payee.value); out.textContent = 'Paid ' + payee.value">Pay</button><p id=out>"""
LOOP = """
    stages:
      pay:
        retries: 1
        steps:
          - open: $SITE/
          - %s
          - for_each: [ann, bob]
            steps:
              - {call: "blip.py:once", with: {item: "{{ item }}", at: bob}}
              - {fill: Payee, value: "{{ item }}"}
              - {click: Pay, irreversible: true, expect: "Paid {{ item }}"}
"""


@pytest.fixture(autouse=True)
def blip(run, office):
    run.write(BLIP, "blip.py")
    office.needs_login = False


def test_a_loop_goes_on_in_a_fresh_copy_of_the_page_that_it_began_on(site, run):
    site.page(PAYING)
    assert (run(LOOP % "expect: Payments").error, site.events) == (None, ["Main:ann", "Main:bob"])


@pytest.mark.parametrize(
    ("part", "shown"),
    [("<p id=now>R1</p>", "now.textContent"), ("<input id=now aria-label=Record value=R1 readonly>", "now.value")],
)
def test_a_loop_does_not_go_on_in_a_copy_that_is_back_at_an_earlier_record(site, run, part, shown):
    site.page(part + PAYING.replace("account.value", shown).replace("; out.", f"; {shown} = 'R2'; out."))
    error = run(LOOP % "expect: Payments").error
    assert ("what an earlier pass saw" in error.message, site.events) == (True, ["R1:ann"])


def test_a_loop_does_not_go_on_without_what_was_set_before_it(site, run):
    site.page(PAYING)
    error = run(LOOP % "{select: Account, value: Petty}").error
    assert ("cannot be brought back" in error.message, site.events) == (True, ["Petty:ann"])


def test_an_entry_does_not_prove_that_what_was_entered_is_still_there(site, run):
    site.page(PAYING)
    flow = """
        stages:
          first: {steps: [open: $SITE/, {select: Account, value: Petty}, {click: Pay, irreversible: true, expect: Paid}]}
          second:
            entry: Payments
            steps: [call: "blip.py:once", {fill: Payee, value: bob}, {click: Pay, irreversible: true, expect: Paid bob}]
    """
    run(flow)
    run.write("def once(): pass", "blip.py")
    assert ("cannot be brought back" in run.resume().error.message, site.events) == (True, ["Petty:"])


def test_the_page_that_verify_ends_on_is_not_worked_in(office, run):
    form = "<form method=post action=/new><input type=hidden name=number value=%s><button>Delete</button></form>"
    office.pages |= {"/inbox": form % "inbox", "/trash": "In trash " + form % "for-ever"}
    office.on_save = lambda number: "drop"
    result = run("""
        steps:
          - open: $OFFICE/inbox
          - for_each: [a, b]
            steps: [{click: Delete, irreversible: true, expect: Invoice saved, verify: [{open: /trash, expect: In trash}]}]
    """)
    assert (result.status, office.saved) == ("failed", ["inbox"])


def test_a_link_leads_on_from_a_step_that_verify_confirmed(office, run):
    office.on_save = lambda number: number == "A1" and "drop"
    result = run("""
        steps:
          - open: $OFFICE/
          - for_each: [A1, A2]
            steps:
              - click: New invoice
              - {fill: Number, value: "{{ item }}"}
              - {click: Save, irreversible: true, expect: Invoice saved, verify: [{open: /invoices, expect: "{{ item }}"}]}
    """)
    assert (result.error, office.saved) == (None, ["A1", "A2"])


def test_back_leads_where_it_did_in_the_first_try(run):
    result = run("""
        stages:
          first: {steps: [open: $OFFICE/invoices, click: New invoice]}
          second: {retries: 1, steps: [back, {read: {role: heading}, as: title}, open: /receipt/9, call: "blip.py:once"]}
    """)
    assert (result.error, result.outputs) == (None, {"title": "All invoices"})


def test_a_form_that_an_interruption_has_wiped_is_not_sent(office, run):
    office.pages[
        "/form"
    ] = """<form method=post action=/new><label>Number <input name=number oninput="news.hidden = !!location.search"></label>
        <button>Save</button></form><p id=news hidden>New version <a href="/form?2">Refresh</a></p>"""
    result = run("""
        interruptions: [{if: New version, steps: [click: Refresh]}]
        steps: [open: $OFFICE/form, {fill: Number, value: A1}, {click: Save, irreversible: true, expect: Invoice saved}]
    """)
    assert ("is lost" in result.error.message, office.saved) == (True, [])


def test_the_page_is_not_judged_through_an_interruption(site, run):
    site.page(
        """<main id=m hidden>Overdue</main><p id=s>How are we doing? <button onclick="s.remove(); m.hidden = false">Later</button>"""
    )
    result = run("""
        interruptions: [{if: "How are we doing?", steps: [click: Later]}]
        steps:
          - open: $SITE/
          - {set: {seen: "yes"}, when: Overdue}
          - reload
          - branch: [{if: {no_text: Overdue}, steps: [fail: Wrong arm]}, {if: Overdue}]
    """)
    assert (result.error, result.outputs) == (None, {"seen": "yes"})


def test_the_login_page_confirms_nothing(office, shop, run):
    shop("logged_out: Password")
    office.needs_login, office.before["POST /invoices"] = True, office.expire
    office.pages["/edit"] = "Log out <form method=post action=/invoices><button>Save</button></form>"
    result = run("sites: shop.yaml\nsteps: [open: /edit, {click: Save, irreversible: true, expect: {url: /invoices}}]")
    assert (result.status, "logged out" in result.error.message) == ("unknown", True)
