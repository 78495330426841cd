"""Named tokens, and what each role may do."""

import asyncio
import re

import pytest
from fastapi import FastAPI
from fastapi.routing import iter_route_contexts

from support.console import TOKEN, Api, refusal
from surefoot.console.access import Access
from surefoot.console.app import make_app
from surefoot.service.tokens import ROLES

pytestmark = pytest.mark.slow

# Any other GET is a viewer's, and any other method an admin's. So a route that is open to more must be named here.
NEEDED = {
    "operator": {
        *("start_run", "cancel_run", "resume_run", "close_run", "settle_run"),
        *("upload_file", "start_batch", "preview_batch", "resume_batch"),
        *("start_chain", "resume_chain_run", "close_chain_run", "run_schedule_now"),
        *("answer_inbox_item", "get_live_frame", "send_gestures"),
    },
    "admin": set(),
}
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
