"""Writes that the flow does not mark are protected as those that it does."""

import pytest

pytestmark = pytest.mark.shared_tab

FORM = "<form method=post action='/done?event=order{}'><input aria-label=Item name=item><button>Go on</button></form>"
ORDER = """
stages:
  order:
    retries: 2
    steps:
      - open: $SITE/
      - {fill: Item, value: Toner}
      - {click: Go on%s}
      - {click: Print, timeout: 0.3s}
"""


def test_neither_a_retry_nor_a_rerun_nor_a_resume_sends_it_again(run, site):
    site.page(FORM.format(""))
    site.page("Thank you", "/done")
    first = run(ORDER % "")
    assert (first.status, run(ORDER % "").error.reason, run.resume().status) == ("failed", "blocked", "failed")
    assert site.events == ["order"]


@pytest.mark.parametrize(("keys", "more", "sent"), [(", repeatable: true", "", 3), ("", "reads: [/done]", 3)])
def test_what_is_repeatable_or_only_reads_is_retried(run, site, keys, more, sent):
    site.page(FORM.format(""))
    site.page("Results", "/done")
    assert run(more + ORDER % keys).error.reason == "not_found"
    assert site.events == ["order"] * sent


def test_a_refused_write_is_not_retried_and_holds_no_rerun_back(run, site):
    site.page(FORM.format("&status=422"))
    site.page("<p role=alert>Item is unknown</p>", "/done")
    for sent in (1, 2):
        result = run(ORDER % "")
        assert (result.status, result.error.reason, site.events) == ("failed", "rejected", ["order"] * sent)
    assert "Item is unknown" in result.error.message


def test_a_loop_sends_each_record_and_a_cycle_cannot_send_the_same_one_twice(run, site):
    site.page(FORM.format("").replace("Go on", "Save"))
    site.page("Thank you", "/done")
    steps = "[open: $SITE/, {fill: Item, value: '%s'}, click: Save%s]"
    assert run("steps: [{for_each: [a, b], item: it, steps: %s}]" % (steps % ("{{ it }}", ""))).status == "ok"
    cycle = run("stages: {one: {steps: %s}}" % (steps % ("c", ", {goto: one, when: Thank you}")))
    assert (cycle.error.reason, site.events) == ("blocked", ["order"] * 3)


@pytest.mark.parametrize(("stored", "status"), [("Toner", "ok"), ("(none)", "failed")])
def test_verify_always_runs_and_leaves_the_page_as_it_is(run, site, stored, status):
    site.page("<input aria-label=Item><button onclick=\"fetch('/reply?event=order', {method: 'POST'})\">Go on</button>")
    site.page(f"Item: {stored}", "/record7")
    result = run("""
        steps:
          - open: $SITE/
          - {fill: Item, value: Toner}
          - {click: Go on, verify: [{open: $SITE/record7, expect: Toner, timeout: 0.5s}]}
          - {read: Item, as: item}
        """)
    assert (result.status, site.events) == (status, ["order"])
    assert result.outputs == {"item": "Toner"} if status == "ok" else "verify" in result.error.message


def test_a_site_file_describes_its_envelope(run, site):
    site.file("/save.json", '{"rc": 2, "text": "额度已满"}')
    site.page("<button onclick=\"fetch('/save.json', {method: 'POST'})\">保存</button>")
    run.write("url: $SITE/\nenvelope: {field: rc, ok: 1, message: text}", "erp.yaml")
    result = run("sites: erp.yaml\nsteps: [open: erp, click: 保存]")
    assert (result.error.reason, "额度已满" in result.error.message) == ("rejected", True)


@pytest.mark.parametrize(
    ("found", "is_there"),
    [
        ("<h2>No results for “INV-7”</h2>", False),
        ("<h2>Search: <b>INV-7</b></h2><table><tr><th>Number</table>", False),
        ("<span>INV-7 ×</span><p>暂无数据</p>", False),
        ("<span>单号：INV-7</span><p>共 0 条</p>", False),
        ("<h2>Results for INV-7</h2><table><tr><th>Number<th>Total<tr><td>INV-7<td>0</table><p>10 results", True),
        ("<h2>Invoice INV-7</h2>", True),
    ],
)
def test_a_search_page_that_repeats_its_query_verifies_nothing(run, site, found, is_there):
    site.page("<button onclick=\"fetch('/reply?event=order&status=502', {method: 'POST'})\">Save</button>")
    site.page(found, "/invoices")
    result = run("steps: [open: $SITE/, {click: Save, verify: [{open: '/invoices?q=INV-7', expect: INV-7}]}]")
    assert (result.status, site.events) == ("ok" if is_there else "unknown", ["order"])
