"""Publishing, starting and scheduling from the forms."""

import re

import pytest
from playwright.sync_api import expect

from support.console_pages import INVOICE, press, retype, status, submit, visit

pytestmark = pytest.mark.slow


def test_a_newcomer_publishes_the_sample_and_runs_it_with_the_keyboard(page, api, sample):
    visit(page, api, "flows")
    assert page.context.cookies() == []
    page.get_by_role("button", name="Add a flow").first.press("Enter")
    retype(page, "flow.yaml", sample.replace("click:", "clik:"))
    press(page, "Publish")
    expect(page.get_by_role("alert")).to_contain_text('flow.yaml:9: unknown step "clik"')
    retype(page, "flow.yaml", sample)
    submit(page, "Publish")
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
    page.get_by_label("Lines to leave out").fill("3-")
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
        link.get_by_label("Flow", exact=True).select_option("Book")
        link.get_by_label("number", exact=True).select_option("A value or a template…")
        page.keyboard.insert_text(value)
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
    press(page, "Limit a site")
    submit(page, "Save", Host="ERP.example.com.", **{"Runs at a time": "1"})
    assert api.read("/api/limits")["limits"] == [{"host": "erp.example.com", "concurrency": 1, "rate": "30/m"}]


def test_a_run_says_which_site_it_waits_for(page, api, office):
    api.publish("Limited", f"steps: [{{open: '{office.url}/'}}]")
    api.put("/api/limits/127.0.0.1", json={"rate": "1/h"}).raise_for_status()
    try:
        api.ended(api.start("Limited"))
        visit(page, api, f"runs/{(run := api.start('Limited'))}")
        expect(page.locator(".now")).to_have_text("it queues for 127.0.0.1, which has a limit")
        api.post(f"/api/runs/{run}/cancel").raise_for_status()
    finally:
        api.delete("/api/limits/127.0.0.1")
