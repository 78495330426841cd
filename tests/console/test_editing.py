"""Uploads, edits, new names and retirement through the API, with a worker that has a home of its own."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import delete, select

from support.console import Api, answer, refusal, served
from support.postgres import Postgres
from support.processes import wait_until
from support.services import PAY_PAGE, WorkerProcess, stored_anywhere
from surefoot.journal.service_tables import chain_versions
from surefoot.journal.service_tables import uploads as upload_table
from surefoot.service.errors import Conflict
from surefoot.service.storage import uploads

pytestmark = pytest.mark.slow

OPEN = "steps: [open: 'http://127.0.0.1:9']"
REPORTING = """
inputs: {bills: {type: file, label: Bills, accept: [.csv]}, ready: {default: "yes"}}
steps:
  - {assert: "{{ ready == 'yes' }}"}
  - {load: "{{ bills }}", as: rows}
  - open: "%s/reply?event={{ rows[0].Number }}"
"""


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    folder = tmp_path_factory.mktemp("apart")
    with Postgres() as postgres, served(folder / "console", database := postgres.new_database()) as api:
        api.worker_home = folder / "worker"
        api.worker_home.mkdir()
        shutil.copy(folder / "console/service.key", api.worker_home)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SUREFOOT_HOME", str(api.worker_home))
            worker = WorkerProcess(folder / "log", "--database", database)
        with worker:
            worker.ready()
            yield api


@pytest.fixture(scope="module")
def clerk(api):
    return Api(api.url, api.service.tokens.add("王芳", "operator"))


def upload(api, content, name="账单.csv"):
    return answer(api.post("/api/uploads", files={"file": (name, content)}), 201)["value"]


def edit(api, flow, base, files=None, **fields):
    parts = [("files", each) for each in (files or {}).items()]
    return api.post(f"/api/flows/{flow}/versions", files=parts, data={"base": base, **fields})


def chain_ended(api, name, **inputs):
    started = answer(api.post(f"/api/chains/{name}/run", json={"inputs": inputs}), 201)["id"]
    wait_until(lambda: api.read(f"/api/chain-runs/{started}")["status"] not in ("queued", "running"), 120)
    return api.read(f"/api/chain-runs/{started}")


def test_an_upload_reaches_another_machine_and_outlasts_a_resume(api, clerk, site):
    api.publish("Bills", REPORTING % site.url)
    value, unused = upload(clerk, "Number\n沪-77\n".encode("gbk")), upload(clerk, "Number\nnever-used\n")
    assert upload(clerk, "Number\n沪-77\n".encode("gbk")) == value
    assert stored_anywhere(api.service, "never-used") == []
    run = clerk.start("Bills", inputs={"bills": value, "ready": "no"})
    assert api.ended(run)["status"] == "failed"
    uploads.remove_unused(api.service.store, datetime.now(UTC) + timedelta(days=2))
    with api.service.database.reading() as connection:
        assert connection.scalars(select(upload_table.c.id)).all() == [value[7:39]]
    shutil.rmtree(api.worker_home / "uploads")
    answer(clerk.post(f"/api/runs/{run}/resume", json={"inputs": {"ready": "yes"}}))
    assert (api.ended(run)["status"], site.events) == ("ok", ["沪-77"])

    def refused(value):
        return clerk.post("/api/runs", json={"flow": "Bills", "inputs": {"bills": value}})

    assert "upload it again" in refusal(refused(unused), 404)
    assert "ends in .csv" in refusal(refused(upload(clerk, "x", "bills.exe")), 422)
    assert upload(clerk, "x", "../../up.csv").endswith("/up.csv")
    assert "is empty" in refusal(clerk.post("/api/uploads", files={"file": ("a.csv", b"")}), 422)
    assert "20 MB" in refusal(clerk.post("/api/uploads", files={"file": ("a.csv", bytes(20_000_001))}), 422)


def test_a_schedule_keeps_its_upload(api, site):
    api.publish("Monthly", REPORTING % site.url)
    schedule = {"cron": "0 0 1 1 *", "flow": "Monthly", "inputs": {"bills": upload(api, "Number\nM-1\n")}}
    answer(api.put("/api/schedules/Monthly", json=schedule))
    uploads.remove_unused(api.service.store, datetime.now(UTC) + timedelta(days=2))
    assert (api.ended(api.service.schedules.run_now("Monthly"))["status"], site.events) == ("ok", ["M-1"])


def test_an_operator_cannot_name_a_file_of_the_worker(api, clerk, site, tmp_path):
    (tmp_path / "shared").mkdir()
    for path, number in ((private := tmp_path / "private.csv", "private"), (tmp_path / "shared/1.csv", "shared")):
        path.write_text(f"Number\n{number}\n")
    api.publish("Typed", REPORTING % site.url)
    for request in ({"inputs": {"bills": str(private)}}, {"defaults": {"bills": f"upload:{'0' * 32}/../a.csv"}}):
        assert "only an admin" in refusal(clerk.post("/api/runs", json={"flow": "Typed", **request}), 422)
    rows = {"file": ("rows.csv", f"Bills\n{private}\n")}
    assert "only an admin" in refusal(
        clerk.post("/api/batches", files=rows, data={"request": '{"flow": "Typed"}'}), 422
    )

    untyped = (REPORTING % site.url).replace("type: file, label: Bills, accept: [.csv]", "")
    api.publish("Untyped", untyped)
    api.publish("Daily", untyped.replace("{{ bills }}", f"{tmp_path}/shared/{{{{ bills }}}}.csv"))
    api.publish("Opening", "inputs: {bills: {}}\nsteps: [open: '{{ bills }}']")
    for flow, value in (("Untyped", private), ("Daily", "../private"), ("Opening", private.as_uri())):
        assert api.ended(clerk.start(flow, inputs={"bills": str(value)}))["error"]["reason"] == "blocked"
    run = api.start("Daily", inputs={"bills": "1", "ready": "no"})
    api.ended(run)
    answer(clerk.post(f"/api/runs/{run}/resume", json={"inputs": {"bills": "../private", "ready": "yes"}}))
    assert api.ended(run)["error"]["reason"] == "blocked"

    rows = {"file": ("rows.csv", f"bills\n{private}\n")}
    batch = answer(clerk.post("/api/batches", files=rows, data={"request": '{"flow": "Untyped"}'}), 201)["run"]
    assert api.ended(batch)["rows"] == {"failed": 1}

    links = [{"name": "first", "flow": "Daily", "inputs": {"bills": "1"}}]
    links += [{"name": "second", "flow": "Typed", "inputs": {"bills": "{{ folder }}/private.csv"}}]
    answer(api.put("/api/chains/Both", json={"inputs": {"folder": {}}, "links": links}))
    assert "only an admin" in chain_ended(clerk, "Both", folder=str(tmp_path))["error"]
    assert site.events == ["shared"]
    assert api.ended(api.start("Untyped", inputs={"bills": str(private)}))["status"] == "ok"


def test_a_new_name_keeps_keys_holds_schedules_and_chains(api, site):
    paying = (
        f"inputs: {{n: {{}}}}\nsteps:\n- open: {site.page(PAY_PAGE)}\n- {{click: Pay, expect: Paid, irreversible: true"
    )
    api.publish("Keyed", paying + ", once: '{{ n }}'}")
    api.publish("Held", paying + "}\n- fail: after the payment")
    answer(api.put("/api/chains/Pay", json={"links": [{"name": "pay", "flow": "Held", "inputs": {"n": "2"}}]}))
    answer(api.put("/api/schedules/Yearly", json={"cron": "0 0 1 1 *", "flow": "Keyed", "inputs": {"n": "1"}}))
    first = api.ended(api.start("Keyed", inputs={"n": "1"}))["run"]
    assert chain_ended(api, "Pay")["status"] == "failed"

    for path, name in (("flows/Keyed", "付款"), ("flows/Held", "Stopping"), ("chains/Pay", "Paying")):
        assert answer(api.patch(f"/api/{path}", json={"name": name}))["name"] == name
    assert (api.read("/api/schedules/Yearly")["flow"], api.read("/api/chains/Paying")["links"][0]["flow"]) == (
        "付款",
        "Stopping",
    )
    assert [(it["run"], it["flow"]) for it in api.read("/api/runs", flow="付款")["runs"]] == [(first, "付款")]
    assert [it["key"] for it in api.read("/api/keys", flow="付款")["keys"]] == ["1"]
    again = [api.start(flow, inputs={"n": n}) for flow, n in (("付款", "1"), ("Keyed", "1"), ("Stopping", "2"))]
    assert [api.ended(run)["error"]["reason"] for run in again] == ["blocked"] * 3
    assert "with the same inputs" in refusal(api.post("/api/chains/Paying/run"), 409)
    assert site.events == ["pay", "pay"]

    for name in ("Keyed", "付款"):
        assert "is taken" in refusal(api.patch("/api/flows/Held", json={"name": name}), 409)
    assert "is taken" in refusal(api.post("/api/flows", files={"files": ("a.yaml", f"name: 付款\n{OPEN}")}), 409)
    assert "use Rename" in refusal(edit(api, "付款", 1, {"flow.yaml": f"name: Other\n{OPEN}"}), 422)


def test_what_is_retired_starts_nothing_and_what_is_in_use_cannot_be(api):
    api.publish("Old", OPEN)
    answer(api.put("/api/chains/Olds", json={"links": [{"name": "only", "flow": "Old"}]}))
    answer(api.put("/api/schedules/Nightly", json={"cron": "0 0 1 1 *", "chain": "Olds"}))
    retire = {"is_retired": True}
    assert '"Olds"' in refusal(api.patch("/api/flows/Old", json=retire), 409)
    assert '"Nightly"' in refusal(api.patch("/api/chains/Olds", json=retire), 409)
    api.service.schedules.pause("Nightly")
    for path in ("chains/Olds", "flows/Old"):
        assert answer(api.patch(f"/api/{path}", json=retire))["is_retired"]
    assert "Old" not in [it["name"] for it in api.read("/api/flows")["flows"]]
    assert "Old" in [it["name"] for it in api.read("/api/flows", retired=True)["flows"]]
    refused = [api.post("/api/runs", json={"flow": "Old"}), api.post("/api/chains/Olds/run")]
    refused += [api.post("/api/schedules/Nightly/resume"), api.patch("/api/chains/Olds", json={"is_retired": False})]
    assert all("is retired" in refusal(each, 409) for each in refused)
    answer(api.patch("/api/flows/Old", json={"is_retired": False}))
    api.start("Old")


def test_an_edit_keeps_the_other_files_and_is_refused_over_a_newer_version(api, clerk):
    flow = "name: Edited\nsites: [shop.yaml]\ninputs: {pin: {secret: true, file: pin.txt}}\nsteps: [open: shop]\n"
    files = {"main.yaml": flow, "shop.yaml": "url: http://127.0.0.1:9\n", "pin.txt": "4711-secret"}
    answer(api.post("/api/flows", files=[("files", each) for each in files.items()]))
    colleague = Api(api.url, api.service.tokens.add("Li", "admin"))
    second = answer(edit(colleague, "Edited", 1, {"shop.yaml": "url: http://127.0.0.1:8\n"}))
    assert (second["version"], second["published_by"], second["files"]) == (2, "Li", ["main.yaml", "shop.yaml"])
    said = refusal(edit(api, "Edited", 1, {"main.yaml": flow + "timeout: 5s"}), 409)
    assert "Li has saved version 2" in said and "-url: http://127.0.0.1:9\n+url: http://127.0.0.1:8" in said
    assert answer(edit(api, "Edited", 1, replaces=2))["version"] == 3
    assert answer(edit(api, "Edited", 3))["version"] == 3
    assert api.read("/api/flows/Edited/diff", old=1, new=3) == {"changes": []}
    copy = answer(api.post("/api/flows/Edited/duplicate", json={"name": 'A "copy": 1'}), 201)
    assert api.service.flows.bundle(copy["id"], 1).secrets == {"pin": "4711-secret"}
    assert "is taken" in refusal(api.post("/api/flows/Edited/duplicate", json={"name": "Edited"}), 409)
    moving = {"flow": "Edited", "inputs": {"shop.url": "http://127.0.0.1:7"}}
    assert "only an admin" in refusal(clerk.post("/api/runs", json=moving), 422)


def test_nameless_flows_do_not_replace_each_other(api):
    def publish(text, **fields):
        return api.post("/api/flows", files={"files": ("nameless.yaml", text)}, data=fields)

    assert [answer(publish(OPEN))["version"] for _ in range(2)] == [1, 1]
    other = OPEN.replace("]", ", click: Pay]")
    assert "has no name" in refusal(publish(other), 409)
    assert answer(publish(other, replaces=1))["version"] == 2


def test_a_server_that_starts_again_leaves_an_edit_alone(api, tmp_path):
    (path := tmp_path / "disk.yaml").write_text(OPEN)
    api.service.flows.publish_file(path)
    answer(edit(api, "disk", 1, {"disk.yaml": OPEN + "\ntimeout: 3s"}))
    assert api.service.flows.publish_file(path).version == 2
    path.write_text(OPEN + "\ndescription: Changed")
    with pytest.raises(Conflict, match=r"(?s)lacks an edit.*\+timeout: 3s"):
        api.service.flows.publish_file(path)
    path.write_text(merged := OPEN + "\ntimeout: 3s\ndescription: Changed")
    answer(edit(api, "disk", 2, {"disk.yaml": merged}))
    assert api.service.flows.publish_file(path).version == 3
    path.write_text(merged + " again")
    assert api.service.flows.publish_file(path).version == 4


def test_the_same_file_under_another_name_is_held(api, clerk, site):
    steps = f"- open: {site.page(PAY_PAGE)}\n- {{click: Pay, expect: Paid, irreversible: true}}\n- fail: after it"
    api.publish("Twice", f"inputs: {{bills: {{type: file}}}}\nsteps:\n{steps}")
    first, second = (
        api.ended(clerk.start("Twice", inputs={"bills": upload(clerk, "Number\nA1\n", name)}))
        for name in ("账单.csv", "账单 (1).csv")
    )
    assert (second["held_by"], site.events) == (first["run"], ["pay"])


@pytest.mark.parametrize("proof", ["", ", expect: Welcome"])
def test_a_takeover_that_the_time_limit_cuts_short_waits_in_the_inbox(api, proof):
    api.publish("Limited", f"steps: [{{human: Sign in, timeout: 5m{proof}}}]")
    run = api.start("Limited", settings={"time_limit": "2s"})
    assert (api.ended(run)["status"], api.item(run, "takeover")["options"]) == ("waiting", ["reopen"])


def test_a_chain_takes_an_upload_maps_its_columns_and_checks_later_links_first(api, clerk, site):
    opening = f"steps: [open: '{site.url}/reply?event={{{{ number }}}}/{{{{ day }}}}']"
    api.publish("Entering", "inputs: {number: {}, day: {type: date, label: Day}}\n" + opening)
    link = {
        "name": "enter",
        "flow": "Entering",
        "each": "{{ rows }}",
        "columns": {"number": "单号"},
        "inputs": {"day": "{{ day }}"},
    }
    chain = {"inputs": {"rows": {}, "day": {}}, "links": [link]}
    saved = answer(api.put("/api/chains/Mapped", json=chain))
    assert [(it["type"], it["label"]) for it in saved["form"]] == [("file", None), ("date", "Day")]
    rows = upload(clerk, "number,单号\nwrong,A17\n")
    assert "takes a date" in refusal(
        clerk.post("/api/chains/Mapped/run", json={"inputs": {"rows": rows, "day": "x"}}), 422
    )
    assert chain_ended(clerk, "Mapped", rows=rows, day="2026/1/2")["status"] == "ok"
    assert site.events == ["A17/2026-01-02"]
    assert answer(api.put("/api/chains/Mapped", json=saved | {"description": "Theirs", "replaces": 1}))["version"] == 2
    assert "+description: Theirs" in refusal(api.put("/api/chains/Mapped", json=chain | {"replaces": 1}), 409)


def test_a_chain_that_an_older_server_saved_opens_and_becomes_a_version(api):
    api.publish("Plain", OPEN)
    chain = {"links": [{"name": "only", "flow": "Plain"}]}
    answer(api.put("/api/chains/Older", json=chain))
    with api.service.database.writing() as connection:
        connection.execute(delete(chain_versions).where(chain_versions.c.name == "Older"))
    answer(api.put("/api/chains/Older", json=api.read("/api/chains/Older") | {"description": "New", "replaces": 1}))
    assert [(it["version"], it["description"]) for it in api.read("/api/chains/Older/versions")["chains"]] == [
        (2, "New"),
        (1, None),
    ]
