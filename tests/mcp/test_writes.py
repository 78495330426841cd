"""A write over MCP needs a real yes, and goes once, even if the client gives up and asks again."""

import asyncio

import pytest

from mcp import Client
from surefoot.mcp.dispatcher import Dispatcher
from surefoot.mcp.server import serving
from surefoot.policy.policy import Policy
from surefoot.vocabulary.settings import Settings

pytestmark = [pytest.mark.anyio, pytest.mark.slow]
DESK = """<button onclick="fetch('/reply?event=sold&ms=WAIT', {method: 'POST', body: 'lots=5'}).then(() => {
    out.textContent = 'Sale booked'; setTimeout(() => out.textContent = '', 300)})">Sell</button><p role=status id=out>"""


@pytest.fixture
def desk(site, tmp_path):
    """The arguments of a call that sells, by each tool."""

    def make(wait):
        url = site.page(DESK.replace("WAIT", str(wait)))
        (tmp_path / "sell.yaml").write_text(f"steps: [{{open: '{url}'}}, {{click: Sell}}]")
        return {"act": {"steps": [{"open": url}, {"click": "Sell"}]}, "run": {"name": "sell"}}

    return make


@pytest.mark.parametrize("tool", ["act", "run"])
async def test_only_an_explicit_yes_to_the_request_sends_it(site, desk, user, call, tmp_path, tool):
    arguments, progress = desk(0)[tool], []

    async def on_progress(*news):
        progress.append(news)

    async with (
        serving(Dispatcher(Settings.load(), Policy(), tmp_path)) as server,
        Client(server, elicitation_callback=user) as client,
    ):
        user.form = {}
        assert "not saved" in await call(client, tool, fails=True, **arguments)
        assert site.events == []
        user.form = {"approve": True}
        result = await client.call_tool(tool, arguments, progress_callback=on_progress)
    assert (site.events, result.is_error, bool(progress)) == (["sold"], False, True)
    assert f"POST {site.url}/reply" in user.questions[-1]
    assert 'lots: "5"' in user.questions[-1]
    assert tool == "run" or "Sale booked" in result.content[0].text


@pytest.mark.parametrize("tool", ["act", "run"])
@pytest.mark.parametrize("cancels", [True, False])
async def test_a_call_that_is_given_up_and_repeated_sends_once(site, desk, tmp_path, tool, cancels):
    calls = desk(2100)
    dispatcher = Dispatcher(Settings.load(), Policy(waive_approval=True), tmp_path)
    try:
        first = asyncio.create_task(dispatcher.serve(tool, calls[tool], None))
        await asyncio.to_thread(site.wait_for, "sold")
        if cancels:
            first.cancel()
        assert f"POST {site.url}/reply" in (await dispatcher.serve("flows", {}, None)).text
        assert "not done twice" in (await dispatcher.serve(tool, calls[tool], None)).text
        other_way = "run" if tool == "act" else "act"
        assert (await dispatcher.serve(other_way, calls[other_way], None)).status == "failed"
        assert site.events == ["sold"]
        await dispatcher.serve(tool, calls[tool] | {"again": True}, None)
        # A write that was cut short is in doubt, which only the user can settle.
        assert site.events == ["sold"] * (1 if cancels else 2)
    finally:
        await dispatcher.serve("close", {}, None)
