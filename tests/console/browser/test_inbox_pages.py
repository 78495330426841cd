"""Settling, answering and taking over."""

import re

import pytest
from playwright.sync_api import expect

from support.console import served
from support.console_pages import INVOICE, MARKUP, press, status, submit, visit
from support.services import hook, hooks
from support.tasks import FIND, PAY, SHOP, done, turn

pytestmark = pytest.mark.slow

# It reports what the browser tells it, so that a click in the wrong place or a doubled character shows.
SIGN_IN = """<body style="margin:0;height:3000px;background:#f00" onscroll="record('scrolled'); onscroll = null">
<input id=name style="position:fixed;left:1000px;top:500px;width:200px;height:30px">
<input id=code style="position:fixed;left:1000px;top:600px" onkeydown="if (event.key == 'Enter') {
  record(document.getElementById('name').value + '|' + code.value + '|' + prompt('Which branch?')); document.body.append('Welcome') }">"""
ATTACH = """<input type=file style="position:fixed;inset:0;width:100%;height:90%" onchange="(async ([file]) => {
  record([file.name, file.type, await file.text(), prompt('Which branch?', '上海')].join('|'));
  document.body.textContent = 'Welcome' })(this.files)">"""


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
    run = page.url.rpartition("/")[2].removesuffix("?status=failed")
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


def test_a_takeover_shows_its_time_takes_a_file_and_outlasts_an_early_hand_back(page, api, site):
    api.publish("Attach", f"steps:\n- open: {site.page(ATTACH)}\n- {{human: Attach it, expect: Welcome, timeout: 5m}}")
    run = api.start("Attach")
    visit(page, api, f"inbox/{api.item(run, 'takeover')['id']}")
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"[3-5]:\d\d left"))
    expect(page.get_by_text(f"{site.url}/")).to_be_visible()
    press(page, "Hand it back")
    expect(page.get_by_role("alert")).to_contain_text("you still have the browser")
    page.get_by_role("img", name="The live browser").click()
    page.get_by_label("Files for the page").set_input_files(
        {"name": "执照.pdf", "mimeType": "", "buffer": b"scan-7731"}
    )
    press(page, "Give to the page")
    expect(page.get_by_label("Your answer to the page")).to_have_value("上海")
    press(page, "Accept")
    expect(status(page)).to_have_text("ok")
    assert site.events == ["执照.pdf|application/pdf|scan-7731|上海"]
    events = api.read(f"/api/runs/{run}")["events"]
    assert [it["actor"] for it in events if it["kind"] == "took_over"] == ["SUREFOOT_TOKEN"]


def test_a_takeover_that_is_cancelled_or_runs_out_says_so(page, api, site):
    api.publish("Slow", f"steps:\n- open: {site.page('<h1>Code')}\n- {{human: Enter it, timeout: 5m}}")
    run = api.start("Slow")
    visit(page, api, f"inbox/{api.item(run, 'takeover')['id']}")
    expect(page.get_by_text(f"{site.url}/")).to_be_visible()
    api.post(f"/api/runs/{run}/cancel")
    expect(page.locator(".toast")).to_have_text("The run was cancelled, so its browser is closed")

    api.publish("Brief", f"steps:\n- open: {site.url}\n- {{human: Enter it, timeout: 4s}}")
    run = api.start("Brief")
    page.goto(f"{api.url}/#/inbox/{api.item(run, 'takeover')['id']}")
    # On a busy machine, the time may be up before the page is there.
    expect(page.get_by_text(re.compile("has stopped waiting|run stopped waiting"))).to_be_visible()
    assert api.ended(run)["status"] == "waiting"
    api.post(f"/api/runs/{run}/close")


def test_a_doubt_reads_in_chinese_and_the_run_that_it_holds_does_not_claim_it(api, office, site):
    api.publish("Held", INVOICE.replace("$OFFICE", office.url))
    office.on_save = lambda number: "drop"
    first = api.ended(api.start("Held", inputs={"number": "7"}, notify=[hook(site)], language="zh"))
    second = api.ended(api.start("Held", inputs={"number": "7"}))
    assert [(it["status"], it["headline"]) for it in (first, second)] == [
        ("unknown", "A step may have been sent"),
        ("unknown", "An earlier run may have sent the same"),
    ]
    item = api.get(f"/api/inbox/{api.item(first['run'], 'unknown')['id']}", headers={"Surefoot-Language": "zh"}).json()
    assert item["text"].startswith('第 4 步（click "Save"）可能已经提交') and "\n已填写：" in item["text"]
    site.wait_for("hook")
    ((title, body),) = [(it["title"], it["message"]) for it in hooks(site)]
    assert (title, body.splitlines()[0][:16]) == ("Held 有一步待核实", "有一步可能已经提交。请到网站核实")
    api.post(f"/api/runs/{first['run']}/close")
