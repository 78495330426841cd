"""The ways on from a stop, through the API, judged by what the site has. Each test has flows of its own name."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from support.console import answer, refusal, served
from support.processes import wait_until
from support.services import browser_environment, hook, hooks

pytestmark = pytest.mark.slow

ENTER = """
inputs: {number: {}, amount: {default: "5"}}
steps:
  - open: $OFFICE/new
  - {fill: Number, value: "{{ number }}"}
  - {fill: Amount, value: "{{ amount }}"}
  - {click: Save, expect: Invoice saved, refused: must be positive}
"""
KEYED = ENTER.replace("click: Save", 'click: Save, once: "{{ number }}"')
BROKEN = "  - fail: Broken\n"


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in browser_environment().items():
            patch.setenv(name, value)
        with served(tmp_path_factory.mktemp("going-on"), slots=1) as api:
            yield api


@pytest.fixture
def publish(api, office):
    office.needs_login = False
    return lambda name, text: api.publish(name, text.replace("$OFFICE", office.url))["name"]


def upload(api, flow, rows, path="", fields=None, **request):
    form = {"request": json.dumps({"flow": flow, **request}), **(fields or {})}
    return api.post(f"/api/batches{path}", data=form, files={"file": ("发票.csv", f"Number,Amount\n{rows}".encode())})


def batch(api, flow, rows, **terms):
    return answer(upload(api, flow, rows, **terms), 201)["run"]


def resumed(api, run, **changes):
    answer(api.post(f"/api/runs/{run}/resume", json=changes))
    return api.ended(run)


def chain_ended(api, chain_run):
    wait_until(lambda: api.read(f"/api/chain-runs/{chain_run}")["status"] not in ("queued", "running"))
    return api.read(f"/api/chain-runs/{chain_run}")


def run_chain(api, name):
    return chain_ended(api, answer(api.post(f"/api/chains/{name}/run"), 201)["id"])


def fire(api, schedule, years):
    api.service.schedules.tick(schedule, datetime.now(UTC) + timedelta(days=366 * years))
    return api.read(f"/api/schedules/{schedule}")["last_run"]


def test_a_run_goes_on_with_the_corrected_flow_and_a_new_input(api, publish, office):
    request = {"inputs": {"number": "A1"}}
    run = api.start(publish("Corrected", ENTER + BROKEN), **request)
    assert api.ended(run)["status"] == "failed"
    held = api.ended(api.start("Corrected", **request))
    assert held["held_by"] == run and "--" not in held["error"]["message"]
    more = "  - open: $OFFICE/{{ page }}\n"
    publish("Corrected", ENTER.replace("number: {},", "number: {}, page: {},") + more)
    resume = f"/api/runs/{run}/resume"
    assert '"page" is required' in refusal(api.post(resume, json={"version": "latest"}), 422)
    assert "would change" in refusal(api.post(resume, json={"inputs": {"number": "A2"}}), 422)
    ended = resumed(api, run, version="latest", inputs={"page": "invoices"})
    assert (ended["status"], ended["version"]) == ("ok", 2)
    assert (office.saved, office.served[-1]) == (["A1"], "GET /invoices")


def test_bad_rows_are_corrected_by_cell_or_by_file_or_skipped(api, publish, office):
    run = batch(api, publish("Rows", ENTER), "A1,1\nA2,-2\n,3\nA4,-4\nA5,-5")
    assert api.ended(run)["rows"] == {"ok": 1, "failed": 3, "invalid": 1}
    assert api.read(f"/api/runs/{run}.3")["cells"] == {"Number": "", "Amount": "3"}
    for corrections, status, words in (({1: {"Amount": "9"}}, 409, "ended ok"), ({2: {"Sum": "2"}}, 422, "no column")):
        assert words in refusal(api.post(f"/api/runs/{run}/resume", json={"corrections": corrections}), status)
    ended = resumed(api, run, corrections={2: {"Amount": "2"}, 3: {"number": "沪3"}}, skip_rows=[4])
    assert ended["rows"] == {"ok": 3, "skipped": 1, "failed": 1}

    def give(rows):
        return api.post(f"/api/batches/{run}/resume", files={"file": ("new.csv", f"Number,Amount\n{rows}".encode())})

    assert "--" not in (message := refusal(give("A1,1\nA5,5"), 422)) and "has changed or is gone" in message
    answer(give("A5,5\nA1,1.00\nA2,2\n沪3,3\nA4,-4"))
    assert (api.ended(run)["status"], office.saved) == ("ok", ["A1", "A2", "沪3", "A5"])


def test_a_batch_that_is_submitted_twice_asks_and_neither_blocks_the_other(api, publish, office):
    office.errors["GET /new"] = 1
    first, second, third = (batch(api, publish("Twice", ENTER), "A1,1\nA2,2") for _ in range(3))
    blocked = api.ended(second)
    assert (blocked["rows_sent_earlier"], blocked["rows_not_run"]) == ([2], 2)
    assert "--" not in blocked["error"]["message"]
    assert (api.ended(third)["status"], office.saved) == ("failed", ["A2"])
    assert resumed(api, second, skip_sent=True)["rows"] == {"ok": 1, "skipped": 1}
    assert (resumed(api, first)["status"], office.saved) == ("ok", ["A2", "A1"])
    assert (resumed(api, third, again=True)["status"], office.saved) == ("ok", ["A2", "A1", "A1", "A2"])


def test_rows_are_previewed_and_rehearsed_with_nothing_sent(api, publish, office):
    flow, rows = publish("Rehearsed", ENTER), "沪1,1\n沪2,2\n沪3,4\n合计,7"
    assert "set skip to 5" in refusal(upload(api, flow, rows, "/preview", {"skip": "2"}), 422)
    table = answer(upload(api, flow, rows, "/preview", {"skip": ["2", "last"]}))["table"]
    assert [row["cells"] for row in table["rows"]] == [["沪2", "2"], ["沪3", "4"]]
    run = batch(api, flow, rows, settings={"dry_run": True})
    assert (api.ended(run)["status"], api.read(f"/api/runs/{run}")["dry_run"]) == ("ok", True)
    sent = {it["row"]: it["would_send"][0]["fields"] for it in api.read("/api/runs", batch=run)["runs"]}
    assert sent == {n: [["number", f"沪{n}"], ["amount", amount]] for n, amount in enumerate("124", 1)}
    assert "POST /new" not in office.served
    assert api.read(f"/api/flows/{flow}/statistics")["overall"]["total"]["runs"] == 0


def test_a_chain_goes_on_past_a_bad_row_reports_truly_and_skips_used_keys(api, publish, office, site):
    site.page("<table><tr><th>Order<th>Sum<tr><td>A<td>1<tr><td>A<td>2<tr><td>B<td>-1</table>")
    pull = publish("Pull", f"steps: [open: '{site.url}/', {{table: {{role: table}}, as: lines}}]")
    grouped = KEYED.replace('number: {}, amount: {default: "5"}', "key: {}, rows: {}").replace("{{ number", "{{ key")
    write = publish("Write", grouped.replace("{{ amount }}", "{{ rows | fromjson | total('Sum') }}"))
    report = publish("Report", f"inputs: {{text: {{}}}}\nsteps: [open: '{site.url}/reply?event={{{{ text }}}}']")
    counts = "-".join(
        f"{{{{ write.rows | where('status', '==', '{it}') | length }}}}" for it in ("ok", "skipped", "failed")
    )
    links = [
        {"name": "pull", "flow": pull},
        {"name": "write", "flow": write, "each": "{{ pull.lines | group_by('Order') }}", "on_error": "continue"},
        {"name": "seal", "flow": publish("Seal", KEYED), "inputs": {"number": "S"}},
        {"name": "report", "flow": report, "inputs": {"text": f"{{{{ chain.status }}}}-{counts}"}, "always": True},
    ]
    answer(api.put("/api/chains/Daily", json={"links": links}))
    days = [run_chain(api, "Daily") for _ in range(2)]
    assert [link["status"] for link in days[1]["links"]] == ["ok", "failed", "skipped", "ok"]
    resumed(api, days[1]["links"][1]["run"], skip_rows=[2])
    assert chain_ended(api, days[1]["id"])["status"] == "ok"
    assert (site.events, office.saved) == (["failed-1-0-1", "failed-0-1-1", "ok-0-2-0"], ["A", "S"])

    assert [it["key"] for it in api.read("/api/keys", flow="Seal", text="s")["keys"]] == ["S"]
    answer(api.post("/api/keys/free", json={"flow": "Seal", "key": "S"}))
    assert api.ended(api.start("Seal", inputs={"number": "S"}))["status"] == "ok"
    assert office.saved == ["A", "S", "S"]


def test_a_stopped_chain_still_reports_and_is_released_by_a_resume_a_close_or_its_deletion(api, publish, office, site):
    report = publish("Tell", f"inputs: {{text: {{}}}}\nsteps: [open: '{site.url}/reply?event={{{{ text }}}}']")
    enter = publish("Enter", ENTER + "  - {read: {role: status}, as: receipt}")
    links = [
        {"name": "a", "flow": enter, "inputs": {"number": "A"}},
        {"name": "b", "flow": enter, "inputs": {"number": "{{ a.receipt | int }}"}},
        {"name": "tell", "flow": report, "inputs": {"text": "{{ b.status }}{{ b.receipt }}"}, "always": True},
    ]
    start = "/api/chains/Stops/run"
    answer(api.put("/api/chains/Stops", json={"links": links}))
    stopped = run_chain(api, "Stops")
    assert "close it" in refusal(api.post(start), 409)
    assert answer(api.post(f"/api/chain-runs/{stopped['id']}/close"))["is_closed"]
    stopped = run_chain(api, "Stops")
    api.delete("/api/chains/Stops")
    answer(api.put("/api/chains/Stops", json={"links": links}))
    stopped = run_chain(api, "Stops")
    links[1]["inputs"] = {"number": "{{ a.receipt }}"}
    answer(api.put("/api/chains/Stops", json={"links": links}))
    answer(api.post(f"/api/chain-runs/{stopped['id']}/resume"))
    assert chain_ended(api, stopped["id"])["status"] == "ok"
    assert (office.saved, site.events) == (["A", "A", "A", "R3"], ["failed"] * 3 + ["okR4"])


def test_a_held_schedule_asks_and_tells_and_goes_on_after_a_resume_or_a_close(api, publish, office, site):
    office.on_save = lambda number: "drop" if len(office.saved) == 1 else None
    schedule = {"cron": "0 0 1 1 *", "missed": "run_once", "inputs": {"number": "N"}, "notify": [hook(site)]}
    answer(api.put("/api/schedules/Yearly", json=schedule | {"flow": publish("Nightly", ENTER + BROKEN)}))

    def reply(run, kind, text):
        assert api.post(f"/api/inbox/{api.item(run, kind)['id']}/answer", json={"reply": text}).status_code == 204
        return api.ended(run)

    first = fire(api, "Yearly", 1)
    assert "surefoot" not in api.ended(first)["error"]["message"]
    assert fire(api, "Yearly", 2) == first
    wait_until(lambda: "Nightly is held until a person acts" in [it["title"] for it in hooks(site)])
    assert reply(first, "unknown", "sent")["status"] == "failed"
    assert api.ended(fire(api, "Yearly", 3))["held_by"] == first
    assert reply(first, "held", "close")["closed_at"]
    assert "closed" in refusal(api.post(f"/api/runs/{first}/resume"), 409)
    second = fire(api, "Yearly", 4)
    assert (api.ended(second)["status"], office.saved) == ("failed", ["N", "N"])
    publish("Nightly", ENTER)
    assert (reply(second, "held", "resume")["status"], office.saved) == ("ok", ["N", "N"])
    assert (api.ended(fire(api, "Yearly", 5))["status"], office.saved) == ("ok", ["N", "N", "N"])
    assert [it for it in api.read("/api/inbox")["items"] if it["flow"] == "Nightly"] == []


def test_each_doubt_of_a_loop_is_settled_in_turn(api, publish, office):
    office.on_save = lambda number: "drop"
    steps = "[open: $OFFICE/new, {fill: Number, value: '{{ item }}'}, {click: Save, once: '{{ item }}'}]"
    run = api.start(publish("Doubts", f"steps: [{{for_each: [A, B], on_error: continue, steps: {steps}}}]"))
    assert api.ended(run)["status"] == "unknown"
    for key in "AB":
        assert f"Key: {key}" in (item := api.item(run, "unknown"))["text"]
        assert api.post(f"/api/inbox/{item['id']}/answer", json={"reply": "sent"}).status_code == 204
    assert (api.ended(run)["status"], office.saved) == ("ok", ["A", "B"])
