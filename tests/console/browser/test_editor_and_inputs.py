"""The editor, versions, and a clerk's form."""

import pytest
from playwright.sync_api import expect

from support.console import answer
from support.console_pages import INVOICE, press, retype, status, submit, visit

pytestmark = pytest.mark.slow

FLOW = "name: {}\nsites: [sites/shop.yaml]\ntimeout: 30s\n\nsteps:\n  - open: shop\n"
SITE = "url: http://127.0.0.1:9\n"
BILLS = """name: Bills
description: Enters a supplier's bill.
timeout: 60s
sites: [shop.yaml]
inputs:
  bills: {type: file, label: 供应商账单, accept: [.csv]}
  day: {type: date, label: 开票日期}
  amount: {type: number, label: 金额, min: 0}
  currency: {label: 币种, choices: {CNY: 人民币, USD: 美元}, default: CNY}
steps:
  - {load: "{{ bills }}", as: rows}
  - open: "shop/reply?event={{ rows[0].Number }},{{ day }},{{ amount }},{{ currency }}"
"""


def publish(api, files):
    return answer(api.post("/api/flows", files=[("files", each) for each in files.items()]))


def stored(api, flow, version, file):
    return api.get(f"/api/flows/{flow}/versions/{version}/files/{file}").content


def manage(scope, item):
    scope.get_by_text("More", exact=True).click()
    press(scope, item)


def test_a_draft_of_any_file_shows_its_errors_and_outlasts_escape_and_a_reload(page, api):
    rows = "单号\r\n沪-1\r\n".encode("gbk")
    publish(api, {"main.yaml": FLOW.format("Drafted"), "sites/shop.yaml": SITE, "rows.csv": rows})
    visit(page, api, "flows/Drafted")
    page.reload()
    expect(page.get_by_role("button", name="Edit")).to_be_visible()
    assert not page.evaluate("performance.getEntriesByType('resource').some(it => it.name.includes('bundles/'))")
    press(page, "Edit")
    expect(page.get_by_role("textbox", name="main.yaml")).to_contain_text("open: shop")
    page.get_by_role("radio", name="rows.csv").check()
    expect(page.get_by_role("textbox", name="rows.csv")).to_contain_text("沪-1")
    retype(page, "sites/shop.yaml", SITE + "rat: 30/m")
    expect(page.locator(".cm-lintRange-error")).to_have_text("rat: 30/m")
    expect(page.locator(".cm-lint-marker-error")).to_be_visible()
    assert "127.0.0.1:9" not in page.evaluate("JSON.stringify(localStorage)")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.locator(".editor > .actions").bounding_box()["height"] < 120
    page.set_viewport_size({"width": 1100, "height": 800})
    page.keyboard.press("Escape")
    page.reload()
    press(page, "Continue the draft")
    page.get_by_role("button", name="sites/shop.yaml:2: unknown key").click()
    expect(page.get_by_role("textbox", name="sites/shop.yaml")).to_be_focused()
    retype(page, "sites/shop.yaml", SITE + "rate: 30/m")
    submit(page, "Publish")
    assert stored(api, "Drafted", 2, "sites/shop.yaml").endswith(b"rate: 30/m")
    assert stored(api, "Drafted", 2, "rows.csv") == rows
    expect(page.get_by_role("button", name="Edit", exact=True)).to_be_visible()


def test_a_colleagues_version_is_shown_and_merged_and_an_old_one_is_restored(page, api):
    flow = FLOW.format("Shared")
    publish(api, {"main.yaml": flow, "sites/shop.yaml": SITE})
    visit(page, api, "flows/Shared")
    press(page, "Edit")
    retype(page, "main.yaml", flow + "  - reload\n")
    publish(api, {"main.yaml": flow.replace("30s", "40s"), "sites/shop.yaml": SITE})
    press(page, "Publish")
    expect(page.get_by_role("alert").locator("ins")).to_have_text("+timeout: 40s")
    press(page, "Merge it into my draft")
    expect(page.get_by_role("textbox", name="main.yaml")).to_contain_text("40s")
    submit(page, "Publish")
    both = flow.replace("30s", "40s") + "  - reload\n"
    assert stored(api, "Shared", 3, "main.yaml").decode() == both

    press(page, "Edit")
    retype(page, "main.yaml", both.replace("40s", "50s"))
    publish(api, {"main.yaml": both.replace("40s", "60s"), "sites/shop.yaml": SITE})
    press(page, "Publish")
    press(page, "Merge it into my draft")
    expect(page.get_by_role("button", name="main.yaml:3: You both changed")).to_be_visible()
    page.keyboard.press("Escape")

    page.reload()
    press(page, "Versions")
    page.get_by_label("Earlier version").select_option("1")
    expect(page.get_by_role("dialog").locator("del")).to_have_text("-timeout: 30s")
    submit(page, "Restore version 1")
    assert stored(api, "Shared", 5, "main.yaml").decode() == flow


def test_a_new_flow_needs_a_name_of_its_own_and_is_renamed_duplicated_and_retired(page, api):
    steps = "steps: [open: 'http://127.0.0.1:9']"
    api.publish("Taken", steps)
    visit(page, api, "flows")
    page.get_by_role("button", name="Add a flow").first.click()
    for name, refusal in (("", "give the flow a name"), ("name: Taken\n", "is taken")):
        retype(page, "flow.yaml", name + steps)
        press(page, "Publish")
        expect(page.get_by_role("alert")).to_contain_text(refusal)
    retype(page, "flow.yaml", f"name: Mine\n{steps}")
    submit(page, "Publish")
    for verb, name in (("Rename", "对账"), ("Duplicate", "对账 2")):
        manage(page, verb)
        submit(page, verb, **{"New name": name})
        expect(page.get_by_role("heading", level=1)).to_have_text(name)
    manage(page, "Retire")
    submit(page, "Retire")
    expect(page.get_by_role("button", name="Bring back")).to_be_visible()
    flows = {it["name"]: (it["id"], it["is_retired"]) for it in api.read("/api/flows", retired=True)["flows"]}
    assert (flows["对账"], flows["对账 2"]) == (("Mine", False), ("对账 2", True))
    assert len(api.read("/api/flows/Taken/versions")["versions"]) == 1


def test_a_clerk_fills_typed_fields_and_another_start_has_only_what_was_typed(page, api, site):
    publish(api, {"main.yaml": BILLS, "shop.yaml": f"url: {site.url}"})
    visit(page, api, "flows/Bills")
    press(page, "Start")
    expect(page.get_by_label("shop.url")).to_be_hidden()
    page.get_by_label("供应商账单").set_input_files(
        {"name": "一月.csv", "mimeType": "text/csv", "buffer": b"Number\nA17\n"}
    )
    expect(page.get_by_role("button", name="一月.csv")).to_be_visible()
    page.get_by_label("开票日期").fill("2026-01-02")
    page.get_by_label("金额").fill("1,5,0")
    press(page.get_by_role("dialog"), "Start")
    expect(page.get_by_role("alert")).to_contain_text('"金额" takes a number')
    submit(page, "Start", 金额="¥1,280.50")
    expect(status(page)).to_have_text("ok")

    expect(page.get_by_role("region", name="Inputs")).to_contain_text("币种人民币")
    with page.expect_download() as saved:
        press(page.get_by_role("region", name="Inputs"), "一月.csv")
    assert saved.value.path().read_bytes() == b"Number\nA17\n"

    publish(api, {"main.yaml": BILLS.replace("default: CNY", "default: USD"), "shop.yaml": f"url: {site.url}"})
    first = page.url
    press(page, "Start another")
    submit(page, "Start", 金额="7")
    page.wait_for_url(lambda url: url != first)
    expect(status(page)).to_have_text("ok")
    assert site.events == ["A17,2026-01-02,1280.50,CNY", "A17,2026-01-02,7,USD"]


def test_a_chains_form_offers_outputs_and_maps_their_columns(page, api, site, office):
    table = site.page("<table aria-label=Orders><tr><th>单号<th>合计<tr><td>沪-1<td>3<tr><td>沪-2<td>4</table>")
    api.publish("Pull", f"steps: [{{open: '{table}'}}, {{table: Orders, as: orders}}]")
    api.publish("Enter", INVOICE.replace("$OFFICE", office.url))
    api.ended(api.start("Pull"))
    visit(page, api, "chains")
    press(page, "Add a chain")
    page.get_by_label("Name", exact=True).fill("Daily")
    first, second = page.locator(".link-form").nth(0), page.locator(".link-form").nth(1)
    first.get_by_label("Flow", exact=True).select_option("Pull")
    for label, choice in {
        "Flow": "Enter",
        "For each row of": "first.orders",
        "number": "单号",
        "amount": "合计",
    }.items():
        second.get_by_label(label, exact=True).select_option(label=choice)
    page.keyboard.press("Escape")
    press(page, "Add a chain")
    submit(page, "Save")
    assert api.read("/api/chains/Daily")["links"][1]["columns"] == {"number": "单号", "amount": "合计"}
    manage(page.get_by_role("region", name="Daily"), "Rename")
    submit(page, "Rename", **{"New name": "每日"})
    press(page.get_by_role("region", name="每日"), "Start")
    submit(page, "Start")
    expect(page.get_by_role("row").filter(has_text="每日").locator(".badge").first).to_have_text("ok")
    assert office.saved == ["沪-1", "沪-2"]
