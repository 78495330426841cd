"""One worker on SQLite, as `surefoot serve` has it. They share it, so each test has flows of its own name."""

import asyncio
import io
import threading
import time
from dataclasses import replace

import psutil
import pytest
from PIL import Image
from sqlalchemy import delete

from support.office import PASSWORD, SITE_FILE
from support.processes import wait_until
from support.providers import Provider
from support.services import PAY_PAGE, PAYING, hook, hooks, stored_anywhere
from support.tasks import FIND, PAY, SHOP, done, turn
from surefoot.journal.endings import doubts_of
from surefoot.journal.tables import steps
from surefoot.service.errors import Conflict
from surefoot.service.requests import Gesture, ResumeRequest, Rows, SiteLimit
from surefoot.service.storage.doubt_cards import doubt_card
from surefoot.vocabulary.errors import Invalid

pytestmark = pytest.mark.slow


def test_a_flow_runs_from_the_database_with_its_site_sub_flow_and_script_and_its_secret_stays_sealed(client, office):
    files = {
        "shop.yaml": SITE_FILE,
        "parts/enter.yaml": "sites: [../shop.yaml]\ninputs: {number: {}}\nsteps:\n- open: shop/new\n"
        '- {fill: Number, value: "{{ number }}"}\n- {click: Save, irreversible: true, expect: Invoice saved}',
        "tools.py": "import prefix\ndef number(n): return prefix.TEXT + n",
        "prefix.py": "TEXT = '发票-'",
    }
    flow = """
        sites: [shop.yaml]
        inputs: {n: {}}
        steps:
          - {call: "tools.py:number", with: {n: "{{ n }}"}, as: number}
          - {run: parts/enter.yaml, with: {number: "{{ number }}"}}
          - {save: out.json, data: "{{ number }}", as: file}
    """
    name = client.publish(flow, "Enter", files)
    first = client.submit(name, {"n": "1", "shop.password": PASSWORD})
    client.publish(flow, "Enter", files | {"prefix.py": "TEXT = 'new-'"})
    second = client.submit(name, {"n": "2", "shop.password": PASSWORD})
    assert stored_anywhere(client.service, PASSWORD) == []
    details = client.ended(first)
    assert (details.error, client.ended(second).error) == (None, None)
    assert (office.saved, office.logins) == (["发票-1", "new-2"], ["clerk"])
    assert (client.row(first).version, client.row(second).version) == (1, 2)
    assert details.outputs["file"] == str(details.folder / "flow" / "out.json")
    assert stored_anywhere(client.service, PASSWORD) == []


def test_a_wrong_password_is_tried_three_times_and_then_left_until_it_is_corrected(client, office):
    name = client.publish("sites: [shop.yaml]\nsteps: [{open: shop/new}]", "Locked", {"shop.yaml": SITE_FILE})
    runs = [client.submit(name, {"shop.password": "wrong"}, settings={"timeout": 2}) for _ in range(4)]
    assert [client.ended(run).error.reason for run in runs] == ["rejected"] * 3 + ["blocked"]
    client.service.runs.resume(runs[-1], ResumeRequest(secrets={"shop.password": PASSWORD}))
    assert (client.ended(runs[-1]).status, len(office.logins)) == ("ok", 4)


def test_each_run_gets_a_context_of_its_own_under_its_own_settings(client, site):
    site.page("""<script>record(`${document.cookie}|${localStorage.mark}|${innerWidth}`);
        document.cookie = "a=1"; localStorage.mark = 1</script><img src="$OTHER/record?event=other">""")
    free, bound = client.publish("steps: [{open: $SITE/}]", "Free"), "allow: [127.0.0.1]\nsteps: [{open: $SITE/}]"
    assert client.ended(client.submit(free)).status == "ok"
    assert client.ended(client.submit(client.publish(bound, "Bound"))).status == "ok"
    assert client.ended(client.submit(free, settings={"viewport": "800x600"})).status == "ok"
    assert sorted(site.events) == ["other", "other", "|undefined|1280", "|undefined|1280", "|undefined|800"]


def test_a_browser_that_crashes_grows_or_hangs_is_replaced_and_a_retry_goes_on_in_the_new_one(
    client, office, monkeypatch
):
    browsers, office.needs_login = client.service.worker.browsers, False

    def own_browsers():
        found = [each for each in psutil.Process().children(recursive=True) if each.pid in pids]
        return [each for each in found if each.status() != psutil.STATUS_ZOMBIE]

    def browser_pids():
        asking = browsers.current.lasting_processes()
        kinds = asyncio.run_coroutine_threadsafe(asking, client.service.worker.loop).result()
        return [pid for pid, kind in kinds.items() if kind == "browser"]

    pids = browser_pids()
    office.before["GET /new"] = lambda: own_browsers()[0].kill()
    name = client.publish("steps: [{open: $OFFICE/new, expect: Invoice form}]", "Crash")
    run = client.submit(name, retries=1, backoff=0.01)
    assert client.ended(run).status == "ok"
    assert [event.kind for event in client.events(run)] == ["queued", "picked_up", "retry", "picked_up"]
    pids = browser_pids()
    monkeypatch.setattr(browsers, "_at_first", -1000)
    wait_until(lambda: not own_browsers())
    assert client.ended(client.submit(name)).status == "ok"
    pids, hung = browser_pids(), browsers.current
    with monkeypatch.context() as patch:
        own_browsers()[0].suspend()
        patch.setattr("surefoot.service.worker.browser_pool._HUNG_SECONDS", 0.5)
        wait_until(lambda: browsers.current is not hung)
    wait_until(lambda: not own_browsers())
    assert client.ended(client.submit(name)).status == "ok"


def test_a_retry_never_sends_again_and_a_doubt_or_a_refusal_gets_none(client, site):
    site.page(PAY_PAGE)
    later = client.publish(f"steps:\n- open: $SITE/\n{PAYING}\n- open: $SITE/receipt", "Later")
    details = client.ended(run := client.submit(later, retries=2, backoff=0.01))
    assert (details.status, details.error.reason, site.events) == ("failed", "navigation", ["pay"])
    assert [event.text.partition(",")[0] for event in client.events(run) if event.kind == "retry"] == [
        "retry 1 of 2 in 0.01 s",
        "retry 2 of 2 in 0.02 s",
    ]
    site.page("<h1>Receipt", "/receipt")
    client.service.runs.resume(run)
    assert (client.ended(run).status, site.events) == ("ok", ["pay"])

    refused = "steps:\n- open: $SITE/\n- {click: Pay, irreversible: true, expect: Done, refused: Paid}"
    run = client.submit(client.publish(refused, "Refused"), retries=2)
    assert client.ended(run).error.reason == "rejected"
    assert client.row(run).turn == 1


def test_a_doubt_goes_to_the_inbox_and_the_run_goes_on_as_it_is_settled(client, office):
    office.needs_login, office.on_save = False, lambda _: "drop" if len(office.saved) == 1 else None
    saving = "[{open: $OFFICE/new}, {click: Save, irreversible: true, expect: Invoice saved, timeout: 5}]"
    flow = f"steps:\n- for_each: [{{order: A17, password: hunter-2}}]\n  steps: {saving}"
    run = client.submit(client.publish(flow, "Doubt"), retries=3, backoff=0.01)
    assert client.ended(run).status == "unknown"
    item = client.item(run)
    assert (item.kind, item.options, item.screenshot.exists(), len(office.saved)) == (
        "unknown",
        ("sent", "not_sent"),
        True,
        1,
    )
    assert "Item: order: A17" in item.text.splitlines()
    with pytest.raises(Invalid, match="sent or not_sent"):
        client.service.inbox.answer(item.id, "yes")
    client.service.inbox.answer(item.id, "not_sent")
    with pytest.raises(Conflict):
        client.service.inbox.answer(item.id, "not_sent")
    assert (client.ended(run).status, len(office.saved), client.service.inbox.open(run)) == ("ok", 2, [])


def test_a_doubts_card_has_its_own_attempts_particulars_and_no_earlier_picture(client, office):
    office.needs_login, office.on_save = False, lambda _: "drop"
    flow = """inputs: {number: {}, amount: {secret: true}}
steps:
  - open: $OFFICE/new
  - {fill: Number, value: "{{ number }}"}
  - {fill: Amount, value: "{{ amount }}"}
  - {click: Save, irreversible: true, once: "{{ number }}", expect: Invoice saved, refused: must be positive, timeout: 5}"""
    run = client.submit(client.publish(flow, "Card"), {"number": "发票-7", "amount": "-90817"})
    refused = client.ended(run).error
    assert (refused.reason, refused.screenshot.exists()) == ("rejected", True)
    client.service.runs.resume(run, ResumeRequest(secrets={"amount": "70819"}))
    details, item = client.ended(run), client.item(run)
    assert (details.status, office.saved) == ("unknown", ["发票-7"])
    assert item.screenshot == details.error.screenshot != refused.screenshot
    particulars = dict(line.split(": ", 1) for line in item.text.splitlines()[1:])
    assert particulars.pop("Cause") in details.error.message
    assert particulars == {
        "Key": "发票-7",
        "Entered": 'fill "Number" = "发票-7"; fill "Amount" = "***"',
        "Page": f"{office.url}/new",
        "Request": f'POST {office.url}/new (no answer) number="发票-7", amount="***"',
    }
    # As a worker that was killed during the step leaves it.
    with client.service.database.writing() as connection:
        connection.execute(delete(steps).where(steps.c.run == run, steps.c.number >= details.error.step))
        card = doubt_card(connection, connection.execute(doubts_of(run)).one())
    assert (card.screenshot, f"Entered: {particulars['Entered']}" in card.text) == (None, True)


def test_a_cancelled_run_sends_nothing_more_but_a_step_under_way_is_confirmed(client, office):
    office.needs_login, runs = False, client.service.runs
    saving = "- open: $OFFICE/new\n- {fill: Number, value: '{{ n }}'}\n- {click: Save, irreversible: true, expect: Invoice saved}"
    name = client.publish(f"inputs: {{n: {{}}}}\nsteps:\n{saving}\n- expect: Never", "Cancel")
    submitted, ids = threading.Event(), []
    office.before["GET /new"] = lambda: submitted.wait() and runs.cancel(ids[0])
    office.on_save = lambda _: runs.cancel(ids[2]) or time.sleep(1)
    ids += [client.submit(name, {"n": n}, retries=1) for n in ("before", "queued", "during")]
    runs.cancel(ids[1])
    submitted.set()
    endings = [client.ended(run) for run in ids]
    assert {(each.status, each.error.message) for each in endings} == {("failed", "it was cancelled")}
    assert (office.saved, endings[1].steps, endings[2].intents[0].outcome) == (["during"], (), "confirmed")


def test_a_person_takes_over_the_browser_while_the_only_slot_serves_other_runs(client, site):
    site.page("""<body style="margin:0;background:#f00"><input style="position:fixed;top:0;width:200px;height:40px"
        onkeydown="if (event.key == 'Enter' && confirm('Sure?')) { record(this.value); document.body.innerHTML = '<a href=/blue>Welcome back</a>' }">""")
    site.page("<body style='background:#00f'>", "/blue")
    inbox = client.service.inbox
    flow = "steps:\n- open: $SITE/\n- {human: Enter the code, expect: Welcome}\n- human: Look it over"
    item = client.item(run := client.submit(client.publish(flow, "Code")))
    assert (item.kind, item.text, item.is_live, item.options) == ("takeover", "Enter the code", True, ("done",))
    assert client.ended(client.submit(client.publish("steps: [{open: $SITE/}]", "Meanwhile"))).status == "ok"

    wait_until(lambda: inbox.frame(item.id))
    frame = inbox.frame(item.id)
    picture = Image.open(io.BytesIO(frame.jpeg))
    assert (picture.size, frame.width, frame.url) == ((1280, 720), 1280, f"{site.url}/")
    assert picture.getpixel((600, 400))[0] > 240 > 20 > picture.getpixel((600, 400))[1]
    click = [Gesture(kind=kind, x=50, y=20) for kind in ("down", "up")]
    keys = [Gesture(kind="key", text=key) for key in ("x", "no such key", "Enter")]
    inbox.send(item.id, [*click, Gesture(kind="text", text="验证码-93817"), *keys])
    wait_until(lambda: inbox.frame(item.id).dialog)
    assert inbox.frame(item.id).dialog.message == "Sure?"
    inbox.send(item.id, [Gesture(kind="accept")])

    wait_until(lambda: [each.text for each in inbox.open(run)] == ["Look it over"])
    with pytest.raises(Conflict):
        inbox.send(item.id, click)
    looking, corner = client.item(run).id, [Gesture(kind=kind, x=50, y=10) for kind in ("down", "up")]
    wait_until(lambda: inbox.frame(looking))
    inbox.send(looking, corner)
    wait_until(lambda: inbox.frame(looking).url.endswith("/blue"))
    wait_until(lambda: Image.open(io.BytesIO(inbox.frame(looking).jpeg)).getpixel((600, 400))[2] > 240)
    inbox.answer(looking, "done")
    assert (client.ended(run).status, site.events) == ("ok", ["验证码-93817x"])
    assert stored_anywhere(client.service, "93817") == []


def test_a_takeover_that_nobody_comes_to_waits_with_no_browser_and_is_reopened(client, site):
    site.page("<h1>Code")
    name = client.publish("steps:\n- open: $SITE/\n- {human: Enter the code, expect: Welcome, timeout: 0.2}", "Late")
    run = client.submit(name, notify=[hook(site)])
    assert client.ended(run).status == "waiting"
    (item,) = client.service.inbox.open(run)
    assert (item.is_live, item.options) == (False, ("reopen",))
    site.wait_for("hook")
    site.page("<h1>Welcome")
    client.service.inbox.answer(item.id, "reopen")
    assert (client.ended(run).status, client.service.inbox.open(run)) == ("ok", [])
    assert [(each["title"], len(each["attachments"])) for each in hooks(site)] == [("Late needs a person", 1)]


def test_an_agents_question_and_step_wait_in_the_inbox_and_an_approval_outlasts_the_browser(client, site, monkeypatch):
    site.page(SHOP)
    inbox, worker = client.service.inbox, client.service.worker
    with Provider() as provider:
        for name, value in provider.environment.items():
            monkeypatch.setenv(name, value)
        provider.script(turn({"ask": "Which order?"}), FIND, PAY)
        name = client.publish(
            "steps:\n- open: $SITE/\n- {do: Pay the order, expect: Payment received}\n- open: $SITE/gone", "Agent"
        )
        question = client.item(run := client.submit(name))
        assert (question.kind, question.text, question.options) == ("question", "Which order?", ())
        client.service.inbox.answer(question.id, "It is A17")
        wait_until(lambda: [item.kind for item in inbox.open(run)] == ["approve_step"])
        assert "It is A17" in provider.asked[1].text
        (attempt,) = worker.current_attempts()
        attempt.watcher.is_dismissed = True
        assert (client.ended(run).status, site.events) == ("waiting", ["find A17"])
        assert stored_anywhere(client.service, "It is A17") == []
        provider.script(FIND, PAY, done(None))
        item = client.item(run, is_live=False)
        assert 'Order: "A17"' in item.text
        inbox.answer(item.id, "approve")
        assert (client.ended(run).error.reason, site.events) == ("navigation", ["find A17", "find A17", "pay A17"])
        provider.script(FIND, PAY, PAY, PAY, PAY)
        client.service.runs.resume(run)
        assert (client.ended(run).status, site.events.count("pay A17"), inbox.open(run)) == ("failed", 1, [])
        details = client.ended(run)
        assert [each.step for each in details.intents] == ['click button "Pay"']
        assert [each.result.step for each in details.steps if "@" in each.result.step] == []
        assert "is not sent twice" in client.ended(run).error.message + provider.asked[-1].text


def test_the_heal_of_an_irreversible_step_waits_for_approval_also_beyond_the_workers_patience(
    client, site, monkeypatch
):
    name = client.publish(f"steps:\n- open: $SITE/\n{PAYING.replace('click: Pay', 'click: Submit')}", "Heal")
    site.page(PAY_PAGE.replace(">Pay</button>", ">Submit</button>"))
    assert client.ended(client.submit(name)).status == "ok"
    site.page(PAY_PAGE.replace(">Pay</button>", ">Send</button>"))
    item = client.item(run := client.submit(name, settings={"timeout": 4}))
    assert (item.kind, item.is_live, 'button "Send"' in item.text) == ("approve_heal", True, True)
    client.service.inbox.answer(item.id, "decline")
    assert (client.ended(run).error.reason, site.events) == ("not_found", ["pay"])

    monkeypatch.setattr(client.service.worker, "resources", replace(client.service.worker.resources, patience=0.1))
    client.service.runs.resume(run)
    assert (client.ended(run).status, site.events) == ("waiting", ["pay"])
    client.service.inbox.answer(client.item(run).id, "approve")
    details = client.ended(run)
    assert (details.status, site.events, details.steps[-1].result.heals[0].state) == ("ok", ["pay", "pay"], "kept")


def test_a_batch_that_is_submitted_twice_is_sent_once(client, office):
    office.needs_login = False
    flow = "steps: [open: $OFFICE/new, {fill: Number, value: '{{ n }}'}, click: Save]"
    name, rows = client.publish(flow, "Twice over"), Rows(name="rows.csv", content=b"n\nA1\nA2\n")
    first, second = map(client.ended, [client.submit(name, rows=rows) for _ in range(2)])
    assert (first.status, second.error.reason, office.saved) == ("ok", "blocked", ["A1", "A2"])


def test_an_uploaded_batch_keeps_its_secret_column_sealed_and_its_rows_to_the_sites_rate(client, office):
    office.needs_login, times = False, []
    office.on_request = lambda: times.append(time.monotonic())
    name = client.publish("inputs: {n: {}, pin: {secret: true}}\nsteps:\n- open: $OFFICE/{{ n }}", "Rows")
    client.service.limits.put(SiteLimit(host="127.0.0.1", rate="30/m"))
    try:
        content = "n,pin\n甲,pin-7741\n乙,pin-7742\n丙,x\n".encode("gbk")
        details = client.ended(
            client.submit(name, rows=Rows(name="..\\行.csv", content=content, concurrency=2, skip="last"))
        )
    finally:
        client.service.limits.put(SiteLimit(host="127.0.0.1"))
    assert ([row.status for row in details.rows], len(times)) == (["ok", "ok"], 2)
    assert times[1] - times[0] > 0.5
    assert stored_anywhere(client.service, "pin-774") == []
