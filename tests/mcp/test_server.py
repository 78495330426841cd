"""The official client against `surefoot mcp`."""

import base64
import json
import os
import re
import subprocess

import httpx2
import psutil
import pytest
from mcp.client.streamable_http import streamable_http_client

from mcp import Client
from support.processes import wait_until_gone
from surefoot.page.view.budget import tokens

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("quick_start"), pytest.mark.slow]
REFUND = {"click": "Refund", "expect": "was sent"}


async def test_a_whole_chore_is_done_approved_saved_and_run_again(site, shop, user, over_stdio, call, monkeypatch):
    monkeypatch.setenv("SUREFOOT_INPUT_PASSWORD", "hunter2-Zebra")
    async with over_stdio("--secret", "password@127.0.0.1", elicitation_callback=user) as client:
        steps = [{"open": shop}, {"fill": "Password", "value": "{{ password }}"}, {"fill": "Order", "value": "A17"}]
        user.action = "decline"
        assert "did not approve" in await call(client, "act", steps=[*steps, REFUND, {"reload": True}], fails=True)
        assert site.events == []
        user.action = "accept"
        await call(client, "act", steps=[{"click": "Search"}, REFUND])
        assert 'Order: "A17"' in user.questions[-1]
        assert base64.b64decode((await call(client, "screenshot")).data).startswith(b"\x89PNG")
        saved = await call(client, "save", name="../Refund an order")
        await call(client, "close")
        assert (await call(client, "flows")).startswith("refund-an-order: ../Refund an order (irreversible)")
        user.action = "cancel"
        await call(client, "run", name="refund-an-order", inputs={"order": "A19"}, fails=True)
        user.action = "accept"
        await call(client, "run", name="refund-an-order", inputs={"order": "A18"})
        assert "blocked" in await call(client, "act", steps=[{"open": "file:///"}], fails=True)
    assert site.events == ["refund A17 hunter2-Zebra", "refund A18 hunter2-Zebra"]
    assert len(user.questions) == 4
    assert "Zebra" not in saved + str(user.questions)


async def test_with_no_flags_a_client_acts_and_looks_and_cannot_approve_for_itself(site, shop, over_stdio, call):
    async with over_stdio(mode="legacy") as client:
        listed = [tool.model_dump(exclude_none=True, by_alias=True) for tool in (await client.list_tools()).tools]
        assert tokens(json.dumps(listed, separators=(",", ":"))) < 1500
        act = next(tool for tool in listed if tool["name"] == "act")
        assert act["inputSchema"]["properties"]["steps"]["items"] == {"type": "object", "additionalProperties": True}
        assert "no page is open" in await call(client, "look", fails=True)
        await call(client, "act", steps=[{"open": shop}, {"fill": "Order", "value": "A17"}, {"click": "Search"}])
        view = await call(client, "look")
        assert "State of A17: open" in view
        assert view.count("</page>") == 1
        assert "needs_person" in await call(client, "act", steps=[REFUND], fails=True)
        assert "unknown key" in await call(client, "act", steps=[REFUND], approved=True, fails=True)
        assert "not_found" in await call(client, "act", steps='[{"click": "Serch", "timeout": "300ms"}]', fails=True)
        await call(client, "close")
        assert "blocked" in await call(client, "act", steps=[{"open": site.other}], fails=True)
    assert site.events == []


async def test_http_needs_its_token_host_and_origin_and_ends_with_its_browser(site, shop, user, command, call):
    environment = os.environ | {"SUREFOOT_TOKEN": "sesame"}
    with psutil.Popen([*command, "mcp", "--port", "0"], stderr=subprocess.PIPE, env=environment, text=True) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/mcp", server.stderr.readline())[0]
            async with httpx2.AsyncClient(
                headers={"Authorization": "Bearer sesame"}, timeout=60, trust_env=False
            ) as http:
                wrong = {401: {"Authorization": "Bearer x"}, 421: {"Host": "a.test"}, 403: {"Origin": site.url}}
                for status, headers in wrong.items():
                    assert (await http.post(url, json={}, headers=headers)).status_code == status
                for mode in ("legacy", "auto"):
                    transport = streamable_http_client(url, http_client=http)
                    async with Client(transport, mode=mode, elicitation_callback=user) as client:
                        await call(client, "act", steps=[{"open": shop}, {"fill": "Order", "value": mode}, REFUND])
            family = server.children(recursive=True)
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()
    assert [event.strip() for event in site.events] == ["refund legacy", "refund auto"]
    wait_until_gone(family)
