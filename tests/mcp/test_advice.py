"""A refusal is followed by the advice that fits its cause, whatever words the page uses."""

import pytest

from surefoot.mcp.dispatcher import Dispatcher
from surefoot.policy.policy import Policy
from surefoot.vocabulary.settings import Settings

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("quick_start"), pytest.mark.slow]


async def test_the_advice_follows_the_cause(site, tmp_path):
    url = site.page("<a href=$OTHER/>Partner</a><button onclick=record('paid')>Pay for CAPTCHA credits</button><p>Idle")
    dispatcher = Dispatcher(Settings.load(), Policy(), tmp_path)

    async def act(*steps):
        return (await dispatcher.serve("act", {"steps": list(steps)}, None)).text

    try:
        assert 'ok: hover "Idle" (nothing changed on the page)' in await act({"open": url}, {"hover": "Idle"})
        assert "--site HOST" in await act({"open": site.other})
        assert "--site HOST" in await act({"click": "Partner"})
        assert "--site" not in await act({"click": "sites that the user allowed", "timeout": 0.1})
        assert "--yes" in await act({"click": "Pay for CAPTCHA credits", "expect": "Paid"})
        second = site.page("<h1>Second</h1>", "/second")
        shown = await act({"open": url}, {"open": second})
        assert ("Second" in shown, "Partner" in shown) == (True, False)
        await act({"open": url})
        assert "invalid" in await act({"hover": "Idle"}, {"clik": "Pay"})
    finally:
        await dispatcher.serve("close", {}, None)
    assert site.events == []
