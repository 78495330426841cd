import asyncio
import contextlib
import random
import ssl
import subprocess
from pathlib import Path

import playwright
import pytest
import trustme

import support
from support.proxies import Proxy
from support.site import Site, tls_context
from surefoot.vocabulary.settings import Settings

pytestmark = [pytest.mark.anyio, pytest.mark.slow]

VERSIONS = {"http": None, "tls1.2": ssl.TLSVersion.TLSv1_2, "tls1.3": ssl.TLSVersion.TLSv1_3}
DROPS = [
    (kind, drop) for kind in VERSIONS for drop in ("close", "reset", "notify") if VERSIONS[kind] or drop != "notify"
]
POST = "url => fetch(url, {method: 'POST', body: 'amount=5'}).then(answer => answer.text(), () => 'failed')"
SENDERS = {
    "form": '<form method=post action="{}"><button id=send>Pay</button></form>',
    "fetch": """<button id=send onclick="fetch('{}', {{method: 'POST'}})">Pay</button>""",
    "link": '<a id=send href="{}">Pay</a>',
}


def serve(kind):
    return Site(VERSIONS[kind] and tls_context(VERSIONS[kind]))


@pytest.fixture(params=VERSIONS)
def any_site(request):
    with serve(request.param) as site:
        yield site


@pytest.fixture
def http2(tmp_path):
    pem = tmp_path / "server.pem"
    trustme.CA().issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    node = next((Path(playwright.__file__).parent / "driver").glob("node*"))
    script = Path(support.__file__).with_name("http2.cjs")
    with subprocess.Popen([node, script, pem], stdout=subprocess.PIPE, text=True) as server:
        yield f"https://127.0.0.1:{int(server.stdout.readline())}"
        server.kill()


async def send_and_fail(page):
    async with page.expect_event("requestfailed", lambda request: "event=pay" in request.url):
        await page.click("#send", no_wait_after=True)


async def payments(page):
    return int(await page.evaluate("fetch('/count').then(answer => answer.text())"))


@pytest.mark.parametrize(("kind", "drop"), DROPS)
async def test_left_to_itself_the_browser_resends_a_dropped_post(visit, kind, drop):
    with serve(kind) as site:
        _, page = await visit(site.page(""))
        await page.evaluate(POST, f"/reply?event=pay&drop={drop}")
    assert len(site.events) > 1


@pytest.mark.parametrize(("kind", "drop"), DROPS)
async def test_a_dropped_request_arrives_once(chromium, kind, drop):
    with serve(kind) as site:
        context = await chromium.new_context(Settings.load(insecure=True))
        for sender, html in SENDERS.items():
            page = await context.new_page()
            await page.goto(site.page(html.format(f"/reply?event=pay-{sender}&drop={drop}")))
            async with context.at_most_once():
                await send_and_fail(page)
            await page.close()
        await context.close()
    assert site.events == ["pay-form", "pay-fetch", "pay-link"]


@pytest.mark.parametrize("drop", ["close", "reset", "goaway"])
async def test_a_request_dropped_over_http2_arrives_once(visit, http2, drop):
    context, page = await visit(http2)
    assert await page.evaluate("performance.getEntriesByType('navigation')[0].nextHopProtocol") == "h2"
    async with context.at_most_once():
        assert await page.evaluate(POST, f"/pay?drop={drop}") == "failed"
    assert await payments(page) == 1


async def test_left_to_itself_the_browser_resends_over_http2_too(visit, http2):
    _, page = await visit(http2)
    await page.evaluate(POST, "/pay?drop=close")
    assert await payments(page) > 1


async def test_an_http2_request_stays_protected_when_others_follow_it_after_the_window(visit, http2):
    context, page = await visit(http2)
    async with context.at_most_once():
        paying = asyncio.create_task(page.evaluate(POST, "/pay?drop=close&ms=1000"))
        while not await payments(page):
            pass
    await page.evaluate(POST, "/other")
    assert await paying == "failed"
    assert await payments(page) == 1


async def test_a_request_is_not_resent_when_its_http2_connection_falls_silent(visit, http2):
    context, page = await visit(http2)
    async with context.at_most_once():
        paying = asyncio.create_task(page.evaluate(POST, "/pay?drop=silence"))
        # Chromium pings only when it writes to a connection that has been quiet for ten seconds.
        await page.evaluate("setInterval(() => fetch('/poll', {cache: 'no-store'}).catch(() => {}), 500)")
        assert await paying == "failed"
    _, witness = await visit(http2)
    assert await payments(witness) == 1


async def test_a_request_dropped_after_the_window_closed_arrives_once(visit_in_shell, any_site):
    context, page = await visit_in_shell(any_site.page(""))
    async with context.at_most_once():
        paying = asyncio.create_task(page.evaluate(POST, "/reply?event=pay&ms=60000&drop=1"))
        await asyncio.to_thread(any_site.wait_for, "pay")
    any_site.closing.set()
    assert await paying == "failed"
    assert any_site.events == ["pay"]


async def test_the_window_closes_while_a_form_still_awaits_its_answer(visit, site):
    context, page = await visit(site.page(SENDERS["form"].format("/reply?event=pay&ms=600000")))
    async with context.at_most_once():
        await page.click("#send", no_wait_after=True)
        await asyncio.to_thread(site.wait_for, "pay")
    assert site.events == ["pay"]


async def test_a_post_answered_with_408_is_not_resent(visit_in_shell, site):
    context, page = await visit_in_shell(site.page(""))
    async with context.at_most_once():
        await page.evaluate(POST, "/reply?event=pay&status=408")
    assert site.events == ["pay"]


async def test_a_dropped_upload_arrives_once_and_whole(visit, any_site, tmp_path):
    content = random.randbytes(3_000_000)
    (tmp_path / "scan.bin").write_bytes(content)
    form = """<form method=post enctype=multipart/form-data action="/reply?event=pay&drop=1">
        <input type=file name=scan><button id=send>Send</button></form>"""
    context, page = await visit(any_site.page(form))
    await page.set_input_files("input", tmp_path / "scan.bin")
    async with context.at_most_once():
        await send_and_fail(page)
    assert [content in request.body for request in any_site.requests if request.method == "POST"] == [True]


@pytest.mark.parametrize("closing", ["", "&header=Connection: close"])
async def test_a_redirect_with_a_cookie_works_as_ever(visit, any_site, closing):
    any_site.page("<h1>Thank you</h1>", "/thanks")
    action = f"/reply?event=pay&status=303&to=/thanks&header=Set-Cookie: receipt=7{closing}"
    context, page = await visit(any_site.page(SENDERS["form"].format(action)))
    async with context.at_most_once() as notes:
        await page.click("#send")
        assert await page.inner_text("h1") == "Thank you"
    assert [request.headers["Cookie"] for request in any_site.requests if request.path == "/thanks"] == ["receipt=7"]
    assert (any_site.events, notes) == (["pay"], [])


@pytest.mark.parametrize("length", ["", "&header=Content-Length:"], ids=["with a length", "without"])
async def test_an_answer_that_closes_its_connection_is_read_whole(visit_in_shell, any_site, length):
    text = "paid " * 100_000
    any_site.file("/receipt.json", text)
    context, page = await visit_in_shell(any_site.page(""))
    async with context.at_most_once():
        assert await page.evaluate(POST, f"/receipt.json?header=Connection: close{length}") == text


async def test_the_site_works_after_it_closed_the_windows_idle_connections(visit_in_shell, any_site):
    context, page = await visit_in_shell(any_site.page(""))
    async with context.at_most_once():
        assert await page.evaluate(POST, "/reply?body=paid") == "paid"
    any_site.hang_up()
    assert await page.evaluate(POST, "/reply?body=again") == "again"


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_a_request_dropped_behind_a_proxy_arrives_once(visit_in_shell, any_site, scheme):
    with Proxy() as proxy:
        context, page = await visit_in_shell(any_site.page(""), proxy=proxy.url(scheme))
        async with context.at_most_once():
            assert await page.evaluate(POST, "/reply?event=pay&drop=1") == "failed"
    assert any_site.events == ["pay"]


async def test_a_later_window_may_send_the_same_request(visit_in_shell, site):
    context, page = await visit_in_shell(site.page(""))
    for _ in range(2):
        with contextlib.suppress(LookupError):
            async with context.at_most_once():
                await page.evaluate(POST, "/reply?event=pay&drop=1")
                raise LookupError
    assert site.events == ["pay", "pay"]
