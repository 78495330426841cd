import socket

import pytest
from playwright.async_api import async_playwright

from surefoot.browser.chromium import BrowserUnavailable, Chromium
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.settings import Settings

pytestmark = [pytest.mark.anyio, pytest.mark.slow]

POST = "url => fetch(url, {method: 'POST'}).then(answer => answer.text(), () => 'failed')"


@pytest.fixture
async def chromium(cdp):
    chromium = await Chromium.start(Settings.load(cdp=cdp))
    yield chromium
    await chromium.close()


@pytest.fixture
async def visit(chromium):
    async def visit(url, **settings):
        context = await chromium.new_context(Settings.load(**settings))
        page = await context.new_page()
        await page.goto(url)
        return context, page

    return visit


@pytest.fixture(scope="module")
async def users_hands():
    async with async_playwright() as playwright:
        yield playwright.chromium


@pytest.fixture
async def users_tab(users_hands, cdp, site):
    """Where the user has logged in."""
    browser = await users_hands.connect_over_cdp(cdp)
    tab = browser.contexts[0].pages[0]
    await tab.goto(site.page("", "/mine") + "?header=Set-Cookie: who=ann")
    yield tab
    await browser.close()


async def test_it_has_the_users_logins_and_our_viewport(users_tab, visit, site):
    context, page = await visit(site.page(""), viewport="800x600")
    assert context.shared
    assert await page.evaluate("[document.cookie, innerWidth, innerHeight]") == ["who=ann", 800, 600]


async def test_closing_ends_our_pages_and_their_popups_and_nothing_else(users_tab, visit, site):
    context, page = await visit(site.page("<a href=/reply target=_blank>More</a>"))
    async with page.expect_popup():
        await page.click("a")
    await context.close()
    assert [tab.url for tab in context.playwright.pages] == [users_tab.url]


async def test_detaching_leaves_the_browser_running(users_tab, chromium, visit, site):
    _, page = await visit(site.page(""))
    await chromium.close()
    assert page.is_closed()
    assert not chromium.connected
    assert await users_tab.evaluate("document.cookie") == "who=ann"


async def test_the_users_dialogs_are_left_for_the_user(users_tab, visit, site):
    _, page = await visit(site.page(""))

    async def answer(dialog):
        await page.context.cookies()
        await dialog.accept()

    users_tab.on("dialog", answer)
    assert await users_tab.evaluate("confirm('Save?')") is True


async def test_allow_gives_a_fresh_guarded_context(users_tab, visit, site, cdp):
    context, page = await visit(site.page("<img src=$OTHER/reply?event=out>"), allow="127.0.0.1", cdp=cdp)
    assert not context.shared
    assert await page.evaluate("document.cookie") == ""
    assert (site.events, context.take_refused()) == ([], ["localhost"])


@pytest.mark.parametrize("setting", [{"locale": "zh-CN"}, {"insecure": True}])
async def test_a_setting_that_the_users_profile_cannot_take_is_refused(chromium, setting):
    with pytest.raises(Invalid, match=f"{next(iter(setting))} cannot be set in the attached browser's own profile"):
        await chromium.new_context(Settings.load(**setting))


async def test_a_dropped_post_arrives_once(visit, site):
    context, page = await visit(site.page(""))
    async with context.at_most_once():
        assert await page.evaluate(POST, "/reply?event=pay&drop=1") == "failed"
    assert site.events == ["pay"]


@pytest.mark.parametrize("target", ["_self", "_blank"])
async def test_a_dropped_link_arrives_once(visit, site, target):
    context, page = await visit(site.page(f'<a href="/reply?event=pay&drop=1" target={target}>Pay</a>'))
    async with context.at_most_once(), context.playwright.expect_event("requestfailed"):
        await page.click("a", no_wait_after=True)
    assert site.events == ["pay"]


async def test_a_form_keeps_its_body_its_redirect_and_its_cookie(visit, site):
    site.page("<h1>Thank you</h1>", "/thanks")
    action = "/reply?status=303&to=/thanks&header=Set-Cookie: receipt=7; Path=/thanks"
    context, page = await visit(site.page(f'<form method=post action="{action}"><button name=sum value=5>Pay</form>'))
    async with context.at_most_once():
        await page.click("button")
        assert await page.inner_text("h1") == "Thank you"
    assert [request.body for request in site.requests if request.method == "POST"] == [b"sum=5"]
    assert "receipt=7" in next(request.headers["Cookie"] for request in site.requests if request.path == "/thanks")


UPLOAD = """<form method=post enctype=multipart/form-data action="/reply?event=pay&drop=1">
    <input type=file name=scan><button>Send</button></form>"""


async def test_a_file_from_memory_arrives_once_and_whole(visit, site):
    content = bytes(range(256)) * 4000
    context, page = await visit(site.page(UPLOAD))
    await page.set_input_files("input", {"name": "scan.bin", "mimeType": "image/png", "buffer": content})
    async with context.at_most_once(), page.expect_event("requestfailed"):
        await page.click("button", no_wait_after=True)
    assert [content in request.body for request in site.requests if request.method == "POST"] == [True]


async def test_a_form_is_never_sent_without_its_file_from_disk(visit, site, tmp_path):
    (tmp_path / "scan.txt").write_text("signed")
    context, page = await visit(site.page(UPLOAD))
    devtools = await context.playwright.new_cdp_session(page)
    field = await devtools.send("Runtime.evaluate", {"expression": "document.querySelector('input')"})
    files = [str(tmp_path / "scan.txt")]
    await devtools.send("DOM.setFileInputFiles", {"files": files, "objectId": field["result"]["objectId"]})
    async with context.at_most_once() as notes, page.expect_event("requestfailed"):
        await page.click("button", no_wait_after=True)
    assert site.events == []
    assert "a file cannot be sent at most once" in notes[0]


async def test_the_window_leaves_the_users_own_requests_alone(users_tab, visit, site):
    context, _ = await visit(site.page(""))
    async with context.at_most_once() as notes:
        for _ in range(2):
            await users_tab.evaluate(POST, "/reply?event=mine&status=500")
    assert (site.events, notes) == (["mine", "mine"], [])


async def test_a_download_can_be_saved(visit, site, tmp_path):
    _, page = await visit(site.page('<a href="/reply?body=rows&attach=a.csv">Export</a>'))
    async with page.expect_download() as download:
        await page.click("a")
    await (await download.value).save_as(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "rows"


async def test_an_address_where_nothing_listens_says_how_to_start_a_browser_and_keeps_its_token():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        with pytest.raises(BrowserUnavailable, match=f"ECONNREFUSED.*--remote-debugging-port={port}") as refusal:
            await Chromium.start(Settings.load(cdp=f"ws://127.0.0.1:{port}/?token=hush"))
    assert "hush" not in str(refusal.value)
