"""What the API takes and gives, with no worker. The service's own tests cover what the workers make of it."""

import json
import re
from pathlib import Path
from typing import get_args

import pytest

import surefoot.console
from support.console import answer, refusal
from surefoot.text.reasons import EXPLANATIONS
from surefoot.vocabulary.errors import Reason
from surefoot.vocabulary.results import RunResult, Status
from surefoot.vocabulary.secrets import Secrets

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
FLOW = """
inputs: {order: {}, password: {secret: true}}
steps:
  - open: http://127.0.0.1:9/{{ order }}
  - {fill: Password, value: "{{ password }}"}
  - {read: Total, as: total}
"""


def surface(document):
    """A line for each route with its parameters, and for each shape with its fields."""
    for path, methods in document["paths"].items():
        for method, it in methods.items():
            yield (
                f"{method.upper()} {path}",
                {each["name"] for each in it.get("parameters", ()) if each["in"] != "path"},
            )
    for name, schema in document["components"]["schemas"].items():
        yield name, set(schema.get("properties", ()))


def test_every_promised_route_and_field_is_there_and_the_manual_has_every_route(api):
    """To add one, add it to the file. Nothing may leave it, wherever in Surefoot its model is."""
    lines = Path(__file__).with_name("promised.txt").read_text().splitlines()
    now = dict(surface(api.read("/openapi.json")))
    assert now == {name: set(fields.split()) for name, _, fields in (line.partition(":") for line in lines)}
    manual = (ROOT / "docs" / "reference" / "http-api.md").read_text("utf-8")
    assert [route for route in now if " " in route and f"`{route}`" not in manual] == []


def test_the_page_knows_every_status_and_reason():
    words = (Path(surefoot.console.__file__).parent / "static" / "js" / "words.js").read_text()
    assert re.findall(r'^  (\w+): t\("status', words, re.MULTILINE) == [
        "queued",
        "running",
        *get_args(Status),
        "skipped",
    ]
    assert list(EXPLANATIONS) == list(get_args(Reason))


def test_a_flow_is_published_with_its_files_and_each_version_keeps_its_text(api):
    text = "name: 报销/100%\nsteps: [run: parts/inner.yaml]\n".encode("gbk")
    inner = ("files", ("parts/inner.yaml", "steps: [open: 'http://127.0.0.1:9']"))
    for content, version in ((text, 1), (text, 1), (text + b"timeout: 3s", 2)):
        published = api.post(
            "/api/flows", files=[inner, ("files", ("流程.yaml", content))], data={"entry": "流程.yaml"}
        )
        assert answer(published)["version"] == version
    assert [it["version"] for it in api.read("/api/flows/报销%2F100%25/versions")["versions"]] == [2, 1]
    assert api.get("/api/flows/报销%2F100%25/versions/1/files/流程.yaml").content == text
    assert "no file" in refusal(api.get("/api/flows/报销%2F100%25/versions/1/files/other.yaml"), 404)
    wrong = api.post("/api/flows", files={"files": ("pay.yaml", "steps:\n  - clik: Pay")})
    assert refusal(wrong, 422) == 'pay.yaml:2: unknown step "clik"; did you mean "click"?'
    assert "not a path inside" in refusal(api.post("/api/flows", files={"files": ("../flow.yaml", text)}), 422)
    assert "same name" in refusal(api.post("/api/flows", files=[inner, inner]), 422)


def test_a_request_with_the_same_key_starts_one_run(api):
    api.publish("Keyed", FLOW)
    request, key = {"flow": "Keyed", "inputs": {"order": 17, "password": "hunter-two"}}, {"Idempotency-Key": "order-17"}
    first = answer(api.post("/api/runs", json=request, headers=key), 201)
    assert (first["status"], first["version"], first["inputs"]) == ("queued", 1, {"order": "17"})
    assert answer(api.post("/api/runs", json=request, headers=key), 200) == first
    assert first["run"] in refusal(api.post("/api/runs", json=request | {"again": True}, headers=key), 409)
    assert api.read("/api/runs", flow="Keyed")["runs"] == [first]
    assert "hunter-two" not in api.get(f"/api/runs/{first['run']}?wait=0.1").text


def test_a_wrong_request_is_explained_without_its_secrets(api):
    api.publish("Strict", FLOW)
    inputs = {"password": "hunter-two"}
    wrong = [
        ({"flow": "Strikt"}, 404, 'did you mean "Strict"'),
        ({"flow": "Strict", "inputs": inputs}, 422, 'input "order" is required'),
        ({"flow": "Strict", "input": inputs}, 422, 'did you mean "inputs"'),
        ({"inputs": inputs}, 422, '"flow" is missing'),
        ({"flow": "Strict", "inputs": {"password": ["hunter-two"]}}, 422, "password"),
        ({"flow": "Strict", "inputs": {"order": "\ud83d"}}, 422, "surrogate"),
        ({"flow": "Strict", "settings": {"browser": "/bin/sh"}}, 422, 'unknown setting "browser"'),
        (["hunter-two"], 422, "JSON object"),
    ]
    for request, status, words in wrong:
        message = refusal(api.post("/api/runs", json=request), status)
        assert words in message and "hunter-two" not in message, message
    assert "Content-Type" in refusal(api.post("/api/runs", data='{"flow": "Strict"}'), 422)
    assert "JSON" in refusal(api.post("/api/runs", data="{", headers={"Content-Type": "application/json"}), 422)
    batch = {"files": {"file": ("rows.csv", "number\n1")}}
    assert "no column" in refusal(api.post("/api/batches", data={"request": '{"flow": "Strict"}'}, **batch), 422)
    with_option = {"request": '{"flow": "Strict"}', "header_row": "9"}
    assert "header_row names a line" in refusal(api.post("/api/batches", data=with_option, **batch), 422)
    assert "JSON" in refusal(api.post("/api/batches", data={"request": "flow=Strict"}, **batch), 422)
    assert api.read("/api/runs", flow="Strict")["runs"] == []


def test_events_tell_of_runs_from_the_service_and_from_any_other_process(api):
    api.publish("Followed", FLOW)
    with api.get("/api/events", stream=True) as stream:
        lines = (line for line in stream.iter_lines(chunk_size=None) if line.startswith((b"event", b"data")))
        events = ((next(lines)[7:].decode(), json.loads(next(lines)[6:])) for _ in iter(int, 1))

        def told(run):
            return next(data for event, data in events if event == "run" and data["run"] == run)

        assert next(events) == ("ready", {})
        run = api.start("Followed", inputs={"order": "A1"})
        assert told(run)["status"] == "queued"
        cancelled = answer(api.post(f"/api/runs/{run}/cancel"))
        assert cancelled["cancelled_at"] and told(run) == cancelled
        assert answer(api.post(f"/api/runs/{run}/resume"))["status"] == told(run)["status"] == "queued"
        assert "nothing to resume" in refusal(
            api.post(f"/api/runs/{run}/resume", json={"secrets": {"password": "x"}}), 409
        )

        record = api.service.journal.begin(name="By hand", inputs={}, secrets=Secrets())
        record.record_intent(1, 'click "Pay"')
        assert (told(record.id)["status"], api.read(f"/api/runs/{record.id}")["version"]) == ("running", None)
        record.finish(RunResult(status="unknown", run=record.id))
        assert told(record.id)["status"] == "unknown"
    assert "command line" in refusal(api.post(f"/api/runs/{record.id}/resume"), 409)
    assert "sent" in refusal(api.post(f"/api/runs/{record.id}/settle", json={"step": 1, "sent": "no"}), 422)
    verdicts = [api.post(f"/api/runs/{record.id}/settle", json={"step": step, "sent": False}) for step in (2, 1, 1)]
    assert [verdict.status_code for verdict in verdicts] == [409, 200, 409]
    assert [(it["outcome"], it["settled_by"]) for it in api.read(f"/api/runs/{record.id}")["intents"]] == [
        ("not_sent", "person")
    ]


def test_schedules_chains_and_limits_are_managed_by_name(api):
    api.publish("Pull", FLOW)
    links = [{"name": "pull", "flow": "Pull", "inputs": {"order": "{{ order }}"}}]
    links += [{"name": "push", "flow": "Pull", "inputs": {"order": "{{ pull.total }}"}}]
    chain = answer(api.put("/api/chains/A%2FB", json={"inputs": {"order": {}}, "links": links}))
    assert answer(api.put("/api/chains/A%2FB", json=chain)) == api.read("/api/chains/A%2FB") == chain
    start = {"json": {"inputs": {"order": "7"}}, "headers": {"Idempotency-Key": "chain-7"}}
    begun = answer(api.post("/api/chains/A%2FB/run", **start), 201)
    assert answer(api.post("/api/chains/A%2FB/run", **start)) == api.read(f"/api/chain-runs/{begun['id']}") == begun
    assert api.read("/api/chain-runs", chain="A/B")["chain_runs"] == [begun]

    schedule = {"cron": "30 8 * * *", "timezone": "Asia/Shanghai", "chain": "A/B", "inputs": {"order": "8"}}
    assert answer(api.put("/api/schedules/早班", json=schedule))["next_times"][0].endswith("T08:30:00+08:00")
    assert "cron" in refusal(api.put("/api/schedules/早班", json=schedule | {"cron": "daily"}), 422)
    assert "name" in refusal(api.put("/api/schedules/%20", json=schedule), 422)
    assert answer(api.post("/api/schedules/早班/run"))["last_status"] == "queued"
    assert "still queued" in refusal(api.post("/api/schedules/早班/run"), 409)
    assert "早班" in refusal(api.delete("/api/chains/A%2FB"), 409)
    assert [api.delete(path).status_code for path in ("/api/schedules/早班", "/api/chains/A%2FB") * 2] == [
        204,
        204,
        404,
        404,
    ]

    answer(api.put("/api/limits/*.example.com", json={"concurrency": 2, "rate": "30/m"}))
    assert api.read("/api/limits") == {"limits": [{"host": "*.example.com", "concurrency": 2, "rate": "30/m"}]}
    assert (api.delete("/api/limits/*.example.com").status_code, api.read("/api/limits")) == (204, {"limits": []})
