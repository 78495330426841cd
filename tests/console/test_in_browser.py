"""The console in a real browser, against `surefoot serve` and its worker."""

import re
import signal
from datetime import timedelta
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from support.console import TOKEN, Api, Past, ServeProcess, served
from support.office import Office
from support.providers import Provider, choice
from support.sessions import headless_shell
from support.tasks import FIND, PAY, SHOP, done, turn
from surefoot.browser.discovery import installed_browser
from surefoot.vocabulary.settings import Settings

pytestmark = pytest.mark.slow

MARKUP = '<img src=x onerror="alert(1)">'
INVOICE = """
inputs: {number: {}, amount: {default: "5"}, pin: {secret: true, default: "0000"}}
steps:
  - open: $OFFICE/new?pin={{ pin }}
  - {fill: Number, value: "{{ number }}"}
  - {fill: Amount, value: "{{ amount }}"}
  - {click: Save, irreversible: true, expect: Invoice saved, refused: must be positive}
  - {read: {role: status}, as: receipt}
"""
# It reports what the browser tells it, so that a click in the wrong place or a doubled character shows.
SIGN_IN = """<body style="margin:0;height:3000px;background:#f00" onscroll="record('scrolled'); onscroll = null">
<input id=name style="position:fixed;left:1000px;top:500px;width:200px;height:30px">
<input id=code style="position:fixed;left:1000px;top:600px" onkeydown="if (event.key == 'Enter') {
  record(document.getElementById('name').value + '|' + code.value + '|' + prompt('Which branch?')); document.body.append('Welcome') }">"""

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def model():
    with Provider() as provider:
        yield provider


@pytest.fixture(scope="module")
def server(tmp_path_factory, model):
    """As a newcomer starts it: with no token and no flow."""
    home = tmp_path_factory.mktemp("serve")
    with ServeProcess(
        home / "log", SUREFOOT_HOME=str(home), SUREFOOT_INPUT_STAGE="production", **model.environment
    ) as server:
        server.home = home
        yield server
        server.send_signal(signal.SIGTERM)
        assert server.wait(90) == 0
        assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="module")
def sample(server, tab):
    """The flow that the printed link leads to, while the server still has none."""
    tab.goto(server.link())
    press(tab, "Try a sample")
    assert "token" not in tab.url
    return tab.get_by_label("The flow, in YAML").input_value()


@pytest.fixture(scope="module")
def api(server, sample):
    url, _, token = server.link().partition("/#token=")
    with Api(url, token) as api:
        yield api


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=installed_browser(Settings.load(browser=headless_shell()).browser)
        )
        tab = browser.new_page(
            viewport={"width": 1100, "height": 800}, timezone_id="Asia/Shanghai", reduced_motion="reduce"
        )
        tab.set_default_timeout(60_000)
        tab.faults = []
        tab.on("pageerror", lambda error: tab.faults.append(str(error)))
        tab.on("dialog", lambda dialog: (tab.faults.append(dialog.message), dialog.dismiss()))
        # The browser also reports each refused request, which the page expects.
        tab.on("console", lambda it: it.type != "error" or "Failed to load" in it.text or tab.faults.append(it.text))
        yield tab
        browser.close()


@pytest.fixture
def page(tab):
    tab.faults.clear()
    yield tab
    assert tab.faults == []


@pytest.fixture
def office():
    with Office(needs_login=False) as office:
        yield office


def visit(page, api, place):
    page.goto(f"{api.url}/#token={api.token}")
    page.wait_for_url("**/#/runs")
    page.goto(f"{api.url}/#/{place}")


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def submit(page, verb, **fields):
    dialog = page.get_by_role("dialog")
    for label, value in fields.items():
        dialog.get_by_label(label, exact=True).fill(value)
    press(dialog, verb)
    expect(dialog).to_have_count(0)


def status(page):
    return page.locator(".head .badge")


def test_a_newcomer_publishes_the_sample_and_runs_it_with_the_keyboard(page, api, sample):
    visit(page, api, "flows")
    assert page.context.cookies() == []
    page.get_by_role("button", name="Add a flow").first.press("Enter")
    page.get_by_label("The flow, in YAML").fill(sample.replace("click:", "clik:"))
    press(page, "Publish")
    expect(page.get_by_role("alert")).to_contain_text('flow.yaml:9: unknown step "clik"')
    submit(page, "Publish", **{"The flow, in YAML": sample})
    page.get_by_role("button", name="Start", exact=True).press("Enter")
    expect(page.get_by_label("Flow", exact=True)).to_be_focused()
    for key in ("Tab", "Tab"):
        page.keyboard.press(key)
    page.keyboard.insert_text("青山书店")
    page.keyboard.press("Enter")
    expect(status(page)).to_have_text("ok")
    expect(page.get_by_role("region", name="Outputs").get_by_role("row").last).to_have_text(
        "A18青山书店¥1,280.00已发货"
    )


def test_a_failure_arrives_live_and_its_timeline_shows_all_that_happened_as_text(page, api, site, model):
    address = site.page(f"""<title>x</title><h1>{MARKUP.replace("<", "&lt;")}</h1>
        <a href="/reply?body=单号,金额&attach=订单.csv">导出</a><button disabled>确定</button>""")
    stages = f"""
        stages:
          取数:
            steps:
              - open: {address}
              - {{read: {{role: heading}}, as: title}}
              - {{download: 导出, as: export}}
          确认:
            steps:
              - {{decide: Which way?, options: [left, right], as: way}}
              - {{click: 确定, timeout: 0.3}}"""
    api.publish(name := f"对账 {MARKUP}", stages)
    model.script(choice("left"))
    visit(page, api, "runs?status=failed")
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    api.start(name, settings={"trace": True})
    page.get_by_role("row").filter(has_text=name).get_by_text("disabled", exact=True).click()

    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    timeline = page.get_by_role("region", name="Timeline")
    expect(timeline.locator(".stage")).to_have_text([re.compile(r"^取数3 steps"), re.compile(r"^取数确认2 steps")])
    expect(timeline.locator(".took")).to_have_text([re.compile(r"\d m?s$")] * 5)
    expect(timeline.get_by_alt_text("The page after step 5")).to_have_js_property("naturalWidth", 1280)
    press(timeline, "Open all")
    expect(timeline.locator(".step").first.locator("pre").first).to_contain_text("<img src=x")
    expect(timeline.locator(".call")).to_contain_text(
        re.compile(r"gpt-5.4-mini.*decide \d.*\$0\.0+\d.*left", re.DOTALL)
    )
    expect(page.get_by_role("region", name="Outputs")).to_contain_text(MARKUP)
    for scope, file, start in ((timeline, "订单.csv", "单号,金额".encode()), (page, "trace.zip", b"PK")):
        with page.expect_download() as saving:
            press(scope, file)
        assert saving.value.path().read_bytes().startswith(start)
    page.get_by_role("link", name="flow.yaml, line").click()
    expect(page.locator(".marked")).to_contain_text("click: 确定")


def test_a_batch_is_uploaded_and_its_row_in_doubt_is_settled_in_the_inbox(page, api, office):
    api.publish("Invoice", INVOICE.replace("$OFFICE", office.url))
    office.on_save = lambda number: "drop" if number == "沪-2" else None
    visit(page, api, "flows/Invoice")
    press(page, "Start")
    page.get_by_label("For each row of a file").check()
    rows = "Number,Amount\n沪-1,-3\n沪-2,7\n".encode("gbk")
    page.get_by_label("File of rows").set_input_files({"name": "发票.csv", "mimeType": "text/csv", "buffer": rows})
    submit(page, "Start", pin="s3cret-pin")
    expect(status(page)).to_have_text("unknown")
    press(page, "1 failed")
    expect(page.get_by_role("table", name="Rows").get_by_role("link")).to_have_text(["Row 1"])
    run = page.url.rpartition("/")[2]
    assert "s3cret-pin" not in page.content()

    page.get_by_role("link", name="Inbox 1").click()
    doubt = page.get_by_role("listitem", name="Settle a doubt")
    expect(doubt).to_contain_text("number: 沪-2")
    assert api.read(f"/api/runs/{run}")["needs_person"]
    press(doubt, "It was sent")
    submit(page, "Settle as sent")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    api.ended(run)
    assert [(it["outcome"], it["settled_by"]) for it in api.read(f"/api/runs/{run}.2")["intents"]] == [
        ("confirmed", "person")
    ]
    assert office.saved == ["沪-2"]


def test_a_batch_is_previewed_rehearsed_corrected_and_not_sent_twice(page, api, office):
    api.publish("Orders", INVOICE.replace("$OFFICE", office.url))
    rows = {"name": "订单.csv", "mimeType": "text/csv", "buffer": "Number,Amount\n沪-1,3\n沪-2,-7\n沪-3,-1\n".encode()}

    def choose_file():
        visit(page, api, "flows/Orders")
        press(page, "Start")
        page.get_by_label("For each row of a file").check()
        page.get_by_label("File of rows").set_input_files(rows)
        expect(page.get_by_role("table", name="as they were understood")).to_contain_text("沪-2")

    choose_file()
    page.get_by_text("How the file is read").click()
    page.get_by_label("skip", exact=True).fill("3-")
    page.get_by_label("Dry run").check()
    expect(page.get_by_text("Left out (skipped): line 4")).to_be_visible()
    submit(page, "Start")
    expect(page.get_by_role("table", name="Rows")).to_contain_text("number = 沪-1 · amount = 3")
    assert office.saved == []

    choose_file()
    submit(page, "Start")
    expect(status(page)).to_have_text("failed")
    page.get_by_role("link", name="Row 3").click()
    press(page, "Skip this row")
    submit(page, "Skip and resume")
    expect(page.get_by_role("button", name="1 skipped")).to_be_visible()
    expect(status(page)).to_have_text("failed")
    page.get_by_role("link", name="Row 2").click()
    press(page, "Correct this row")
    submit(page, "Correct and resume", Amount="7")
    expect(status(page)).to_have_text("ok")

    choose_file()
    submit(page, "Start")
    press(page, "Skip what was sent")
    expect(page.get_by_role("button", name="2 failed")).to_be_visible()
    press(page, "Close the run")
    submit(page, "Close the run")
    expect(page.locator(".head .tag")).to_have_text("closed")
    assert office.saved == ["沪-1", "沪-2"]


def test_a_person_takes_over_a_browser_in_another_process_and_types_chinese(page, api, server, site):
    api.publish("Login", f"steps:\n- open: {site.page(SIGN_IN)}\n- human: 请登录\n- expect: Welcome")
    run = api.start("Login")
    with served(server.home) as other:
        visit(page, other, "inbox")
        page.get_by_role("link", name="Take over").click()
        expect(page.get_by_text(f"{site.url}/")).to_be_visible()
        screen = page.get_by_role("img", name="The live browser")
        red, green, *_ = screen.evaluate("canvas => [...canvas.getContext('2d').getImageData(300, 300, 1, 1).data]")
        assert red > 240 > 20 > green
        scale = screen.bounding_box()["width"] / 1280
        assert scale < 0.7
        screen.click(position={"x": 1100 * scale, "y": 515 * scale})
        page.keyboard.type("wrong")
        page.keyboard.press("Control+a")
        page.keyboard.type("Li +x")
        page.keyboard.press("Backspace")
        ime = page.context.new_cdp_session(page)
        for key, so_far in (("w", "w"), ("e", "we"), ("i", "wei")):
            ime.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": 229})
            ime.send("Input.imeSetComposition", {"text": so_far, "selectionStart": 1, "selectionEnd": 1})
        ime.send("Input.insertText", {"text": "伟"})
        page.keyboard.insert_text("，𠮷")
        page.mouse.wheel(0, 300)
        page.keyboard.press("Tab")
        page.keyboard.type("4711\n")
        page.get_by_label("Your answer to the page").fill("上海")
        press(page, "Accept")
        site.wait_for("Li +伟，𠮷|4711|上海")
        site.wait_for("scrolled")
        page.get_by_label("Type into the live browser").press("Shift+Escape")
        page.keyboard.press("Enter")
        expect(status(page)).to_have_text("ok")
        assert page.url.endswith(run)
        page.goto("about:blank")


def test_the_form_shows_and_sends_the_value_that_the_servers_environment_gives(page, api, site):
    api.publish(
        "Staged",
        f"inputs: {{stage: {{default: staging}}}}\nsteps: [{{open: '{site.url}/reply?event={{{{ stage }}}}'}}]",
    )
    visit(page, api, "flows/Staged")
    press(page, "Start")
    expect(page.get_by_label("stage", exact=True)).to_have_attribute("placeholder", "production")
    with page.expect_request(lambda request: request.method == "POST") as started:
        submit(page, "Start")
    expect(status(page)).to_have_text("ok")
    assert (started.value.post_data_json["defaults"], site.events) == ({"stage": "production"}, ["production"])


def test_a_models_question_is_answered_and_its_step_approved(page, api, site, model):
    api.publish("Pay", f"steps:\n- open: {site.page(SHOP)}\n- {{do: Pay the order, expect: Payment received}}")
    model.script(turn({"ask": f"Which order? {MARKUP}"}), FIND, PAY, done(None))
    visit(page, api, f"runs/{api.start('Pay')}")
    expect(page.get_by_role("heading", name="Which order?")).to_contain_text(MARKUP)
    page.get_by_label("Your answer").fill("就是 A17")
    press(page, "Answer")
    press(page.get_by_role("listitem", name="Approve a step"), "Approve")
    assert site.events == ["find A17"] and "就是 A17" in model.asked[-1].text
    submit(page, "Approve")
    expect(status(page)).to_have_text("ok")
    assert site.events == ["find A17", "pay A17"]
    expect(page.locator(".step .words")).to_contain_text(["open", "do Pay the order", "fill", "sent and confirmed"])
    expect(page.locator(".step.inner .ordinal").first).to_have_text("3")


def test_a_chain_is_made_scheduled_and_run_from_its_forms(page, api, office, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "enter.yaml").write_text(INVOICE.replace("$OFFICE", office.url))
    (tmp_path / "book.yaml").write_text(
        "name: Book\ninputs: {number: {}}\nsteps: [{run: parts/enter.yaml, with: {number: '{{ number }}'}, as: entered}]"
    )
    (tmp_path / "other-password.txt").write_text("another flow's")
    visit(page, api, "flows")
    page.get_by_role("button", name="Add a flow").first.click()
    page.get_by_label("Choose a folder").check()
    page.get_by_label("Folder", exact=True).set_input_files(tmp_path)
    page.get_by_role("combobox", name="Which file is the flow").select_option("book.yaml")
    submit(page, "Publish")
    assert api.read("/api/flows/Book/versions")["versions"][0]["files"] == ["book.yaml", "parts/enter.yaml"]

    page.get_by_role("link", name="Chains").click()
    press(page, "Add a chain")
    press(page, "Add an input")
    page.keyboard.type("start")
    for link, value in zip(
        page.locator(".link-form").all(), ("{{ start }}", "after-{{ first.entered.receipt }}"), strict=True
    ):
        link.get_by_label("Flow").select_option("Book")
        link.get_by_label("number").fill(value)
    submit(page, "Save", Name="两步")
    press(page.get_by_role("region", name="两步"), "Schedule")
    page.get_by_label("When").fill("0 9 30 2 *")
    expect(page.get_by_role("dialog").get_by_role("status")).to_contain_text("is not a cron expression")
    submit(page, "Save", Name="Yearly", When="30 8 29 2 *", start="N-1")
    row = page.get_by_role("row").filter(has_text="Yearly")
    expect(row).to_contain_text(re.compile(r"Asia/Shanghai\d+-02-29 08:30"))
    press(row, "Run now")
    expect(row.locator(".badge")).to_have_text("ok")
    assert office.saved == ["N-1", "after-R1"]
    press(row, "Pause")
    expect(row).to_contain_text("paused")
    press(row, "Edit")
    submit(page, "Save", When="0 9 29 2 *")
    assert [api.read("/api/schedules/Yearly")[key] for key in ("cron", "paused", "inputs")] == [
        "0 9 29 2 *",
        True,
        {"start": "N-1"},
    ]
    press(row, "Delete")
    submit(page, "Delete")
    expect(page.get_by_text("No schedules yet")).to_be_visible()

    page.get_by_role("link", name="Workers").click()
    expect(page.get_by_role("table", name="Workers").locator(".badge")).to_have_text("running")
    press(page, "Limit a site")
    submit(page, "Save", Host="erp.example.com", Rate="30/m")
    assert api.read("/api/limits")["limits"] == [{"host": "erp.example.com", "concurrency": None, "rate": "30/m"}]


def test_the_past_is_searched_and_plotted_and_a_queued_run_is_cancelled_and_resumed(page, home):
    past = Past()
    for number in range(60):
        is_new = number < 10
        ending = {"status": "failed", "error": ("model", "no answer")} if is_new and number % 2 else {}
        run = past.run(
            f"r{number}", "分诊/A", ago=timedelta(hours=number), inputs={"单号": f"工单{number}号"}, **ending
        )
        past.call(run, cost=0.002 if is_new else 0.001, prompt_version="2" if is_new else "1")
    past.run("old", "Other", ago=past.now - past.now.replace(2020, 3, 1, 17, 0))
    past.step(
        "old", 1, 'click "确定"', heals=[{"step": 1, "was": "确定", "now": "确认", "by": "lexicon", "state": "kept"}]
    )
    with served(home) as api:
        past.write(api.service.database)
        page.goto(f"{api.url}/#/runs?text=工单")
        page.get_by_label("Token").fill("wrong")
        press(page, "Sign in")
        expect(page.get_by_role("alert")).to_contain_text("not this server's token")
        page.get_by_label("Token").fill(TOKEN)
        press(page, "Sign in")
        rows = page.locator("tbody tr")
        expect(rows).to_have_count(50)
        press(page, "Show more")
        expect(rows).to_have_count(60)
        page.get_by_label("Reason").select_option("model")
        expect(rows).to_have_count(5)
        page.get_by_label("Search").fill("工单4号")
        press(page, "Clear the search")
        # 17:00 UTC is the next day in Shanghai.
        for label in ("From", "To"):
            page.get_by_label(label, exact=True).fill("2020-03-02")
        expect(rows).to_have_text([re.compile("Other")])
        page.reload()
        rows.click()
        page.get_by_text("healed").click()
        expect(page.locator(".inside")).to_contain_text("确定确认kept, by lexicon")

        page.goto(f"{api.url}/#/flows/{quote('分诊/A', safe='')}")
        expect(page.locator(".figure")).to_have_text(["91.6%", "1.0 s", "$0.0012"])
        page.get_by_label("By prompt version").check()
        compared = page.get_by_role("table", name="Comparison").locator("tbody tr")
        expect(compared).to_have_text(
            [re.compile(r"decide 2.*50%10.*\$0.0020"), re.compile(r"decide 1.*100%50.*\$0.0010")]
        )
        page.get_by_role("img", name="Model cost of a run").press("ArrowLeft")
        expect(page.locator(".tip").last).to_contain_text("decide 2$0.0020")

        api.publish("Idle", "inputs: {a: {}, b: {}, pin: {secret: true}}\nsteps: [open: 'http://127.0.0.1:9']")
        run = api.start("Idle", inputs={"a": "two\nlines", "b": "for 471108", "pin": "471108"})
        page.goto(f"{api.url}/#/runs/{run}")
        press(page, "Cancel")
        submit(page, "Cancel the run")
        expect(status(page)).to_have_text("failed")
        press(page, "Start another")
        assert [page.get_by_label(name, exact=True).input_value() for name in ("a", "b", "pin")] == [
            "two\nlines",
            "",
            "",
        ]
        press(page, "Not now")
        press(page, "Resume")
        submit(page, "Resume")
        expect(status(page)).to_have_text("queued")

        light = page.evaluate("getComputedStyle(document.body).backgroundColor")
        press(page, "Switch between light and dark")
        page.reload()
        expect(page.locator("body")).not_to_have_css("background-color", light)
        expect(page.get_by_text("Live", exact=True)).to_be_visible()
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    page.get_by_role("link", name="Flows", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    press(page, "Sign out")
    expect(page.get_by_label("Token")).to_be_visible()
    assert TOKEN not in page.evaluate("JSON.stringify(localStorage)")
