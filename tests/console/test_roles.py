"""Named tokens, and what each role may do."""

import asyncio
import re

import pytest
from fastapi import FastAPI
from fastapi.routing import iter_route_contexts

from support.console import TOKEN, Api, Past, answer, refusal, served
from support.services import stored_anywhere
from surefoot.cli.app import invoke
from surefoot.console.access import Access
from surefoot.console.app import make_app
from surefoot.console.audit import ACTIONS, NOT_RECORDED
from surefoot.service.backups.archive import write_backup
from surefoot.service.backups.restoring import confirm, restore
from surefoot.service.tokens import ROLES

pytestmark = pytest.mark.slow

# Any other GET is a viewer's, and any other method an admin's. So a route that is open to more must be named here.
NEEDED = {
    "operator": {
        *("start_run", "cancel_run", "resume_run", "close_run", "settle_run"),
        *("upload_file", "start_batch", "preview_batch", "resume_batch"),
        *("start_chain", "resume_chain_run", "close_chain_run", "run_schedule_now"),
        *("answer_inbox_item", "get_live_frame", "send_gestures", "send_files"),
    },
    "admin": {"list_tokens", "list_audit_log", "get_draft_key"},
}
IDLE = "steps: [open: 'http://127.0.0.1:9']"
WITHOUT_ROLE = {"/", "/static", "/static/locales/{language}.json", "/openapi.json", "/ready"}


@pytest.fixture(scope="module")
def clients(api):
    return {role: Api(api.url, api.service.tokens.add(f"the {role}", role)) for role in ROLES}


def routes_of(api):
    """From the application itself, since a route can be left out of OpenAPI."""
    app = make_app(api.service, Access(TOKEN), asyncio.Event())
    while not isinstance(app, FastAPI):
        app = app._app
    return [route for route in iter_route_contexts(app.routes) if route.path not in WITHOUT_ROLE]


def test_every_route_declares_a_role_and_refuses_the_roles_below_it(api, clients):
    routes = routes_of(api)
    assert {route.name for route in routes} >= NEEDED["operator"] | NEEDED["admin"]
    for route in routes:
        (method,) = route.methods
        usual = "viewer" if method == "GET" else "admin"
        needed = next((role for role, names in NEEDED.items() if route.name in names), usual)
        declared = [scope for each in route.dependencies for scope in getattr(each, "scopes", ())]
        assert declared == [needed], f"{method} {route.path} ({route.name}) must declare the role {needed}"
        for role, client in clients.items():
            with client.request(method, re.sub(r"\{[\w:]+\}", "1", route.path), stream=True) as response:
                if ROLES.index(role) < ROLES.index(needed):
                    assert f"needs the role {needed}" in refusal(response, 403), (route.name, role)
                else:
                    assert response.status_code not in (401, 403, 500), (route.name, role)


def test_a_token_has_its_name_and_role_until_it_is_revoked(api):
    clerk = Api(api.url, api.service.tokens.add("王芳", "operator"))
    assert clerk.read("/api/me") == {"name": "王芳", "role": "operator"}
    assert api.read("/api/me") == {"name": "SUREFOOT_TOKEN", "role": "admin"}
    in_chinese = clerk.delete("/api/schedules/any", headers={"Surefoot-Language": "zh"})
    assert refusal(in_chinese, 403) == "此操作需要管理员权限，王芳 当前的角色是操作员"
    api.service.tokens.revoke("王芳")
    assert clerk.get("/api/me").status_code == 401


def test_a_stream_ends_when_its_token_is_revoked(api):
    leaver = Api(api.url, api.service.tokens.add("leaver", "viewer"))
    api.publish("Watched", IDLE)
    with leaver.get("/api/events", stream=True) as stream:
        lines = stream.iter_lines(chunk_size=1)
        assert next(lines) == b"event: ready"
        api.service.tokens.revoke("leaver")
        api.start("Watched")
        assert b"event: run" not in list(lines)


def test_the_command_prints_a_token_of_which_only_the_hash_is_stored(api, monkeypatch, capsys):
    monkeypatch.setenv("SUREFOOT_HOME", str(api.service.database.home))
    assert invoke(["token", "add", "李 明", "--role", "viewer"]) == 0
    (token,) = capsys.readouterr().out.splitlines()
    assert Api(api.url, token).read("/api/me") == {"name": "李 明", "role": "viewer"}
    assert stored_anywhere(api.service, token) == []
    for name, status in {"李 明": 409, "SUREFOOT_TOKEN": 422, "": 422, "a\nb": 422, "x" * 65: 422}.items():
        assert api.post("/api/tokens", json={"name": name, "role": "admin"}).status_code == status, name
    assert (invoke(["token", "revoke", "李 明"]), invoke(["token", "list"])) == (0, 0)
    assert re.search("^李 明  viewer  added .* revoked", capsys.readouterr().out, re.MULTILINE)
    assert Api(api.url, token).get("/api/runs").status_code == 401
    assert [(it["actor"], it["action"]) for it in api.read("/api/audit-log", limit=2)["entries"]] == [
        ("surefoot token", "revoke_token"),
        ("surefoot token", "add_token"),
    ]


def test_every_route_that_changes_something_has_its_words_in_the_audit_log(api):
    assert {route.name for route in routes_of(api) if route.methods != {"GET"}} == ACTIONS.keys() | NOT_RECORDED


def test_each_change_is_recorded_once_with_who_made_it_and_a_refusal_is_not(api, clients):
    viewer, operator, admin = clients.values()
    admin.publish("对账/A", IDLE)
    start = {"json": {"flow": "对账/A"}, "headers": {"Idempotency-Key": "one"}}
    run = answer(operator.post("/api/runs", **start), 201)["run"]
    answer(operator.post("/api/runs", **start), 200)
    refusal(viewer.post(f"/api/runs/{run}/cancel"), 403)
    refusal(operator.post(f"/api/runs/{run}/resume"), 409)
    answer(admin.post(f"/api/runs/{run}/cancel"))
    answer(admin.put("/api/schedules/早%2F晚", json={"cron": "0 9 * * *", "flow": "对账/A"}))
    first = api.read("/api/audit-log", limit=1)
    entries = first["entries"] + api.read("/api/audit-log", limit=3, before=first["entries"][0]["id"])["entries"]
    assert [(it["actor"], it["action"], it["target"]) for it in reversed(entries)] == [
        ("the admin", "publish_flow", {"flow": "对账/A", "version": "1"}),
        ("the operator", "start_run", {"flow": "对账/A", "run": run}),
        ("the admin", "cancel_run", {"run": run}),
        ("the admin", "put_schedule", {"name": "早/晚"}),
    ]
    told = answer(viewer.get(f"/api/runs/{run}", headers={"Surefoot-Language": "zh"}))
    assert [(it["actor"], it["text"]) for it in told["events"]] == [("the operator", "已发起"), ("the admin", "已取消")]
    assert (told["started_by"], told["headline"]) == ("the operator", "运行被中断")


def test_a_change_that_cannot_be_recorded_is_not_made(api, clients):
    api.publish("Audited", IDLE)
    answer(api.put("/api/chains/Audited", json=(chain := {"links": [{"name": "a", "flow": "Audited"}]})))
    changes = [
        ("POST", "/api/runs", {"flow": "Audited"}),
        ("POST", "/api/chains/Audited/run", {}),
        ("POST", "/api/tokens", {"name": "unseen", "role": "admin"}),
        ("POST", "/api/flows/Audited/duplicate", {"name": "Unseen"}),
        ("PATCH", "/api/flows/Audited", {"name": "Unseen"}),
        ("PUT", "/api/chains/Unseen", chain),
        ("PUT", "/api/schedules/Unseen", {"cron": "0 9 * * *", "flow": "Audited"}),
        ("PUT", "/api/limits/unseen.test", {"concurrency": 1}),
        ("DELETE", "/api/chains/Audited", None),
    ]
    lists = [f"/api/{name}" for name in ("runs", "tokens", "flows", "chains", "schedules", "limits")]
    before = [api.read(path) for path in lists]
    with api.service.database.writing() as connection:
        connection.exec_driver_sql("CREATE TRIGGER no BEFORE INSERT ON audit_log BEGIN SELECT RAISE(FAIL, 'full'); END")
    statuses = {api.request(method, path, json=body).status_code for method, path, body in changes}
    with api.service.database.writing() as connection:
        connection.exec_driver_sql("DROP TRIGGER no")
    assert (statuses, [api.read(path) for path in lists]) == ({503}, before)
    answer(api.patch("/api/flows/Audited", json={"name": "审计"}))
    assert api.read("/api/audit-log", limit=1)["entries"][0]["target"] == {"flow": "Audited", "new_name": "审计"}


def test_the_tokens_of_a_backup_are_held_until_the_restore_is_confirmed(api, clients, tmp_path):
    write_backup(api.service.database.home, None, tmp_path / "backup.zip")
    restore(tmp_path / "backup.zip", tmp_path / "new", None, nothing_ran_since=False)
    with served(tmp_path / "new") as restored:
        old, new = (
            Api(restored.url, it) for it in (clients["admin"].token, restored.service.tokens.add("N", "viewer"))
        )
        assert [it.get("/api/me").status_code for it in (old, new, restored)] == [401, 200, 200]
        assert "surefoot_writes_held 1" in old.get("/metrics").text
        confirm(tmp_path / "new", None)
        assert old.read("/api/me")["role"] == "admin"


def test_only_an_admin_loosens_a_flows_safeguards_or_reads_a_trace(api, clients):
    api.publish("Guarded", IDLE)
    answer(api.put("/api/chains/Guarded", json={"links": [{"name": "a", "flow": "Guarded"}]}))
    for settings in ({"insecure": True}, {"allow": ["shop.example"]}):
        for path, body in (("/api/runs", {"flow": "Guarded"}), ("/api/chains/Guarded/run", {})):
            assert "only an admin" in refusal(clients["operator"].post(path, json=body | {"settings": settings}), 403)
        clients["admin"].start("Guarded", settings=settings)
    past = Past()
    folder = api.service.database.folder(past.run("traced"))
    past.write(api.service.database)
    folder.mkdir()
    (folder / "trace.zip").write_bytes(b"PK")
    assert [each.get("/api/runs/traced/files/trace.zip").status_code for each in clients.values()] == [403, 403, 200]
