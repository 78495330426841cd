"""Steps on a page that was open already: a tab of an attached browser, or the page of a Playwright script."""

import functools
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.async_api import async_playwright
from playwright.sync_api import sync_playwright

import surefoot
from support.homes import furnish
from support.sessions import headless_shell

pytestmark = pytest.mark.slow

# It keeps the `fetch` that it found, as libraries do.
FORM = """<title>Order 7</title><form><label>Note <input id=note></label><label>Sum <input id=sum max=9></label></form>
<p role=status id=state>Empty</p><button id=save>Save</button><button id=peek>Show</button>
<button onclick="record(confirm('Sure?'))">Ask</button>
<script>const kept = fetch.bind(window); let query = '';
save.onclick = () => kept('/reply?event=saved' + query, {method: 'POST', body: note.value}).then(
  () => { state.textContent = 'Done'; document.forms[0].reset() }, () => {});
peek.onclick = () => kept('/reply?ms=400&body=Loaded').then(r => r.text()).then(text => state.textContent = text)
</script>"""
REFUSAL = {"success": False, "message": "Out of stock"}


@pytest.fixture(scope="module")
def script(program):
    """Runs a function with a synchronous browser, in a thread whose event loop no other test shares."""
    with ThreadPoolExecutor(1) as thread:
        playwright = thread.submit(sync_playwright().start).result()
        launch = functools.partial(playwright.chromium.launch, executable_path=headless_shell() or program)
        browser = thread.submit(launch).result()
        yield lambda work: thread.submit(work, playwright, browser).result()
        thread.submit(browser.close).result()
        thread.submit(playwright.stop).result()


@pytest.fixture
def on_page(script, site, home):
    furnish(home)

    def run(work):
        def with_page(_, browser):
            with browser.new_context() as context:
                page = context.new_page()
                page.goto(site.page(FORM))
                work(page)

        script(with_page)

    return run


def posted(site):
    return [request.body for request in site.requests if request.method == "POST"]


def test_a_script_mixes_its_own_calls_with_steps(on_page, site):
    def work(page):
        with surefoot.Session(page=page) as session:
            session.click("Show")
            assert session.read({"role": "status"}).output == "Loaded"
            session.fill("Note", "first")
            page.click("#save")
            page.wait_for_function("!note.value")
            assert "step 3" in session.fill("Sum", "5").notes[0]
            page.fill("#note", "第二")
            assert [each.status for each in session.click("Save", expect="Done").writes] == [200]
            session.fill("Sum", "6")
            page.fill("#note", "third")
            page.evaluate("sum.value = 7")
            with pytest.raises(surefoot.StepFailed, match="7"):
                session.click("Save")
            with pytest.raises(surefoot.StepFailed, match="open already"):
                session.reload()
        assert page.input_value("#note") == "third"

    on_page(work)
    assert posted(site) == [b"first", "第二".encode()]


@pytest.mark.parametrize("route", [None, "page", "context", "other"])
def test_a_dropped_write_arrives_once_whatever_routes_the_script_has(on_page, site, route):
    def work(page):
        if route == "other":
            page.route("**/*.svg", lambda each: each.abort())
        elif route:
            owner = page if route == "page" else page.context
            owner.route("**/*", lambda each: each.continue_(headers=each.request.headers | {"x-own": route}))
        with surefoot.Session(page=page) as session:
            session.click("Save", expect="Done")
            page.evaluate("query = '&drop=1'")
            for _ in range(2):
                with pytest.raises(surefoot.OutcomeUnknown):
                    session.click("Save")

    on_page(work)
    marks = [request.headers["x-own"] for request in site.requests if request.method == "POST"]
    assert marks == [None if route == "other" else route] * 2


@pytest.mark.parametrize("has_route", [False, True])
def test_a_write_that_is_unanswered_at_the_end_is_not_handed_back_to_the_browser(on_page, site, has_route):
    def work(page):
        if has_route:
            page.route("**/*.svg", lambda each: each.abort())
        page.evaluate("query = '&ms=60000'")
        with surefoot.Session(page=page) as session, pytest.raises(surefoot.OutcomeUnknown):
            session.click("Save", timeout=1)
        page.evaluate("fetch('/reply?ms=200')")

    on_page(work)
    assert site.events == ["saved"]


def test_the_scripts_routes_and_dialog_handlers_stay(on_page, site):
    def work(page):
        page.context.route("**/reply?event=saved", lambda route: route.fulfill(json=REFUSAL))
        with surefoot.Session(page=page) as session:
            with pytest.raises(surefoot.OutcomeUnknown, match="Out of stock"):
                session.click("Save")
            assert page.evaluate("confirm('With no handler?')") is False
            page.on("dialog", lambda dialog: dialog.accept())
            page.context.once("dialog", lambda dialog: site.events.append(dialog.message))
            session.click("Ask", dialog="dismiss")
            page.click("text=Ask")
        page.click("text=Ask")
        assert page.evaluate("fetch('/reply?event=saved').then(answer => answer.json())") == REFUSAL
        page.reload()
        assert page.evaluate("performance.dispatchEvent(new Event('surefoot:present', {cancelable: true}))")

    on_page(work)
    assert site.events == ["false", "Sure?", "true", "true"]


def test_what_cannot_hold_there_is_refused(on_page):
    def work(page):
        for setting in ({"allow": ["a.test"]}, {"dry_run": True}, {"proxy": "http://127.0.0.1:1"}, {"locale": "zh"}):
            with pytest.raises(surefoot.Invalid, match=f"{next(iter(setting))} cannot"):
                surefoot.Session(page=page, **setting)
        with pytest.raises(surefoot.Invalid, match="use Session"):
            surefoot.AsyncSession(page=page)

    on_page(work)


@pytest.mark.anyio
async def test_an_asynchronous_script(program, site):
    async with async_playwright() as playwright:
        page = await (await playwright.chromium.launch(executable_path=headless_shell() or program)).new_page()
        await page.goto(site.page(FORM))
        await page.evaluate("query = '&status=500'")
        async with surefoot.AsyncSession(page=page) as session:
            await session.fill("Note", "one")
            with pytest.raises(surefoot.OutcomeUnknown, match="500"):
                await session.click("Save")
        assert await page.title() == "Order 7"
    assert posted(site) == [b"one"]


def test_a_flow_goes_on_in_the_one_open_tab_that_matches(script, cdp, site, tmp_path, home):
    def open_tabs(playwright, _):
        context = playwright.chromium.connect_over_cdp(cdp).contexts[0]
        for path, title in (("/a", "Order 70"), ("/b", "Order 7")):
            page = context.new_page()
            page.goto(site.page(FORM.replace("Order 7", title), path))
            page.fill("#note", f"typed in {path}")
        context.browser.close()

    def run(tab, *steps):
        (tmp_path / "flow.yaml").write_text(json.dumps({"steps": steps}))
        return surefoot.run(tmp_path / "flow.yaml", cdp=cdp, tab=tab)

    furnish(home)
    script(open_tabs)
    assert "2 tabs match" in run("order", {"click": "Save"}).error.message
    assert "none of" in run("invoice", {"click": "Save"}).error.message
    assert run("Order 7", {"click": "Save", "expect": "Done"}).status == "ok"
    assert run("/b", {"read": {"role": "status"}, "as": "state"}).outputs == {"state": "Done"}
    assert posted(site) == [b"typed in /b"]
    assert [request.path for request in site.requests].count("/b") == 1
    # A retry loads its page in another tab.
    stages = {
        "go": {"steps": [{"open": "/a?again"}]},
        "miss": {"retries": 1, "steps": [{"fill": "Note", "value": "x"}]},
    }
    stages["miss"]["steps"].append({"expect": "Never", "timeout": 0.3})
    (tmp_path / "flow.yaml").write_text(json.dumps({"stages": stages}))
    assert surefoot.run(tmp_path / "flow.yaml", cdp=cdp, tab="Order 70").error.reason == "unexpected"
    assert [request.path for request in site.requests].count("/a?again") == 2
    assert run("again", {"read": "Note", "as": "note"}).outputs == {"note": "x"}


# Its timer is too long for the step to await.
AUTOSAVE = """<label>Note <input oninput="clearTimeout(window.timer); timer = setTimeout(save, 2300)"></label>
<script>save = () => fetch('/reply?event=saved&%s', {method: 'PUT'})</script>"""


@pytest.mark.parametrize(
    ("answer", "error"),
    [("status=500", surefoot.OutcomeUnknown), (f"body={json.dumps(REFUSAL)}", surefoot.StepFailed)],
)
def test_a_write_that_follows_its_step_is_judged(on_page, site, answer, error):
    def work(page):
        page.goto(site.page(AUTOSAVE % answer))
        with pytest.raises(error, match=r"500|Out of stock"), surefoot.Session(page=page) as session:
            session.fill("Note", "a")
            session.read("Note")
            site.wait_for("saved")

    on_page(work)


def test_the_scripts_own_write_is_not_judged_and_it_may_close_its_page(on_page, site):
    def work(page):
        with surefoot.Session(page=page) as session:
            session.click("Save", expect="Done")
            page.evaluate("fetch('/reply?event=own&status=500', {method: 'PUT'})")
            session.click("Show")
            page.close()

    on_page(work)
    assert site.events == ["saved", "own"]


@pytest.mark.parametrize(("dry_run", "events"), [(False, ["saved", "stopped"]), (True, ["stopped"])])
def test_an_attached_page_cannot_try_a_write_again_between_steps(cdp, site, home, dry_run, events):
    furnish(home)
    url = site.page("""<button onclick="save().catch(() => {}); setTimeout(again, 2300)">Save</button><script>
        save = () => fetch('/reply?event=saved&status=500', {method: 'PUT'});
        again = () => save().then(() => record('sent'), () => record('stopped'))</script>""")
    with surefoot.Session(cdp=cdp, dry_run=dry_run) as session:
        session.open(url)
        with pytest.raises(surefoot.SurefootError):
            session.click("Save")
        site.wait_for("stopped")
    assert site.events == events
