"""Chains and schedules whose runs a worker takes. They share it, so each test has flows of its own name."""

import base64
import threading
from datetime import UTC, datetime, timedelta

import pytest

from support.processes import wait_until
from support.services import PAY_PAGE, PAYING, hook, hooks, stored_anywhere
from surefoot.service.errors import Conflict
from surefoot.service.requests import Chain, ChainLink, RunParameters, ScheduleRequest

pytestmark = pytest.mark.slow


def test_a_chain_feeds_outputs_on_as_inputs_and_rows_and_goes_on_when_its_link_is_resumed(client, site):
    site.page("<h1>B-7</h1><table><tr><th>订单<th>Sum<tr><td>=A1<td>007<tr><td>A,2<td>13****4</table>", "/list")
    pull = "steps:\n- open: $SITE/list\n- {read: {role: heading}, as: batch}\n- {table: {role: table}, as: rows}"
    write = "inputs: {batch: {}, 订单: {}, sum: {}}\nsteps:\n- open: $SITE/reply?body=ok&event={{ (batch ~ 订单 ~ sum) | urlencode }}"
    report = "inputs: {who: {}, key: {secret: true}}\nsteps:\n- open: $SITE/report?event={{ who }}{{ key }}"
    links = [
        ChainLink(name="pull", flow=client.publish(pull, "Pull")),
        ChainLink(
            name="write",
            flow=client.publish(write, "Write"),
            inputs={"batch": "{{ pull.batch }}"},
            each="{{ pull.rows }}",
        ),
        ChainLink(
            name="report", flow=client.publish(report, "Report"), inputs={"who": "{{ who }}", "key": "{{ key }}"}
        ),
    ]
    chains = client.service.chains
    chains.put(Chain(name="Sync", inputs={"who": {"default": "li"}, "key": {"secret": True}}, links=links))
    started = chains.start("Sync", RunParameters(inputs={"key": "k-5512"}), key="one")
    assert chains.start("Sync", RunParameters(inputs={"key": "k-5512"}), key="one") == (started.id, False)
    wait_until(lambda: chains.run(started.id).status == "failed")
    site.page("<h1>Report", "/report")
    client.service.runs.resume(chains.run(started.id).links[2].run)
    wait_until(lambda: chains.run(started.id).status == "ok")
    assert site.events == ["B-7=A1007", "B-7A,213****4", "lik-5512", "lik-5512"]
    assert stored_anywhere(client.service, "k-5512") == []


def test_a_chain_goes_on_past_no_rows_and_a_script_is_imported_off_the_workers_loop(client):
    tools = {"tools.py": "import threading\nWHERE = threading.current_thread().name\ndef pull(): return {'rows': [], 'where': WHERE}"}  # fmt: skip
    pull = client.publish("steps: [{call: 'tools.py:pull', as: found}]", "Pull none", tools)
    write = client.publish("inputs: {n: {}}\nsteps: [{fail: '{{ n }} {{ row.other }}'}]", "Write none")
    links = [
        ChainLink(name="pull", flow=pull),
        *(ChainLink(name=it, flow=write, each="{{ pull.found.rows }}") for it in "ab"),
    ]
    chains = client.service.chains
    chains.put(Chain(name="Empty", links=links))
    started = chains.start("Empty", RunParameters()).id
    wait_until(lambda: chains.run(started).status in ("ok", "failed"))
    first, *batches = [client.ended(link.run) for link in chains.run(started).links]
    assert [(each.error, each.rows, list(each.outputs)) for each in batches] == [(None, (), ["results"])] * 2
    assert first.outputs["found"]["where"] == "surefoot-call"


def test_a_scheduled_chain_that_cannot_start_says_so_once(client, site):
    chains, schedules, now = client.service.chains, client.service.schedules, datetime.now(UTC)
    links = [ChainLink(name="a", flow=client.publish("steps: [back]", "Idle"))]
    chains.put(Chain(name="Needy", links=links))
    schedules.put(ScheduleRequest(name="Yearly", cron="0 0 1 1 *", chain="Needy", missed="run_once", notify=[hook(site)]))  # fmt: skip
    chains.put(Chain(name="Needy", inputs={"day": {}}, links=links))
    for years in (1, 2):
        schedules.tick("Yearly", now + timedelta(days=366 * years))
    chains.put(Chain(name="Needy", inputs={"month": {}}, links=links))
    schedules.tick("Yearly", now + timedelta(days=366 * 3))
    site.wait_for("hook", 2)
    schedules.delete("Yearly")
    assert sorted((each["title"], each["message"].splitlines()[0]) for each in hooks(site)) == [
        ("Needy could not start", f'input "{name}" is required') for name in ("day", "month")
    ]


def test_neither_a_chain_that_stopped_after_sending_nor_a_resume_of_a_run_that_never_began_sends_again(client, site):
    site.page(PAY_PAGE)
    chains, runs = client.service.chains, client.service.runs
    pay = client.publish(f"steps:\n- open: $SITE/\n{PAYING}", "Pays")
    links = [
        ChainLink(name="pay", flow=pay),
        ChainLink(name="tell", flow=client.publish("steps: [{fail: Broken}]", "Tells")),
    ]
    chains.put(Chain(name="Stops", links=links))
    started = chains.start("Stops", RunParameters()).id
    runs.cancel(early := client.submit(pay))
    wait_until(lambda: chains.run(started).status == "failed")
    with pytest.raises(Conflict, match="with the same inputs, sent click"):
        chains.start("Stops", RunParameters())
    runs.resume(early)
    assert (client.ended(early).error.reason, site.events) == ("blocked", ["pay"])


def test_a_schedule_fires_skips_an_overlap_and_tells_of_failure_and_recovery_with_a_screenshot(client, site, office):
    office.needs_login, schedules, release = False, client.service.schedules, threading.Event()
    office.before["GET /"] = release.wait
    office.pages["/"] = "<h1>Down"
    name = client.publish("steps:\n- open: $OFFICE/\n- {expect: Up, timeout: 0.3}", "Check")
    schedules.put(ScheduleRequest(name="Often", cron="* * * * * *", flow=name, notify=[hook(site)]))
    try:
        wait_until(lambda: schedules.get("Often").skipped and office.served)
        assert (office.served, "is still" in schedules.get("Often").note) == (["GET /"], True)
        with pytest.raises(Conflict, match="still running"):
            schedules.run_now("Often")
        failed = schedules.pause("Often").last_run
    finally:
        release.set()
    assert client.ended(failed).status == "failed"
    site.wait_for("hook")
    office.pages["/"] = "<h1>Up"
    good = [client.ended(schedules.run_now("Often")) for _ in range(2)]
    site.wait_for("hook", 2)
    schedules.delete("Often")
    assert [each.status for each in good] == ["ok", "ok"]
    assert [each["title"] for each in hooks(site)] == ["Check failed", "Check works again"]
    assert failed in hooks(site)[0]["message"]
    assert all(base64.b64decode(each["attachments"][0]["base64"]).startswith(b"\x89PNG") for each in hooks(site))
    assert "notified" not in [event.kind for event in client.events(good[1].run)]
