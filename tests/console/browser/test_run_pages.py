"""Finding and reading runs."""

import re
from datetime import timedelta
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from support.console import TOKEN, Past, served
from support.console_pages import INVOICE, MARKUP, press, status, submit, visit
from support.providers import choice

pytestmark = pytest.mark.slow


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
    page.get_by_role("row").filter(has_text=name).get_by_text("It is disabled or read-only").click()

    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    timeline = page.get_by_role("region", name="Timeline")
    expect(timeline.locator(".stage")).to_have_text([re.compile(r"^取数3 steps"), re.compile(r"^取数确认2 steps")])
    expect(timeline.locator(".took")).to_have_text([re.compile(r"\d m?s$")] * 5)
    expect(timeline.get_by_alt_text("The page after step 5")).to_have_js_property("naturalWidth", 1280)
    press(timeline, "Open all")
    timeline.get_by_text("The whole page, as text").click()
    expect(timeline.locator(".step").last.locator("pre:visible").last).to_contain_text("<img src=x")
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
        expect(page.get_by_role("alert")).to_contain_text("This token is wrong")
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


def test_a_failed_assert_has_its_picture_and_keeps_its_number_after_a_resume(page, api, office):
    invoice = INVOICE.replace("$OFFICE", office.url).replace(
        "as: receipt}", "as: receipt}\n  - assert: '{{ amount == 1 }}'"
    )
    api.publish("Checked", invoice)
    run = api.start("Checked", inputs={"number": "9"})
    assert api.ended(run)["screenshot"] == "step-6.png"
    for _ in range(2):
        api.post(f"/api/runs/{run}/resume")
        api.ended(run)
    visit(page, api, f"runs/{run}")
    expect(page.locator(".notice").get_by_text("step 6", exact=True)).to_be_visible()
    expect(page.get_by_alt_text("The page where it stopped")).to_have_js_property("naturalWidth", 1280)
    expect(page.locator(".step.failed .ordinal")).to_have_text(["6"] * 3)
    expect(page.locator(".resumed")).to_have_count(2)
    assert office.saved == ["9"]
