"""Each role in each language, on a server with no worker."""

import json
import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from support.console import TOKEN, Api, Past, answer, served
from support.console_pages import press
from surefoot.service.storage import inbox_items
from surefoot.service.tokens import ROLES
from surefoot.text.messages import Translatable, from_template, translate

pytestmark = pytest.mark.slow

# For each page, something that it always shows, and the least role for each of its buttons.
PAGES = {
    "runs": ("对账", {"Start a run": "operator"}),
    "runs/$FAILED": ("运行被中断|The run was cut short", {"Start another": "operator", "Close the run": "operator"}),
    "inbox": ("请登录 门户|Log in to 门户", {"Open the browser again": "operator"}),
    "schedules": ("每日", {"Run now": "operator", "Pause": "admin", "Delete": "admin", "Add a schedule": "admin"}),
    "flows": ("对账", {"Add a flow": "admin"}),
    "flows/对账": ("steps:", {"Start": "operator", "Edit": "admin", "verb::Schedule": "admin"}),
    "chains": ("两步", {"Start": "operator", "Edit": "admin", "Add a chain": "admin"}),
    "workers": ("erp.example.com", {"Limit a site": "admin", "Lift": "admin"}),
}
# Words of a flow, of the product's name, and of commands.
STAYS_ENGLISH = {
    "Surefoot",
    "English",
    "surefoot",
    "worker",
    "Asia",
    "Shanghai",
    "erp",
    "example",
    "com",
    "SUREFOOT",
    "TOKEN",
}


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with served(tmp_path_factory.mktemp("team")) as api:
        api.tokens = {
            role: api.service.tokens.add(name, role) for role, name in zip(ROLES, ("张三", "李四", "王五"), strict=True)
        }
        api.publish("对账", "steps: [open: 'http://127.0.0.1:9']")
        api.failed, waiting = api.start("对账"), api.start("对账")
        answer(api.post(f"/api/runs/{api.failed}/cancel"))
        with api.service.database.writing() as connection:
            asked = Translatable("Log in to {site}", site="门户")
            inbox_items.add(api.service.store, connection, waiting, None, "takeover", asked, None)
        answer(api.put("/api/schedules/每日", json={"cron": "0 9 * * *", "timezone": "Asia/Shanghai", "flow": "对账"}))
        answer(api.put("/api/chains/两步", json={"links": [{"name": "a", "flow": "对账"}]}))
        answer(api.put("/api/limits/erp.example.com", json={"concurrency": 1}))
        yield api


@pytest.fixture
def open_as(tab, team):
    """Signs in by the form, in a browser of that language."""
    contexts, faults = [], []

    def open_as(token, locale, place="runs", width=1100):
        contexts.append(tab.context.browser.new_context(locale=locale, viewport={"width": width, "height": 800}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("response", lambda it: it.status != 403 or faults.append(it.url))
        page.goto(f"{team.url}/#/{place}")
        expect(page.locator("input[type=password]")).to_be_visible()
        if token:
            page.locator("input[type=password]").fill(token)
            page.keyboard.press("Enter")
            expect(page.locator(".side")).to_be_visible()
        return page

    yield open_as
    for context in contexts:
        context.close()
    assert faults == []


@pytest.mark.parametrize(("locale", "width"), [("en-GB", 1100), ("zh-CN", 375)])
@pytest.mark.parametrize("role", ROLES)
def test_each_role_sees_in_its_language_only_what_it_may_do_and_all_of_it_on_the_screen(
    team, open_as, role, locale, width
):
    def said(template):
        return translate(from_template(template, {}), locale[:2])

    page = open_as(team.tokens[role], locale, width=width)
    expect(page.locator(".caller .tag")).to_have_text(said(f"role::{role}"))
    for place, (content, buttons) in PAGES.items():
        page.goto(f"{team.url}/#/{place.replace('$FAILED', team.failed)}")
        expect(page.locator("main")).to_contain_text(re.compile(content))
        for button, needed in buttons.items():
            found = page.get_by_role("button", name=said(button), exact=True)
            if ROLES.index(role) >= ROLES.index(needed):
                expect(found.first).to_be_visible()
            else:
                expect(found).to_have_count(0)
        beyond = "all => all.filter(it => it.getBoundingClientRect().right > innerWidth).map(it => it.textContent)"
        assert page.locator("button, a, .cause").evaluate_all(beyond) == [], place
        if locale == "zh-CN" and "/" not in place:
            shown = page.locator("body").inner_text().replace("it was cancelled", "")
            assert set(re.findall("[A-Za-z]{3,}", shown)) <= STAYS_ENGLISH, place
    page.goto(f"{team.url}/#/people")
    expect(page.locator("main")).to_contain_text("李四" if role == "admin" else said("Not for your role"))
    expect(page.get_by_role("link", name=said("People"))).to_have_count(int(role == "admin"))


def test_an_admin_gives_a_clerk_a_token_sees_what_she_did_and_revokes_it(team, open_as):
    admin = open_as(TOKEN, "en-US", "people")
    press(admin, "中文")
    press(admin, "新建令牌")
    admin.get_by_label("使用人").fill("赵六")
    press(admin, "创建")
    token = admin.get_by_role("dialog", name="令牌已创建").get_by_role("textbox").input_value()
    clerk = open_as(token, "zh-TW", "schedules")
    press(clerk, "立即运行")
    expect(clerk.locator(".toast")).to_have_text("“每日”已加入队列")
    press(clerk, "立即运行")
    expect(clerk.locator(".toast.failed")).to_contain_text("仍在排队中")

    admin.reload()
    expect(admin.get_by_role("table", name="审计日志").get_by_role("row").nth(1)).to_contain_text(
        "赵六手动运行定时任务每日"
    )
    press(admin.get_by_role("table", name="令牌").get_by_role("row").filter(has_text="赵六"), "吊销")
    press(admin.get_by_role("dialog"), "吊销")
    expect(admin.get_by_text("已吊销")).to_be_visible()
    clerk.goto(f"{team.url}/#/runs")
    expect(clerk.get_by_label("令牌")).to_be_visible()
    assert Api(team.url, token).get("/api/runs").status_code == 401


def test_a_shared_link_outlasts_signing_in_and_a_search_outlasts_a_look_at_a_long_output(team, open_as):
    past, rows = Past(), [{"单号": f"A{number}"} for number in range(150)]
    past.run("long", "导出", ago=timedelta(days=1), outputs={"订单": rows})
    past.write(team.service.database)
    page = open_as(None, "en-US", "runs?text=A149").context.new_page()
    page.goto(f"{team.url}/#token={team.tokens['viewer']}")
    expect(page.get_by_label("Search")).to_have_value("A149")
    page.get_by_label("Status").select_option("ok")
    page.get_by_role("link", name="导出").click()
    outputs = page.get_by_role("region", name="Outputs")
    press(outputs, "Show more")
    expect(outputs.get_by_role("row").last).to_have_text("A149")
    with page.expect_download() as saving:
        press(outputs, "Download 订单 as JSON")
    assert (saving.value.suggested_filename, json.loads(saving.value.path().read_bytes())) == ("订单.json", rows)
    page.get_by_role("link", name="← Runs").click()
    expect(page.get_by_label("Search")).to_have_value("A149")
    expect(page.get_by_label("Status")).to_have_value("ok")
